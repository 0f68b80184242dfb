"""Which resources are active, and which of them are wanted."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from runy.reconcile.ledger import Ledger
from runy.reconcile.sources import Sources
from runy.render.graph import closure
from runy.render.model import Catalog
from runy.render.renderer import Renderer
from runy.store.workspace import is_up

if TYPE_CHECKING:
    from runy.store.records import Applied

_SECOND_LOOK = 0.5
_GLANCE = 0.05


class Membership:
    def __init__(self, ledger: Ledger, sources: Sources, renderer: Renderer) -> None:
        self._ledger = ledger
        self._sources = sources
        self._renderer = renderer
        self.held: dict[str, str] = {}
        """Running resources whose documents don't load, each with the reason."""
        self.active: dict[str, None] = {}
        self.wanted: set[str] = set()

    def _standing(self) -> Iterable[Applied]:
        ledger = self._ledger
        return (e.applied for e in ledger.entries.values() if e.applied and not ledger.is_void(e.applied))

    def _held_because(self, applied: Applied, catalog: Catalog) -> str | None:
        id = applied["id"]
        if id in catalog.dormant:
            return None
        if not self._sources.loaded.settings_ok:
            return str(self._sources.loaded.diagnostics[0][1])
        return catalog.broken.get(id) or catalog.unsure.get((id.partition("/")[0], applied["file"]))

    def steady_catalog(self) -> Catalog:
        """A catalog that lacks a running resource counts only if the files are the same half a second on."""
        sources, switches = self._sources, self._ledger.record["switches"]
        catalog = sources.build(switches)
        deadline = time.monotonic() + _SECOND_LOOK
        give_up = deadline + 10 * _SECOND_LOOK
        while not self._ledger.dry and time.monotonic() < min(deadline, give_up) and self._loses(catalog):
            time.sleep(_GLANCE)
            if sources.loaded is not sources.read():
                catalog, deadline = sources.build(switches), time.monotonic() + _SECOND_LOOK
        return catalog

    def _loses(self, catalog: Catalog) -> bool:
        switches = self._ledger.record["switches"]
        return catalog is not self._renderer.world.catalog and any(
            applied["id"] not in catalog.resources
            and switches.get(applied["id"].partition("/")[0], True)
            and not self._held_because(applied, catalog)
            for applied in self._standing()
        )

    def find_active(self) -> Iterable[str]:
        """Returns the resources that are, or were, held."""
        catalog, before = self._sources.catalog, self.held
        missing = (applied for applied in self._standing() if applied["id"] not in catalog.resources)
        self.held = {
            applied["id"]: why for applied in missing if (why := self._held_because(applied, catalog))
        }
        self.active = dict.fromkeys([*catalog.resources, *self.held])
        return [*before, *self.held]

    def find_wanted(self) -> set[str]:
        """Returns the resources for which that has changed."""
        record, before = self._ledger.record, self.wanted
        wishes = [record["wanted"] or [], *record["holds"].values()]
        if "all" in wishes:
            self.wanted = set(self.active)
        else:
            self.wanted = closure((id for wish in wishes for id in wish), self.reads_of) & self.active.keys()
        return before ^ self.wanted

    def reads_of(self, id: str) -> list[str]:
        """What it runs on counts too, so that a typo in an expression stops nothing."""
        entry = self._ledger.entries.get(id)
        running = entry.applied["reads"] if entry and entry.applied else ()
        return [*self._renderer.reads.get(id, ()), *running]

    def leaving(self) -> dict[str, str]:
        """The applied resources that have to go, each with the cause."""
        ledger, causes = self._ledger, {}
        for id, entry in ledger.entries.items():
            if entry.applied and ledger.is_void(entry.applied):
                causes[id] = "it is left from before" if is_up(ledger.record) else "down"
            elif entry.applied and id not in self.wanted:
                gone = self._sources.catalog.dormant.get(id, "it is no longer in the files").partition(";")[0]
                causes[id] = "it is no longer wanted" if id in self.active else gone
        return causes

    def describe(self) -> None:
        """Puts the active set and the diagnostics in the workspace's record, and journals the latter."""
        record, catalog = self._ledger.record, self._sources.catalog
        counts = Counter(id.partition("/")[0] for id in [*self.active, *catalog.dormant])
        record["resources"] = list(self.active)
        record["namespaces"] = [
            {
                "name": name,
                "active": catalog.namespaces[name],
                "files": list(found.files),
                "resources": counts[name],
            }
            for name, found in self._sources.loaded.namespaces.items()
        ]
        # By file and message, so that one that has only moved down a line is no news.
        before = {(old["file"], old["message"]) for old in record["diagnostics"]}
        now = {(new.file, new.message): new for new in catalog.diagnostics}
        for file, message in before - now.keys():
            self._ledger.note(f"fixed: {file}: {message}")
        for key in now.keys() - before:
            self._ledger.note(f"diagnostic: {now[key]}")
        record["diagnostics"] = [
            {"file": new.file, "line": new.line, "column": new.column, "message": new.message}
            for new in catalog.diagnostics
        ]
        record["starts"] = {id: wish for id, wish in record["starts"].items() if id in self.active}
