"""A pass's dealings with keepers: it wakes them, has them started, or stands in for one."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from runy.reconcile.ledger import Entry, Ledger
from runy.store.identity import wake
from runy.store.locks import Lock, holder
from runy.store.resource import FIRST_STATUS, LIVE_STATES
from runy.supervise.due import needs_keeper, should_start

if TYPE_CHECKING:
    from runy.store.records import Applied, Status

_RECHECK_SECONDS = 0.5
_LOCK_RETRY_SECONDS = 0.005


class Keepers:
    def __init__(self, ledger: Ledger, start: Callable[[str], None] | None) -> None:
        """Without `start`, no keeper is started: `runy-supervise` is left to do it."""
        self._ledger = ledger
        self._start = start
        self.may_start = start is not None
        self.pids: dict[str, int] = {}
        """The keepers that were alive at the last look."""

    def wake(self, entry: Entry) -> None:
        if not self._ledger.dry:
            wake(entry.files.keeper())

    def dismiss(self, entry: Entry) -> None:
        """Tells a keeper to stop that may be reading another state folder, since its record isn't here."""
        self.wake(entry)
        if not self._ledger.dry and not holder(entry.files.second_lock) and (pid := entry.files.keeper()):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    def drop(self, id: str) -> None:
        self._ledger.awaited.pop(id, None)
        self.pids.pop(id, None)

    def see_to(self, entry: Entry, *, announced: bool) -> bool:
        """Makes sure that what was applied will be done. Returns whether the status can be believed."""
        ledger, applied, id = self._ledger, entry.applied, entry.id
        was_awaited = applied is not None and ledger.awaited.get(id) == applied["generation"]
        self.drop(id)
        if applied is None:
            return False
        final = entry.status and entry.status["state"] not in LIVE_STATES and reflects(applied, entry.status)
        # A keeper publishes an exit before it has ended what the child left, and may be killed in between.
        if final and entry.status and not (entry.status["started_at"] and entry.files.abandoned()):
            return True
        if pid := entry.files.keeper():
            self.pids[id] = pid
            if reflects(applied, entry.status):
                return True
            if not ledger.dry and not was_awaited:
                wake(pid)
        else:
            planned_on, entry.status = entry.status, entry.files.status()
            if entry.status != planned_on:
                # The keeper has just published and left, and the plan has yet to see that.
                if announced:
                    ledger.awaited[id] = applied["generation"]
                ledger.busy.add(id)
                ledger.look_again(id, 0)
                return False
            if not needs_keeper(entry.files, applied, entry.status):
                return reflects(applied, entry.status) or self._stand_in(entry, applied)
            if not announced and not was_awaited:
                lost = entry.status and entry.status["generation"] == applied["generation"]
                verb = "start" if should_start(applied, entry.status) else "stop"
                ledger.act(verb, id, "its keeper was killed" if lost else applied["cause"])
            if self._start is None:
                return False
            self._start(id)
        ledger.awaited[id] = applied["generation"]
        ledger.look_again(id, _RECHECK_SECONDS)
        return False

    def _stand_in(self, entry: Entry, applied: Applied) -> bool:
        done = self.publish(entry, applied["generation"], {"state": applied["hold"], "exit_code": None})
        if not done:
            self._ledger.busy.add(entry.id)
            self._ledger.look_again(entry.id, _LOCK_RETRY_SECONDS)
        return done

    def publish(self, entry: Entry, generation: int, fields: Status) -> bool:
        """Writes the status of a generation that doesn't run. False if a keeper holds the right to."""
        status = {**(entry.status or FIRST_STATUS), "generation": generation, "signal": None, "error": None}
        return self.unless_kept(entry, lambda: self._ledger.write_status(entry, status | fields))

    def unless_kept(self, entry: Entry, change: Callable[[], None]) -> bool:
        """Makes a change under the resource's lock, unless a keeper lives or has left something behind."""
        if self._ledger.dry:
            change()
            return True
        entry.files.make_folder()
        with Lock(entry.files.lock) as lock:
            free = lock.take(wait=False) and not entry.files.keeper() and not entry.files.abandoned()
            if free:
                change()
        return free

    def clear_up(self, entry: Entry) -> bool:
        """Has what a killed keeper left ended. False if this pass may not start a keeper for that."""
        if self._start:
            self._start(entry.id)
        return self.may_start


def reflects(applied: Applied, status: Status | None) -> bool:
    """Whether the status shows that what was applied has been done."""
    if status is None or status["generation"] != applied["generation"]:
        return False
    if applied["hold"] is None:
        return bool(status["state"] not in ("idle", "stopped"))
    return status["state"] not in LIVE_STATES and (status["state"], applied["hold"]) != ("idle", "stopped")
