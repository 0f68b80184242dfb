"""Numbers to text and back, digit for digit as JavaScript does it."""

import re

NAN = float("nan")
INFINITY = float("inf")
# From here on JavaScript writes a number with an exponent.
EXPONENT_FROM = 1e21
WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_DECIMAL = r"[+-]?(?:Infinity|(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)"
_PREFIXED = r"0(?:[xX][0-9a-fA-F]++|[oO][0-7]++|[bB][01]++)"


def is_finite(number: float) -> bool:
    return -INFINITY < number < INFINITY


def to_float(number: float) -> float:
    try:
        return float(number)
    except OverflowError:
        return INFINITY if number > 0 else -INFINITY


def to_text(value: str | int | float | bool) -> str:
    """JavaScript's text of a scalar. An int keeps all its digits, so a long id from a file stays intact."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and abs(value) < EXPONENT_FROM:
        return str(int(value))
    number = to_float(value)
    if number.is_integer() and abs(number) < 2**53:
        return str(int(number))
    if number != number:
        return "NaN"
    return "-" + _positive_text(-number) if number < 0 else _positive_text(number)


def _positive_text(number: float) -> str:
    if number == INFINITY:
        return "Infinity"
    mantissa, _, exponent = repr(number).partition("e")
    if not exponent:
        return mantissa.removesuffix(".0")
    power = int(exponent)
    digits = mantissa.replace(".", "")
    if 0 < power < 21:
        return digits.ljust(power + 1, "0")
    if -7 < power < 0:
        return "0." + "0" * (-power - 1) + digits
    return f"{mantissa}e{power:+d}"


def fixed_text(number: float, places: int) -> str:
    if not abs(number) < EXPONENT_FROM:
        return to_text(number)
    # Python's own formatting rounds a tie to even; JavaScript rounds it away from zero.
    top, bottom = abs(number).as_integer_ratio()
    digits = str((2 * top * 10**places + bottom) // (2 * bottom)).rjust(places + 1, "0")
    sign = "-" if number < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:]}" if places else sign + digits


def radix_text(whole: int, radix: int) -> str:
    digits = ""
    rest = abs(whole)
    while rest or not digits:
        rest, digit = divmod(rest, radix)
        digits = _DIGITS[digit] + digits
    return "-" + digits if whole < 0 else digits


def parse_number(text: str) -> float:
    text = text.strip(WHITESPACE)
    if not text:
        return 0.0
    if re.fullmatch(_DECIMAL, text):
        return float(text)
    return to_float(int(text, 0)) if re.fullmatch(_PREFIXED, text) else NAN


def parse_float(text: str) -> float:
    found = re.match(_DECIMAL, text.lstrip(WHITESPACE))
    return float(found[0]) if found else NAN


def parse_int(text: str, radix: int) -> float:
    text = text.lstrip(WHITESPACE)
    sign = -1.0 if text.startswith("-") else 1.0
    text = text[1:] if text.startswith(("+", "-")) else text
    if radix in (0, 16) and text.startswith(("0x", "0X")):
        text, radix = text[2:], 16
    radix = radix or 10
    found = re.match(f"(?ai)[{_DIGITS[:radix]}]+", text) if 2 <= radix <= 36 else None
    if not found:
        return NAN
    # Python refuses very long numerals, and 1,100 digits overflow a float in any radix.
    return sign * to_float(int(found[0].lstrip("0")[:1100] or "0", radix))
