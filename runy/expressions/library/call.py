"""One call of a built-in: converts its arguments, and passes their flaws on to its result."""

from collections.abc import Callable
from typing import Any

from runy.expressions.coercion import to_number, to_string
from runy.expressions.errors import ExpressionError
from runy.expressions.limits import Budget, deeper
from runy.expressions.utf16 import to_units
from runy.expressions.values import (
    UNDEFINED,
    Absent,
    Function,
    Value,
    describe,
    flaw_of,
    flawed_number,
    flawed_text,
    is_undefined,
    worse,
)

# Larger than any length, so it stands in for Infinity wherever a position or a count is wanted.
FAR = 2**53


class Call:
    __slots__ = ("arguments", "budget", "flaw", "name")

    def __init__(self, name: str, arguments: list[Value], budget: Budget) -> None:
        self.name = name
        self.arguments = arguments
        self.budget = budget
        self.flaw: Absent | None = None

    def run(self, function: "BuiltIn") -> Value:
        self.budget.spend(8 + len(self.arguments))
        result = function(self)
        return self._mark(result, self.flaw, 0) if self.flaw else result

    def _mark(self, value: Value, flaw: Absent, depth: int) -> Value:
        self.budget.spend(2)
        if isinstance(value, str):
            self.budget.read(len(value))
            return flawed_text(value, flaw)
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            return flawed_number(to_number(value, self.budget), flaw)
        if isinstance(value, list):
            return [self._mark(item, flaw, deeper(depth)) for item in value]
        if isinstance(value, dict):
            return {
                flawed_text(key, flaw): self._mark(item, flaw, deeper(depth)) for key, item in value.items()
            }
        return Absent(True, flaw.blame) if value is None and flaw.null else value

    def note(self, flaw: Absent | None) -> None:
        self.flaw = worse(self.flaw, flaw)

    def error(self, problem: str) -> ExpressionError:
        return ExpressionError(f"{self.name} {problem}")

    def value(self, index: int) -> Value:
        return self.arguments[index] if index < len(self.arguments) else UNDEFINED

    def given(self, index: int) -> bool:
        return not is_undefined(self.value(index))

    def as_text(self, value: Value) -> str:
        text = to_string(value, self.budget)
        self.note(flaw_of(text))
        return text

    def as_units(self, value: Value) -> str:
        return to_units(self.as_text(value), self.budget)

    def as_number(self, value: Value) -> float:
        number = to_number(value, self.budget)
        self.note(flaw_of(number))
        return number

    def text(self, index: int) -> str:
        return self.as_text(self.value(index))

    def units(self, index: int) -> str:
        return self.as_units(self.value(index))

    def number(self, index: int) -> float:
        return self.as_number(self.value(index))

    def integer(self, index: int, default: int = 0) -> int:
        if not self.given(index):
            return default
        number = self.number(index)
        return int(max(-FAR, min(number, FAR))) if number == number else 0

    def unsigned(self, index: int) -> int:
        """The argument wrapped to 32 bits, as `split` and `parseInt` take theirs."""
        number = self.number(index)
        return int(number) % 2**32 if number - number == 0 else 0

    def span(self) -> slice:
        """The arguments of `slice`, whose negative and excessive positions work as Python's do."""
        return slice(self.integer(0), self.integer(1, FAR))

    def function(self, index: int) -> Callable[[list[Value]], Value]:
        value = self.value(index)
        if not isinstance(value, Function):
            raise self.error(f"needs a function, not {describe(value)}; write one as in x => x + 1")
        return value.apply


BuiltIn = Callable[[Call], Value]
Method = Callable[[Any, Call], Value]
