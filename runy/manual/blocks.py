"""Reads a page's Markdown as a flat list of the few blocks that both roff and a terminal can show."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

Style = Literal["plain", "code", "bold", "italic"]

_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic"}
_WIDEST_GRID = 72
_WIDEST_FIGURE = 16
_UNTITLED = "meaning"
"""A table with this as its last title is a list of definitions, and needs no titles."""


class Span(NamedTuple):
    text: str
    style: Style = "plain"


Line = tuple[Span, ...]


class Block(NamedTuple):
    """`verbatim` keeps its lines. An `item` has a bullet or a number as its tag, and a `term` any words."""

    kind: Literal["heading", "subheading", "paragraph", "verbatim", "item", "term"]
    text: Line
    tag: Line = ()
    depth: int = 0
    """How many items it stands in."""


class Outline(NamedTuple):
    summary: str
    blocks: list[Block]


def bare(line: Line) -> str:
    return "".join(span.text for span in line)


def outline_of(markdown: str) -> Outline:
    tree = Node(MarkdownIt("commonmark").enable("table").parse(markdown))
    _title, summary, *body = _blocks(tree.children, 0)
    return Outline(bare(summary.text).removesuffix("."), body)


def _blocks(nodes: list[Node], depth: int) -> Iterator[Block]:
    for node in nodes:
        if node.type == "heading":
            yield Block("heading" if node.tag == "h2" else "subheading", _line(node))
        elif node.type == "paragraph":
            yield Block("paragraph", _line(node), depth=depth)
        elif node.type in ("fence", "code_block"):
            yield Block("verbatim", (Span(node.content.rstrip("\n")),), depth=depth)
        elif node.type in ("bullet_list", "ordered_list"):
            for item in node.children:
                first, *rest = _blocks(item.children, depth + 1)
                yield Block("item", first.text, (Span(f"{item.info}." if item.info else "•"),), depth)
                yield from rest
        elif node.type == "table":
            rows = [[_line(cell) for cell in row.children] for part in node.children for row in part.children]
            yield from _table(rows, depth)
        else:
            yield from _blocks(node.children, depth)


def _line(node: Node, style: Style = "plain") -> Line:
    if node.type in ("softbreak", "hardbreak"):
        return (Span(" ", style),)
    if node.type in ("text", "code_inline"):
        return (Span(node.content, style if node.type == "text" else "code"),) if node.content else ()
    line = tuple(span for child in node.children for span in _line(child, _STYLES.get(node.type, style)))
    address = str(node.attrs.get("href", ""))
    return (*line, Span(f" <{address}>")) if "://" in address and address != bare(line) else line


def _table(rows: list[list[Line]], depth: int) -> Iterator[Block]:
    """A grid if it is narrow or holds figures. Sentences in columns would not fit, so others become terms."""
    titles, *body = rows
    widths = [max(len(bare(cell)) for cell in column) for column in zip(*rows, strict=True)]
    defines = bare(titles[-1]) == _UNTITLED
    narrow = sum(widths) + 2 * len(widths) <= _WIDEST_GRID
    if not defines and (narrow or max(len(bare(cell)) for row in body for cell in row[1:]) <= _WIDEST_FIGURE):
        grid = [[bare(cell) for cell in row] for row in rows]
        grid.insert(1, ["-" * width for width in widths])
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in grid)
        yield Block("verbatim", (Span("\n".join(lines)),), depth=depth)
        return
    if len(titles) == 2 and not defines:
        yield Block("term", (Span(bare(titles[1]), "italic"),), (Span(bare(titles[0]), "italic"),), depth)
    for tag, *cells in body:
        text: list[Span] = []
        for title, cell in zip(titles[1:], cells, strict=True):
            if cell:
                text += [Span("; ")] * bool(text)
                text += [Span(f"{bare(title)}: ", "italic")] * (len(cells) > 1 and bare(title) != _UNTITLED)
                text += cell
        yield Block("term", tuple(text), tag, depth)
