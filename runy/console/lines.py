"""Widgets made of lines of text. They draw only what is in sight, and again only the lines that changed."""

from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from runy.console.ink import spread

T = TypeVar("T")

_NOTHING = Text()


class Lines(ScrollView, can_focus=False):
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("k", "scroll_up"),
        Binding("j", "scroll_down"),
        Binding("g", "scroll_home"),
        Binding("G", "scroll_end"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._drawn: dict[int, Text] = {}

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    def line(self, index: int, width: int) -> Text | None:
        raise NotImplementedError

    def set_length(self, length: int) -> None:
        self.virtual_size = Size(0, length)

    def repaint(self) -> None:
        top, width = self.scroll_offset.y, self.width
        for y in range(self.size.height):
            if (self.line(top + y, width) or _NOTHING) != self._drawn.get(y):
                self.refresh(Region(0, y, width, 1))

    def render_line(self, y: int) -> Strip:
        width, style = self.width, self.rich_style
        text = self._drawn[y] = self.line(self.scroll_offset.y + y, width) or _NOTHING
        return Strip(text.render(self.app.console)).adjust_cell_length(width, style).apply_style(style)

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.app.run_action(action)


class Bar(Lines):
    """One line, with text at each end."""

    def __init__(self, id: str, fill: str = " ") -> None:
        super().__init__(id)
        self._ends = (_NOTHING, _NOTHING)
        self._fill = fill

    def show(self, left: Text, right: Text = _NOTHING) -> None:
        if (left, right) != self._ends:
            self._ends = (left, right)
            self.refresh()

    def line(self, index: int, width: int) -> Text:
        return spread(*self._ends, width, self._fill)


class Sheet(Lines, Generic[T], can_focus=True):
    """Lays its content out again when that or its width changes."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._content: T | None = None
        self._lines: list[Text] = []

    def lay_out(self, content: T, width: int) -> list[Text]:
        raise NotImplementedError

    def show(self, content: T) -> None:
        if content != self._content:
            self._content = content
            self.on_resize()

    def on_resize(self) -> None:
        if self._content is not None and self.width:
            self._lines = self.lay_out(self._content, self.width)
            self.set_length(len(self._lines))
            self.repaint()

    def line(self, index: int, width: int) -> Text | None:
        return self._lines[index] if index < len(self._lines) else None

    def wrapped(self, text: Text, width: int) -> list[Text]:
        if text.cell_len <= width and "\n" not in text.plain:
            return [text]
        return list(text.wrap(self.app.console, max(width, 8), overflow="fold"))


class Picker(Lines, can_focus=True):
    """Lines with a cursor on one of them."""

    BINDINGS = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home,g", "move(-100000)"),
        Binding("end,G", "move(100000)"),
    ]

    cursor = 0

    def put_cursor(self, index: int) -> None:
        self.cursor = max(0, min(index, self.virtual_size.height - 1))
        self.keep_cursor_in_sight()
        self.repaint()

    def keep_cursor_in_sight(self) -> None:
        if height := self.size.height:
            top = min(self.cursor, max(self.scroll_offset.y, self.cursor - height + 1))
            self.scroll_to(y=top, animate=False, force=True)

    def clicked_line(self, event: events.Click) -> int | None:
        offset = event.get_content_offset(self)
        index = None if offset is None else self.scroll_offset.y + offset.y
        return index if index is not None and index < self.virtual_size.height else None

    def on_resize(self) -> None:
        self.keep_cursor_in_sight()

    def action_move(self, lines: int) -> None:
        self.put_cursor(self.cursor + lines)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))
