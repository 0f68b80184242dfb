"""A pass's work on one resource: apply it or let it go, publish its status, and record its condition."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from runy.reconcile.applies import Applies
from runy.reconcile.departures import Departures
from runy.reconcile.keepers import Keepers
from runy.reconcile.ledger import Entry, Ledger
from runy.reconcile.membership import Membership
from runy.reconcile.overlaps import Overlaps
from runy.reconcile.processes import Processes
from runy.reconcile.sources import Sources
from runy.reconcile.visit import Result, Visit
from runy.reconcile.watches import Watches
from runy.render.model import Rendered
from runy.render.renderer import Renderer

if TYPE_CHECKING:
    from runy.reconcile.piped import PipedRender
    from runy.reconcile.plan import Wish


class Visitor:
    def __init__(
        self, ledger: Ledger, sources: Sources, renderer: Renderer, start_keeper: Callable[[str], None] | None
    ) -> None:
        self._ledger = ledger
        self._sources = sources
        self._renderer = renderer
        self.watches = Watches(ledger)
        self.keepers = Keepers(ledger, start_keeper)
        self.processes = Processes(ledger, sources, self.watches, self.keepers)
        self.applies = Applies(ledger, sources, self.watches, renderer)
        self.departures = Departures(ledger, self.keepers, self.processes, self.applies)
        self.membership = Membership(ledger, sources, renderer, self.departures)

    def visit_all(self, signals: dict[str, Wish], piped: PipedRender | None) -> None:
        """Visits what the renderer has queued, and whatever that brings into the queue."""
        together = sum(signal == "restart" for signal in signals.values()) > 1
        overlaps = Overlaps(self._ledger, self._sources)
        while id := self._renderer.next():
            entry, signal = self._ledger.entry(id), signals.pop(id, None)
            if together and signal == "restart" and self._has_just_turned_pending(entry):
                self._ledger.keep_wish(id, "follow")
                signal = None
            self._visit(entry, signal, piped, overlaps)

    def _has_just_turned_pending(self, entry: Entry) -> bool:
        rendered = self._renderer.render(entry.id)
        was_resolved = entry.applied and entry.render and entry.render["condition"] == "Resolved"
        return bool(was_resolved and rendered and rendered.condition == "Pending")

    def _visit(
        self, entry: Entry, signal: Wish | None, piped: PipedRender | None, overlaps: Overlaps
    ) -> None:
        id, membership, leaving = entry.id, self.membership, self.departures.leaving
        self._ledger.busy.discard(id)
        self._ledger.debouncing.discard(id)
        rendered = self._renderer.render(id) if id in membership.active else None
        if id in membership.held:
            rendered = Rendered("Error", error=f"its document doesn't load: {membership.held[id]}")
        if rendered and piped:
            rendered = piped.instead_of(id, rendered, self._renderer.world)
        void = entry.applied is not None and self._ledger.is_void(entry.applied)
        if void and id not in leaving:
            membership.doubt()  # Its files were read only after it was worked out who leaves.
        if rendered is None or id not in membership.wanted or id in leaving or void:
            result = self._let_go(entry)
        elif id in membership.arrivals and entry.applied is None:
            result = Result(due=f"it waits for {next(iter(leaving))} to stop")
        elif (obstacle := overlaps.obstacle_to(entry)) and obstacle.error:
            rendered = Rendered("Error", error=obstacle.error)
            result = self._apply(entry, rendered, signal)
        elif obstacle:
            result = obstacle
        elif piped and piped.withholds(id):
            result = self._apply(entry, rendered._replace(condition="Pending"), signal)
        else:
            result = self._apply(entry, rendered, signal)
        if signal == "stop" and not result.wish_granted and id in membership.wanted and rendered:
            self._ledger.keep_wish(id, "stop")
        elif result.wish_granted or (signal and self._ledger.record["starts"].get(id) == "stop"):
            self._ledger.keep_wish(id, None)
        self._renderer.publish(id, result.published)
        if rendered:
            self._record(entry, rendered, result)
        elif entry.applied is None:
            self._ledger.forget(entry)

    def _let_go(self, entry: Entry) -> Result:
        self.keepers.drop(entry.id)
        self.watches.drop(entry.id)
        self.applies.drop(entry.id)
        self._sources.env_files.drop(entry.id)
        return Result(due="it is being stopped" if entry.applied else None)

    def _apply(self, entry: Entry, rendered: Rendered, signal: Wish | None) -> Result:
        id, before = entry.id, entry.applied
        resource = self._sources.catalog.resources.get(id)
        wish = signal or self._ledger.record["starts"].get(id)
        visit = Visit(entry, rendered, resource, self._reads(entry), self._renderer.is_finisher(id), wish)
        result = self.processes.visit(visit) if entry.files.is_process else self.applies.visit(visit)
        if before and entry.applied and before["reads"] != entry.applied["reads"]:
            self.membership.doubt()
        return result

    def _reads(self, entry: Entry) -> list[str]:
        reads = self._renderer.reads.get(entry.id, entry.applied["reads"] if entry.applied else ())
        catalog = self._sources.catalog
        resource = catalog.resources.get(entry.id)
        # A name that doesn't exist and isn't written down was computed, perhaps from a secret.
        written = resource.document.body.text if resource else ""
        active, dormant = self.membership.active, catalog.dormant
        return [
            id
            for id in reads
            if id in active or id in dormant or (not id.endswith("*") and id.rpartition("/")[2] in written)
        ]

    def _record(self, entry: Entry, rendered: Rendered, result: Result) -> None:
        error = result.error or rendered.error
        self._ledger.write_render(
            entry,
            {
                "condition": "Error" if error else rendered.condition,
                "waiting_on": [] if error else list(rendered.waiting_on),
                "error": error,
                "reads": self._reads(entry),
                "wanted": entry.id in self.membership.wanted,
                "due": result.due,
            },
        )
