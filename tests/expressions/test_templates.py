"""Texts are split into expressions, rendered, and asked what they read."""

import copy
import subprocess
import sys

import pytest

from runy.expressions import ExpressionError, has_expression, parse_expression, parse_template, to_text
from tests.expressions.host import SCOPE, VARS, Fields, value_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("${ port.web.status.value }", 3010),
        ("${port.web.status.value-1}", 3009),
        ("  ${ 6 / 2 }\n", 3),
        ("${ 1 / 2 }", 0.5),
        ("${ null }", None),
        ("${true}", True),
        ("${ {a: {b: '}'}} }", {"a": {"b": "}"}}),
        ("${ port.web }", {"status": {"value": 3010}}),
        ("${ {...env, A: 1} }", {"HOME": "/home/me", "A": 1}),
        ("${ Object.entries(env).map(([k, v]) => `${k}=${v}`) }", ["HOME=/home/me"]),
        ("${ [1].map(port => port-1) }", [0]),
        ("http://localhost:${ port.web.status.value }/", "http://localhost:3010/"),
        ("${ 1 }${ 2 }", "12"),
        ("a ${ vars.list } ${ 1 < 2 }", "a 3,1,2 true"),
        ("$${HOME} $$ $ ${ '$${' }", "${HOME} $$ $ $${"),
        ("plain", "plain"),
    ],
)
def test_a_whole_expression_keeps_its_type_and_text_around_it_makes_a_string(text, expected):
    result = parse_template(text).render(SCOPE)
    assert (result, type(result)) == (expected, type(expected))


def test_only_a_text_with_a_dollar_and_a_brace_needs_parsing():
    assert has_expression("a ${ b }") and has_expression("$${") and not has_expression("$a {b}")


def test_the_command_line_may_leave_out_the_braces():
    assert value_of("vars.a") == value_of("${ vars.a }") == 7
    assert value_of("`:${vars.a}`") == value_of(":${ vars.a }") == ":7"


def test_scalars_are_written_as_javascript_writes_them():
    assert [to_text(value) for value in (True, 2.0, 1e21, 1e-7, -0.0)] == ["true", "2", "1e+21", "1e-7", "0"]


def test_a_long_integer_that_is_only_passed_on_keeps_its_digits():
    assert parse_template("id ${ v }").render(Fields(v=123456789012345678)) == "id 123456789012345678"


def test_the_data_of_the_host_is_never_changed_or_shared():
    before = copy.deepcopy(VARS)
    assert value_of("[vars.list.sort(), vars.list.reverse()]") == [[1, 2, 3], [2, 1, 3]]
    value_of("vars")["list"].clear()
    assert before == VARS


@pytest.mark.parametrize(
    ("text", "message", "offset"),
    [
        ("a ${HOME}", "write ${ env.HOME }", 2),
        ("${PORT:-3000}", "write ${ env.PORT || '3000' }", 0),
        ("a ${ 1 + 2", "never closed", 2),
        ("${ }", "expected a value", 3),
        ("${ 'a }", "add the closing '", 3),
        ("${ '\\u12' }", "valid escape", 4),
        ("${ 010 }", "isn't a valid number", 3),
        ("${ vars.a = 1 }", "compare with ===", 10),
        ("${ 2 ** 3 }", "use Math.pow", 5),
        ("${ typeof 1 }", "'typeof' isn't supported", 3),
        ("${ new Date() }", "'new' isn't supported", 3),
        ("${ 'a'.split(/,/) }", "regular expressions", 13),
        ("${ 1 ?? 2 || 3 }", "add parentheses", 10),
        ("${ x => x }", "arrow function", 5),
        ("${ [].map(x => { return x }) }", "block", 15),
        ("${ Date.now() }", "Date.now() isn't supported", 8),
        ("${ Math.random() }", "Math.random isn't supported", 3),
        ("${ Math.flor(1) }", "did you mean Math.floor?", 3),
        ("${ parseint('1') }", "did you mean parseInt?", 3),
        ("${ true || 'a'.toUppercase() }", "did you mean toUpperCase?", 15),
        ("${ 'a'.map(String) }", "a string has no method map", 7),
        ("${ 'a'.trim }", "trim is a method", 7),
        ("${ String }", "is a function", 3),
        ("${ vars.db.prot }", "no key 'prot'; did you mean port?", 11),
        ("${ vars.bd.port }", "no key 'bd'", 8),
        ("${ vars.list.lenght }", "did you mean length?", 13),
        ("${ vars.db[2].x }", "can't read x of null", 14),
        ("${ 1 + port.wbe }", "unknown wbe", 12),
        ("${ JSON.parse('{') }", "isn't JSON", 3),
    ],
)
def test_a_mistake_is_named_and_located(text, message, offset):
    with pytest.raises(ExpressionError) as caught:
        parse_template(text).render(SCOPE)
    assert message in str(caught.value)
    assert caught.value.offset == offset


@pytest.mark.parametrize(
    ("expression", "paths"),
    [
        ("true ? port.a.status.value : env.B", ["port a status value", "env B"]),
        ("process.my-api.status?.pid", ["process my-api status pid"]),
        ("port.2nd-web.status.value-1 + port?.3", ["port 2nd-web status value", "port 3"]),
        ("ns.my-db.port.pg-1.status", ["ns my-db port pg-1 status"]),
        ("vars.a-1", ["vars a"]),
        ("process['css:watch'].spec.args[0]", ["process css:watch spec args 0"]),
        ("(port.web).status", ["port web status"]),
        ("env.A.split(vars.b).length", ["env A", "vars b"]),
        ("vars.list.map(port => port.x + env.A)", ["vars list", "env A"]),
        ("`${ Math.max(each.index) }` + {vars}", ["each index", "vars"]),
    ],
)
def test_references_are_the_longest_chains_from_a_root(expression, paths):
    assert [" ".join(reference.path) for reference in parse_expression(expression).references] == paths


def test_a_computed_key_can_be_rendered_early():
    outer, inner = parse_template("a ${ port['w' + [vars.a].map(x => x)].status }").references
    root, key, field = outer.path
    assert (root, field, outer.offset) == ("port", "status", 5)
    assert key.whole and key.render(SCOPE) == "w7"
    assert key.references == (inner,)


def test_a_key_that_uses_a_parameter_is_unknown():
    (reference,) = parse_expression("['a'].map(name => port[name].status)").references
    assert reference.path == ("port", None, "status")


def test_importing_the_package_loads_neither_the_parser_nor_the_library():
    program = "import sys, runy.expressions; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    heavy = {"runy.expressions.parser", "runy.expressions.library", "dataclasses", "decimal", "difflib"}
    assert not heavy & set(loaded.stdout.split())
