"""What opens over the console: a row's menu, and the help."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.geometry import Offset
from textual.screen import ModalScreen
from textual.widgets import OptionList

from runy.console.choices import Choice
from runy.console.ink import ACCENT, BOLD, QUIET, fitted, ink
from runy.console.lines import Sheet

_MENU_WIDTH = 20
_HELP = (
    {
        "Move": {
            "↑ ↓ j k": "select, or scroll",
            "← → space": "fold a namespace",
            "1 2 3 4": "choose a tab",
            "tab enter": "into the tab; esc leaves",
            "/": "filter the tree",
            "w": "the workspace's journal",
            "p": "the next problem",
            "z": "hide the tree",
        },
        "Graph": {"enter": "jump to that resource", "backspace": "jump back"},
        "Console": {"?": "this help", "q": "quit; it stops nothing"},
    },
    {
        "Act": {
            "m": "the row's menu, as on …",
            "r": "restart",
            "s": "stop",
            "a": "attach; ctrl-] detaches",
            "e": "edit its document",
            "o": "open its URL",
            "u": "bring the workspace up",
        },
        "Journal": {
            "ctrl-f": "search; / when inside",
            "n N": "older, newer match",
            "f": "pause, or follow again",
            "g G": "the start, the end",
            "W": "wrap, or pan with ← →",
        },
    },
)


class _Dialog(ModalScreen[Choice]):
    def action_close(self, choice: Choice | None = None) -> None:
        # A double click, or a key held down, asks twice.
        if self.app.screen is self:
            self.dismiss(choice)


class Menu(_Dialog):
    BINDINGS = [Binding("escape,m,q", "close")]

    def __init__(self, choices: list[Choice], corner: Offset) -> None:
        """`corner` is its top right."""
        super().__init__()
        self._choices = choices
        self._corner = corner

    def compose(self) -> ComposeResult:
        labels = (f" {choice.label:<{_MENU_WIDTH - 5}}{choice.key}" for choice in self._choices)
        options = OptionList(*labels, markup=False)
        options.styles.width = _MENU_WIDTH
        lowest = self.app.size.height - len(self._choices) - 2
        options.styles.offset = (max(0, self._corner.x - _MENU_WIDTH), max(0, min(self._corner.y, lowest)))
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(self._choices[event.option_index])

    def on_key(self, event: events.Key) -> None:
        if chosen := next((choice for choice in self._choices if choice.key == event.key), None):
            event.stop()
            self.action_close(chosen)
        elif event.key in ("j", "k"):
            options = self.query_one(OptionList)
            (options.action_cursor_down if event.key == "j" else options.action_cursor_up)()

    def on_click(self, event: events.Click) -> None:
        if not self.query_one(OptionList).region.contains_point(event.screen_offset):
            self.action_close()


class _Keys(Sheet[bool]):
    def lay_out(self, content: bool, width: int) -> list[Text]:
        left, right = ([line for part in column.items() for line in _section(*part)][1:] for column in _HELP)
        if width < 72:
            return [*left, Text(), *right]
        right += [Text()] * (len(left) - len(right))
        return [fitted(one, 39) + other for one, other in zip(left, right, strict=True)]


def _section(title: str, keys: dict[str, str]) -> list[Text]:
    entries = (Text.assemble((key.ljust(11), ACCENT), effect) for key, effect in keys.items())
    return [Text(), ink(title, BOLD), *entries]


class Help(_Dialog):
    BINDINGS = [Binding("escape,q,question_mark,enter", "close")]

    def compose(self) -> ComposeResult:
        keys = _Keys("keys")
        keys.border_title = "Keys"
        keys.border_subtitle = ink("more in `runy help console`", QUIET)
        keys.show(True)
        yield keys

    def on_click(self) -> None:
        self.action_close()
