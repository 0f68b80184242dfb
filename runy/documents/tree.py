"""Parses one YAML document into nodes that keep each scalar as typed, within runy's limits.

PyYAML's own composer isn't used: it guesses types, lets a key repeat and puts no bound on aliases.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import yaml
from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from runy.documents import pitfalls
from runy.documents.chunks import Refused
from runy.documents.model import MAX_DEPTH, MAX_FILE_BYTES, MAX_NODES, TOO_MANY_NODES, Fault, KeyPath, excerpt
from runy.spelling import did_you_mean

_TOO_DEEP = f"this is nested deeper than the limit of {MAX_DEPTH} levels; flatten it"
_CHARACTERS_A_NODE = MAX_FILE_BYTES // MAX_NODES
_CORE_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
_DIRECTIVE = re.compile(r"^%(?:YAML|TAG) .*", re.MULTILINE)
_DEPTH_STEPS = {MappingStartEvent: 1, SequenceStartEvent: 1, MappingEndEvent: -1, SequenceEndEvent: -1}
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Node:
    """A scalar's text, a list of nodes, or a dict of them."""

    __slots__ = ("keys", "mark", "plain", "value")

    keys: dict[str, "Node"]
    """A mapping's keys, for their positions."""

    def __init__(self, value: Any, mark: Any, plain: bool = False) -> None:
        self.value = value
        self.mark = mark
        self.plain = plain

    @property
    def is_null(self) -> bool:
        return self.plain and self.value in ("", "~", "null", "Null", "NULL")

    def fault(self, message: str, related: "Node | None" = None) -> Fault:
        return Fault(self.mark.line, self.mark.column + 1, message, related.mark.line if related else None)

    def find(self, path: KeyPath, key: bool = False) -> "Node":
        """The node at `path`, or with `key` its key; if there is none, the nearest around it."""
        node = label = self
        for step in path:
            if isinstance(node.value, dict) and step in node.value:
                label, node = node.keys[str(step)], node.value[step]
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                label = node = node.value[step]
            else:
                break
        return label if key else node


def parse(chunk: str) -> tuple[Node, int]:
    """The document, and how many nodes its aliases stand for. Raises Refused."""
    if fault := pitfalls.forbidden_character(chunk):
        raise Refused(fault)
    # Directives stand before the marker of the document that they are about, and none matters to runy.
    text = "---" + (_DIRECTIVE.sub("", chunk) if "\n%" in chunk else chunk) + "\n"
    try:
        if len(text) > MAX_NODES:
            _count(text)
        builder = _Builder(text)
        return builder.document(), builder.aliased
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise Refused(Node("", error.problem_mark).fault(_TOO_DEEP)) from None
        raise Refused(pitfalls.explain(error, text)) from None


def _count(text: str) -> None:
    """Refuses a huge document in a fraction of the time that building its first million nodes would take."""
    nodes = depth = 0
    for event in iter(_Parser(text).get_event, None):
        if type(event) is ScalarEvent:
            nodes += 1
        elif step := _DEPTH_STEPS.get(type(event)):
            nodes += step > 0
            depth += step
        if nodes > MAX_NODES or depth > MAX_DEPTH:
            raise Refused(
                Node("", event.start_mark).fault(_TOO_DEEP if depth > MAX_DEPTH else TOO_MANY_NODES)
            )


def position(chunk: str, path: KeyPath) -> tuple[int, int]:
    """The line below the marker, and the column, of the value at `path`."""
    with suppress(Refused):
        mark = _recent(chunk).find(path).mark
        return mark.line, mark.column + 1
    return 1, 1


@lru_cache(maxsize=4)
def _recent(chunk: str) -> Node:
    return parse(chunk)[0]


