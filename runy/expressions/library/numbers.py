"""`Math`, and the functions and methods of numbers. Where Python raises, these give NaN or Infinity."""

import math
from collections.abc import Callable

from runy.expressions.coercion import number_flaw
from runy.expressions.library.call import BuiltIn, Call, Method
from runy.expressions.numerals import INFINITY, NAN, fixed_text, is_finite, radix_text, to_float
from runy.expressions.values import Value, type_of


def _rounding(to_integer: Callable[[float], int]) -> Callable[[float], float]:
    return lambda number: math.copysign(to_integer(number), number) if is_finite(number) else number


def _half_up(number: float) -> int:
    below = math.floor(number)
    return below + (number - below >= 0.5)


def _logarithm(compute: Callable[[float], float]) -> Callable[[float], float]:
    return lambda number: compute(number) if number else -INFINITY


def _of_one(compute: Callable[[float], float]) -> BuiltIn:
    def apply(call: Call) -> Value:
        try:
            return compute(call.number(0))
        except OverflowError:
            return INFINITY
        except ValueError:
            return NAN

    return apply


def _power(call: Call) -> Value:
    base, exponent = call.number(0), call.number(1)
    if abs(base) == 1 and not is_finite(exponent):
        return NAN
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and not exponent.is_integer():
            return NAN
        return math.copysign(INFINITY, base) if exponent % 2 == 1 else INFINITY


def _extreme(choose: Callable[..., float], of_none: float) -> BuiltIn:
    def apply(call: Call) -> Value:
        numbers = [of_none, *map(call.as_number, call.arguments)]
        if any(map(math.isnan, numbers)):
            return NAN
        return choose(numbers, key=lambda number: (number, math.copysign(1, number)))

    return apply


def _test(holds: Callable[[float], bool]) -> BuiltIn:
    return lambda call: type_of(call.value(0)) == "number" and holds(call.number(0))


def _to_fixed(number: float, call: Call) -> Value:
    places = call.integer(0)
    if not 0 <= places <= 100:
        raise call.error("needs 0 to 100 decimal places")
    call.note(number_flaw(number))
    return fixed_text(to_float(number), places)


def _to_string(number: float, call: Call) -> Value:
    radix = call.integer(0, 10)
    if not 2 <= radix <= 36:
        raise call.error("needs a radix from 2 to 36")
    if radix == 10 or not is_finite(to_float(number)):
        return call.as_text(number)
    if number % 1 or abs(number) > 2**53:
        raise call.error("with a radix is supported only for whole numbers up to 2^53; round it first")
    return radix_text(int(call.as_number(number)), radix)


_OF_ONE: dict[str, Callable[[float], float]] = {
    "floor": _rounding(math.floor),
    "ceil": _rounding(math.ceil),
    "round": _rounding(_half_up),
    "trunc": _rounding(math.trunc),
    "abs": math.fabs,
    "sign": lambda number: math.copysign(1, number) if abs(number) > 0 else number,
    **{name: _logarithm(getattr(math, name)) for name in ("log", "log2", "log10")},
    **{
        name: getattr(math, name)
        for name in ("sqrt", "cbrt", "exp", "sin", "cos", "tan", "asin", "acos", "atan")
    },
}
CONSTANTS = {
    "Math.PI": math.pi,
    "Math.E": math.e,
    "Math.LN2": math.log(2),
    "Math.LN10": math.log(10),
    "Math.SQRT2": math.sqrt(2),
    "Number.MAX_SAFE_INTEGER": 2.0**53 - 1,
    "Number.MIN_SAFE_INTEGER": 1 - 2.0**53,
}
FUNCTIONS: dict[str, BuiltIn] = {
    **{f"Math.{name}": _of_one(compute) for name, compute in _OF_ONE.items()},
    "Math.max": _extreme(max, -INFINITY),
    "Math.min": _extreme(min, INFINITY),
    "Math.pow": _power,
    "Math.atan2": lambda call: math.atan2(call.number(0), call.number(1)),
    "Math.hypot": lambda call: math.hypot(*map(call.as_number, call.arguments)),
    "Number.isFinite": _test(is_finite),
    "Number.isInteger": _test(float.is_integer),
    "Number.isNaN": _test(math.isnan),
}
METHODS: dict[str, Method] = {"toFixed": _to_fixed, "toString": _to_string}
