"""Parses one expression into a tree, and refuses at once what could never be evaluated."""

from collections.abc import Callable
from typing import TypeVar

from runy import KINDS
from runy.expressions import tree
from runy.expressions.errors import ExpressionError, excerpt
from runy.expressions.limits import MAX_DEPTH, too_deep
from runy.expressions.numerals import INFINITY, NAN, to_text
from runy.expressions.scanner import Scanner
from runy.expressions.tree import Link, Node
from runy.expressions.unsupported import KEYWORDS, unexpected
from runy.expressions.values import UNDEFINED, Value

Item = TypeVar("Item")

_CONSTANTS: dict[str, Value] = {
    "true": True,
    "false": False,
    "null": None,
    "undefined": UNDEFINED,
    "NaN": NAN,
    "Infinity": INFINITY,
}
_NAMESPACES = ("Math", "JSON", "Object", "Array", "String", "Number")
_BUILT_INS = (*_NAMESPACES, "Boolean", "encodeURIComponent", "decodeURIComponent", "parseInt", "parseFloat")
_LEVELS = ("?? ||", "&&", "=== !== == !=", "< <= > >=", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_ARROW_AHEAD = r"(?:[\w$]+|\([\w$\s,\[\]]*\))\s*=>"


def parse(text: str, position: int, closer: str) -> tuple[Node, int, int]:
    """The expression from `position` up to `closer` (or the end of the text), its start, and its end."""
    try:
        parser = _Parser(text, position)
        start = parser.start
        node = parser.expression()
    except RecursionError:
        raise too_deep(position) from None
    if parser.token != closer:
        if not parser.token:
            raise ExpressionError(
                "this ${ is never closed; add }, or write $${ for a literal ${", position - 2
            )
        raise parser.unexpected(f"an operator or {closer or 'the end'}")
    return node, start, parser.end


class _Parser(Scanner):
    def __init__(self, text: str, position: int) -> None:
        super().__init__(text, position)
        self.depth = -1
        self.parameters: list[str] = []

    def unexpected(self, wanted: str) -> ExpressionError:
        return unexpected(self.token, wanted, self.start)

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"'{token}'")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep(self.start)

    def expression(self) -> Node:
        self.descend()
        parts = [self.binary(1, set())]
        while self.accept("?"):
            parts.append(self.expression())
            self.expect(":")
            parts.append(self.binary(1, set()))
        self.depth -= 1
        return tree.Conditional(parts) if len(parts) > 1 else parts[0]

    def binary(self, lowest: int, seen: set[str]) -> Node:
        parts = [self.operand()]
        operators = []
        while (level := _PRECEDENCE.get(self.token, 0)) >= lowest:
            seen.add(self.token)
            if "??" in seen and ("||" in seen or "&&" in seen):
                raise ExpressionError("?? can't be mixed with || or &&; add parentheses", self.start)
            operators.append(self.take())
            parts.append(self.binary(level + 1, seen))
        return tree.Binary(parts, operators) if operators else parts[0]

    def operand(self) -> Node:
        if self.token in ("!", "-", "+"):
            operator = self.take()
            self.descend()
            node = tree.Unary([self.operand()], [operator])
            self.depth -= 1
            return node
        start = self.start
        head = self.primary()
        links: list[Link] = []
        while True:
            if self.token == "(":
                head = self.call(head, links, start)
            elif link := self.link(_names_a_resource(head, links)):
                links.append(link)
            else:
                return tree.Chain(head, links) if links else head

    def link(self, hyphens: bool) -> Link | None:
        if hyphens and (found := self.resource_name()):
            self.move_to(found.end())
            return Link(found[2], found[1] == "?.", *found.span(2))
        if self.token not in (".", "?.", "["):
            return None
        optional = self.accept("?.")
        if self.accept("["):
            start = self.start
            key = self.expression()
            end = self.taken_to
            self.expect("]")
            if isinstance(key, tree.Literal) and isinstance(key.value, (str, float)):
                return Link(to_text(key.value), optional, start, end)
            return Link(key, optional, start, end)
        if not optional:
            self.take()
        start = self.start
        return Link(self.word(), optional, start, self.taken_to)

    def word(self) -> str:
        if self.kind != "name":
            raise self.unexpected("a name")
        return self.take()

    def call(self, head: Node, links: list[Link], start: int) -> Node:
        """Reads the arguments. Data holds no function, so what can be called is known from its name alone."""
        from runy.expressions import library

        written = excerpt(self.text[start : self.taken_to])
        if links and links[-1].arguments is None:
            if isinstance(links[-1].key, str):
                library.check_method(links[-1].key, written, links[-1].offset)
            self.take()
            links[-1].arguments = tree.Array(self.items(self.argument, ")"))
            return head
        if links or not isinstance(head, tree.BuiltIn) or head.name not in library.FUNCTIONS:
            raise library.unknown_built_in(written, start)
        self.take()
        return tree.FunctionCall([head, tree.Array(self.items(self.argument, ")"))])

    def items(self, read: Callable[[], Item], closer: str) -> list[Item]:
        items = []
        while not self.accept(closer):
            items.append(read())
            if self.token != closer and not self.accept(","):
                raise self.unexpected(f"',' or '{closer}'")
        return items

    def element(self) -> Node:
        return tree.Spread([self.expression()]) if self.accept("...") else self.expression()

    def argument(self) -> Node:
        if not self.match(_ARROW_AHEAD):
            return self.element()
        outer, taken = len(self.parameters), self.taken
        patterns = self.items(self.pattern, ")") if self.accept("(") else [self.pattern()]
        self.expect("=>")
        if self.token == "{":
            raise ExpressionError(
                "an arrow function with a { block } isn't supported; write x => value, or x => ({ … })",
                self.start,
            )
        body = self.expression()
        del self.parameters[outer:]
        return tree.Arrow(patterns, body, 2 * (self.taken - taken) + outer)

    def pattern(self) -> str | list[str]:
        return self.items(self.parameter, "]") if self.accept("[") else self.parameter()

    def parameter(self) -> str:
        if self.token in KEYWORDS or self.token in _CONSTANTS:
            raise self.unexpected("a parameter's name")
        self.parameters.append(self.word())
        return self.parameters[-1]

    def entry(self) -> Node:
        if self.token == "...":
            return self.element()
        key: Node
        if self.accept("["):
            key = self.expression()
            self.expect("]")
        elif self.kind == "name":
            start = self.start
            key = tree.Literal(self.take())
            if self.token in (",", "}"):
                self.look(start)
                return tree.Array([key, self.name()])
        elif self.kind == "number" or self.token in ("'", '"'):
            key = self.primary()
        else:
            raise self.unexpected("a key")
        self.expect(":")
        return tree.Array([key, self.expression()])

    def primary(self) -> Node:
        if self.kind == "name":
            return self.name()
        if self.kind == "number":
            return tree.Literal(self.number())
        if self.token in ("'", '"', "`"):
            return self.string(self.token)
        if self.accept("["):
            return tree.Array(self.items(self.element, "]"))
        if self.accept("{"):
            return tree.Object(self.items(self.entry, "}"))
        if not self.accept("("):
            raise self.unexpected("a value")
        node = self.expression()
        self.expect(")")
        return node

    def name(self) -> Node:
        if self.token in KEYWORDS:
            raise self.unexpected("a value")
        start = self.start
        name = self.take()
        if name in self.parameters:
            return tree.Parameter(name, start)
        if name in _CONSTANTS:
            return tree.Literal(_CONSTANTS[name])
        if name not in _BUILT_INS:
            return tree.Root(name, start)
        from runy.expressions import library

        if name in _NAMESPACES and self.accept("."):
            name += "." + self.word()
        if name in library.CONSTANTS:
            return tree.Literal(library.CONSTANTS[name])
        if name not in library.FUNCTIONS:
            raise library.unknown_built_in(excerpt(name), start)
        return tree.BuiltIn(name, start)

    def string(self, quote: str) -> Node:
        parts: list[Node] = []
        while True:
            text, position = self.characters(quote, self.end)
            parts.append(tree.Literal(text))
            if self.text[position] == quote:
                self.move_to(position + 1)
                return tree.TemplateString(parts) if len(parts) > 1 else parts[0]
            self.move_to(position + 2)
            parts.append(self.expression())
            if self.token != "}":
                raise self.unexpected("'}'")


def _names_a_resource(head: Node, links: list[Link]) -> bool:
    """Whether the next link is the name of a resource or a namespace, which may hold hyphens."""
    if not isinstance(head, tree.Root):
        return False
    if not links:
        return head.name in KINDS or head.name == "ns"
    return head.name == "ns" and len(links) == 2 and links[1].key in KINDS
