"""The pass: takes in what has changed, then renders and applies what that concerns, in dependency order."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from runy.errors import RunyError
from runy.reconcile.applies import Applies
from runy.reconcile.departures import Departures
from runy.reconcile.keepers import Keepers
from runy.reconcile.ledger import Entry, Ledger
from runy.reconcile.membership import Membership
from runy.reconcile.processes import Processes
from runy.reconcile.sources import Sources, snapshot_of
from runy.reconcile.visit import Result, Visit
from runy.reconcile.watches import Watches
from runy.reconcile.wishes import Wishes
from runy.render.model import Rendered
from runy.render.renderer import Renderer
from runy.store.locks import Lock
from runy.store.requests import waiting_requests
from runy.store.workspace import Store, is_up

if TYPE_CHECKING:
    from runy.reconcile.piped import PipedRender
    from runy.reconcile.plan import Wish


class Reconciler:
    """Keeps what it has rendered from one pass to the next. A dry one only works out what it would do."""

    def __init__(
        self, store: Store, start_keeper: Callable[[str], None] | None = None, *, dry: bool = False
    ) -> None:
        self.store = store
        self.ledger = ledger = Ledger(store, dry=dry)
        self.sources = sources = Sources(store)
        self.renderer = renderer = Renderer(sources.check)
        self.watches = Watches(ledger)
        self.keepers = Keepers(ledger, start_keeper)
        self.membership = Membership(ledger, sources, renderer)
        self.processes = Processes(ledger, sources, self.watches, self.keepers)
        self._applies = Applies(ledger, sources, self.watches, renderer)
        self.departures = Departures(ledger, self.keepers, self._applies)
        self.piped: PipedRender | None = None
        self.want_all: str | None = None
        """For the next pass: `at first` wants everything if nothing was ever said; `now`, in any case."""
        self.follows_files = False
        """Whether it heeds `follow: false`, as only the daemon does."""
        self.files_changed = True
        self.in_place: Callable[[], bool] = lambda: True
        self.chore: Callable[[], None] | None = None
        """Something to do in the next pass, under its lock."""
        self.asked_down = False
        self._sorted_for: object = None
        self._arrivals: set[str] = set()
        self._signals: dict[str, Wish] = {}

    @property
    def busy(self) -> bool:
        """Whether something is under way that needs another pass soon, keepers apart."""
        return bool(self.ledger.busy) or self.departures.under_way

    def next_look(self) -> float:
        return min(self.ledger.next_appointment(), self.departures.next_look)

    def notice(self, hints: Collection[str] | None) -> None:
        """Takes in changes to watched files: at these paths, or with None anywhere."""
        self.renderer.touch(self.watches.notice(hints))

    def run_pass(self) -> None:
        if self.ledger.dry:
            self._pass(None, Wishes(self.ledger, self.sources, {}))
            return
        with Lock(self.store.pass_lock) as lock:
            lock.take(wait=True)
            if not self.in_place():
                return
            wishes = Wishes(self.ledger, self.sources, waiting_requests(self.store))
            try:
                self._pass(lock, wishes)
            except Exception as error:
                self.ledger.distrust()
                with suppress(OSError):
                    wishes.refuse_all(RunyError(f"the pass failed: {error}"))
                raise
            finally:
                self.ledger.flush()
            wishes.reply(busy=self.busy)

    def _pass(self, lock: Lock | None, wishes: Wishes) -> None:
        ledger = self.ledger
        self._catch_up(lock, wishes)
        if self.chore:
            self.chore()
        was_up = is_up(ledger.record)
        wishes.take_endings()
        self.asked_down |= wishes.any("down") or (was_up and not is_up(ledger.record))
        wishes.take_environment()
        self._claim()
        self._load(wishes)
        self.renderer.touch(wishes.take_ids(self.membership.active, self.renderer.reads))
        self._signals = wishes.signals
        if is_up(ledger.record) and not was_up:
            self.asked_down = False
            self._sweep_out_the_past()
        self._applies.begin_pass()
        self._sort_out()
        # What is wanted is on disk before anything is done about it, in case this program is killed.
        ledger.save_record()
        while True:
            self._advance_departures()
            while id := self.renderer.next():
                self._visit(ledger.entry(id))
            if not self._sort_out():
                break
        ledger.save_record()

    def _catch_up(self, lock: Lock | None, wishes: Wishes) -> None:
        ledger, sources = self.ledger, self.sources
        thorough = wishes.any("up", "hold", "reload")
        if (foreign := ledger.begin(lock)) or thorough:
            ledger.reload()
            self._sorted_for = None
            self.renderer.touch([*ledger.entries, *sources.catalog.resources])
            stored = self.store.snapshot() if is_up(ledger.record) else None
            sources.snapshot = stored or sources.snapshot
            if is_up(ledger.record) and not stored and not ledger.dry:
                self.store.write_snapshot(sources.snapshot)
        if thorough:
            self._applies.verify_all()
        if foreign or wishes.want_fresh_look:
            self.notice(None)
            frozen = self.follows_files and not self.files_changed and not sources.loaded.settings.follow
            self.files_changed |= foreign or wishes.any("reload") or not frozen
        due = ledger.appointments_due()
        # A sender may have seen a status whose event is not yet written.
        suspects = [*due, *self.keepers.pids] if wishes.any("sync") else due
        self.renderer.touch([*due, *ledger.keepers_news(suspects)])

    def _claim(self) -> None:
        ledger, record = self.ledger, self.ledger.record
        if self.want_all == "now" or (self.want_all and record["wanted"] is None):
            if not is_up(record):
                self.sources.snapshot = snapshot_of(os.environ)
                if not ledger.dry:
                    self.store.write_snapshot(self.sources.snapshot)
            record["wanted"] = "all"
        self.want_all = None

    def _load(self, wishes: Wishes) -> None:
        sources, renderer = self.sources, self.renderer
        if not self.files_changed and not wishes.want_fresh_look:
            return
        if self.files_changed:
            sources.read()
            renderer.touch(filter(None, sources.env_files.forget()))
        self.files_changed = False
        wishes.take_switches()
        catalog = self.membership.steady_catalog()
        if self.piped:
            self.piped.require_current(sources)
        if catalog is not renderer.world.catalog:
            if catalog.constants.env != renderer.world.catalog.constants.env:
                renderer.touch(filter(None, sources.env_files.forget()))
            renderer.load(catalog)
            renderer.touch(self.membership.find_active())
            self._sorted_for = None

    def _sweep_out_the_past(self) -> None:
        """The journals of resources that have left the files last until the workspace next comes up."""
        known = (
            self.membership.active.keys() | self.sources.catalog.dormant.keys() | self.ledger.entries.keys()
        )
        for id in [] if self.ledger.dry else self.store.ids_with_folders():
            if id not in known:
                self.store.resource(id).erase()

    def _sort_out(self) -> bool:
        """Works out anew what is wanted and what has to go, if anything that decides it has changed."""
        membership, record = self.membership, self.ledger.record
        state = (
            record["epoch"],
            record["wanted"],
            record["holds"],
            record["wanted"] == "all" or self.renderer.edges_version,
        )
        if state == self._sorted_for:
            return False
        self._sorted_for = state
        self.renderer.touch(membership.find_active())
        if self.piped:
            membership.active = {id: None for id in membership.active if id in self.piped.active}
        changed = membership.find_wanted()
        membership.describe()
        leaving = membership.leaving()
        if leaving.keys() - self.departures.leaving.keys() or not is_up(record):
            self._arrivals = set()
        if leaving:
            self._arrivals |= changed & membership.wanted
        self.renderer.touch([*changed, *(leaving.keys() ^ self.departures.leaving.keys())])
        self.departures.plan(leaving)
        return True

    def _advance_departures(self) -> None:
        self.renderer.touch(self.departures.advance())
        if not self.departures.leaving and self._arrivals:
            self.renderer.touch(self._arrivals)
            self._arrivals = set()

    def _visit(self, entry: Entry) -> None:
        id, ledger, membership = entry.id, self.ledger, self.membership
        ledger.busy.discard(id)
        rendered = self.renderer.render(id) if id in membership.active else None
        if id in membership.held:
            rendered = Rendered("Error", error=f"its document doesn't load: {membership.held[id]}")
        if rendered and self.piped:
            rendered = self.piped.instead_of(id, rendered, self.renderer.world)
        if rendered is None or id not in membership.wanted or id in self.departures.leaving:
            result = self._let_go(entry)
        elif id in self._arrivals and entry.applied is None:
            # It may well be the same program under a new name, and want the same port.
            result = Result(due=f"it waits for {next(iter(self.departures.leaving))} to stop")
        elif self.piped and self.piped.withholds(id):
            result = self._apply(entry, rendered._replace(condition="Pending"))
        else:
            result = self._apply(entry, rendered)
        self.renderer.publish(id, result.published)
        if rendered:
            self._record(entry, rendered, result)
        elif entry.applied is None:
            ledger.forget(entry)

    def _let_go(self, entry: Entry) -> Result:
        self.ledger.awaited.pop(entry.id, None)
        self.keepers.pids.pop(entry.id, None)
        self.watches.drop(entry.id)
        self.sources.env_files.drop(entry.id)
        self._applies.drop(entry.id)
        return Result(due=entry.applied and "it is being stopped")

    def _apply(self, entry: Entry, rendered: Rendered) -> Result:
        id, record = entry.id, self.ledger.record
        signal = self._signals.pop(id, None)
        resource = self.sources.catalog.resources.get(id)
        wish = signal or record["starts"].get(id)
        visit = Visit(entry, rendered, resource, self._reads(entry), self.renderer.is_finisher(id), wish)
        result = self.processes.visit(visit) if entry.files.is_process else self._applies.visit(visit)
        if result.wish_granted and id in record["starts"]:
            record["starts"] = {other: wish for other, wish in record["starts"].items() if other != id}
        elif signal and not result.wish_granted:
            starts = {
                other: wish for other, wish in record["starts"].items() if (other, wish) != (id, "stop")
            }
            record["starts"] = {**starts, id: "stop"} if signal == "stop" else starts
        return result

    def _reads(self, entry: Entry) -> list[str]:
        reads = self.renderer.reads.get(entry.id, entry.applied["reads"] if entry.applied else ())
        return [id for id in reads if not id.endswith("/*")]

    def _record(self, entry: Entry, rendered: Rendered, result: Result) -> None:
        error = result.error or rendered.error
        self.ledger.write_render(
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

    def finish(self) -> None:
        """After its last pass. A workspace that is down keeps no snapshot."""
        self.save_caches()
        with Lock(self.store.pass_lock) as lock:
            lock.take(wait=True)
            if self.asked_down and not is_up(self.store.stored()):
                self.store.write_snapshot(None)

    def save_caches(self) -> None:
        """Nothing waits for these, so they are written when there is time."""
        with suppress(OSError):
            self.sources.save()
            self.watches.save()


def survey(store: Store, *, every_namespace: bool = False) -> Reconciler:
    """A dry pass: the files and statuses as they are, and what a real pass would do."""
    reconciler = Reconciler(store, dry=True)
    reconciler.want_all = "now" if every_namespace else "at first"
    reconciler.sources.every_namespace = every_namespace
    reconciler.run_pass()
    return reconciler
