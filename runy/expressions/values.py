"""The values that expressions work on.

A missing value must behave as in JavaScript inside an expression, yet never arrive in a result. So text and
numbers that were made from one carry it along as their flaw, which is raised only if they arrive.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from runy.expressions.errors import ExpressionError, Unavailable


class Lookup:
    """An object of the host, whose fields are fetched only when they are read."""

    __slots__ = ()

    # For a status: some field of it is always null, so taken whole it would never stop waiting.
    nulls_are_data = False

    def get(self, key: str) -> "Value":
        raise NotImplementedError

    def keys(self) -> list[str]:
        raise NotImplementedError


class Absent:
    """The host's null or undefined, with what to raise if it arrives in a result."""

    __slots__ = ("_blame", "null")

    def __init__(self, null: bool, blame: ExpressionError | Unavailable) -> None:
        self.null = null
        self._blame = blame

    @property
    def blame(self) -> ExpressionError | Unavailable:
        # The host may hand out one Absent for ever, and each raise would lengthen its traceback.
        return self._blame.with_traceback(None)

    @property
    def waits(self) -> bool:
        return isinstance(self._blame, Unavailable)


class Undefined(Absent):
    """The language's own undefined. Its message is made late, since most end in a `??` and need none."""

    __slots__ = ("explain", "offset")

    def __init__(self, explain: Callable[[], str], offset: int = 0) -> None:
        self.null = False
        self.explain = explain
        self.offset = offset

    @property
    def blame(self) -> ExpressionError:
        return ExpressionError(self.explain(), self.offset)

    @property
    def waits(self) -> bool:
        return False


class Function:
    """An arrow function or a built-in one."""

    __slots__ = ("apply", "name")

    def __init__(self, name: str, apply: Callable[[list["Value"]], "Value"]) -> None:
        self.name = name
        self.apply = apply

    def misuse(self) -> ExpressionError:
        return ExpressionError(
            f"{self.name} is a function, not a value; call it, or pass it to map or filter"
        )


class FlawedText(str):
    flaw: Absent


class FlawedNumber(float):
    flaw: Absent


Value: TypeAlias = bool | int | float | str | list[Any] | dict[str, Any] | Lookup | Absent | Function | None

UNDEFINED = Undefined(
    lambda: "the value is undefined; give it a default with ??, or use null to leave it out"
)


def is_nullish(value: Value) -> bool:
    return value is None or isinstance(value, Absent)


def is_undefined(value: Value) -> bool:
    return isinstance(value, Absent) and not value.null


def from_host(value: Value) -> bool:
    """Whether this is a null status field or an unset variable, which may not even vanish silently."""
    return isinstance(value, Absent) and not isinstance(value, Undefined)


def type_of(value: Value) -> str:
    if isinstance(value, str):
        return "string"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, (int, float)):
        return "number"
    if is_nullish(value):
        return "undefined" if is_undefined(value) else "null"
    if isinstance(value, list):
        return "array"
    return "function" if isinstance(value, Function) else "object"


def describe(value: Value) -> str:
    name = type_of(value)
    return name if is_nullish(value) else f"an {name}" if name[0] in "ao" else f"a {name}"


def refusal(value: Value, message: str) -> ExpressionError | Unavailable:
    """What to raise for a value of the wrong type. One that is missing knows the cause better."""
    if isinstance(value, Absent) and value is not UNDEFINED:
        return value.blame
    return ExpressionError(message)


def flaw_of(value: Value) -> Absent | None:
    return value.flaw if isinstance(value, (FlawedText, FlawedNumber)) else None


def worse(first: Absent | None, second: Absent | None) -> Absent | None:
    """The flaw to report out of two: an error before a wait, else the earlier."""
    if first is None or (second is not None and first.waits and not second.waits):
        return second
    return first


def flawed_text(text: str, flaw: Absent | None) -> str:
    if flaw is None:
        return text
    marked = FlawedText(text)
    marked.flaw = flaw
    return marked


def flawed_number(number: float, flaw: Absent | None) -> float:
    if flaw is None:
        return number
    marked = FlawedNumber(number)
    marked.flaw = flaw
    return marked
