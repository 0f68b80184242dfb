"""The table of `runy ps`, and the problems that go with it."""

from __future__ import annotations

from runy.cli.table import table_lines
from runy.cli.text import say
from runy.control.board import diagnostic_line
from runy.control.glance import CONDITION_TONES, Glance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

    from runy.cli.table import Cell
    from runy.control.board import Board, Row
    from runy.store.records import DiagnosticRecord

_TITLES = ("ID", "CONDITION", "STATE", "PID", "UP", "RESTARTS", "DETAIL")


def _cells(row: Row, *, up: bool) -> list[Cell]:
    glance, condition = Glance(row, up=up), row.render["condition"]
    tone = CONDITION_TONES[condition]
    return [
        (row.id, None),
        (condition, tone),
        (glance.state, glance.tone),
        (glance.pid, "quiet"),
        (glance.uptime, None),
        (glance.restarts, "quiet" if glance.restarts == "0" else "busy"),
        (glance.detail, tone if condition != "Resolved" else None),
    ]


def listing_lines(stream: TextIO, board: Board, ids: Iterable[str], *, wrap: bool = True) -> list[str]:
    rows = [_cells(row, up=board.up) for row in board.rows(ids)]
    return table_lines(stream, _TITLES, rows, spare=("PID", "RESTARTS", "UP"), wrap=wrap)


def say_problems(diagnostics: Iterable[DiagnosticRecord], errors: Iterable[str | None]) -> int:
    """Returns the exit code."""
    problems = [*map(diagnostic_line, diagnostics), *filter(None, errors)]
    if problems:
        say("\n".join(dict.fromkeys(problems)))
    return 1 if problems else 0
