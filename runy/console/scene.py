"""The workspace as the console knows it, kept current without ever holding up the screen."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

from runy.console.background import in_background
from runy.console.definitions import Definitions, read_definitions
from runy.control.board import Board, diagnostic_line
from runy.control.choosing import choose_one
from runy.control.glance import Glance
from runy.errors import RunyError, UsageError
from runy.store.ids import kind_of, namespace_in, require_namespace
from runy.store.journal_reader import WORKSPACE
from runy.store.records import NamespaceRecord
from runy.store.workspace import Store

T = TypeVar("T")

_COUNTING_SECONDS = 0.015
_SWEPT_A_SECOND = 5


class Node(NamedTuple):
    level: Literal["workspace", "namespace", "resource"]
    name: str
    """A resource's id."""

    @property
    def is_process(self) -> bool:
        return self.level == "resource" and kind_of(self.name) == "process"


ROOT = Node("workspace", WORKSPACE)


class _Board(Board):
    """Says when it needs reloading instead of doing it, as that may render every file."""

    def __init__(self, store: Store) -> None:
        self.outdated = False
        self.daemon = store.daemon()
        super().__init__(store, follow=True, fresh=True)

    def on_outdated(self) -> None:
        self.outdated = True


class Scene:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.board = _Board(store)
        self.definitions: Definitions | None = None
        self.trouble: str | None = None
        """Why the store can't be read just now."""
        self.members: dict[str, list[str]] = {}
        self.reads: dict[str, list[str]] = {}
        self.reads_version = 0
        self.states: dict[str, Counter[str]] = {}
        """By namespace: how many resources are in each state."""
        self.troubled: dict[str, str | None] = {}
        """The resources in trouble, each with its problem; None where that is just a diagnostic's doing."""
        self.wants_renders = False
        """Whether `definitions.shown` is on screen, and so worth rendering again after each change."""
        self._counted: dict[str, str] = {}
        self._uncounted: dict[str, None] = {}
        self._news = False
        self._definitions_outdated, self._renders_outdated = True, False
        self._readings: dict[str, asyncio.Task[None]] = {}
        self._take_board(self.board)

    @property
    def namespaces(self) -> dict[str, NamespaceRecord]:
        return {namespace["name"]: namespace for namespace in self.board.record["namespaces"]}

    def node_named(self, name: str | None, namespace: str | None) -> Node:
        """A resource wins over a namespace of the same name. Raises UsageError."""
        if name == WORKSPACE or not (name or namespace):
            return ROOT
        if name:
            try:
                return Node("resource", choose_one(self.board.record, name, namespace))
            except UsageError:
                if name not in self.namespaces:
                    raise
        name = name or namespace or ""
        require_namespace(name, self.namespaces)
        return Node("namespace", name)

    def ids_under(self, node: Node) -> list[str]:
        if node.level == "resource":
            return [node.name]
        return list(self.board.ids) if node == ROOT else self.members.get(node.name, [])

    def problems(self) -> int:
        return len(self._diagnostics) + sum(map(bool, self.troubled.values()))

    def poll(self) -> bool:
        """Takes in what has happened, and returns whether anything has."""
        if not self.board.outdated:
            try:
                changed = self.board.refresh()
            except OSError:
                self.board.outdated = True
            else:
                self._uncounted.update(dict.fromkeys(changed or ()))
                self._renders_outdated |= bool(changed)
        self._start_readings()
        news, self._news = self._news or bool(self._uncounted), False
        deadline = time.monotonic() + _COUNTING_SECONDS
        while self._uncounted and time.monotonic() < deadline:
            self._count(self._uncounted.popitem()[0])
        return news

    def look_again(self, in_sight: Iterable[str]) -> None:
        """For what leaves no event: a killed keeper or daemon, and a save that no daemon follows."""
        board = self.board
        board.outdated |= self.store.daemon() != board.daemon
        followed = board.up and board.daemon
        if self.definitions and self.definitions.outdated(new_files_too=not followed):
            self._definitions_outdated = True
            board.outdated |= not followed
        # Counting moves an id to the end, so these come round to every one.
        swept = () if board.daemon or not board.up else islice(self._counted, _SWEPT_A_SECOND)
        ids = [id for id in {*in_sight, *swept} if id in board.ids and kind_of(id) == "process"]
        board.forget(ids)
        for id in ids:
            self._count(id)

    def close(self) -> None:
        for reading in self._readings.values():
            reading.cancel()

    def _start_readings(self) -> None:
        for name, reading in list(self._readings.items()):
            if reading.done():
                self._readings.pop(name).result()
        if self.board.outdated and "board" not in self._readings:
            self._read("board", lambda: _Board(self.store), self._take_board)
        due = self._definitions_outdated or (self._renders_outdated and self.wants_renders)
        if due and "definitions" not in self._readings:
            self._definitions_outdated = self._renders_outdated = False
            self._read("definitions", lambda: read_definitions(self.store), self._take_definitions)

    def _read(self, name: str, read: Callable[[], T], take: Callable[[T], None]) -> None:
        async def reading() -> None:
            began = time.monotonic()
            try:
                take(await in_background(read))
            except (RunyError, OSError) as error:
                self.trouble, self._news = str(error), True
                self.board.outdated = True
                await asyncio.sleep(1)
            # A rest as long as the work keeps a stream of changes from taking a whole core.
            await asyncio.sleep(time.monotonic() - began)

        self._readings[name] = asyncio.create_task(reading())

    def _take_board(self, board: _Board) -> None:
        self._definitions_outdated |= bool(self.trouble) or board.ids != self.board.ids
        self.board, self.trouble = board, None
        self._news = self._renders_outdated = True
        self._diagnostics = set(map(diagnostic_line, board.record["diagnostics"]))
        self.members = {}
        for id in board.ids:
            self.members.setdefault(namespace_in(id), []).append(id)
        for id in self._counted.keys() - board.ids.keys():
            self._discount(id)
            del self.reads[id]
        self.reads_version += 1
        self._uncounted = dict.fromkeys(reversed(board.ids))

    def _take_definitions(self, definitions: Definitions) -> None:
        self.definitions, self._news = definitions, True

    def _count(self, id: str) -> None:
        self._discount(id)
        row = self.board.row(id)
        glance, render = Glance(row, up=self.board.up), row.render
        unapplied = "in error" if render["error"] else "pending"
        state = self._counted[id] = unapplied if glance.state == "-" else glance.state
        self.states.setdefault(namespace_in(id), Counter())[state] += 1
        if error := render["error"]:
            endings = {error, *(error[colon.end() :] for colon in re.finditer(": ", error))}
            self.troubled[id] = None if endings & self._diagnostics else error
        elif glance.tone == "bad":
            self.troubled[id] = f"{id} {glance.state}: {glance.detail}"
        if self.reads.get(id) != render["reads"]:
            self.reads[id] = render["reads"]
            self.reads_version += 1

    def _discount(self, id: str) -> None:
        if id in self._counted:
            self.states[namespace_in(id)][self._counted.pop(id)] -= 1
            self.troubled.pop(id, None)
