"""Walks the YAML of a process-compose file, and remembers the keys read so as to name the rest."""

from collections.abc import Mapping
from typing import NamedTuple

import yaml
from yaml.constructor import SafeConstructor

from runy.errors import RunyError
from runy.importers.source import Source
from runy.spelling import did_you_mean

_TRUE_WORDS = ("true", "yes", "on", "y")
_FALSE_WORDS = ("false", "no", "off", "n")
# Merging needs a floor, since an alias can make a mapping hold itself.
_DEEPEST_SETTING = 3


class Scalar(NamedTuple):
    """A value as it was typed, and the line that it starts on."""

    text: str
    line: int


class Section:
    """One mapping. A key that is missing or null reads as empty."""

    def __init__(self, source: Source, path: str, line: int, node: yaml.Node | None) -> None:
        self.source = source
        self.path = path
        self.line = line
        self._asked: set[str] = set()
        self._children: list[Section] = []
        self._pairs: dict[str, tuple[int, yaml.Node]] = {}
        if node is None:
            return
        if not isinstance(node, yaml.MappingNode):
            raise source.error(
                line, f"{path or 'a process-compose file'} must be a mapping of keys to values"
            )
        for key, value in node.value:
            self._pairs[str(key.value)] = (_line(key), value)

    def names(self) -> list[str]:
        return list(self._pairs)

    def has(self, key: str) -> bool:
        return self._node(key) is not None

    def has_scalar(self, key: str) -> bool:
        return isinstance(self._node(key), yaml.ScalarNode)

    def line_of(self, key: str) -> int:
        return self._pairs[key][0] if key in self._pairs else self.line

    def scalar(self, key: str) -> Scalar | None:
        node = self._node(key)
        found = self._scalar(key, node) if node else None
        return found if found and found.text else None

    def scalars(self, key: str) -> list[Scalar]:
        """The items of a list. A single value counts as a list of one."""
        return [self._scalar(key, node) for node in self._items(key)]

    def word(self, key: str) -> str:
        """A value that decides the shape of the output, so it can't wait for a variable."""
        found = self.scalar(key)
        if found and "$" in found.text:
            self.note(key, "is not carried over, because it depends on a variable")
            return ""
        return found.text if found else ""

    def flag(self, key: str) -> bool | None:
        word = self.word(key).lower()
        if word and word not in _TRUE_WORDS + _FALSE_WORDS:
            raise self.error(key, f"must be true or false, not {word!r}")
        return word in _TRUE_WORDS if word else None

    def section(self, key: str) -> "Section":
        return self._child(key, self.line_of(key), self._node(key))

    def sections(self, key: str) -> list["Section"]:
        return [self._child(key, _line(node), node) for node in self._items(key)]

    def inherit(self, base: "Section") -> None:
        """Lays this mapping over `base`: mappings are merged, lists are joined, and any other value wins."""
        for key, (line, inherited) in base._pairs.items():
            own_line, own = self._pairs.get(key, (line, None))
            self._pairs[key] = (own_line, _merged(inherited, own) if own else inherited)

    def skip(self, *keys: str) -> None:
        """These keys change nothing that runy could do differently."""
        self._asked.update(keys)

    def leave_out(self, advice: Mapping[str, str]) -> None:
        """Notes each of these keys that is set, with what to do instead."""
        for key, instead in advice.items():
            node = self._node(key)
            if node and str(node.value).lower() not in ("", "0", *_FALSE_WORDS):
                self.note(key, f"is not carried over; {instead}")

    def note(self, key: str, message: str) -> None:
        self.source.note(self.line_of(key), f"{self._path_of(key)} {message}")

    def error(self, key: str, message: str) -> RunyError:
        return self.source.error(self.line_of(key), f"{self._path_of(key)} {message}")

    def note_unread(self) -> None:
        """Names every key, here and below, that nothing has asked for."""
        for key in self._pairs:
            if key not in self._asked and not key.startswith("x-"):
                self.note(key, f"is unknown and not carried over{did_you_mean(key, sorted(self._asked))}")
        for child in self._children:
            child.note_unread()

    def _path_of(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key

    def _node(self, key: str) -> yaml.Node | None:
        self._asked.add(key)
        node = self._pairs[key][1] if key in self._pairs else None
        return None if node is None or node.tag.endswith(":null") else node

    def _items(self, key: str) -> list[yaml.Node]:
        node = self._node(key)
        if isinstance(node, yaml.MappingNode):
            raise self.error(key, "must be a list, with `- ` before each item")
        if isinstance(node, yaml.SequenceNode):
            return list(node.value)
        return [node] if node else []

    def _scalar(self, key: str, node: yaml.Node) -> Scalar:
        if not isinstance(node, yaml.ScalarNode):
            advice = "quote it if it holds `: ` or starts with `{` or `[`"
            raise self.source.error(_line(node), f"{self._path_of(key)} must be text; {advice}")
        return Scalar(node.value, _line(node))

    def _child(self, key: str, line: int, node: yaml.Node | None) -> "Section":
        self._children.append(Section(self.source, self._path_of(key), line, node))
        return self._children[-1]


def top_section(source: Source) -> Section:
    try:
        # process-compose uses a port of libyaml, which allows tabs where PyYAML's own scanner doesn't.
        root = yaml.compose(source.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        mappings = _mappings(root)
        for mapping in mappings:
            _refuse_repeated_keys(source, mapping)
        for mapping in mappings:
            SafeConstructor().flatten_mapping(mapping)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise source.error(line, f"this is not valid YAML: {problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise source.error(0, f"this is not valid YAML: {str(error).splitlines()[0]}") from None
    return Section(source, "", 0, root)


def _merged(base: yaml.Node, own: yaml.Node, depth: int = 0) -> yaml.Node:
    if isinstance(base, yaml.SequenceNode) and isinstance(own, yaml.SequenceNode):
        return yaml.SequenceNode(own.tag, base.value + own.value, own.start_mark)
    if isinstance(base, yaml.MappingNode) and isinstance(own, yaml.MappingNode) and depth < _DEEPEST_SETTING:
        pairs = {str(key.value): (key, value) for key, value in base.value}
        for key, value in own.value:
            inherited = pairs.get(str(key.value))
            pairs[str(key.value)] = (key, _merged(inherited[1], value, depth + 1) if inherited else value)
        return yaml.MappingNode(own.tag, list(pairs.values()), own.start_mark)
    return own


def _mappings(root: yaml.Node | None) -> list[yaml.MappingNode]:
    found: dict[yaml.Node, None] = {}
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        if node in found:
            continue
        found[node] = None
        if isinstance(node, yaml.MappingNode):
            waiting.extend(value for _, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            waiting.extend(node.value)
    return [node for node in found if isinstance(node, yaml.MappingNode)]


def _refuse_repeated_keys(source: Source, mapping: yaml.MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            if key.value in lines:
                raise source.error(
                    _line(key), f"{key.value} is already on line {lines[key.value]}; remove one"
                )
            lines[key.value] = _line(key)


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
