"""Reads what is inside a value: one member, its entries, or the items that it spreads into."""

from collections.abc import Iterable

from runy.expressions.errors import ExpressionError, excerpt, gather
from runy.expressions.limits import Budget
from runy.expressions.utf16 import to_units
from runy.expressions.values import (
    Absent,
    Function,
    Lookup,
    Undefined,
    Value,
    describe,
    flaw_of,
    flawed_number,
    flawed_text,
    is_nullish,
    refusal,
    type_of,
    worse,
)
from runy.spelling import did_you_mean


def _is_index(key: str) -> bool:
    if not (key.isascii() and key.isdigit() and len(key) <= 10):
        return False
    return key == "0" or (key[0] != "0" and int(key) < 2**32 - 1)


def undefined_from(cause: Absent) -> Absent:
    return Absent(False, cause.blame) if cause.null else cause


def member(owner: Value, key: str, budget: Budget, offset: int) -> Value:
    key_flaw = flaw_of(key)
    if isinstance(owner, Lookup):
        try:
            return owner.get(key)
        except ExpressionError:
            if key_flaw:
                raise key_flaw.blame from None
            raise
    if isinstance(owner, dict):
        if key in owner:
            found: Value = owner[key]
            return found
    elif isinstance(owner, (list, str)):
        flaw = worse(flaw_of(owner), key_flaw)
        items = to_units(owner, budget) if isinstance(owner, str) else owner
        if key == "length":
            return flawed_number(float(len(items)), flaw)
        if _is_index(key) and int(key) < len(items):
            return flawed_text(items[int(key)], flaw) if isinstance(items, str) else items[int(key)]
    elif is_nullish(owner):
        raise refusal(owner, f"can't read {excerpt(key)} of {describe(owner)}; use ?. if it may be missing")
    elif isinstance(owner, Function):
        raise owner.misuse()
    cause = worse(flaw_of(owner), key_flaw)
    return undefined_from(cause) if cause else Undefined(lambda: _explain_missing(owner, key), offset)


def _explain_missing(owner: Value, key: str) -> str:
    from runy.expressions.library import methods_of

    shown = excerpt(key)
    if key in methods_of(owner):
        return f"{shown} is a method; call it, as in {shown}()"
    valid = owner if isinstance(owner, dict) else ["length"] if isinstance(owner, (list, str)) else []
    hint = did_you_mean(shown, map(excerpt, list(valid)[:1000]))
    return f"{describe(owner)} has no key '{shown}'{hint or '; if it may be missing, give a default with ??'}"


def _in_order(keys: Iterable[str]) -> list[str]:
    """JavaScript lists the keys that look like indexes first, rising."""
    return sorted(keys, key=lambda key: int(key) if _is_index(key) else 2**32)


def keys_of(owner: Value, budget: Budget) -> list[str]:
    if isinstance(owner, (dict, Lookup)):
        keys = list(owner.keys())
        budget.spend(2 * len(keys))
        return _in_order(keys)
    if isinstance(owner, (list, str)):
        length = len(to_units(owner, budget) if isinstance(owner, str) else owner)
        budget.spend(length)
        return [str(index) for index in range(length)]
    return []


def entries_of(owner: Value, budget: Budget) -> list[tuple[str, Value]]:
    keys = keys_of(owner, budget)
    if isinstance(owner, Lookup):
        values = gather(owner.get, keys)
    elif isinstance(owner, dict):
        values = [owner[key] for key in keys]
    elif isinstance(owner, str):
        values = [flawed_text(unit, flaw_of(owner)) for unit in to_units(owner, budget)]
    else:
        values = owner if isinstance(owner, list) else []
    return list(zip(keys, values, strict=True))


def data_entries(owner: dict[str, Value] | Lookup, budget: Budget) -> list[tuple[str, Value]]:
    """The entries of an object that is taken whole, as a result or as JSON."""
    entries = entries_of(owner, budget)
    if isinstance(owner, Lookup) and owner.nulls_are_data:
        return [(key, None if type_of(value) == "null" else value) for key, value in entries]
    return entries


def items_of(value: Value, budget: Budget) -> list[Value]:
    if not isinstance(value, (list, str)):
        raise refusal(value, f"an array is needed here, not {describe(value)}")
    budget.spend(len(value))
    return value if isinstance(value, list) else [flawed_text(letter, flaw_of(value)) for letter in value]