class _Builder:
    def __init__(self, text: str) -> None:
        self._text = text
        self._next = _Parser(text).get_event
        self._anchors: dict[str, tuple[Node, int, int] | None] = {}
        self._nodes = self._characters = self._deepest = self.aliased = 0

    def document(self) -> Node:
        self._next()
        self._next()
        node = self._node(self._next(), 0)
        # Whatever follows the top node is an error, which shows only when the parser goes on.
        self._next()
        self._next()
        return node

    def _node(self, event: Any, depth: int) -> Node:
        if event.anchor is None:
            return self._content(event, depth)
        if type(event) is AliasEvent:
            return self._alias(event, depth)
        self._anchors[event.anchor] = None
        before, outer_deepest, self._deepest = self._weight(), self._deepest, depth
        node = self._content(event, depth)
        self._anchors[event.anchor] = (node, self._weight() - before, self._deepest - depth)
        self._deepest = max(self._deepest, outer_deepest)
        return node

    def _weight(self) -> int:
        """Long text weighs as much as many nodes, or a few aliases to it could fill the memory."""
        return self._nodes + self._characters // _CHARACTERS_A_NODE

    def _alias(self, event: Any, depth: int) -> Node:
        here, name = Node("", event.start_mark), event.anchor
        if name not in self._anchors:
            hint = did_you_mean(name[:60], self._anchors, "*") or (
                "; an anchor in another document ends at its ---, so repeat it here or share the value "
                "through vars in runy.workspace.yaml (and quote text that starts with *)"
            )
            raise Refused(here.fault(f"the alias *{name[:60]} has no anchor above it in this document{hint}"))
        anchored = self._anchors[name]
        if anchored is None:
            raise Refused(here.fault(f"the alias *{name} is inside its own anchor; move it out"))
        node, weight, height = anchored
        self._nodes += weight
        self.aliased += weight
        self._reach(depth + height, here)
        return node

    def _reach(self, depth: int, node: Node) -> None:
        if depth > self._deepest:
            self._deepest = depth
        if depth > MAX_DEPTH:
            raise Refused(node.fault(_TOO_DEEP))
        if self._nodes > MAX_NODES:
            raise Refused(node.fault(TOO_MANY_NODES))

    def _content(self, event: Any, depth: int) -> Node:
        self._nodes += 1
        tag = event.tag
        if tag is not None and tag not in _CORE_TAGS:
            written = excerpt(tag.replace("tag:yaml.org,2002:", "!!"))
            message = f"YAML reads {written} as a tag, and runy has none; quote text that starts with !"
            raise Refused(Node("", event.start_mark).fault(message))
        if type(event) is ScalarEvent:
            text = event.value
            self._characters += len(text)
            node = Node(text, event.start_mark, not event.style if tag is None else not tag.endswith("str"))
            suspect = not event.style and ("${" in text or not text.isascii())
            if suspect and (cause := pitfalls.misread(text, self._rest_of_line(event))):
                raise Refused(node.fault(cause))
            return node
        node = Node({} if type(event) is MappingStartEvent else [], event.start_mark)
        self._reach(depth + 1, node)
        if type(event) is MappingStartEvent:
            self._fill(node, depth + 1)
        else:
            while type(event := self._next()) is not SequenceEndEvent:
                node.value.append(self._node(event, depth + 1))
        return node

    def _rest_of_line(self, event: Any) -> str:
        end = event.end_mark.index
        return self._text[end : end + 200].partition("\n")[0]

    def _fill(self, mapping: Node, depth: int) -> None:
        mapping.keys = {}
        values, keys = mapping.value, mapping.keys
        while type(event := self._next()) is not MappingEndEvent:
            key = self._node(event, depth)
            name = key.value
            if type(name) is not str:
                message = (
                    "a key must be text; quote a value that starts with { or [, and write ${ … } to read one"
                )
                raise Refused(key.fault(message))
            if name in keys:
                lost_marker = depth == 1 and name in ("kind", "name")
                fix = "put a line with only --- between two resources" if lost_marker else "keep one of them"
                raise Refused(key.fault(f"the key {excerpt(name)} is repeated; {fix}", keys[name]))
            keys[name] = key
            values[name] = self._node(self._next(), depth)
        if "<<" in keys and keys["<<"].plain:
            _merge(mapping)


def _merge(mapping: Node) -> None:
    """Adds the keys of the mappings under `<<`. A mapping's own keys win, then those merged first."""
    key, merged = mapping.keys.pop("<<"), mapping.value.pop("<<")
    for source in merged.value if isinstance(merged.value, list) else [merged]:
        if not isinstance(source.value, dict):
            message = "<< merges only mappings; write <<: *anchor, or in an expression { ...vars.name }"
            raise Refused(key.fault(message))
        for name, value in source.value.items():
            if name not in mapping.value:
                mapping.keys[name], mapping.value[name] = source.keys[name], value
