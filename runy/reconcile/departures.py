"""Stops the resources that are no longer wanted: readers before what they read, the rest side by side."""

from __future__ import annotations

import time

from runy.reconcile.applies import Applies
from runy.reconcile.keepers import Keepers
from runy.reconcile.ledger import Entry, Ledger
from runy.reconcile.processes import Processes
from runy.render.graph import components

_RESTART_CLEARING_SECONDS = 1.0


class Departures:
    def __init__(self, ledger: Ledger, keepers: Keepers, processes: Processes, applies: Applies) -> None:
        self._ledger = ledger
        self._keepers = keepers
        self._processes = processes
        self._applies = applies
        self.leaving: dict[str, str] = {}
        """Each with the cause."""
        self._holds_up: dict[str, list[str]] = {}
        self._readers_left: dict[str, int] = {}
        self._free: list[str] = []
        self._clearing: dict[str, float] = {}
        self._began = 0.0

    def plan(self, leaving: dict[str, str]) -> None:
        self.leaving, self._began = leaving, time.monotonic()
        reads = {id: applied["reads"] for id in leaving if (applied := self._ledger.entry(id).applied)}
        # Specs that were applied at different times can read each other, which must not block the stop.
        rank = {id: place for place, group in enumerate(components(reads)) for id in group}
        self._holds_up = {
            id: [other for other in reads[id] if rank.get(other, rank[id]) < rank[id]] for id in reads
        }
        self._readers_left = dict.fromkeys(reads, 0)
        for others in self._holds_up.values():
            for other in others:
                self._readers_left[other] += 1
        self._free = [id for id, count in self._readers_left.items() if not count]

    @property
    def next_look(self) -> float:
        """A keeper's exit may come with no signal. Most stops are quick, so it looks often at first."""
        if not self._free:
            return float("inf")
        now = time.monotonic()
        return now + min(0.05, 0.002 + (now - self._began) / 20)

    @property
    def under_way(self) -> bool:
        return bool(self._free)

    def advance(self) -> list[str]:
        """Returns the resources that have now gone."""
        gone = []
        queue, self._free = self._free, []
        for id in queue:
            outcome = self._depart(self._ledger.entry(id))
            if outcome:
                gone.append(id)
                del self.leaving[id]
                self._clearing.pop(id, None)
                for other in self._holds_up.pop(id):
                    self._readers_left[other] -= 1
                    if not self._readers_left[other]:
                        queue.append(other)
            elif outcome is not None:
                self._free.append(id)
        return gone

    def _depart(self, entry: Entry) -> bool | None:
        """Whether it has gone; None if this pass can't see to it."""
        ledger, applied, cause = self._ledger, entry.applied, self.leaving[entry.id]
        assert applied
        if not entry.files.is_process:
            self._applies.release(entry)
            ledger.act("remove", entry.id, cause)
            ledger.void(entry)
            return True
        if applied["epoch"] or not applied["hold"]:
            ledger.act("stop", entry.id, cause)
            self._processes.remember_success(entry)
            if applied["hold"] is None:
                # From here on it goes, even if it is wanted again before it has.
                ledger.write_applied(entry, {**applied, "epoch": "", "hold": "stopped", "cause": cause})
                (self._keepers.wake if applied["spec"] else self._keepers.dismiss)(entry)
            else:
                entry.applied = {**applied, "epoch": ""}
        if self._keepers.unless_kept(entry, lambda: ledger.void(entry)):
            return True
        if entry.files.abandoned() and time.monotonic() > self._clearing.get(entry.id, 0):
            self._clearing[entry.id] = time.monotonic() + _RESTART_CLEARING_SECONDS
            return False if self._keepers.clear_up(entry) else None
        return False
