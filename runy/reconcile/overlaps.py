"""Keeps two workspaces that load the same file from both running its resources.

The one whose root is nearest above the file has it for as long as it is up, but for what the other has
applied already. Two that both load a file from outside their roots use it as a template, and don't clash.
"""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from runy.documents.ancestry import holds
from runy.reconcile.ledger import Ledger
from runy.reconcile.sources import Sources
from runy.reconcile.visit import Result
from runy.render.links import located
from runy.store.identity import boot_id
from runy.store.locks import Lock
from runy.store.root import live_record
from runy.store.workspace import Store, known_workspaces

_RECHECK_SECONDS = 1.0
_PASS_POLL_SECONDS = 0.02


class _Rival:
    """Another workspace, as one pass finds it."""

    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def is_live(self) -> bool:
        record = live_record(self.root)
        return record is not None and record["root"] == self.root

    @cached_property
    def is_in_a_pass(self) -> bool:
        """One that began before this workspace was up doesn't know to leave its files alone."""
        with Lock(Store(self.root).pass_lock) as lock:
            return not lock.take(wait=False)

    @cached_property
    def applied(self) -> set[str]:
        return set(Store(self.root).ids_in("applied"))


class _Use(NamedTuple):
    rival: _Rival
    namespace: str


class Overlaps:
    """For one pass, whose workspace is on record as up already."""

    def __init__(self, ledger: Ledger, sources: Sources) -> None:
        self._ledger = ledger
        self._sources = sources
        self._root = ledger.store.root
        self._places: dict[str, str] = {}

    def obstacle_to(self, id: str) -> Result | None:
        """What stands in the way of a resource's first apply. A check is of the files alone."""
        resource = self._sources.catalog.resources.get(id)
        if resource is None or self._sources.every_namespace:
            return None
        name = resource.document.file
        file = self._places.get(name) or self._places.setdefault(name, _place(self._root, name))
        mine = _nearness(self._root, file)
        for rival, namespace in self._uses.get(file, ()):
            theirs = _nearness(rival.root, file)
            if mine == theirs or not rival.is_live:
                continue
            if mine > theirs and not self._ledger.dry and rival.is_in_a_pass:
                self._ledger.busy.add(id)
                self._ledger.look_again(id, _PASS_POLL_SECONDS)
                return Result(due=f"it waits for a pass in {rival.root}, which loads the same file")
            if mine < theirs or f"{namespace}/{id.partition('/')[2]}" in rival.applied:
                self._ledger.look_again(id, _RECHECK_SECONDS)
                problem = f"{rival.root} is up, and loads this file too; run `runy down` there or here"
                return Result(error=located(resource, (), problem))
        return None

    @cached_property
    def _uses(self) -> dict[str, list[_Use]]:
        uses: dict[str, list[_Use]] = {}
        for record in known_workspaces(self._ledger.store.home):
            if record["root"] == self._root or record["boot"] != boot_id():
                continue
            rival = _Rival(record["root"])
            for namespace in record["namespaces"]:
                for file in namespace["files"] if namespace["active"] else ():
                    uses.setdefault(_place(rival.root, file), []).append(_Use(rival, namespace["name"]))
        return uses


def _place(root: str, file: str) -> str:
    """A link to a file is a file of its own, since its relative paths start elsewhere."""
    folder, name = os.path.split(os.path.normpath(os.path.join(root, file)))
    return os.path.join(os.path.realpath(folder), name)


def _nearness(root: str, file: str) -> int:
    return len(root) if holds(root, file) else 0
