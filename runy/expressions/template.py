"""A string with `${ … }` in it: finds the expressions, and renders the whole."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from runy.expressions.coercion import to_string, truthy
from runy.expressions.errors import ExpressionError, gather
from runy.expressions.limits import Budget, too_deep
from runy.expressions.results import Arrival
from runy.expressions.values import Lookup, Value, flaw_of

if TYPE_CHECKING:
    from runy.expressions.quoting import Place
    from runy.expressions.tree import Link, Node

Result = TypeVar("Result")

_RUNYS_IN_A_SHELL_LINE = r"\s|[A-Za-z_]\w*[.\[]"


class Reference(NamedTuple):
    """A chain of members from a root. A computed key is a Template, or None if it can't be known early."""

    path: tuple["str | Template | None", ...]
    offset: int


class _Hole:
    """One expression in a text."""

    __slots__ = ("node", "offset", "place")

    def __init__(self, node: "Node", offset: int) -> None:
        self.node = node
        self.offset = offset
        self.place: Place | None = None

    def fill(self, scope: Lookup, budget: Budget, finish: Callable[[Value], Result]) -> Result:
        try:
            return finish(self.node.run(scope, budget))
        except ExpressionError as error:
            error.locate(self.offset)
            raise
        except RecursionError:
            # The caller's stack may be nearly used up already, by vars that read vars.
            raise too_deep(self.offset) from None

    def text(self, scope: Lookup, arrival: Arrival) -> str:
        def finish(value: Value) -> str:
            text = to_string(value, arrival.budget)
            if self.place is None or flaw_of(text):
                return arrival.text(text)
            return arrival.text(self.place.quote(text))

        return self.fill(scope, arrival.budget, finish)


class Template:
    """A parsed string: literal pieces, with an expression between each two."""

    __slots__ = ("_holes", "_pieces", "_references", "_source", "text", "whole")

    def __init__(self, text: str, pieces: Sequence[str], holes: Sequence[_Hole], source: str = "") -> None:
        self.text = text
        self.whole = len(holes) == 1 and not (pieces[0] + pieces[1]).strip(" \t\r\n")
        self._pieces = pieces
        self._holes = holes
        # Offsets count in this. For a computed key it is the text that the key stands in.
        self._source = source or text
        self._references: tuple[Reference, ...] | None = None

    def __repr__(self) -> str:
        return f"Template({self.text!r})"

    @property
    def references(self) -> tuple[Reference, ...]:
        if self._references is None:
            from runy.expressions.references import chains

            self._references = tuple(
                Reference((root.name, *map(self._key, links)), root.offset)
                for hole in self._holes
                for root, links in chains(hole.node)
            )
        return self._references

    def _key(self, link: "Link") -> "str | Template | None":
        if isinstance(link.key, str):
            return link.key
        from runy.expressions.references import stands_alone

        if not stands_alone(link.key):
            return None
        text = f"${{ {self._source[link.offset : link.end]} }}"
        return Template(text, ("", ""), [_Hole(link.key, link.offset)], self._source)

    def render(self, scope: Lookup) -> Any:
        """The value as JSON data: of any type if the text is one whole expression, else a string."""
        arrival = Arrival(Budget())
        if self.whole:
            return self._holes[0].fill(scope, arrival.budget, arrival.data)
        parts = [""] * (2 * len(self._pieces) - 1)
        parts[::2] = map(arrival.text, self._pieces)
        parts[1::2] = gather(lambda hole: hole.text(scope, arrival), self._holes)
        return "".join(parts)

    def truthy(self, scope: Lookup) -> bool:
        if self.whole:
            return self._holes[0].fill(scope, Budget(), truthy)
        return bool(self.render(scope))


def has_expression(text: str) -> bool:
    return "${" in text


def parse_template(text: str, *, shell: bool = False) -> Template:
    """Parses a string of a resource. With `shell`, it is a line for /bin/sh, and values are quoted for it."""
    return (_parse_short if len(text) <= 500 else _parse_long)(text, shell)


def parse_expression(text: str) -> Template:
    """Parses an expression from the command line, where the `${ … }` around it may be left out."""
    from runy.expressions.parser import parse

    try:
        node, start, _ = parse(text, 0, "")
    except ExpressionError:
        # A `${` inside a template string, as in `a${ 1 }`, doesn't make the text a template.
        if has_expression(text.partition("`")[0]):
            return parse_template(text)
        raise
    return Template(text, ("", ""), [_Hole(node, start)])


def _parse(text: str, shell: bool) -> Template:
    from runy.expressions.parser import parse
    from runy.expressions.unsupported import refuse_shell_variable

    pieces = []
    holes = []
    piece_start = position = 0
    while (opening := text.find("${", position)) >= 0:
        escaped = opening > position and text[opening - 1] == "$"
        position = opening + 2
        if escaped or (shell and not re.compile(_RUNYS_IN_A_SHELL_LINE).match(text, position)):
            continue
        refuse_shell_variable(text, opening)
        pieces.append(text[piece_start:opening])
        node, start, position = parse(text, position, "}")
        holes.append(_Hole(node, start))
        piece_start = position
    pieces = [piece.replace("$${", "${") for piece in (*pieces, text[piece_start:])]
    template = Template(text, pieces, holes)
    if shell and holes and not template.whole:
        from runy.expressions.shell import places

        for hole, place in zip(holes, places(pieces), strict=True):
            hole.place = place
    return template


# For the texts that `each` and `vars` repeat. Two caches, so that a few long ones can't take much memory.
_parse_short = lru_cache(maxsize=256)(_parse)
_parse_long = lru_cache(maxsize=64)(_parse)
