"""`JSON.stringify` and `JSON.parse`."""

import json
import re

from runy.expressions.coercion import number_flaw
from runy.expressions.errors import gather
from runy.expressions.library.call import BuiltIn, Call
from runy.expressions.limits import check_size, deeper, too_deep
from runy.expressions.members import data_entries
from runy.expressions.numerals import is_finite, to_float, to_text
from runy.expressions.utf16 import from_units
from runy.expressions.values import Absent, Function, Value, from_host, is_undefined, type_of


class _Writer:
    def __init__(self, call: Call, indent: str) -> None:
        self.call = call
        self.indent = indent
        self.size = 0

    def write(self, value: Value, depth: int) -> str:
        self.call.budget.spend(4)
        if isinstance(value, str):
            return self._counted(self._string(value))
        if isinstance(value, (int, float)):
            self.call.note(number_flaw(value))
            return self._counted(to_text(value) if is_finite(to_float(value)) else "null")
        if value is None or isinstance(value, Absent):
            self.call.note(value)
            return self._counted("null")
        if isinstance(value, Function):
            raise value.misuse()
        inner = deeper(depth)
        if isinstance(value, list):
            return self._enclose("[", gather(lambda item: self.write(item, inner), value), "]", depth)
        entries = []
        for key, item in data_entries(value, self.call.budget):
            if not is_undefined(item):
                entries.append((key, item))
            elif isinstance(item, Absent) and from_host(item):
                self.call.note(item)
        colon = ": " if self.indent else ":"
        members = gather(
            lambda entry: self.write(entry[0], inner) + colon + self.write(entry[1], inner), entries
        )
        return self._enclose("{", members, "}", depth)

    def _string(self, text: str) -> str:
        quoted = json.dumps(self.call.as_text(text), ensure_ascii=False)
        return re.sub("[\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):x}", quoted)

    def _enclose(self, opener: str, members: list[str], closer: str, depth: int) -> str:
        outer = "\n" + self.indent * depth if self.indent and members else ""
        inner = outer and outer + self.indent
        self._grow(len(members) * (len(inner) + 1) + len(outer) + 1)
        return opener + inner + ("," + inner).join(members) + outer + closer

    def _counted(self, text: str) -> str:
        self._grow(len(text))
        return text

    def _grow(self, size: int) -> None:
        self.size += size
        check_size(self.size)
        self.call.budget.read(size)


def _stringify(call: Call) -> Value:
    value, spacing = call.value(0), call.value(2)
    if type_of(call.value(1)) in ("array", "function"):
        raise call.error("with a replacer isn't supported; pass null, and pick the keys beforehand")
    if isinstance(value, Absent) and not value.null:
        return value
    indent = ""
    if type_of(spacing) == "number":
        indent = " " * min(call.integer(2), 10)
    elif isinstance(spacing, str):
        indent = call.units(2)[:10]
    return from_units(_Writer(call, indent).write(value, 0), call.budget)


def _refuse_constant(name: str) -> None:
    raise json.JSONDecodeError(f"{name} isn't JSON", name, 0)


def _check_depth(value: Value, depth: int) -> None:
    if isinstance(value, (list, dict)):
        inner = deeper(depth)
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, inner)


def _parse(call: Call) -> Value:
    if isinstance(call.value(1), Function):
        raise call.error("with a reviver isn't supported; map the result instead")
    text = call.text(0)
    call.budget.spend(sum(map(text.count, ",[{")))
    try:
        value: Value = json.loads(text, parse_int=float, parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        if call.flaw:
            raise call.flaw.blame from None
        # The text itself stays out of the message, since it may be a secret from the environment.
        raise call.error(f"was given text that isn't JSON ({error.msg}: character {error.pos + 1})") from None
    _check_depth(value, 0)
    return value


FUNCTIONS: dict[str, BuiltIn] = {"JSON.stringify": _stringify, "JSON.parse": _parse}
