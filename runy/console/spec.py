"""The Spec tab: a document as written, beside its spec as rendered."""

import re
from itertools import zip_longest
from typing import Any, NamedTuple

from rich.style import Style
from rich.text import Text

from runy.console.ink import ACCENT, BOLD, QUIET, fitted, ink
from runy.console.lines import Sheet
from runy.console.rows import shortened
from runy.console.scene import ROOT, Node, Scene
from runy.phrases import waits_for

_MOST_LINES = 1000
_LONGEST_LINE = 4000
_HIGHLIGHTS = (
    (re.compile(r"^[\s-]*(?P<it>[\w.-]+):(?=\s|$)"), ACCENT),
    (re.compile(r"(?P<it>\$\{[^}]*\})"), Style(color="magenta")),
    (re.compile(r"(?P<it>(^\s*|\s\s)#.*)"), Style(color="default", dim=True)),
)


class Side(NamedTuple):
    title: str
    yaml: str = ""
    first_line: int | None = None
    """The number of its first line in the file, if it is from one."""
    note: str = ""


class SpecSheet(Sheet[tuple[Side, ...]]):
    def lay_out(self, content: tuple[Side, ...], width: int) -> list[Text]:
        if len(content) == 1:
            return self._column(content[0], width)
        half = (width + 1) // 2
        left, right = self._column(content[0], half), self._column(content[1], width - half - 3)
        pairs = zip_longest(left, right, fillvalue=Text())
        return [Text.assemble(fitted(one, half), (" │ ", QUIET), other) for one, other in pairs]

    def _column(self, side: Side, width: int) -> list[Text]:
        lines = [fitted(ink(side.title, BOLD), width)]
        if side.note:
            lines += self.wrapped(ink(side.note[:_LONGEST_LINE], QUIET), width)
        rows = side.yaml.split("\n") if side.yaml else []
        gutter = 0 if side.first_line is None else len(str(side.first_line + len(rows))) + 1
        for number, row in enumerate(rows[:_MOST_LINES], side.first_line or 0):
            text = _highlighted(row[:_LONGEST_LINE])
            depth = min(len(text.plain) - len(text.plain.lstrip()), width // 3)
            room, label = width - gutter - depth, f"{number} ".rjust(gutter) if gutter else ""
            first, *rest = self.wrapped(text[depth:], room if text.cell_len <= room + depth else room - 2)
            lines.append(Text.assemble((label, QUIET), " " * depth, first))
            lines += [Text.assemble(" " * (gutter + depth + 2), part) for part in rest]
        if len(rows) > _MOST_LINES:
            lines.append(ink(f"… {len(rows) - _MOST_LINES:,} more lines", QUIET))
        return lines


def _highlighted(row: str) -> Text:
    text = ink(row)
    for pattern, style in _HIGHLIGHTS:
        for found in pattern.finditer(text.plain):
            text.stylize(style, *found.span("it"))
    return text


def _from_file(title: str, chunk: str, marker_line: int) -> Side:
    text = chunk.lstrip("\n")
    return Side(title, text.rstrip(), marker_line + len(chunk) - len(text))


def sides_of(scene: Scene, node: Node) -> tuple[Side, ...]:
    definitions = scene.definitions
    if node.level == "namespace":
        files = scene.namespaces[node.name]["files"]
        return (Side("Files", "\n".join(files), note="" if files else "No file belongs to this namespace."),)
    if definitions is None:
        return (Side("As written", note="Reading the files…"),)
    if node == ROOT:
        settings = definitions.settings
        if settings.text:
            return (_from_file(settings.file or "", settings.text, settings.marker_line),)
        return (Side("runy.workspace.yaml", note="This optional file holds vars, env files and namespaces."),)
    if document := definitions.documents.get(node.name):
        marker_line = document.line - document.body.offset
        written = _from_file(f"As written in {document.file}", document.body.text, marker_line)
    else:
        written = Side("As written", note=scene.board.row(node.name).render["error"] or "Reading the files…")
    return written, _rendered(scene, node.name)


def _rendered(scene: Scene, id: str) -> Side:
    assert scene.definitions
    row = scene.board.row(id)
    render, applied = row.render, row.files.spec() if scene.board.up else None
    if applied and render["condition"] == "Resolved" and not render["due"]:
        return Side("As rendered", _as_yaml(scene, id, applied["spec"]))
    scene.wants_renders = True
    if (shown := scene.definitions.shown.get(id)) is not None:
        return Side("As rendered, not applied yet", _as_yaml(scene, id, shown))
    reason = render["error"] or f"It {waits_for(render)}."
    if applied:
        return Side("As last applied", _as_yaml(scene, id, applied["spec"]), note=reason)
    return Side("Not rendered", note=reason)


def _as_yaml(scene: Scene, id: str, spec: dict[str, Any]) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
            return super().represent_scalar(tag, value, "|" if "\n" in value else style)

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, indentless=False)

    _, kind, name = id.split("/")
    document = {"kind": kind, "name": name, "spec": spec}
    text = yaml.dump(document, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
    return shortened(scene, text).rstrip()
