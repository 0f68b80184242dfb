"""The binary operators that evaluate both sides, with JavaScript's results."""

import math
import operator
from collections.abc import Callable
from typing import Any

from runy.expressions.coercion import concatenate, to_number, to_primitive, to_string
from runy.expressions.limits import Budget
from runy.expressions.numerals import INFINITY, NAN, is_finite
from runy.expressions.utf16 import to_units
from runy.expressions.values import Value, flaw_of, flawed_number, is_nullish, type_of, worse

Operator = Callable[[Value, Value, Budget], Value]
_BY_IDENTITY = ("array", "object", "function")


def strictly_equal(left: Value, right: Value, budget: Budget) -> bool:
    kind = type_of(left)
    if kind != type_of(right):
        return False
    if kind == "number":
        return to_number(left, budget) == to_number(right, budget)
    if isinstance(left, str):
        budget.read(len(left))
        return left == right
    return left is right or is_nullish(left)


def _loosely_equal(left: Value, right: Value, budget: Budget) -> bool:
    if is_nullish(left) or is_nullish(right):
        return is_nullish(left) and is_nullish(right)
    if type_of(left) in _BY_IDENTITY and type_of(right) in _BY_IDENTITY:
        return left is right
    return _equal_primitives(left, right, budget)


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[[Value, Value, Budget], bool]:
    def apply(left: Value, right: Value, budget: Budget) -> bool:
        left, right = to_primitive(left, budget), to_primitive(right, budget)
        if isinstance(left, str) and isinstance(right, str):
            budget.read(len(left))
            return compare(to_units(left, budget), to_units(right, budget))
        return compare(to_number(left, budget), to_number(right, budget))

    return apply


def _arithmetic(compute: Callable[[float, float], float]) -> Operator:
    def apply(left: Value, right: Value, budget: Budget) -> Value:
        first, second = to_number(left, budget), to_number(right, budget)
        return flawed_number(compute(first, second), worse(flaw_of(first), flaw_of(second)))

    return apply


def _add(left: Value, right: Value, budget: Budget) -> Value:
    left, right = to_primitive(left, budget), to_primitive(right, budget)
    if isinstance(left, str) or isinstance(right, str):
        return concatenate([to_string(left, budget), to_string(right, budget)], budget)
    return _add_numbers(left, right, budget)


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(INFINITY, right)


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and is_finite(left) else NAN


_equal_primitives = _comparison(operator.eq)
_add_numbers = _arithmetic(operator.add)

OPERATORS: dict[str, Operator] = {
    "+": _add,
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(_divide),
    "%": _arithmetic(_remainder),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "===": strictly_equal,
    "!==": lambda left, right, budget: not strictly_equal(left, right, budget),
    "==": _loosely_equal,
    "!=": lambda left, right, budget: not _loosely_equal(left, right, budget),
}
