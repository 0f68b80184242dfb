"""Shows a wait as it goes: a live table on a terminal, and a plain line for each change elsewhere."""

from __future__ import annotations

import os
import sys
import time

from runy.cli.listing import listing_lines
from runy.cli.text import is_fancy, say
from runy.control.glance import Glance
from runy.control.goals import NoDiagnostics, Settled
from runy.control.waiting import Wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.control.board import Board

_FRAME_SECONDS = 0.1


class Progress:
    """Without `lines`, it is silent where there is no terminal.

    With `only_unsettled`, it is silent too unless something has yet to settle.
    """

    def __init__(self, goal: Settled, *, lines: bool, only_unsettled: bool = False) -> None:
        self._goal = goal
        self._only_unsettled = only_unsettled
        self._live = is_fancy(sys.stderr)
        self._lines = lines and not self._live
        # A wait that is over at once shouldn't flash a table.
        self._next_frame = time.monotonic() + _FRAME_SECONDS * self._live
        self._height = 0
        self._said: dict[str, str] = {}

    def accompany(self, wait: Wait, timeout: float) -> None:
        try:
            wait.run(timeout, self._show)
        finally:
            if self._height:
                self._replace([])
            elif self._lines:
                self._tell()

    def _show(self) -> None:
        now = time.monotonic()
        if now >= self._next_frame and (self._live or self._lines):
            (self._draw if self._live else self._tell)()
            self._next_frame = time.monotonic() + max(_FRAME_SECONDS, 5 * (time.monotonic() - now))

    def _ids(self) -> list[str]:
        outlook = self._goal.outlook
        # Lines that have begun go on, to say how it ended.
        if self._only_unsettled and not (outlook.unsettled or self._said):
            return []
        return [id for id in outlook.targets if id in self._goal.board.ids]

    def _tell(self) -> None:
        for row in self._goal.board.rows(self._ids()):
            glance = Glance(row, up=True)
            state, detail = glance.state.strip("-"), glance.detail
            words = f"{state} ({detail})" if state and detail else state or detail
            # An error ends the wait, whose report has it.
            if words and not row.render["error"] and self._said.get(row.id) != words:
                self._said[row.id] = words
                say(f"{row.id}: {words}")

    def _draw(self) -> None:
        ids = self._ids()
        if not ids:
            if self._height:
                self._replace([])
            return
        unsettled = [id for id in ids if id in self._goal.outlook.unsettled]
        room = max(1, (os.get_terminal_size(sys.stderr.fileno()).lines or 24) - 3)
        shown = ids if len(ids) <= room else unsettled[:room]
        lines = listing_lines(sys.stderr, self._goal.board, shown, wrap=False)
        self._replace([*lines, f"{len(ids) - len(unsettled)} of {len(ids)} settled"])

    def _replace(self, lines: list[str]) -> None:
        back = f"\r\x1b[{self._height}A" if self._height else ""
        # Erasing after a line that fills the screen's width would take its last character.
        sys.stderr.write(back + "".join(f"\x1b[K{line}\n" for line in lines) + "\x1b[J")
        sys.stderr.flush()
        self._height = len(lines)


def settle_showing_progress(board: Board, ids: list[str], timeout: float) -> None:
    """With no ids, for all that is wanted."""
    settled = Settled(board, ids)
    wait = Wait(board, [NoDiagnostics(board), settled], until_quiet=not ids)
    Progress(settled, lines=True).accompany(wait, timeout)
