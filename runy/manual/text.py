"""Sets a page as text, laid out as `man` does it."""

import re
from collections.abc import Iterator

from runy.manual.blocks import Block, Line, Span, bare, outline_of
from runy.manual.pages import Page

_STEP = 4
_CODES = {"code": "1", "bold": "1", "italic": "4"}


def text_of(page: Page, width: int, *, styled: bool) -> str:
    """`styled` uses a terminal's bold and underline. Without, code in a sentence keeps its backticks."""
    outline = outline_of(page.markdown)
    name = Span(f"{', '.join(page.names)} - {outline.summary}")
    lines: list[str] = []
    before = "heading"
    for block in [Block("heading", (Span("Name"),)), Block("paragraph", (name,)), *outline.blocks]:
        if not before.endswith("heading"):
            lines.append("")
        lines += _block(block, width, styled)
        before = block.kind
    return "\n".join(lines) + "\n"


def _block(block: Block, width: int, styled: bool) -> Iterator[str]:
    margin = " " * _STEP * (block.depth + 1)
    inner = margin + " " * _STEP
    text = block.text
    if not styled:
        text = tuple(Span(f"`{span.text}`") if span.style == "code" else span for span in text)
    match block.kind:
        case "heading":
            yield _shown(Span(bare(block.text).upper(), "bold"), styled)
        case "subheading":
            yield "  " + _shown(Span(bare(block.text), "bold"), styled)
        case "verbatim":
            yield from ((inner + line).rstrip() for line in bare(text).split("\n"))
        case "item":
            yield from _filled(text, margin + bare(block.tag).ljust(_STEP), width, styled)
        case "term":
            yield from _filled(block.tag, margin, width, styled)
            yield from _filled(text, inner, width, styled)
        case "paragraph":
            yield from _filled(text, margin, width, styled)


def _filled(text: Line, start: str, width: int, styled: bool) -> Iterator[str]:
    """Not textwrap, which would count the escape codes."""
    words: list[list[Span]] = [[]]
    for span in text:
        for piece in re.findall(r" +|[^ ]+", span.text):
            if piece.isspace():
                words.append([])
            else:
                words[-1].append(span._replace(text=piece))
    line: list[str] = []
    used = len(start)
    for word in filter(None, words):
        length = len(bare(tuple(word)))
        if line and used + length > width:
            yield start + " ".join(line)
            start, line, used = " " * len(start), [], len(start)
        line.append("".join(_shown(span, styled) for span in word))
        used += length + 1
    if line:
        yield start + " ".join(line)


def _shown(span: Span, styled: bool) -> str:
    return f"\x1b[{_CODES[span.style]}m{span.text}\x1b[0m" if styled and span.style in _CODES else span.text
