"""The daemon: the pass in a loop, woken by signals, saved files and its own appointments."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable

from runy.documents.loader import preload
from runy.errors import RunyError
from runy.reconcile.bursts import Burst
from runy.reconcile.follower import Follower
from runy.reconcile.ledger import Action
from runy.reconcile.reconciler import Reconciler
from runy.store.files import remove, write_bytes
from runy.store.identity import own_identity, wake
from runy.store.journal import append_notes, note_lines
from runy.store.locks import Lock, holder
from runy.store.workspace import Store
from runy.supervise.background import Sleeper, set_title
from runy.supervise.nursery import report_crash

_SWEEP_SECONDS = 2.0
_SWEEP_BATCH = 10
_RESCAN_SECONDS = 15.0
"""Some file systems report no changes. Large trees are scanned less often: a thousandth of the time."""
_QUIET_SECONDS = 0.3
"""How long nothing must have happened before it turns to what can wait."""
_BLANK_SECONDS = 1.0
"""How long a resource or env file may be empty or missing, as during `vault … > .env`, with no effect."""
_RETRY_SECONDS = 1.0
_NEVER = float("inf")


class Daemon:
    def __init__(
        self,
        store: Store,
        lock: Lock,
        start_keeper: Callable[[str], None] | None,
        report: Callable[[Action], None],
    ) -> None:
        """`lock` is the daemon lock, already taken."""
        self._store = store
        self._lock = lock
        self._second_lock = Lock(store.second_daemon_lock)
        self._report = report
        self._sleeper = Sleeper(signal.SIGURG, signal.SIGHUP)
        self._follower = Follower(self._sleeper.poke)
        self._saves = Burst(store.root, _BLANK_SECONDS)
        self._saved = False
        self._followed: object = None
        self._to_sweep: list[str] = []
        self._next_sweep = time.monotonic() + _SWEEP_SECONDS
        self._next_chores = time.monotonic() + _QUIET_SECONDS
        self._next_rescan = time.monotonic() + _RESCAN_SECONDS
        self._failure = ""
        self.reconciler = Reconciler(store, start_keeper)
        self.reconciler.is_daemon = True
        self.reconciler.in_place = self._in_place

    def serve(self) -> None:
        """Returns after `down`, on TERM or INT, and when `.runy/` has been deleted."""
        self._advertise()
        try:
            self._loop()
        finally:
            self.reconciler.applies.end_jobs()
            if self._in_place():
                self.reconciler.finish()
                remove(self._store.daemon_pid)
            else:
                for id in self._store.ids_in("keepers"):
                    wake(holder(self._store.resource(id).second_lock))

    def _in_place(self) -> bool:
        return self._lock.in_place() and self._second_lock.in_place()

    def _advertise(self) -> None:
        self._lock.write(own_identity())
        self._second_lock.write(own_identity())
        write_bytes(self._store.daemon_pid, b"%d\n" % os.getpid())

    def _loop(self) -> None:
        reconciler = self.reconciler
        until = self._pass()
        set_title("runy-reconcile --watch")
        self._follower.start()
        while not self._sleeper.leaving and self._in_place():
            if reconciler.has_ended:
                return
            soonest = min(until, self._next_sweep, self._next_chores)
            signals = self._sleeper.sleep(soonest - time.monotonic())
            now = time.monotonic()
            reconciler.files_changed |= signal.SIGHUP in signals
            if signals or now >= until:
                self._next_chores = now + _QUIET_SECONDS
                until = self._pass()
            if now >= self._next_sweep:
                self._next_sweep = now + _SWEEP_SECONDS
                until = self._pass(sweep=True, rescan=now >= self._next_rescan)
                if now >= self._next_rescan:
                    self._next_rescan = now + max(_RESCAN_SECONDS, 1000 * (time.monotonic() - now))
            if now >= self._next_chores:
                self._next_chores = _NEVER
                reconciler.save_caches()
                preload()

    def _pass(self, *, sweep: bool = False, rescan: bool = False) -> float:
        """Returns when the next one is due. One that fails is tried again: the disk may be full for now."""
        reconciler = self.reconciler
        try:
            wait = self._take_hints(everything=rescan)
            reconciler.chore = self._sweep if sweep else None
            reconciler.run_pass()
            self._follow()
        except Exception as error:
            if self._in_place() and repr(error) != self._failure:
                if isinstance(error, OSError | RunyError):
                    append_notes(self._store.journal, [note_lines(f"a pass failed: {error}")])
                else:
                    report_crash(self._store, "the daemon")
            self._failure = repr(error)
            if isinstance(error, RunyError):
                raise
            return time.monotonic() + _RETRY_SECONDS
        self._failure = ""
        for action in reconciler.ledger.actions:
            self._report(action)
        reconciler.ledger.actions.clear()
        return min(reconciler.next_look(), time.monotonic() + wait if wait else _NEVER)

    def _take_hints(self, *, everything: bool) -> float:
        """Returns how long to wait for a burst of saves to end."""
        reconciler, sources = self.reconciler, self.reconciler.sources
        hints = None if everything else self._follower.take()
        if hints is None or hints:
            reconciler.watches.notice(hints)
            if hints is None:
                self._saved |= sources.loaded.settings.follow
            elif sources.loaded.settings.follow:
                saves = [*filter(sources.concerns, hints), *sources.env_files.concerned(hints)]
                if saves:
                    self._saved = True
                    self._saves.add(saves)
        wait = self._saves.remaining()
        if self._saved and not wait:
            self._saves.end()
            self._saved, reconciler.files_changed = False, True
        return wait

    def _follow(self) -> None:
        reconciler, sources = self.reconciler, self.reconciler.sources
        if not self._in_place():
            return
        refusal = self._follower.refusal
        if refusal != sources.watch_refusal:
            sources.watch_refusal, reconciler.files_changed = refusal, True
            self._sleeper.poke()
        if (
            self._followed is not sources.loaded
            or reconciler.watches.folders_changed
            or sources.env_files.folders_changed
        ):
            self._followed = sources.loaded
            reconciler.watches.folders_changed = sources.env_files.folders_changed = False
            saves = (
                sources.loaded.folders | sources.env_files.folders() if sources.loaded.settings.follow else ()
            )
            self._follower.watch(reconciler.watches.folders().union(saves))

    def _sweep(self) -> None:
        """Heals what was missed: a keeper that died unseen, and a few resources' files at a time."""
        reconciler, ledger = self.reconciler, self.reconciler.ledger
        self._lock.repair()
        self._second_lock.repair()
        for id, pid in reconciler.keepers.pids.items():
            try:
                os.kill(pid, 0)
            except OSError:
                reconciler.renderer.touch([id])
        if not self._to_sweep:
            self._to_sweep = list(ledger.entries)
            ledger.doubt_record()
        for _ in range(min(_SWEEP_BATCH, len(self._to_sweep))):
            if entry := ledger.entries.get(self._to_sweep.pop()):
                before = entry.applied, entry.status, entry.render
                ledger.reread(entry)
                dead = entry.id in reconciler.keepers.pids and not entry.files.keeper()
                if dead or before != (entry.applied, entry.status, entry.render):
                    reconciler.renderer.touch([entry.id])
