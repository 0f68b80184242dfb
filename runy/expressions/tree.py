"""The nodes that an expression is parsed into, each with the way it is evaluated."""

from collections.abc import Iterable, Sequence

from runy.expressions.coercion import concatenate, to_number, to_string, truthy
from runy.expressions.errors import ExpressionError, Unavailable, gather, merge
from runy.expressions.limits import Budget
from runy.expressions.members import entries_of, items_of, member, undefined_from
from runy.expressions.operators import OPERATORS
from runy.expressions.values import (
    UNDEFINED,
    Absent,
    Function,
    Lookup,
    Value,
    flaw_of,
    flawed_number,
    is_nullish,
)


class Frame:
    """What a node is evaluated in: the host's roots, and the parameters of the arrows around it."""

    __slots__ = ("budget", "parameters", "scope")

    def __init__(self, scope: Lookup, budget: Budget, parameters: dict[str, Value]) -> None:
        self.scope = scope
        self.budget = budget
        self.parameters = parameters

    def evaluate(self, node: "Node") -> Value:
        return node.evaluate(self)


class Node:
    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        raise NotImplementedError

    def children(self) -> Iterable["Node"]:
        return ()

    def run(self, scope: Lookup, budget: Budget) -> Value:
        return self.evaluate(Frame(scope, budget, {}))


class Literal(Node):
    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value

    def evaluate(self, frame: Frame) -> Value:
        return self.value


class Name(Node):
    __slots__ = ("name", "offset")

    def __init__(self, name: str, offset: int) -> None:
        self.name = name
        self.offset = offset


class Root(Name):
    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        try:
            return frame.scope.get(self.name)
        except ExpressionError as error:
            error.locate(self.offset)
            raise


class Parameter(Name):
    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        return frame.parameters[self.name]


class BuiltIn(Name):
    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        from runy.expressions.library import built_in

        return built_in(self.name, frame.budget)


class Compound(Node):
    """A node that is made of a row of others."""

    __slots__ = ("parts",)

    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts = parts

    def children(self) -> Iterable[Node]:
        return self.parts


class TemplateString(Compound):
    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        values = gather(frame.evaluate, self.parts)
        return concatenate([to_string(value, frame.budget) for value in values], frame.budget)


class Spread(Compound):
    """`...x`. The array or object around it does the spreading."""

    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        return self.parts[0].evaluate(frame)


class Array(Compound):
    __slots__ = ()

    def evaluate(self, frame: Frame) -> list[Value]:
        items: list[Value] = []
        for part, value in zip(self.parts, gather(frame.evaluate, self.parts), strict=True):
            items += items_of(value, frame.budget) if isinstance(part, Spread) else (value,)
        return items


class Object(Compound):
    """Each part is a Spread, or an Array of a key and a value."""

    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        built: dict[str, Value] = {}
        for part, value in zip(self.parts, gather(frame.evaluate, self.parts), strict=True):
            if isinstance(part, Spread):
                built.update(entries_of(value, frame.budget))
            else:
                key, item = items_of(value, frame.budget)
                built[to_string(key, frame.budget)] = item
        return built


class Conditional(Compound):
    """Test, result, test, result, …, otherwise: a ladder of `?:` is flat, so its length is no depth."""

    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        for index in range(0, len(self.parts) - 1, 2):
            if truthy(self.parts[index].evaluate(frame)):
                return self.parts[index + 1].evaluate(frame)
        return self.parts[-1].evaluate(frame)


class Operation(Compound):
    __slots__ = ("operators",)

    def __init__(self, parts: Sequence[Node], operators: Sequence[str]) -> None:
        self.parts = parts
        self.operators = operators


class Unary(Operation):
    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        value = self.parts[0].evaluate(frame)
        if self.operators[0] == "!":
            return not truthy(value)
        number = to_number(value, frame.budget)
        return flawed_number(-number, flaw_of(number)) if self.operators[0] == "-" else number


