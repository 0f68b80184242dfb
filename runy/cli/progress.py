"""Shows a wait as it goes: a live table on a terminal, and a plain line for each change elsewhere."""

from __future__ import annotations

import os
import sys
import time

from runy.cli.listing import listing_lines
from runy.cli.text import is_fancy, say
from runy.control.glance import Glance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.control.waiting import Wait

_FRAME_SECONDS = 0.1


class Progress:
    def __init__(self) -> None:
        self._live = is_fancy(sys.stderr)
        self._next_frame = 0.0
        self._height = 0
        self._said: dict[str, str] = {}

    def show(self, wait: Wait) -> None:
        now = time.monotonic()
        if now >= self._next_frame:
            (self._draw if self._live else self._tell)(wait)
            self._next_frame = time.monotonic() + max(_FRAME_SECONDS, 5 * (time.monotonic() - now))

    def close(self, wait: Wait) -> None:
        if self._live:
            self._replace([])
        else:
            self._tell(wait)

    def _tell(self, wait: Wait) -> None:
        for row in wait.board.rows(id for id in wait.targets if id in wait.board.ids):
            glance = Glance(row, up=True)
            words = " ".join(filter(None, (glance.state.strip("-"), glance.detail and f"({glance.detail})")))
            if words and self._said.get(row.id) != words:
                self._said[row.id] = words
                say(f"{row.id}: {words}")

    def _draw(self, wait: Wait) -> None:
        ids = [id for id in wait.targets if id in wait.board.ids]
        unsettled = [id for id in ids if wait.standings.get(id) != "settled"]
        room = max(1, (os.get_terminal_size(sys.stderr.fileno()).lines or 24) - 3)
        lines = listing_lines(
            sys.stderr, wait.board, ids if len(ids) <= room else unsettled[:room], wrap=False
        )
        self._replace([*lines, f"{len(ids) - len(unsettled)} of {len(ids)} settled"])

    def _replace(self, lines: list[str]) -> None:
        back = f"\r\x1b[{self._height}A" if self._height else ""
        sys.stderr.write(back + "".join(f"{line}\x1b[K\n" for line in lines) + "\x1b[J")
        sys.stderr.flush()
        self._height = len(lines)


def wait_showing_progress(wait: Wait, timeout: float) -> None:
    progress = Progress()
    wait.on_change = progress.show
    try:
        wait.run(timeout or None)
    finally:
        progress.close(wait)
