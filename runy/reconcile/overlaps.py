"""Keeps two workspaces that load the same file from both running its resources.

Each resource stays with the one that applied it first. A pass has its workspace on record as up before it
looks, and applies only if the other is in no pass, so two can't both be first.
"""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from runy.documents.ancestry import holds, lineage
from runy.errors import RunyError
from runy.reconcile.ledger import Entry, Ledger
from runy.reconcile.sources import Sources
from runy.reconcile.visit import Result
from runy.render.links import located
from runy.store.identity import boot_id
from runy.store.ids import without_namespace
from runy.store.locks import Lock
from runy.store.root import live_record
from runy.store.workspace import Store, is_up, known_workspaces

if TYPE_CHECKING:
    from runy.store.records import WorkspaceRecord

_RECHECK_SECONDS = 1.0
_PASS_POLL_SECONDS = (0.02, 0.05)
"""They differ, so that two that wait for each other fall out of step."""


class _Rival:
    """Another workspace, as one pass finds it."""

    def __init__(self, record: WorkspaceRecord) -> None:
        self.root = record["root"]
        self._record = record
        self._store = Store(self.root, record["state"])

    def may_have(self, file: str) -> bool:
        return file in self._namespaces or bool(self._leaving)

    def may_be_applying(self, file: str) -> bool:
        return is_up(self._record) and file in self._namespaces and self._is_live and self._is_in_a_pass

    def has(self, id: str, file: str) -> bool:
        name = without_namespace(id)
        listed = (f"{namespace}/{name}" for namespace in self._namespaces.get(file, ()))
        for files in map(self._store.resource, {*listed, *self._leaving.get(name, ())}):
            applied = files.applied()
            if applied and _place(self.root, applied["file"]) == file and (self._is_live or files.keeper()):
                return True
        return False

    @cached_property
    def _namespaces(self) -> dict[str, list[str]]:
        """By file."""
        found: dict[str, list[str]] = {}
        for namespace in self._record["namespaces"]:
            for file in namespace["files"]:
                found.setdefault(_place(self.root, file), []).append(namespace["name"])
        return found

    @cached_property
    def _leaving(self) -> dict[str, list[str]]:
        """By kind and name. It may no longer load their files."""
        found: dict[str, list[str]] = {}
        for id in set(self._store.ids_in("applied")).difference(self._record["resources"]):
            found.setdefault(without_namespace(id), []).append(id)
        return found

    @cached_property
    def _is_live(self) -> bool:
        record = live_record(self.root)
        return record is not None and record["root"] == self.root

    @cached_property
    def _is_in_a_pass(self) -> bool:
        with Lock(self._store.pass_lock) as lock:
            if lock.take(wait=False):
                return False
        self._store.urge(())
        return True


class Overlaps:
    """For one pass."""

    def __init__(self, ledger: Ledger, sources: Sources) -> None:
        self._ledger = ledger
        self._sources = sources
        self._root = ledger.store.root
        self._rivals: dict[str, tuple[str, list[_Rival]]] = {}

    def obstacle_to(self, entry: Entry) -> Result | None:
        """An error if another workspace has the resource, and a wait if one may be taking it."""
        id, ledger = entry.id, self._ledger
        resource = self._sources.catalog.resources.get(id)
        if resource is None or (entry.applied and entry.applied["file"] == resource.document.file):
            return None
        file, rivals = self._rivals_for(resource.document.file)
        for rival in rivals:
            undecided = not ledger.dry and rival.may_be_applying(file)
            if rival.has(id, file):
                ledger.look_again(id, _RECHECK_SECONDS)
                problem = f"{rival.root} loads this file too, and has it; run `runy down` there or here"
                return Result(error=located(resource, (), problem))
            if undecided:
                ledger.busy.add(id)
                ledger.look_again(id, _PASS_POLL_SECONDS[self._root < rival.root])
                return Result(due=f"it waits for a pass in {rival.root}, which loads the same file")
        return None

    def _rivals_for(self, name: str) -> tuple[str, list[_Rival]]:
        """A file that lies in neither of two roots is a template to them, and each runs its own copy."""
        if name not in self._rivals:
            file = _place(self._root, name)
            own = holds(self._root, file)
            found = self._others(file) if self._matters else {}
            near = (rival for root, rival in found.items() if own or holds(root, file))
            self._rivals[name] = file, [rival for rival in near if rival.may_have(file)]
        return self._rivals[name]

    def _others(self, file: str) -> dict[str, _Rival]:
        """Those above the file may have another state folder."""
        for folder in lineage(os.path.dirname(file)):
            if folder != self._root and folder not in self._known and (record := live_record(folder)):
                self._known[folder] = _Rival(record)
        return self._known

    @cached_property
    def _known(self) -> dict[str, _Rival]:
        found = {}
        for record in known_workspaces(self._ledger.store.home):
            if record["root"] != self._root and record["boot"] == boot_id():
                with suppress(OSError, RunyError):  # Its root is no longer one that runy may use.
                    found[record["root"]] = _Rival(record)
        return found

    @cached_property
    def _matters(self) -> bool:
        """Not to a check, nor to a look at a workspace that is down."""
        if not self._ledger.dry:
            return True
        return not self._sources.every_namespace and is_up(self._ledger.store.current())


def _place(root: str, file: str) -> str:
    """A link to a file is a file of its own, since its relative paths start elsewhere."""
    folder, name = os.path.split(os.path.normpath(os.path.join(root, file)))
    return os.path.join(os.path.realpath(folder), name)
