"""The Graph tab: what a node reads and what reads it."""

from collections.abc import Iterable

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message

from runy.console.ink import BOLD, CHOSEN, QUIET, fitted, ink
from runy.console.lines import Picker
from runy.console.rows import name_of, status_columns, summary_of
from runy.console.scene import ROOT, Node, Scene
from runy.render.graph import closure


class Graph(Picker):
    BINDINGS = [Binding("enter", "jump")]

    class Jumped(Message):
        def __init__(self, id: str) -> None:
            super().__init__()
            self.id = id

    def __init__(self, scene: Scene) -> None:
        super().__init__("graph")
        self.scene = scene
        self._entries: list[str | Text] = []
        """Ids, and the headings between them."""
        self._node = ROOT
        self._version = -1
        self._name_width = 0

    def show(self, node: Node) -> None:
        if (node, self.scene.reads_version) != (self._node, self._version):
            moved, self._node, self._version = node != self._node, node, self.scene.reads_version
            self._entries = []
            for index, (title, ids) in enumerate(self._sections(node)):
                if ids or index in (0, 2):
                    self._entries += [ink(title, BOLD), *sorted(ids)]
                    self._entries += [] if ids else [ink("    nothing", QUIET)]
            self._name_width = max(
                (len(entry) for entry in self._entries if isinstance(entry, str)), default=0
            )
            self.set_length(len(self._entries))
            self.cursor = 0 if moved else self.cursor
            self.action_move(0)
        self.repaint()

    def _sections(self, node: Node) -> list[tuple[str, set[str]]]:
        reads, readers = self.scene.reads, dict[str, list[str]]()
        for id, others in reads.items():
            for other in others:
                readers.setdefault(other, []).append(id)
        if node == ROOT:
            return [("Read by no other resource", reads.keys() - readers.keys())]
        own, sections = set(self.scene.ids_under(node)), []
        beyond = " in other namespaces" if node.level == "namespace" else ""
        for title, edges in (("Reads", reads), ("Read by", readers)):

            def neighbours(id: str, edges: dict[str, list[str]] = edges) -> Iterable[str]:
                return edges.get(id, ())

            near = {other for id in own for other in neighbours(id)} - own
            sections += [
                (title + beyond, near),
                (f"{title}, through those", closure(near, neighbours) - near - own),
            ]
        return sections

    def line(self, index: int, width: int) -> Text | None:
        entry = self._entries[index] if index < len(self._entries) else None
        if not isinstance(entry, str):
            return entry
        name_width = min(self._name_width + 5, width // 2)
        summary = summary_of(self.scene, entry) if entry in self.scene.board.ids else None
        name = fitted(Text.assemble("  ", summary.mark if summary else " ", " ", name_of(entry)), name_width)
        if index == self.cursor and self.has_focus:
            name.stylize(CHOSEN)
        status = status_columns(summary, width - name_width - 1) if summary else ink("not active", QUIET)
        return Text.assemble(name, " ", status)

    def action_move(self, lines: int) -> None:
        stops = [index for index, entry in enumerate(self._entries) if isinstance(entry, str)] or [0]
        goal = self.cursor + lines
        if lines < 0:
            self.put_cursor(max((stop for stop in stops if stop <= goal), default=stops[0]))
        else:
            self.put_cursor(min((stop for stop in stops if stop >= goal), default=stops[-1]))
        if self.cursor == stops[0]:
            self.scroll_to(y=0, animate=False)

    def action_jump(self) -> None:
        entry = self._entries[self.cursor] if self._entries else None
        if isinstance(entry, str) and entry in self.scene.board.ids:
            self.post_message(self.Jumped(entry))

    async def on_click(self, event: events.Click) -> None:
        index = self.clicked_line(event)
        if index is not None and isinstance(self._entries[index], str):
            self.put_cursor(index)
            self.action_jump()
