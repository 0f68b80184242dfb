"""The functions of `Object`."""

from runy.expressions.coercion import to_string
from runy.expressions.library.call import BuiltIn, Call
from runy.expressions.members import entries_of, items_of, keys_of
from runy.expressions.values import UNDEFINED, Value, describe, is_nullish, refusal


def _subject(call: Call) -> Value:
    value = call.value(0)
    if is_nullish(value):
        raise refusal(
            value, f"{call.name} needs an object, not {describe(value)}; give a default with ?? {{}}"
        )
    return value


def _from_entries(call: Call) -> Value:
    built: dict[str, Value] = {}
    for entry in items_of(call.value(0), call.budget):
        if not isinstance(entry, list):
            raise refusal(entry, f"{call.name} needs [key, value] pairs, not {describe(entry)}")
        call.budget.spend(2)
        key, value, *_ = *entry[:2], UNDEFINED, UNDEFINED
        built[to_string(key, call.budget)] = value
    return built


FUNCTIONS: dict[str, BuiltIn] = {
    "Object.keys": lambda call: keys_of(_subject(call), call.budget),
    "Object.values": lambda call: [value for _, value in entries_of(_subject(call), call.budget)],
    "Object.entries": lambda call: [list(entry) for entry in entries_of(_subject(call), call.budget)],
    "Object.fromEntries": _from_entries,
}
