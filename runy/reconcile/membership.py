"""Which resources are active, which of them are wanted, and which have to go."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from runy.reconcile.departures import Departures
from runy.reconcile.ledger import Ledger
from runy.reconcile.sources import Sources
from runy.render.graph import closure
from runy.render.model import Catalog
from runy.render.renderer import Renderer
from runy.store.ids import namespace_in
from runy.store.workspace import is_up

if TYPE_CHECKING:
    from runy.store.records import Applied

_SECOND_LOOK = 0.5
_GLANCE = 0.05


class Membership:
    def __init__(self, ledger: Ledger, sources: Sources, renderer: Renderer, departures: Departures) -> None:
        self._ledger = ledger
        self._sources = sources
        self._renderer = renderer
        self.held: dict[str, str] = {}
        """Running resources whose documents don't load, each with the reason."""
        self.active: dict[str, None] = {}
        self.wanted: set[str] = set()
        self.arrivals: set[str] = set()
        """They wait for those that are leaving: one may be the same program under a new name."""
        self.only: Collection[str] | None = None
        """The active set of a piped render."""
        self._departures = departures
        self._sorted_for: object = None

    def doubt(self) -> None:
        """Has the next `sort_out` start afresh."""
        self._sorted_for = None

    def _standing(self) -> Iterable[Applied]:
        ledger = self._ledger
        return (e.applied for e in ledger.entries.values() if e.applied and not ledger.is_void(e.applied))

    def _held_because(self, applied: Applied, catalog: Catalog) -> str | None:
        id = applied["id"]
        if id in catalog.dormant:
            return None
        if not self._sources.loaded.settings_ok:
            return str(self._sources.loaded.diagnostics[0][1])
        return catalog.broken.get(id) or catalog.unsure.get((namespace_in(id), applied["file"]))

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
        return self._may_move(catalog) and any(
            applied["id"] not in catalog.resources
            and switches.get(namespace_in(applied["id"]), True)
            and not self._held_because(applied, catalog)
            for applied in self._standing()
        )

    def _may_move(self, catalog: Catalog) -> bool:
        """False for the usual save, which changes specs and nothing about who is there."""
        old = self._renderer.world.catalog
        if self._sorted_for is None:
            return True
        files = [list(found.files) for found in self._sources.loaded.namespaces.values()]
        return catalog is not old and (
            catalog[2:] != old[2:]
            or list(catalog.resources) != list(old.resources)
            or files != [known["files"] for known in self._ledger.record["namespaces"]]
        )

    def take(self, catalog: Catalog) -> None:
        may_move = self._may_move(catalog)
        if catalog is not self._renderer.world.catalog:
            self._renderer.load(catalog)
        if may_move:
            self.doubt()
            self._find_active()

    def _find_active(self) -> None:
        catalog, before = self._sources.catalog, self.held
        missing = (applied for applied in self._standing() if applied["id"] not in catalog.resources)
        self.held = {
            applied["id"]: why for applied in missing if (why := self._held_because(applied, catalog))
        }
        ids = [*catalog.resources, *self.held]
        self.active = dict.fromkeys(ids if self.only is None else filter(self.only.__contains__, ids))
        self._renderer.touch([*before, *self.held])

    def sort_out(self) -> bool:
        """Works out anew what is wanted and what has to go, if anything that decides it has changed."""
        record, departures = self._ledger.record, self._departures
        wishes = [record["wanted"] or [], *record["holds"].values()]
        state = (record["epoch"], wishes, "all" in wishes or self._renderer.edges_version)
        if state == self._sorted_for:
            return False
        self._sorted_for, before = state, self.wanted
        if self.held:
            self._find_active()  # `down` lets them go.
        if "all" in wishes:
            self.wanted = set(self.active)
        else:
            self.wanted = closure((id for wish in wishes for id in wish), self._reads_of) & self.active.keys()
        self._describe()
        leaving = self._leaving()
        if leaving:
            self.arrivals |= self.wanted - before
        self._renderer.touch([*(before ^ self.wanted), *(leaving.keys() ^ departures.leaving.keys())])
        departures.plan(leaving)
        return True

    def advance_departures(self) -> None:
        self._renderer.touch(self._departures.advance())
        if not self._departures.leaving and self.arrivals:
            self._renderer.touch(self.arrivals)
            self.arrivals = set()

    def erase_the_departed(self) -> None:
        """The journals of resources that have left the files last until the workspace next comes up."""
        ledger = self._ledger
        catalog, applied = (
            self._sources.catalog,
            (id for id, entry in ledger.entries.items() if entry.applied),
        )
        if catalog.diagnostics:
            return  # Whatever is missing may be so only by a typo.
        known = {*self.active, *catalog.dormant, *applied}
        for id in [] if ledger.dry else ledger.store.ids_with_folders():
            if id not in known:
                ledger.store.resource(id).erase()

    def _reads_of(self, id: str) -> list[str]:
        """What it runs on counts too, so that a typo in an expression stops nothing."""
        entry = self._ledger.entries.get(id)
        running = entry.applied["reads"] if entry and entry.applied else ()
        return [*self._renderer.reads.get(id, ()), *running]

    def _leaving(self) -> dict[str, str]:
        """The applied resources that have to go, each with the cause."""
        ledger, causes = self._ledger, {}
        for id, entry in ledger.entries.items():
            if entry.applied and ledger.is_void(entry.applied):
                causes[id] = "it is left from before" if is_up(ledger.record) else "down"
            elif entry.applied and id not in self.wanted:
                gone = self._sources.catalog.dormant.get(id, "it is no longer in the files").partition(";")[0]
                causes[id] = "it is no longer wanted" if id in self.active else gone
        return causes

    def _describe(self) -> None:
        """Puts the active set and the diagnostics in the workspace's record, and journals the latter."""
        record, catalog = self._ledger.record, self._sources.catalog
        counts = Counter(namespace_in(id) for id in [*self.active, *catalog.dormant])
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
