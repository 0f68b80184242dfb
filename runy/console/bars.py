"""What the console's single lines say: the header, the offer under it, the tabs and the hints."""

from collections.abc import Iterable

from rich.style import Style
from rich.text import Text

from runy.cli.text import from_home
from runy.console.ink import ACCENT, BAD, BOLD, BUSY, CHOSEN, QUIET, clickable, counted, ink
from runy.console.scene import Scene

TABS = ("overview", "journal", "spec", "graph")
_ALARM = BAD + Style(reverse=True, bold=True)


def title(scene: Scene) -> Text:
    return Text.assemble((" runy ", ACCENT + BOLD), " ", ink(from_home(scene.store.root), QUIET))


def problem_count(scene: Scene) -> Text:
    count = scene.problems()
    text = ink(f" {counted(count, 'problem')} ", _ALARM) if count else ink(" no problems ", QUIET)
    return clickable(text, "workspace_journal")


def offer(scene: Scene) -> Text:
    """Empty when all is as it should be."""
    board = scene.board
    if scene.trouble:
        return ink(f" {scene.trouble}", BAD)
    if board.up and board.daemon:
        return Text()
    if not board.ids and not board.record["diagnostics"] and not scene.namespaces:
        return ink(" There are no resource files here. `runy init` writes a first one.", BUSY)
    lack, cure = (
        ("No daemon follows the files.", "start one")
        if board.up
        else ("The workspace is down.", "bring it up")
    )
    return clickable(
        Text.assemble((f" {lack} Press ", BUSY), (" u ", CHOSEN), (f" to {cure}.", BUSY)), "choose('u')"
    )


def tab_strip(current: str, *, focused: bool) -> Text:
    strip = ink("─", QUIET)
    for number, tab in enumerate(TABS, 1):
        label = Text.assemble((f" {number} ", QUIET), f"{tab.title()} ")
        if tab == current:
            label.stylize(
                CHOSEN if focused else ACCENT + Style(bold=True, underline=True, dim=False),
                0 if focused else 1,
                None if focused else -1,
            )
        strip += clickable(label, f"tab('{tab}')") + ink("─", QUIET)
    return strip


def hints(keys: Iterable[tuple[str, str]], width: int) -> Text:
    """As many as fit. A click on one presses its key."""
    line = Text()
    for key, label in keys:
        hint = Text.assemble(" ", (key, ACCENT + BOLD), " ", (label, QUIET), " ")
        if line.cell_len + hint.cell_len <= width:
            line += clickable(hint, f"press({key!r})")
    return line
