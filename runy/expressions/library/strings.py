"""The methods of strings. Those that count positions work on UTF-16 units."""

import re
from collections.abc import Callable

from runy.expressions.coercion import concatenate
from runy.expressions.library.call import FAR, Call, Method
from runy.expressions.limits import check_size
from runy.expressions.numerals import NAN, WHITESPACE
from runy.expressions.utf16 import from_units
from runy.expressions.values import UNDEFINED, Value


def _clamp(position: int, text: str) -> int:
    return max(0, min(position, len(text)))


def _at(text: str, call: Call) -> Value:
    index = call.integer(0)
    return text[index] if -len(text) <= index < len(text) else UNDEFINED


def _char_at(text: str, call: Call) -> str:
    index = call.integer(0)
    return text[index : index + 1] if index >= 0 else ""


def _char_code_at(text: str, call: Call) -> Value:
    unit = _char_at(text, call)
    return ord(unit) if unit else NAN


def _index_of(text: str, call: Call) -> int:
    return text.find(call.units(0), _clamp(call.integer(1), text))


def _last_index_of(text: str, call: Call) -> Value:
    wanted = call.units(0)
    position = call.number(1) if call.given(1) else NAN
    head = text[: _clamp(call.integer(1) if position == position else FAR, text) + len(wanted)]
    # str.rfind takes quadratic time on some inputs, and str.find doesn't.
    found = head[::-1].find(wanted[::-1])
    return len(head) - len(wanted) - found if found >= 0 else -1


def _substring(text: str, call: Call) -> Value:
    start, end = sorted((_clamp(call.integer(0), text), _clamp(call.integer(1, FAR), text)))
    return text[start:end]


def _padding(text: str, call: Call) -> str:
    missing = call.integer(0) - len(text)
    if missing <= 0:
        return ""
    filler = call.units(1) if call.given(1) else " "
    if not filler:
        return ""
    call.budget.write(len(text) + missing)
    return (filler * (missing // len(filler) + 1))[:missing]


def _repeat(text: str, call: Call) -> Value:
    count = call.integer(0)
    if count < 0 or (count == FAR and not text):
        raise call.error("needs a finite count of 0 or more")
    call.budget.write(len(text) * count)
    return text * count


def _split(text: str, call: Call) -> Value:
    limit = call.unsigned(1) if call.given(1) else FAR
    if not call.given(0):
        return [text][:limit]
    separator = call.units(0)
    call.budget.spend(text.count(separator))
    return (text.split(separator) if separator else list(text))[:limit]


def _replace(text: str, call: Call, most: int) -> Value:
    wanted = call.units(0)
    parts = re.split(r"(\$[$&`'])", call.units(1))
    call.budget.spend(len(parts))
    pieces = []
    done = size = 0
    found = text.find(wanted)
    while found >= 0 and most:
        call.budget.spend(1 + len(parts))
        pieces.append(text[done:found])
        done = found + len(wanted)
        for part in parts:
            pieces.append(_expand(part, text, found, done))
            size += len(pieces[-1])
            check_size(size)
        most -= 1
        found = text.find(wanted, done if wanted else done + 1)
    return "".join([*pieces, text[done:]])


def _expand(part: str, text: str, start: int, end: int) -> str:
    match part:
        case "$$":
            return "$"
        case "$&":
            return text[start:end]
        case "$`":
            return text[:start]
        case "$'":
            return text[end:]
    return part


def _on_units(method: Callable[[str, Call], Value]) -> Method:
    def apply(text: str, call: Call) -> Value:
        result = method(call.as_units(text), call)
        if isinstance(result, str):
            call.budget.write(len(result))
            return from_units(result, call.budget)
        return [from_units(piece, call.budget) for piece in result] if isinstance(result, list) else result

    return apply


_ON_UNITS: dict[str, Callable[[str, Call], Value]] = {
    "at": _at,
    "charAt": _char_at,
    "charCodeAt": _char_code_at,
    "endsWith": lambda text, call: text.endswith(call.units(0), 0, _clamp(call.integer(1, FAR), text)),
    "includes": lambda text, call: _index_of(text, call) >= 0,
    "indexOf": _index_of,
    "lastIndexOf": _last_index_of,
    "padEnd": lambda text, call: text + _padding(text, call),
    "padStart": lambda text, call: _padding(text, call) + text,
    "repeat": _repeat,
    "replace": lambda text, call: _replace(text, call, 1),
    "replaceAll": lambda text, call: _replace(text, call, FAR),
    "slice": lambda text, call: text[call.span()],
    "split": _split,
    "startsWith": lambda text, call: text.startswith(call.units(0), _clamp(call.integer(1), text)),
    "substr": lambda text, call: text[call.integer(0) :][: max(call.integer(1, FAR), 0)],
    "substring": _substring,
}
METHODS: dict[str, Method] = {
    **{name: _on_units(method) for name, method in _ON_UNITS.items()},
    "concat": lambda text, call: concatenate([text, *map(call.as_text, call.arguments)], call.budget),
    "toLowerCase": lambda text, call: call.as_text(text).lower(),
    "toUpperCase": lambda text, call: call.as_text(text).upper(),
    "trim": lambda text, call: call.as_text(text).strip(WHITESPACE),
    "trimEnd": lambda text, call: call.as_text(text).rstrip(WHITESPACE),
    "trimStart": lambda text, call: call.as_text(text).lstrip(WHITESPACE),
}
