"""Aligned columns that fit the terminal, or that awk can split."""

from __future__ import annotations

import sys

from runy.cli.text import harmless, is_fancy, paint, width_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TextIO

    Cell = tuple[str, str | None]
    """Text and its tone."""

_GAP = 2
_LEAST_DETAIL = 31
"""Room for `healthy, http://localhost:31010`."""


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in text)


def clip(text: str, width: int) -> str:
    if _cells(text) <= width:
        return text
    text = text[: max(0, width - 1)]
    while _cells(text) >= width > 0:
        text = text[:-1]
    return f"{text}…"


def table_lines(
    stream: TextIO,
    titles: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    *,
    spare: Sequence[str] = (),
    wrap: bool = True,
) -> list[str]:
    """The last column is free text. On a terminal, `spare` columns go if empty, or as room runs out."""
    screen, fancy = width_of(stream), is_fancy(stream)
    table = [[(title, "bold") for title in titles], *rows]
    widths = {index: max(_cells(row[index][0]) for row in table) for index in range(len(titles) - 1)}
    if screen:
        _narrow(widths, table, [titles.index(title) for title in spare], screen)
    indent = _span(widths)
    lines = []
    for row in table:
        start = ""
        for index, width in widths.items():
            text, tone = row[index]
            # Ids and paths differ at their ends.
            text = clip(text[::-1], width)[::-1] if screen else text or "-"
            start += (paint(text, tone) if fancy else text) + " " * (width + _GAP - _cells(text))
        text, tone = row[-1]
        first, *more = _fit(harmless(text.replace("\n", " ")), screen, indent, wrap=wrap)
        lines.append((start + (paint(first, tone) if fancy else first)).rstrip())
        lines += [paint(line, tone) if fancy else line for line in more]
    return lines


def _span(widths: dict[int, int]) -> int:
    return sum(widths.values()) + _GAP * len(widths)


def _narrow(widths: dict[int, int], table: Sequence[Sequence[Cell]], spare: list[int], screen: int) -> None:
    need = min(_LEAST_DETAIL, max(len(row[-1][0]) for row in table))
    empty = [index for index in spare if not any(row[index][0] for row in table[1:])]
    for index in dict.fromkeys([*empty, *spare]):
        if index in empty or _span(widths) + need > screen:
            del widths[index]
    over = _span(widths) + len(table[0][-1][0]) - screen
    widths[0] = max(min(8, widths[0]), widths[0] - max(0, over))


def _fit(text: str, screen: int | None, indent: int, *, wrap: bool) -> list[str]:
    """The text for the rest of the row, and for any lines under it."""
    if screen is None or _cells(text) <= screen - indent:
        return [text]
    if not wrap:
        return [clip(text, screen - indent)]
    from textwrap import wrap as break_lines

    # textwrap counts characters, and some are two cells wide.
    scale = 1 if _cells(text) <= len(text) else 2
    if screen - indent >= _LEAST_DETAIL:
        first, *more = break_lines(text, (screen - indent) // scale, break_on_hyphens=False) or [""]
        if len(more) < 2:
            return [first, *(" " * indent + line for line in more)]
    below = break_lines(text, max(1, (screen - 4) // scale), break_on_hyphens=False)
    return ["", *(("    " if index else "  └ ") + line for index, line in enumerate(below))]


def print_table(titles: Sequence[str], rows: Sequence[Sequence[Cell]], *, spare: Sequence[str] = ()) -> None:
    print("\n".join(table_lines(sys.stdout, titles, rows, spare=spare)))
