"""The functions that convert one value: `String`, `Number`, `Boolean`, the parsers and URI escapes."""

import re

from runy.expressions.coercion import truthy
from runy.expressions.library.call import BuiltIn, Call, Method
from runy.expressions.numerals import parse_float, parse_int
from runy.expressions.values import Value

_UNRESERVED = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.!~*'()"
_PERCENT = {byte: chr(byte) if byte in _UNRESERVED else f"%{byte:02X}" for byte in range(256)}


def _encode(call: Call) -> Value:
    try:
        raw = call.text(0).encode()
    except UnicodeEncodeError:
        raise call.error(
            "was given half a character (a lone surrogate); check where the text is cut"
        ) from None
    call.budget.write(len(raw) + 2 * len(raw.translate(None, _UNRESERVED)))
    return raw.decode("latin-1").translate(_PERCENT)


def _decode(call: Call) -> Value:
    text = call.text(0)
    call.budget.spend(2 * text.count("%"))

    def decode(found: re.Match[str]) -> str:
        if found[0] == "%":
            raise ValueError
        return bytes.fromhex(found[0].replace("%", "")).decode()

    try:
        return re.sub(r"(?:%[0-9a-fA-F]{2})+|%", decode, text)
    except ValueError:
        raise call.error("was given a % that doesn't start a UTF-8 escape; write %25 for it") from None


def _parse_int(call: Call) -> Value:
    return parse_int(call.text(0), call.unsigned(1) if call.given(1) else 0)


FUNCTIONS: dict[str, BuiltIn] = {
    "String": lambda call: call.text(0) if call.arguments else "",
    "Number": lambda call: call.number(0) if call.arguments else 0,
    "Boolean": lambda call: truthy(call.value(0)),
    "encodeURIComponent": _encode,
    "decodeURIComponent": _decode,
    **dict.fromkeys(("parseInt", "Number.parseInt"), _parse_int),
    **dict.fromkeys(("parseFloat", "Number.parseFloat"), lambda call: parse_float(call.text(0))),
}
METHODS: dict[str, Method] = {"toString": lambda value, call: call.as_text(value)}
