"""The Overview tab: how a node stands, and why."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rich.text import Text

from runy.ansi import shown_line
from runy.cli.text import from_home
from runy.console.ink import ACCENT, BAD, BUSY, GOOD, QUIET, TONES, counted, dotted, fitted, ink
from runy.console.lines import Sheet
from runy.console.rows import census, shortened, workspace_state
from runy.console.scene import ROOT, Node, Scene
from runy.console.usage import Usage, size_of, sparkline
from runy.control import glance
from runy.control.board import Row, diagnostic_line
from runy.control.explaining import as_lines, explain
from runy.control.glance import CONDITION_TONES, Glance
from runy.phrases import short_wait
from runy.store.journal_reader import JournalReader

_LABEL_WIDTH = 11
_SPARK_WIDTH = 30
_MOST_LISTED = 50
_OUTPUT_LINES = 5
_LONGEST_VALUE = 2000


class Field(NamedTuple):
    label: str
    value: Text


class Fields(Sheet[list[Field]]):
    """Labelled values. A label that repeats is shown once."""

    def lay_out(self, content: list[Field], width: int) -> list[Text]:
        lines, last = [], ""
        for label, value in content:
            hang = min(len(value.plain) - len(value.plain.lstrip(" ✗└─")), width // 3)
            start, rest = value.divide([hang])
            for index, part in enumerate(self.wrapped(rest, width - _LABEL_WIDTH - hang)):
                heading = ("" if label == last else label).ljust(_LABEL_WIDTH)
                lines.append(Text.assemble((heading, QUIET), " " * hang if index else start, part))
                last = label
        return lines


def overview_of(scene: Scene, node: Node, usage: Usage) -> list[Field]:
    if node.level == "resource":
        return list(_resource(scene, scene.board.row(node.name), usage))
    fields = [*(_workspace(scene) if node == ROOT else _namespace(scene, node)), *_urls(scene, node)]
    return fields + (problems_of(scene, node) or [Field("Problems", ink("none", QUIET))])


def problems_of(scene: Scene, node: Node) -> list[Field]:
    files = None if node == ROOT else scene.namespaces[node.name]["files"]
    diagnostics = scene.board.record["diagnostics"]
    lines = [diagnostic_line(found) for found in diagnostics if files is None or found["file"] in files]
    lines += filter(None, map(scene.troubled.get, scene.ids_under(node)))
    fields = [Field("Problems", ink("✗ ", BAD) + ink(line[:_LONGEST_VALUE])) for line in lines[:_MOST_LISTED]]
    if len(lines) > _MOST_LISTED:
        more = f"and {len(lines) - _MOST_LISTED:,} more; `runy ps` lists them all"
        fields.append(Field("Problems", ink(more, QUIET)))
    return fields


def url_of(scene: Scene, node: Node) -> str | None:
    return glance.url_of(scene.board.row(node.name)) if node.level == "resource" else None


def _workspace(scene: Scene) -> Iterator[Field]:
    yield Field("Root", ink(from_home(scene.store.root)))
    yield Field("State", workspace_state(scene))
    yield Field("Resources", census(scene, ROOT))
    for name, namespace in islice(scene.namespaces.items(), _MOST_LISTED):
        switch = ink("on", GOOD) if namespace["active"] else ink("off", QUIET)
        yield Field("Namespaces", dotted(name, switch, ink(", ".join(namespace["files"][:5]), QUIET)))


def _namespace(scene: Scene, node: Node) -> Iterator[Field]:
    namespace = scene.namespaces[node.name]
    if namespace["active"]:
        yield Field("State", ink("on", GOOD))
        yield Field("Resources", census(scene, node))
    else:
        yield Field("State", dotted("off", ink("its menu, on m, turns it on", QUIET)))
    yield Field("Files", ink(", ".join(namespace["files"][:_MOST_LISTED]) or "none"))


def _urls(scene: Scene, node: Node) -> Iterator[Field]:
    ports = islice((id for id in scene.ids_under(node) if "/port/" in id), _MOST_LISTED // 5)
    urls = {row.id: row.status["url"] for row in scene.board.rows(ports) if row.status}
    width = max(map(len, urls.values()), default=0) + 2
    for id, url in urls.items():
        yield Field("Ports", fitted(ink(url, ACCENT), width) + ink(id, QUIET))


def _resource(scene: Scene, row: Row, usage: Usage) -> Iterator[Field]:
    render, glance = row.render, Glance(row, up=scene.board.up)
    condition = ink(render["condition"], TONES[CONDITION_TONES[render["condition"]]])
    yield Field("Condition", dotted(condition, ink(render["due"] or "", QUIET) if scene.board.up else None))
    if render["error"]:
        yield Field("Error", ink(render["error"][:_LONGEST_VALUE], BAD))
    for entry in render["waiting_on"][:_MOST_LISTED]:
        yield Field("Waiting on", ink(short_wait(entry), BUSY))
    yield Field("Status", _status(row, glance))
    if row.status and not row.files.is_process:
        for key, value in row.status.items():
            words = ", ".join(map(str, value)) if isinstance(value, list) else str(value or "-")
            text = ink(shortened(scene, words)[:_LONGEST_VALUE])
            yield Field("URL", ink(text.plain, ACCENT)) if key == "url" else Field(key.title(), text)
    elif url := url_of(scene, Node("resource", row.id)):
        yield Field("URL", ink(url, ACCENT))
    yield from _usage(row, usage)
    place = scene.definitions and scene.definitions.places.get(row.id)
    yield Field("Defined", ink(f"{place.file}:{place.line}") if place else ink("…", QUIET))
    explanation = explain(scene.board, row.id)
    for line in as_lines(explanation):
        yield Field("Why", ink(shortened(scene, line)[:_LONGEST_VALUE]))
    if row.files.is_process and row.status and not explanation["output"]:
        for said in JournalReader(scene.store, row.id).last(_OUTPUT_LINES, notes=False):
            yield Field("Output", ink(shown_line(said.text, colour=False)[:_LONGEST_VALUE], QUIET))


def _status(row: Row, glance: Glance) -> Text:
    status = row.status or {}
    if glance.state == "-":
        return ink("not published", QUIET)
    return dotted(
        ink(glance.state, TONES[glance.tone]),
        ink("healthy", GOOD) if glance.detail == "healthy" else None,
        ink("not healthy", BUSY) if glance.state == "running" and glance.tone == "busy" else None,
        None if status.get("exit_code") is None else f"exit code {status['exit_code']}",
        status.get("signal"),
        glance.pid and f"pid {glance.pid}",
        glance.uptime and f"up {glance.uptime}",
        glance.restarts and counted(status["restarts"], "restart"),
    )


def _usage(row: Row, usage: Usage) -> Iterator[Field]:
    samples = list(usage.of(row))[-_SPARK_WIDTH:]
    if not samples:
        return
    rates, now = [sample.cpu_percent or 0.0 for sample in samples], samples[-1]
    percent = "…" if now.cpu_percent is None else f"{now.cpu_percent:.1f}%"
    yield Field("CPU", Text.assemble(percent.ljust(11), (sparkline(rates, 10), ACCENT)))
    sizes = [sample.memory for sample in samples]
    # With headroom, so that a steady size is a low band rather than a wall.
    spark = sparkline(sizes, 3 * min(sizes) + 1)
    members = f"  {counted(now.processes, 'process', 'es')}"
    yield Field("Memory", Text.assemble(size_of(now.memory).ljust(11), (spark, ACCENT), (members, QUIET)))
