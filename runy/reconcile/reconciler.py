"""The pass: takes in what has changed, then renders and applies what that concerns, in dependency order."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from runy.errors import RunyError
from runy.reconcile.ledger import Ledger
from runy.reconcile.sources import Sources, snapshot_of
from runy.reconcile.visitor import Visitor
from runy.reconcile.wishes import Wishes
from runy.render.renderer import Renderer
from runy.store.locks import Lock
from runy.store.requests import waiting_requests
from runy.store.workspace import Store, is_up

if TYPE_CHECKING:
    from runy.reconcile.piped import PipedRender

WantAll = Literal["at first", "now"]
"""Want everything if nothing has ever been said of the workspace, or in any case."""


class Reconciler:
    """Keeps what it has rendered from one pass to the next. A dry one only works out what it would do."""

    def __init__(
        self, store: Store, start_keeper: Callable[[str], None] | None = None, *, dry: bool = False
    ) -> None:
        self.store = store
        self.ledger = ledger = Ledger(store, dry=dry)
        self.sources = sources = Sources(store)
        self.renderer = renderer = Renderer(sources.check)
        self._visitor = visitor = Visitor(ledger, sources, renderer, start_keeper)
        self.watches, self.keepers, self.processes = visitor.watches, visitor.keepers, visitor.processes
        self.membership, self.departures = visitor.membership, visitor.departures
        self.applies = visitor.applies
        self.piped: PipedRender | None = None
        self.want_all: WantAll | None = None
        """For the next pass."""
        self.is_daemon = False
        self.files_changed = True
        self.in_place: Callable[[], bool] = lambda: True
        self.chore: Callable[[], None] | None = None
        """Something to do in the next pass, under its lock."""
        self._may_end = False

    @property
    def busy(self) -> bool:
        """Whether something is under way that needs another pass soon, keepers apart."""
        return bool(self.ledger.busy) or self.departures.under_way

    @property
    def has_ended(self) -> bool:
        """Whether the workspace has gone down in its time, and all has stopped."""
        return self._may_end and not is_up(self.ledger.record) and not self.departures.leaving

    def next_look(self) -> float:
        return min(self.ledger.next_appointment(), self.departures.next_look)

    def run_pass(self) -> None:
        if self.ledger.dry:
            self._pass(None, Wishes(self.ledger, self.sources, {}))
            return
        with Lock(self.store.pass_lock) as lock:
            lock.take(wait=True)
            if not self.in_place():
                return
            wishes = Wishes(
                self.ledger, self.sources, waiting_requests(self.store) if self._answers() else {}
            )
            try:
                self._pass(lock, wishes)
            except Exception as error:
                self.ledger.distrust()
                with suppress(OSError):
                    wishes.refuse_all(RunyError(f"the pass failed: {error}"))
                raise
            finally:
                self.ledger.flush()
            wishes.reply(self.renderer.variables_named, busy=self.busy, stopping=self.departures.under_way)

    def _answers(self) -> bool:
        """Requests are the daemon's. Without one, they go to any pass that can carry all of them out."""
        if self.is_daemon:
            return True
        return self.keepers.may_start and not self.piped and not self.store.daemon()

    def _pass(self, lock: Lock | None, wishes: Wishes) -> None:
        ledger, membership = self.ledger, self.membership
        self._catch_up(lock, wishes)
        if self.chore:
            self.chore()
        was_up = is_up(ledger.record)
        wishes.take_endings()
        wishes.take_environment()
        self._claim()
        self._load(wishes)
        self.renderer.touch(wishes.take_ids(membership.active, self.renderer.reads))
        for id, signal in wishes.signals.items():
            # Deleting a data folder and restarting its process is how one starts afresh.
            self.applies.verify(self.renderer.reads.get(id, ()) if signal == "restart" else ())
        self._may_end |= was_up or is_up(ledger.record) or wishes.any("down", "up", "hold")
        if is_up(ledger.record) and not was_up:
            membership.erase_the_departed()
        self.applies.begin_pass()
        membership.sort_out()
        # What is wanted is on disk before anything is done about it, in case this program is killed.
        ledger.save_record()
        while True:
            membership.advance_departures()
            self._visitor.visit_all(wishes.signals, self.piped)
            if not membership.sort_out():
                break
        ledger.save_record()
        if not ledger.dry:
            self.sources.save_last_good()

    def _catch_up(self, lock: Lock | None, wishes: Wishes) -> None:
        ledger, sources = self.ledger, self.sources
        thorough = wishes.any("up", "hold", "reload")
        if (foreign := ledger.begin(lock)) or thorough:
            ledger.reload()
            self.membership.doubt()
            self.renderer.touch([*ledger.entries, *sources.catalog.resources])
            stored = self.store.snapshot() if is_up(ledger.record) else None
            sources.snapshot = stored or sources.snapshot
            if is_up(ledger.record) and not stored and not ledger.dry:
                self.store.write_snapshot(sources.snapshot)
        if thorough:
            self.applies.verify(ledger.entries)
        elif wishes.want_fresh_look:
            self.applies.retry_failures()
        if foreign or wishes.want_fresh_look:
            self.watches.notice(None)
        if foreign or wishes.want_fresh_look or wishes.any("restart", "stop"):
            frozen = self.is_daemon and not self.files_changed and not sources.loaded.settings.follow
            self.files_changed |= foreign or wishes.any("reload") or not frozen
        due = ledger.appointments_due()
        # Whoever waits may have seen a status whose event is not yet written.
        suspects = [*due, *self.keepers.pids] if wishes.any("sync") or not self.is_daemon else due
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
            renderer.touch(sources.env_files.forget())
        self.files_changed = False
        wishes.take_switches()
        catalog = self.membership.steady_catalog()
        if self.piped:
            self.piped.require_current(sources)
            self.membership.only = self.piped.active
        if catalog.constants.env != renderer.world.catalog.constants.env:
            renderer.touch(sources.env_files.forget())
        self.membership.take(catalog)

    def finish(self) -> None:
        """After its last pass. A workspace that is down keeps no snapshot."""
        self.save_caches()
        with Lock(self.store.pass_lock) as lock:
            lock.take(wait=True)
            if self.has_ended and not is_up(self.store.stored()):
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
