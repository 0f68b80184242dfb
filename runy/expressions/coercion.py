"""JavaScript's conversions between types. Each keeps the flaw of what it converts, or adds one."""

from collections.abc import Iterable

from runy.expressions.limits import Budget, deeper
from runy.expressions.numerals import NAN, is_finite, parse_number, to_float, to_text
from runy.expressions.utf16 import from_units
from runy.expressions.values import (
    Absent,
    Function,
    Lookup,
    Undefined,
    Value,
    flaw_of,
    flawed_number,
    flawed_text,
    from_host,
    is_nullish,
    type_of,
    worse,
)

_NULL_AS_TEXT = Undefined(lambda: "null would arrive as text; give it a default with ??")
_OBJECT_AS_TEXT = Undefined(
    lambda: (
        "an object would arrive as the text [object Object]; read one of its fields, or use JSON.stringify"
    )
)


def truthy(value: Value) -> bool:
    if isinstance(value, (str, int, float)):
        return bool(value) and value == value
    return not is_nullish(value)


def number_flaw(number: float) -> Absent | None:
    """Why the number may not arrive in a result, if it may not."""
    flaw = flaw_of(number)
    if flaw or is_finite(to_float(number)):
        return flaw
    return Undefined(lambda: f"the value is {to_text(number)}; check the arithmetic and what it is given")


def to_string(value: Value, budget: Budget, depth: int = 0) -> str:
    if isinstance(value, str):
        budget.read(len(value))
        return value
    if isinstance(value, (int, float)):
        return flawed_text(to_text(value), number_flaw(value))
    if value is None:
        return flawed_text("null", _NULL_AS_TEXT)
    if isinstance(value, Absent):
        return flawed_text(type_of(value), value)
    if isinstance(value, list):
        return join(value, ",", budget, deeper(depth))
    if isinstance(value, Function):
        raise value.misuse()
    return flawed_text("[object Object]", _OBJECT_AS_TEXT)


def join(items: list[Value], separator: str, budget: Budget, depth: int = 0) -> str:
    budget.spend(3 * len(items) + 3)
    pieces = []
    for item in items:
        if isinstance(item, Absent):
            pieces.append(flawed_text("", item if from_host(item) else None))
        else:
            pieces.append("" if item is None else to_string(item, budget, depth))
    return concatenate(pieces, budget, separator)


def concatenate(pieces: list[str], budget: Budget, separator: str = "") -> str:
    budget.write(sum(map(len, pieces)) + len(separator) * max(len(pieces) - 1, 0))
    return flawed_text(from_units(separator.join(pieces), budget), worst_flaw(pieces))


def worst_flaw(values: Iterable[Value]) -> Absent | None:
    flaw = None
    for value in values:
        if type(value) is not str:
            flaw = worse(flaw, flaw_of(value))
    return flaw


def to_primitive(value: Value, budget: Budget) -> Value:
    return to_string(value, budget) if isinstance(value, (list, dict, Lookup, Function)) else value


def to_number(value: Value, budget: Budget) -> float:
    if isinstance(value, float):
        return value
    if isinstance(value, int):
        return to_float(value)
    if value is None:
        return 0.0
    if isinstance(value, Absent):
        return flawed_number(0.0 if value.null else NAN, value)
    text = to_string(value, budget)
    return flawed_number(parse_number(text), flaw_of(text))
