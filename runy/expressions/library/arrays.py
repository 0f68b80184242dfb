"""The methods and functions of arrays. None changes its array, which may be the host's."""

from collections.abc import Iterable, Iterator
from functools import cmp_to_key

from runy.expressions.coercion import join, to_number, to_string, truthy
from runy.expressions.errors import gather
from runy.expressions.library.call import BuiltIn, Call, Method
from runy.expressions.limits import deeper
from runy.expressions.members import items_of
from runy.expressions.operators import strictly_equal
from runy.expressions.utf16 import to_units
from runy.expressions.values import UNDEFINED, Undefined, Value, is_undefined


def _map(items: list[Value], call: Call) -> list[Value]:
    function = call.function(0)
    return gather(lambda index: function([items[index], index, items]), range(len(items)))


def _filter(items: list[Value], call: Call) -> Value:
    return [item for item, keep in zip(items, _map(items, call), strict=True) if truthy(keep)]


def _first_where(items: list[Value], call: Call, wanted: bool = True, backward: bool = False) -> int:
    function = call.function(0)
    indexes = reversed(range(len(items))) if backward else range(len(items))
    return next((index for index in indexes if truthy(function([items[index], index, items])) == wanted), -1)


def _item(items: list[Value], index: int, call: Call) -> Value:
    if 0 <= index < len(items):
        return items[index]
    return Undefined(lambda: f"{call.name} found no item; give a default with ??")


def _at(items: list[Value], call: Call) -> Value:
    index = call.integer(0)
    return _item(items, index + len(items) if index < 0 else index, call)


def _is_nan(value: Value) -> bool:
    return isinstance(value, float) and value != value


def _search(items: list[Value], call: Call, indexes: Iterable[int], finds_nan: bool = False) -> int:
    wanted = call.value(0)
    nan = finds_nan and _is_nan(wanted)
    for index in indexes:
        call.budget.spend(2)
        if _is_nan(items[index]) if nan else strictly_equal(items[index], wanted, call.budget):
            return index
    return -1


def _index_of(items: list[Value], call: Call, finds_nan: bool = False) -> int:
    return _search(items, call, range(len(items))[call.integer(1) :], finds_nan)


def _last_index_of(items: list[Value], call: Call) -> Value:
    start = call.integer(1) if len(call.arguments) > 1 else -1
    return _search(items, call, range(len(items))[start::-1])


def _flatten(items: list[Value], levels: int, call: Call, depth: int = 0) -> Iterator[Value]:
    call.budget.spend((1 + len(items)) * (1 + depth // 8))
    for item in items:
        if levels > 0 and isinstance(item, list):
            yield from _flatten(item, levels - 1, call, deeper(depth))
        else:
            yield item


def _reduce(items: list[Value], call: Call) -> Value:
    function = call.function(0)
    seeded = len(call.arguments) > 1
    if not items and not seeded:
        raise call.error("of an empty array needs a starting value; pass one as its second argument")
    total = call.value(1) if seeded else items[0]
    for index in range(0 if seeded else 1, len(items)):
        total = function([total, items[index], index, items])
    return total


def _sort(items: list[Value], call: Call) -> Value:
    budget = call.budget
    budget.spend(4 * len(items))
    defined = [item for item in items if not is_undefined(item)]
    if call.given(0):
        function = call.function(0)

        def compare(left: Value, right: Value) -> int:
            return -1 if to_number(function([left, right]), budget) < 0 else 0

        defined.sort(key=cmp_to_key(compare))
    else:
        defined.sort(key=lambda item: to_units(to_string(item, budget), budget))
    return defined + [item for item in items if is_undefined(item)]


def _reverse(items: list[Value], call: Call) -> Value:
    return items_of(items, call.budget)[::-1]


def _from(call: Call) -> Value:
    source = call.value(0)
    if isinstance(source, dict):
        length = max(Call(call.name, [source.get("length")], call.budget).integer(0), 0)
        call.budget.spend(length)
        items: list[Value] = [source.get(str(index), UNDEFINED) for index in range(length)]
    else:
        items = list(items_of(source, call.budget))
    if not call.given(1):
        return items
    function = call.function(1)
    return gather(lambda index: function([items[index], index]), range(len(items)))


FUNCTIONS: dict[str, BuiltIn] = {
    "Array.isArray": lambda call: isinstance(call.value(0), list),
    "Array.from": _from,
}
METHODS: dict[str, Method] = {
    "at": _at,
    "concat": lambda items, call: list(_flatten([items, *call.arguments], 1, call)),
    "every": lambda items, call: _first_where(items, call, wanted=False) < 0,
    "filter": _filter,
    "find": lambda items, call: _item(items, _first_where(items, call), call),
    "findIndex": _first_where,
    "findLast": lambda items, call: _item(items, _first_where(items, call, backward=True), call),
    "findLastIndex": lambda items, call: _first_where(items, call, backward=True),
    "flat": lambda items, call: list(_flatten(items, call.integer(0, 1), call)),
    "flatMap": lambda items, call: list(_flatten(_map(items, call), 1, call)),
    "includes": lambda items, call: _index_of(items, call, finds_nan=True) >= 0,
    "indexOf": _index_of,
    "join": lambda items, call: join(items, call.text(0) if call.given(0) else ",", call.budget),
    "lastIndexOf": _last_index_of,
    "map": _map,
    "reduce": _reduce,
    "reverse": _reverse,
    "slice": lambda items, call: items_of(items[call.span()], call.budget),
    "some": lambda items, call: _first_where(items, call) >= 0,
    "sort": _sort,
    "toReversed": _reverse,
    "toSorted": _sort,
}