class Binary(Operation):
    """Operands with an operator between each two, applied from the left: `a + b + c` is flat."""

    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        done = 0
        try:
            value = self.parts[0].evaluate(frame)
            for done, operator in enumerate(self.operators, 1):
                if operator in OPERATORS:
                    value = OPERATORS[operator](value, self.parts[done].evaluate(frame), frame.budget)
                elif is_nullish(value) if operator == "??" else truthy(value) == (operator == "&&"):
                    value = self.parts[done].evaluate(frame)
            return value
        except Unavailable as wait:
            waits = [wait]
        # The operands that no outcome can skip may wait for more, or be wrong.
        certain = done
        while certain < len(self.operators) and self.operators[certain] in OPERATORS:
            certain += 1
        try:
            gather(frame.evaluate, self.parts[done + 1 : certain + 1])
        except Unavailable as wait:
            waits.append(wait)
        raise merge(waits)


class Arrow(Node):
    """A pattern is a parameter's name, or the names in `[key, value]`. `cost` is the steps of one call."""

    __slots__ = ("body", "cost", "patterns")

    def __init__(self, patterns: list[str | list[str]], body: Node, cost: int) -> None:
        self.patterns = patterns
        self.body = body
        self.cost = cost

    def children(self) -> Iterable[Node]:
        return (self.body,)

    def evaluate(self, frame: Frame) -> Value:
        def apply(arguments: list[Value]) -> Value:
            frame.budget.spend(self.cost)
            bound = frame.parameters.copy()
            _bind(self.patterns, arguments, bound, frame.budget)
            return self.body.evaluate(Frame(frame.scope, frame.budget, bound))

        return Function("an arrow function", apply)


def _bind(
    patterns: Sequence[str | list[str]], values: list[Value], bound: dict[str, Value], budget: Budget
) -> None:
    for index, pattern in enumerate(patterns):
        value = values[index] if index < len(values) else UNDEFINED
        if isinstance(pattern, str):
            bound[pattern] = value
        else:
            _bind(pattern, items_of(value, budget), bound, budget)


class Link:
    """One step of a chain: `.key` or `[key]`, and a method call if it has `arguments`."""

    __slots__ = ("arguments", "end", "key", "offset", "optional")

    def __init__(self, key: str | Node, optional: bool, offset: int, end: int) -> None:
        self.key = key
        self.optional = optional
        self.offset = offset
        self.end = end
        self.arguments: Array | None = None

    def follow(self, owner: Value, frame: Frame) -> Value:
        key = self.key if isinstance(self.key, str) else to_string(self.key.evaluate(frame), frame.budget)
        if self.arguments is None:
            return member(owner, key, frame.budget, self.offset)
        from runy.expressions.library import call_method

        return call_method(owner, key, self.arguments.evaluate(frame), frame.budget)


class Chain(Node):
    __slots__ = ("head", "links")

    def __init__(self, head: Node, links: list[Link]) -> None:
        self.head = head
        self.links = links

    def children(self) -> Iterable[Node]:
        yield self.head
        for link in self.links:
            yield from (part for part in (link.key, link.arguments) if isinstance(part, Node))

    def evaluate(self, frame: Frame) -> Value:
        value = self.head.evaluate(frame)
        for link in self.links:
            if link.optional and is_nullish(value):
                return undefined_from(value) if isinstance(value, Absent) else UNDEFINED
            try:
                value = link.follow(value, frame)
            except ExpressionError as error:
                error.locate(link.offset)
                raise
        return value


class FunctionCall(Compound):
    """A built-in function and the Array of its arguments."""

    __slots__ = ()

    def evaluate(self, frame: Frame) -> Value:
        function, arguments = self.parts[0].evaluate(frame), self.parts[1].evaluate(frame)
        assert isinstance(function, Function) and isinstance(arguments, list)
        return function.apply(arguments)
