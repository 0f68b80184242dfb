"""The Journal tab: a node's output, followed live or held still, with search."""

import re
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from rich.ansi import SGR_STYLE_MAP, AnsiDecoder
from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding

from runy.ansi import shown_line
from runy.cli.journals import label_colour, local_clock
from runy.console.ink import BAD, BUSY, FOUND, GOOD, PLAIN, QUIET, counted, dotted, fitted, ink
from runy.console.lines import Lines
from runy.console.scene import ROOT, Node, Scene
from runy.console.scrollback import Scrollback
from runy.store.journal_reader import WORKSPACE

_LONGEST_LINE = 8000
_WHEEL = 3
_WRAPPER = Console()
_NO_TRICKS = Style(blink=False, blink2=False, conceal=False)
_NOTE_STYLES = {"error": BAD, "diagnostic": BAD, "fixed": GOOD}


class _Place(NamedTuple):
    line: int
    row: int
    """Among the rows that the line is wrapped into."""


class Journal(Lines, can_focus=True):
    """It scrolls by itself, from a place in the lines, so that only those in sight are ever wrapped."""

    BINDINGS = [
        Binding("up,k", "shift(-1)"),
        Binding("down,j", "shift(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown,space", "page(1)"),
        Binding("home,g", "start"),
        Binding("end,G", "follow"),
        Binding("left,h", "pan(-8)"),
        Binding("right,l", "pan(8)"),
    ]

    def __init__(self, scene: Scene) -> None:
        super().__init__("journal")
        self.scene = scene
        self.wraps = True
        self._node: Node | None = None
        self._board: object = None
        self._scrollback = Scrollback(scene.store, [])
        self._labels: dict[str, Text] = {}
        self._rows: list[Text] = []
        self._top: _Place | None = None
        """None while it follows. Otherwise nothing is read, so that the lines can't slip away."""
        self._pan = 0
        self._needle = ""
        self._matches: list[int] = []
        self._match: int | None = None

    def show(self, node: Node) -> None:
        if (node, self.scene.board) == (self._node, self._board):
            return
        ids, keep = [id for id in self.scene.ids_under(node) if "/process/" in id], None
        if node == ROOT:
            ids = [WORKSPACE]
        elif node.level == "resource" and not ids:
            ids, mention = [WORKSPACE], re.compile(rf"{re.escape(node.name)}(:? |$)")
            keep = lambda line: mention.search(line.text)  # noqa: E731
        if node != self._node or (ids != self._scrollback.ids and self._top is None):
            self._scrollback = Scrollback(self.scene.store, ids, keep)
            self._labels = _labels(ids) if node.level == "namespace" else {}
            self._pan = 0
            self._node = node
            self.action_follow()
        if ids == self._scrollback.ids:
            self._board = self.scene.board

    def poll(self) -> None:
        # The scene reports a store that can't be read.
        with suppress(OSError):
            if self._top is None and self._scrollback.look():
                self._draw()

    def state(self) -> Text:
        lines, mode, search = self._scrollback.lines, ink("following", QUIET), None
        if self._top is not None:
            mode = ink(f"paused at {min(self._top.line + 1, len(lines)):,}/{len(lines):,}", BUSY)
        if self._match is not None:
            search = f"match {self._match + 1:,}/{len(self._matches):,}"
        elif self._needle and self._top is not None:
            search = counted(len(self._matches), "match", "es")
        return dotted(search, mode)

    def line(self, index: int, width: int) -> Text | None:
        return self._rows[index] if index < len(self._rows) else None

    def _rows_of(self, index: int) -> list[Text]:
        line = self._scrollback.lines[index]
        current = self._match is not None and self._matches[self._match] == index
        prefix = Text.assemble(
            (local_clock(line.time[:19]), FOUND if current else QUIET), " ", self._labels.get(line.id, "")
        )
        style = None
        if line.is_note:
            style = _NOTE_STYLES.get(line.text.partition(":")[0], PLAIN) if line.id == WORKSPACE else QUIET
        text = f"* {line.text}" if style is QUIET else line.text
        room = max(8, self.width - prefix.cell_len)
        first, *rest = _body(text, style, room, None if self.wraps else self._pan, self._needle)
        return [prefix + first, *(Text(" " * prefix.cell_len) + part for part in rest)]

    def _stepped(self, place: _Place, rows: int) -> _Place:
        line, row = place.line, place.row + rows
        while row < 0 < line:
            line -= 1
            row += len(self._rows_of(line))
        while row > 0 and line < len(self._scrollback.lines) and row >= len(self._rows_of(line)):
            row -= len(self._rows_of(line))
            line += 1
        return _Place(line, max(0, row))

    def _last_top(self) -> _Place:
        return self._stepped(_Place(len(self._scrollback.lines), 0), -self.size.height)

    def _draw(self) -> None:
        top = self._last_top() if self._top is None else min(self._top, self._last_top())
        rows: list[Text] = []
        for index in range(top.line, len(self._scrollback.lines)):
            rows += self._rows_of(index)
            if len(rows) >= top.row + self.size.height:
                break
        nothing = "Nothing yet." if self._scrollback.ids else "No process here has a journal."
        self._rows = rows[top.row :] or [ink(nothing, QUIET)]
        self.repaint()

    def on_resize(self) -> None:
        self._draw()

    def _pause(self) -> _Place:
        if self._top is None:
            with suppress(OSError):
                self._scrollback.complete()
            self._top = self._last_top()
            self._find()
        return self._top

    def _find(self) -> None:
        pattern, lines = _pattern(self._needle), self._scrollback.lines if self._needle else ()
        self._match = None
        self._matches = [
            index for index, line in enumerate(lines) if pattern.search(shown_line(line.text, colour=False))
        ]

    def _go(self, top: _Place | None) -> None:
        self._top = top
        self._draw()
        self.app.call_later(self.app.run_action, "redraw")

    def highlight(self, needle: str) -> None:
        self._needle, self._matches, self._match = needle, [], None
        self._go(self._top)

    def search(self, needle: str) -> None:
        """Goes to the newest match."""
        self.highlight(needle)
        if needle:
            self._pause()
            self._find()
            self._show_match(len(self._matches) - 1)

    def next_match(self, step: int) -> None:
        if self._needle:
            top = self._pause()
            nearest = bisect_left(self._matches, top.line + self.size.height) - 1
            self._show_match(nearest if self._match is None else self._match + step)

    def _show_match(self, number: int) -> None:
        top = self._top
        if self._matches:
            self._match = number % len(self._matches)
            top = self._stepped(_Place(self._matches[self._match], 0), -(self.size.height // 2))
        self._go(top and min(top, self._last_top()))

    def toggle_wrap(self) -> None:
        self.wraps, self._pan = not self.wraps, 0
        self._go(self._top and _Place(self._top.line, 0))

    def toggle_follow(self) -> None:
        if self._top is None:
            self._go(self._pause())
        else:
            self.action_follow()

    def action_follow(self) -> None:
        self._top, self._matches, self._match = None, [], None
        self.poll()
        self._go(None)

    def action_start(self) -> None:
        self._pause()
        self._go(_Place(0, 0))

    def action_shift(self, rows: int) -> None:
        if self._top is None and (rows > 0 or self._last_top() == (0, 0)):
            return
        top = self._stepped(min(self._pause(), self._last_top()), rows)
        if rows > 0 and top >= self._last_top():
            self.action_follow()
        else:
            self._go(top)

    def action_page(self, pages: int) -> None:
        self.action_shift(pages * max(1, self.size.height - 1))

    def action_pan(self, columns: int) -> None:
        self._pan = 0 if self.wraps else max(0, self._pan + columns)
        self._draw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_shift(-_WHEEL)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_shift(_WHEEL)


def _labels(ids: list[str]) -> dict[str, Text]:
    names = [id.rpartition("/")[2] for id in ids]
    width = min(20, max(map(len, names), default=0))
    return {
        id: fitted(ink(name, Style.parse(SGR_STYLE_MAP[label_colour(index)])), width) + " "
        for index, (id, name) in enumerate(zip(ids, names, strict=True))
    }


def _pattern(needle: str) -> re.Pattern[str]:
    """Case matters only if there is a capital in it."""
    return re.compile(re.escape(needle), re.IGNORECASE if needle == needle.lower() else 0)


@lru_cache(maxsize=256)
def _body(written: str, style: Style | None, width: int, pan: int | None, needle: str) -> list[Text]:
    """A child's text keeps its colours, unless it is given a `style`. With no `pan`, it is wrapped."""
    # A progress bar's last form is at the end of its line.
    part = written[-_LONGEST_LINE:] if "\r" in written.rstrip("\r") else written[:_LONGEST_LINE]
    shown = shown_line(part, colour=True)
    if style is None and "\x1b" in shown:
        text = AnsiDecoder().decode_line(shown)
        text.stylize(_NO_TRICKS)
        text.expand_tabs(8)
    else:
        text = ink(shown.expandtabs(8), style or PLAIN)
    for found in _pattern(needle).finditer(text.plain) if needle else ():
        text.stylize(FOUND, *found.span())
    if pan is not None:
        return [fitted(text[pan:] if pan < len(text) else Text(), width)]
    if text.cell_len <= width:
        return [text]
    return list(text.wrap(_WRAPPER, width, overflow="fold"))
