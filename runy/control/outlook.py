"""Follows how some resources stand, with all that they wait for. An update costs only what has changed."""

from __future__ import annotations

import time

from runy.control.settling import blockers, may_yet_finish, standing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from runy.control.board import Board
    from runy.control.settling import Standing

_REREAD_SECONDS = 0.05
_REREAD_SECONDS_EACH = 0.001


class Outlook:
    def __init__(self, board: Board, targets: Iterable[str]) -> None:
        self._board = board
        self.targets = dict.fromkeys(targets)
        self.unsettled: dict[str, None] = {}
        """Of the targets."""
        self._standings: dict[str, Standing] = {}
        self._moving: set[str] = set()
        self._blockers: dict[str, list[str]] = {}
        self._held_up: dict[str, set[str]] = {}
        self._suspects: dict[str, None] = {}
        """Those that may have got stuck since `dead_end` last looked."""
        self._next_reread = 0.0
        self._judge(self.targets)

    def update(self, changed: Iterable[str]) -> None:
        ids = {id for id in changed if id in self._standings}
        # Time alone settles some, and a killed keeper leaves no event.
        if (now := time.monotonic()) >= self._next_reread:
            self._next_reread = now + _REREAD_SECONDS + _REREAD_SECONDS_EACH * len(self._moving)
            self._board.forget(self._moving)
            ids |= self._moving
        self._judge(ids)

    def dead_end(self) -> str | None:
        """A target that won't settle by itself."""
        for id in list(self._suspects):
            if self._is_stuck(id) and (target := self._target_behind(id)):
                return target
            del self._suspects[id]
        return None

    def _judge(self, ids: Iterable[str]) -> None:
        queue = dict.fromkeys(ids)
        while queue:
            found = [other for id in queue for other in self._note(id)]
            queue = {id: None for id in found if id not in self._standings}

    def _note(self, id: str) -> list[str]:
        """Returns what it waits for."""
        row = self._board.row(id) if id in self._board.ids else None
        now = self._standings[id] = standing(row) if row else "failed"
        if now == "moving":
            self._moving.add(id)
        else:
            self._moving.discard(id)
            self._suspects.update(dict.fromkeys([id, *self._held_up.get(id, ())]))
        if now == "settled":
            self.unsettled.pop(id, None)
        elif id in self.targets:
            self.unsettled[id] = None
        for other in self._blockers.get(id, ()):
            self._held_up[other].discard(id)
        self._blockers[id] = blockers(row) if row and now == "pending" else []
        for other in self._blockers[id]:
            self._held_up.setdefault(other, set()).add(id)
        return self._blockers[id]

    def _is_stuck(self, id: str) -> bool:
        if self._standings[id] != "pending":
            return self._standings[id] == "failed"
        others, row = self._blockers[id], self._board.row
        standings = {self._standings[other] for other in others}
        if standings <= {"settled"}:
            return not any(may_yet_finish(row(other), row(id)) for other in others)
        return "failed" in standings

    def _target_behind(self, id: str) -> str | None:
        """A target that this resource holds up, be it this one itself."""
        queue, seen = [id], {id}
        for current in queue:
            if current in self.unsettled:
                return current
            fresh = self._held_up.get(current, set()) - seen
            seen |= fresh
            queue += sorted(fresh)
        return None
