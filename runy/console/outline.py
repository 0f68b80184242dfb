"""The tree of the workspace, its namespaces and their resources."""

import os
from functools import lru_cache

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Offset
from textual.message import Message

from runy.console.ink import BOLD, CHOSEN, QUIET, fitted, ink
from runy.console.lines import Picker
from runy.console.rows import Summary, census, name_of, status_columns, summary_of, workspace_state
from runy.console.scene import ROOT, Node, Scene
from runy.store.ids import without_namespace

_MENU = Text.assemble(" ", (" … ", QUIET))
_INDENT = 6


class Outline(Picker):
    BINDINGS = [
        Binding("left,h", "fold(True)"),
        Binding("right,l", "fold(False)"),
        Binding("space", "fold(None)"),
        Binding("enter", "app.focus_pane"),
    ]

    class Moved(Message):
        """Another node is selected."""

    def __init__(self, scene: Scene) -> None:
        super().__init__("outline")
        self.scene = scene
        self.nodes = [ROOT]
        self.filter = ""
        self._folded: set[str] = set()
        self._board: object = None
        self._name_width = 0

    @property
    def selected(self) -> Node:
        return self.nodes[self.cursor]

    @property
    def menu_corner(self) -> Offset:
        region = self.scrollable_content_region
        return Offset(region.right, region.y + self.cursor - self.scroll_offset.y + 1)

    def in_sight(self) -> list[str]:
        top = self.scroll_offset.y
        nodes = [self.selected, *self.nodes[top : top + self.size.height]]
        return [node.name for node in nodes if node.level == "resource"]

    def update(self) -> None:
        self.catch_up()
        self.repaint()

    def catch_up(self) -> None:
        if self._board is not self.scene.board:
            self._arrange(self.selected)

    def select(self, node: Node) -> None:
        """Unfolds and unfilters as far as that takes."""
        if node not in self.nodes:
            self._folded.discard(node.name.partition("/")[0])
            self.filter = ""
        self._arrange(node)

    def set_filter(self, words: str) -> None:
        self.filter = words
        self._arrange(self.selected)
        if words and self.selected.level != "resource":
            self.put_cursor(next((i for i, node in enumerate(self.nodes) if node.level == "resource"), 0))

    def _arrange(self, selected: Node) -> None:
        scene, words = self.scene, self.filter.lower().split()
        self._board, self.nodes = scene.board, [ROOT]
        for namespace in scene.namespaces:
            ids = scene.members.get(namespace, [])
            for word in words:
                ids = [id for id in ids if word in id.lower()]
            if ids or not words:
                self.nodes.append(Node("namespace", namespace))
            if words or namespace not in self._folded:
                self.nodes += [Node("resource", id) for id in ids]
        longest = max((without_namespace(id) for id in scene.board.ids), key=len, default="")
        names = [longest, *scene.namespaces, os.path.basename(scene.store.root)[:-4]]
        self._name_width = _INDENT + max(map(cell_len, names)) + 1
        self.set_length(len(self.nodes))
        parent = Node("namespace", selected.name.partition("/")[0])
        self.put_cursor(self.nodes.index(next(n for n in (selected, parent, ROOT) if n in self.nodes)))

    def put_cursor(self, index: int) -> None:
        super().put_cursor(index)
        self.post_message(self.Moved())

    def line(self, index: int, width: int) -> Text | None:
        self.catch_up()
        if index >= len(self.nodes):
            return None
        node, scene = self.nodes[index], self.scene
        name_width = min(self._name_width, max(16, width * 2 // 5))
        chosen = index == self.cursor
        if node.level == "resource":
            return _resource_line(node.name, summary_of(scene, node.name), name_width, width, chosen)
        if node == ROOT:
            name, status = ink(f" {os.path.basename(scene.store.root)}", BOLD), workspace_state(scene)
        else:
            active = scene.namespaces[node.name]["active"]
            arrow = "▸" if not active or (node.name in self._folded and not self.filter) else "▾"
            name = ink(f"  {arrow} ", QUIET) + ink(node.name, BOLD if active else QUIET)
            status = census(scene, node)
        name = fitted(name, name_width)
        if chosen:
            name.stylize(CHOSEN)
        return Text.assemble(name, " ", fitted(status, width - name_width - 5), _menu(chosen))

    async def on_click(self, event: events.Click) -> None:
        index = self.clicked_line(event)
        if index is None:
            return
        self.put_cursor(index)
        if event.button == 3 or event.x >= self.width - len(_MENU):
            await self.app.run_action("menu")
        elif event.x < 4 or event.chain == 2:
            self.action_fold(None)

    def action_fold(self, fold: bool | None) -> None:
        """None turns it the other way."""
        node = self.selected
        if node.level == "namespace":
            folds = node.name not in self._folded if fold is None else fold
            (self._folded.add if folds else self._folded.discard)(node.name)
            self._arrange(node)
        elif node.level == "resource" and fold:
            self._arrange(Node("namespace", node.name.partition("/")[0]))


def _menu(chosen: bool) -> Text:
    return Text.assemble(" ", (" … ", CHOSEN)) if chosen else _MENU


@lru_cache(maxsize=512)
def _resource_line(id: str, summary: Summary, name_width: int, width: int, chosen: bool) -> Text:
    name = fitted(Text.assemble("    ", summary.mark, " ", name_of(without_namespace(id))), name_width)
    if chosen:
        name.stylize(CHOSEN)
    return Text.assemble(name, " ", status_columns(summary, max(0, width - name_width - 5)), _menu(chosen))
