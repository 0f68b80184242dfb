"""Sets pages in roff's man macros, as the files that `man` opens."""

import re
from collections.abc import Iterator

from runy import __version__
from runy.manual.blocks import Block, Line, Span, bare, outline_of
from runy.manual.pages import Page

_FONTS = {"code": "B", "bold": "B", "italic": "I"}
# Left alone, some of these turn into typographer's characters, and examples can't be pasted.
_ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti", '"': r"\(dq"}


def man_files(page: Page, date: str) -> dict[str, str]:
    """By path under share/man: the page, and for each of its other names a file that points to it."""
    own, *others = (f"man{page.section}/{name}.{page.section}" for name in page.names)
    return {own: "\n".join(_page(page, date)) + "\n"} | dict.fromkeys(others, f".so {own}\n")


def _page(page: Page, date: str) -> Iterator[str]:
    outline = outline_of(page.markdown)
    yield f'.TH {page.name.upper()} {page.section} {date} "runy {__version__}" "runy manual"'
    yield from (".nh", ".ad l", ".SH NAME")
    yield from _filled((Span(f"{', '.join(page.names)} - {outline.summary}"),))
    follows_heading = False
    for block in outline.blocks:
        lines = list(_block(block))
        if follows_heading and lines[0] == ".PP":
            del lines[0]
        yield from [f".RS {4 * block.depth}", *lines, ".RE"] if block.depth else lines
        follows_heading = block.kind in ("heading", "subheading")


def _block(block: Block) -> Iterator[str]:
    match block.kind:
        case "heading":
            yield f".SH {_escaped(bare(block.text).upper())}"
        case "subheading":
            yield f".SS {_escaped(bare(block.text))}"
        case "verbatim":
            yield from (".PP", ".RS 4", ".nf")
            yield from (_guarded(_escaped(line.rstrip())) for line in bare(block.text).split("\n"))
            yield from (".fi", ".RE")
        case "item":
            yield f".IP {_escaped(bare(block.tag))} 4"
            yield from _filled(block.text)
        case "term" if len(_filled(block.tag)) > 1:
            # .TP takes a tag of one line only.
            yield from (".PP", *_filled(block.tag), ".RS 4", *_filled(block.text), ".RE")
        case "term":
            yield from (".TP 4", *_filled(block.tag))
            yield from _filled(block.text)
        case "paragraph":
            yield ".PP"
            yield from _filled(block.text)


def _filled(line: Line) -> list[str]:
    """Short lines, for linters. A sentence that ended one would get two spaces after it."""
    pieces = re.findall(r"\S.{0,72}(?= |$)|\S+", _styled(line))
    return [_guarded(re.sub(r"(?<=[.?!)\]])$", r"\\&", piece.rstrip())) for piece in pieces] or [r"\&"]


def _styled(line: Line) -> str:
    return "".join(
        rf"\f{_FONTS[style]}{_escaped(text)}\fR" if style in _FONTS else _escaped(text)
        for text, style in line
    )


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(each, each) if each.isascii() else rf"\[u{ord(each):04X}]" for each in text)


def _guarded(line: str) -> str:
    return rf"\&{line}" if line.startswith(".") or not line else line
