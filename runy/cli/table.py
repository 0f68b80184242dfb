"""Aligned columns that fit the terminal."""

from __future__ import annotations

from runy.cli.text import harmless, is_fancy, paint, width_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TextIO

    Cell = tuple[str, str | None]
    """Text and its tone."""

_GAP = 2
_LEAST_DETAIL = 28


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
    """The last column is free text. On a narrow terminal the `spare` columns go, in that order."""
    screen, fancy = width_of(stream), is_fancy(stream)
    table = [[(title, "bold") for title in titles], *rows]
    widths = {index: max(_cells(row[index][0]) for row in table) for index in range(len(titles) - 1)}
    if screen:
        need = min(_LEAST_DETAIL, max(len(row[-1][0]) for row in table))
        for title in spare:
            if sum(widths.values()) + _GAP * len(widths) + need > screen:
                del widths[titles.index(title)]
        over = sum(widths.values()) + _GAP * len(widths) + len(titles[-1]) - screen
        widths[0] = max(8, widths[0] - max(0, over))
    indent = sum(widths.values()) + _GAP * len(widths)
    lines = []
    for row in table:
        start = ""
        for index, width in widths.items():
            text, tone = row[index]
            text = clip(text, width) if screen else text
            start += (paint(text, tone) if fancy else text) + " " * (width + _GAP - _cells(text))
        text, tone = row[-1]
        first, *more = _fit(harmless(text.replace("\n", " ")), screen, indent, wrap=wrap)
        lines.append((start + (paint(first, tone) if fancy else first)).rstrip())
        lines += [paint(line, tone) if fancy else line for line in more]
    return lines


def _fit(text: str, screen: int | None, indent: int, *, wrap: bool) -> list[str]:
    """The text for the rest of the row, and for any lines under it."""
    if screen is None or _cells(text) <= screen - indent:
        return [text]
    if not wrap:
        return [clip(text, screen - indent)]
    from textwrap import wrap as break_lines

    return [
        "",
        *break_lines(text, screen, initial_indent="  └ ", subsequent_indent="    ", break_on_hyphens=False),
    ]


def print_table(titles: Sequence[str], rows: Sequence[Sequence[Cell]], *, spare: Sequence[str] = ()) -> None:
    import sys

    print("\n".join(table_lines(sys.stdout, titles, rows, spare=spare)))
