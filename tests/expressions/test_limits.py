"""Each limit is refused by name, and everything below it works."""

import pytest

from runy.expressions import ExpressionError, parse_template
from tests.expressions.host import SCOPE, value_of

MANY = "'a'.repeat(9999).split('')"
BIG = "'a'.repeat(1e6)"


def test_an_expression_may_have_ten_thousand_characters():
    assert parse_template(f"${{ '{'a' * 9998}' }}").render(SCOPE) == "a" * 9998
    for expression in (f"'{'a' * 9999}'", "1" + "+1" * 5000, "1 +" + " " * 20_000 + "'a'"):
        with pytest.raises(ExpressionError, match="10,000 characters"):
            parse_template(f"${{ {expression} }}")


@pytest.mark.parametrize(
    "level", ["(@)", "[@]", "{a: @}", "!@", "`${@}`", "1 + (@)", "Number(@)", "[1].map(x => @)", "1 ? @ : 0"]
)
def test_an_expression_may_nest_sixty_four_levels(level):
    expression = "1"
    for _ in range(64):
        expression = level.replace("@", expression)
    value_of(expression)
    with pytest.raises(ExpressionError, match="64 levels"):
        value_of(level.replace("@", expression))


def test_a_long_chain_is_not_nesting():
    assert value_of("1" + "+1" * 4000) == 4001
    assert value_of("'a'" + ".trim()" * 1400) == "a"
    assert value_of("0?0:" * 2000 + "1") == 1


def test_a_value_may_have_one_mebibyte():
    assert len(value_of("'a'.repeat(1024 * 1024)")) == 1 << 20


def test_a_list_with_an_item_for_each_of_many_resources_fits():
    assert len(value_of("Array.from({length: 10000}, (_, i) => `w${i}`)")) == 10_000


EXCESSES = [
    ("'a'.repeat(1024 * 1024 + 1)", "1 MiB"),
    ("'é'.repeat(600000)", "1 MiB"),
    ("'a'.repeat(1e15)", "1 MiB"),
    ("''.padStart(Infinity)", "1 MiB"),
    (f"[{BIG}, {BIG}]", "1 MiB"),
    (f"${{ {BIG} }}${{ {BIG} }}", "1 MiB"),
    (f"{MANY}.join({BIG})", "1 MiB"),
    (f"{BIG}.replaceAll('a', {BIG})", "1 MiB"),
    (f'{BIG}.replaceAll("", "$\'")', "1 MiB"),
    (f"{MANY}.reduce(text => text + text)", "1 MiB"),
    (f"[{BIG}].map(text => JSON.stringify({MANY}.map(x => text)))", "1 MiB"),
    (f"{MANY}.map(x => {BIG})", "steps"),
    (f"[{MANY}].map(a => a.map(x => a.map(y => a.map(z => 1))))", "steps"),
    (f"[{MANY}].map(a => a.map(x => a.includes(1)))", "steps"),
    (f"{MANY}.reduce(a => [...a, ...a], [1])", "steps"),
    (f"{MANY}.slice(0, 60).reduce(a => [a, a], [])", "steps"),
    (f"{MANY}.slice(0, 60).reduce(a => [a, a], []).flat(99)", "steps"),
    (f"'' + {MANY}.slice(0, 60).reduce(a => [a, a], [])", "steps"),
    (f"{MANY}.map(x => '😀'.repeat(2e5).length)", "steps"),
    ("Array.from({length: 1e9})", "steps"),
    (f"{MANY}.reduce(a => [a], [])", "64 levels"),
    (f"String({MANY}.reduce(a => [a], []))", "64 levels"),
    (f"JSON.stringify({MANY}.reduce(a => [a], []))", "64 levels"),
    ("JSON.parse('['.repeat(1e5))", "64 levels"),
    ("JSON.parse('['.repeat(65) + ']'.repeat(65)).length", "64 levels"),
    ("[].concat(f => [f].map(f)).map(f => [f].map(f))", "64 levels"),
]


@pytest.mark.parametrize(("expression", "limit"), EXCESSES)
def test_too_much_work_or_data_is_refused_by_name(expression, limit):
    with pytest.raises(ExpressionError, match=limit):
        value_of(expression)
