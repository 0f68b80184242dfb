"""Text as the console draws it: in the terminal's own colours, with nothing that could drive it."""

from rich.style import Style
from rich.text import Text

from runy.ansi import plain

GOOD = Style(color="green")
BUSY = Style(color="yellow")
BAD = Style(color="red")
QUIET = Style(dim=True)
BOLD = Style(bold=True)
ACCENT = Style(color="cyan")
PLAIN = Style()
# Reversed, so that they show without colour too.
CHOSEN = Style(color="cyan", reverse=True, bold=True, dim=False)
FOUND = Style(color="yellow", reverse=True, dim=False)
TONES = {"good": GOOD, "busy": BUSY, "bad": BAD, "quiet": QUIET}

_DOT = Text.assemble((" · ", QUIET))


def ink(text: str, style: Style = PLAIN) -> Text:
    """For any text that came from a file or a child."""
    return Text.assemble((plain(text).encode(errors="replace").decode().expandtabs(4), style))


def dotted(*parts: Text | str | None) -> Text:
    return _DOT.join(ink(part) if isinstance(part, str) else part for part in parts if part)


def fitted(text: Text, width: int) -> Text:
    """Exactly that wide."""
    if width < 1:
        return Text()
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def spread(left: Text, right: Text, width: int, fill: str = " ") -> Text:
    """One at each end of a line. The left gives way."""
    gap = width - left.cell_len - right.cell_len
    start = Text.assemble(left, (fill * gap, QUIET)) if gap >= 0 else fitted(left, width - right.cell_len)
    return start + right


def clickable(text: Text, action: str) -> Text:
    """`action` is one of the app's. Textual's own `@click` would restyle the text as a link."""
    text = text.copy()
    text.apply_meta({"action": action})
    return text


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural}"
