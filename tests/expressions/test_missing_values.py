"""Missing values are ordinary inside an expression, and never arrive in a result."""

import pytest

from runy.expressions import ExpressionError, Unavailable, parse_expression, parse_template
from tests.expressions.host import SCOPE, value_of

WAYS_TO_ARRIVE = [
    *("@", "[1, [@]]", "{a: @}", "{[@]: 1}", "'http://' + @", "`a${@}`", "String(@)", "[@, 1].join('-')"),
    *("[1, 2].join('' + @)", "encodeURIComponent(@)", "('a' + @).toUpperCase().slice(1).split('')[0]"),
    *("'a'.concat(@)", "'a'.replace('a', @)", "[...`${@}`]", "JSON.stringify({a: @})", "JSON.parse(@)"),
    *("@ + 1", "-@ * 2", "Number(@)", "Math.max(@, 1)", "parseInt(@)", "(@ + 1).toFixed(1)", "@.length"),
    *("@.trim()", "@?.a", "vars.db[@]", "port[@]", "[@].map(String)", "Object.keys(@)", "[...@]", "a ${ @ }"),
]


@pytest.mark.parametrize("way", WAYS_TO_ARRIVE)
def test_an_unset_variable_that_arrives_is_an_error_that_names_it(way):
    with pytest.raises(ExpressionError, match=r"env\.UNSET is not set"):
        value_of(way.replace("@", "env.UNSET"))


@pytest.mark.parametrize("way", WAYS_TO_ARRIVE)
def test_a_null_status_field_that_arrives_is_waited_for(way):
    with pytest.raises(Unavailable) as caught:
        value_of(way.replace("@", "process.job.status.pid"))
    assert (caught.value.wants, caught.value.null) == (("job",), True)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("env.UNSET ?? 'a'", "a"),
        ("env.UNSET?.trim() || 'a'", "a"),
        ("Number(env.UNSET) || 3000", 3000),
        ("[env.UNSET, 'a'].filter(Boolean).join()", "a"),
        ("env.UNSET === undefined && env.UNSET !== null", True),
        ("process.job.status.pid === null", True),
        ("process.job.status.pid === 0", False),
        ("'a' + null === 'anull'", True),
        ("[JSON.stringify(null), 'null', [null, 1].join(), null + 1]", ["null", "null", ",1", 1]),
        ("process.job.status", {"pid": None, "state": "idle"}),
        ("JSON.stringify(process.job.status)", '{"pid":null,"state":"idle"}'),
    ],
)
def test_a_missing_value_that_is_dealt_with_does_no_harm(expression, expected):
    assert value_of(expression) == expected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("undefined", "undefined"),
        ("[vars.typo]", "typo"),
        ("'a' + vars.typo", "typo"),
        ("a ${ null }", "null would arrive"),
        ("a ${ vars.db }", "object Object"),
        ("`${[port.web]}`", "object Object"),
        ("0 / 0", "NaN"),
        ("'a' + 1 / 0", "Infinity"),
        ("(0 / 0).toFixed()", "NaN"),
        ("JSON.stringify([0 / 0])", "NaN"),
        ("[].find(x => x)", "found no item"),
        ("'😀'[0]", "half a character"),
        ("{'a\\0': 1}", "NUL"),
    ],
)
def test_the_traces_of_a_missing_value_are_refused(expression, message):
    with pytest.raises(ExpressionError, match=message):
        value_of(expression)


def test_the_halves_of_a_character_can_be_put_together_again():
    assert value_of("'😀'[0] + '😀'[1]") == "😀"


@pytest.mark.parametrize("expression", ["env.UNSET", "process.job.status.pid", "vars.typo", "0 / 0", "''"])
def test_a_missing_value_is_falsy(expression):
    assert not parse_expression(expression).truthy(SCOPE)


@pytest.mark.parametrize(
    ("text", "wants", "null"),
    [
        ("${ port.a.status } ${ port.b.status } ${ port.a.status }", ("a", "b"), False),
        ("${ port.a.status.value + ':' + port.b.status.value }", ("a", "b"), False),
        ("${ ['a', 'b'].map(name => port[name].status) }", ("a", "b"), False),
        ("${ process.other.spec }", ("job",), True),
        ("${ port.a.status || port.b.status }", ("a",), False),
        ("${ process.job.status.pid } ${ port.a.status }", ("job", "a"), False),
        ("${ [process.job.status.pid, process.other.status.pid] }", ("job", "other"), True),
    ],
)
def test_every_status_that_is_sure_to_be_read_is_waited_for(text, wants, null):
    with pytest.raises(Unavailable) as caught:
        parse_template(text).render(SCOPE)
    assert (caught.value.wants, caught.value.null) == (wants, null)


@pytest.mark.parametrize(
    "text", ["${ port.a.status } ${ env.UNSET }", "${ `${process.job.status.pid}${env.UNSET}` }"]
)
def test_an_error_wins_over_a_wait(text):
    with pytest.raises(ExpressionError, match="UNSET"):
        parse_template(text).render(SCOPE)
