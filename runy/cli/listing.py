"""The table of `runy ps`, and the problems that go with it."""

from __future__ import annotations

from runy import KINDS
from runy.cli.table import table_lines
from runy.cli.text import say, width_of
from runy.control.board import diagnostic_line
from runy.control.glance import CONDITION_TONES, Glance, url_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

    from runy.cli.table import Cell
    from runy.control.board import Board, Row
    from runy.store.records import DiagnosticRecord

_TITLES = ("ID", "CONDITION", "STATE", "PID", "UP", "RESTARTS", "DETAIL")
_RESTARTS = _TITLES.index("RESTARTS")
_ROOM_FOR_URLS = 80
"""On a narrower terminal, only the port's own row has its URL."""


def _cells(row: Row, *, up: bool, with_url: bool) -> list[Cell]:
    glance, condition = Glance(row, up=up), row.render["condition"]
    detail = glance.detail
    if with_url and glance.state == "running" and detail in ("", "healthy") and (url := url_of(row)):
        detail = f"{detail}, {url}" if detail else url
    # Colour is kept for what asks for attention, and for what is alive.
    blocked = None if condition == "Resolved" else CONDITION_TONES[condition]
    return [
        (row.id, None),
        (condition, blocked),
        (glance.state, glance.tone),
        (glance.pid, "quiet"),
        (glance.uptime, None),
        (glance.restarts, "quiet" if glance.restarts == "0" else "busy"),
        (detail, blocked or (glance.tone if glance.tone != "good" else None)),
    ]


def _shorten(rows: list[list[Cell]], board: Board) -> None:
    """Leaves out what is the same in every row: the root, and the namespace if only one is on."""
    import re

    on = [found["name"] for found in board.record["namespaces"] if found["active"]]
    starts = [board.store.root, *(on if len(on) == 1 else ())]
    kinds = f"(?=(?:{'|'.join(KINDS)})/)"
    common = re.compile(
        "|".join(rf"(?<!\S){re.escape(start)}/{'' if start[0] == '/' else kinds}" for start in starts)
    )
    for cells in rows:
        for index in (0, -1):
            cells[index] = common.sub("", cells[index][0]), cells[index][1]


def listing_lines(stream: TextIO, board: Board, ids: Iterable[str], *, wrap: bool = True) -> list[str]:
    screen = width_of(stream) or 0
    rows = [_cells(row, up=board.up, with_url=screen >= _ROOM_FOR_URLS) for row in board.rows(ids)]
    if screen:
        _shorten(rows, board)
    restarted = any(cells[_RESTARTS][0] not in ("", "0") for cells in rows)
    spare = ("PID", "UP", "RESTARTS") if restarted else ("RESTARTS", "PID", "UP")
    return table_lines(stream, _TITLES, rows, spare=spare, wrap=wrap)


def say_problems(diagnostics: Iterable[DiagnosticRecord], errors: Iterable[str | None]) -> int:
    """Returns the exit code."""
    problems = [*map(diagnostic_line, diagnostics), *filter(None, errors)]
    if problems:
        say("\n".join(dict.fromkeys(problems)))
    return 1 if problems else 0
