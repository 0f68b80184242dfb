"""What the schemas answer about fields and rendered specs, and what editors get."""

import pytest
import yaml
from jsonschema import Draft7Validator, Draft202012Validator

from runy import KINDS, defaults
from runy.documents.editor import editor_schema
from runy.documents.schema import (
    as_text,
    check_spec,
    field_problem,
    spec_fields,
    status_fields,
)
from runy.documents.shapes import inlined, read_schema
from runy.durations import seconds
from runy.store.journal import MAX_BYTES, MAX_LINES


def properties(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
    if isinstance(schema, dict | list):
        for each in schema.values() if isinstance(schema, dict) else schema:
            yield from properties(each)


@pytest.mark.parametrize("name", [*KINDS, "document", "workspace"])
def test_each_schema_is_valid_and_describes_every_key(name):
    Draft202012Validator.check_schema(read_schema(name))
    for key, schema in properties(read_schema(name)):
        assert schema["description"].endswith("."), key
        if "default" in schema:
            Draft202012Validator(schema).validate(schema["default"])


def test_the_document_schema_lists_the_kinds():
    assert tuple(read_schema("document")["properties"]["kind"]["enum"]) == KINDS
    assert status_fields("port") == ("value", "url")
    assert "restart_on" in spec_fields("process")


@pytest.mark.parametrize(
    ("read", "problem"),
    [
        ("port.status.value", None),
        ("port.status.valeu", "has no status field valeu; did you mean value?"),
        ("port.status.preferred", "has no status field preferred; did you mean spec.preferred?"),
        ("port.status.zzz", "has no status field zzz; it has value, url"),
        ("port.status.url.length", None),
        ("process.spec.stop.timeot", "has no spec field stop.timeot; did you mean stop.timeout?"),
        ("process.spec.env.ANYTHING", None),
        ("process.spec.args.length", None),
        ("process.spec.health.length", None),
        ("process.spec.health.0.http", None),
        ("process.spec.health.htp", "has no spec field health.htp; did you mean health.http?"),
        ("watcher.status.changed.length", None),
    ],
)
def test_a_read_of_a_field_is_checked_without_any_value(read, problem):
    kind, part, *path = read.split(".")
    assert field_problem(kind, part, path) == problem


@pytest.mark.parametrize(
    ("keys", "path", "words"),
    [
        ({"max_restarts": "3"}, ("max_restarts",), "Number(…)"),
        ({"max_restarts": True}, ("max_restarts",), "a whole number, not true"),
        ({"max_restarts": 1.5}, ("max_restarts",), "a whole number, not 1.5"),
        ({"tty": "false"}, ("tty",), "compare the text"),
        ({"tty": "${ left }"}, ("tty",), "true or false"),
        ({"cmd": ""}, ("cmd",), "can't be empty"),
        ({"restart": True}, ("restart",), "on-failure"),
        ({"args": ["a", {}]}, ("args", 1), "spec.args[1] must be text, not a mapping"),
        ({"args": ["a\0"]}, ("args", 0), "NUL"),
        ({"env": [{}, {"A=B": "1"}]}, ("env", 1, "A=B"), "no = in NAME"),
        ({"env": {"": "1"}}, ("env", ""), "variable named ''"),
        ({"health": {"log": "("}}, ("health", "log"), "regular expression"),
        ({"health": {"http": "localhost:80"}}, ("health", "http"), "must be a URL"),
        ({"health": [{"tcp": 0}]}, ("health", 0, "tcp"), "HOST:PORT"),
        ({"health": {"tcp": 1, "interval": 0}}, ("health", "interval"), "longer than 0"),
        ({"health": {}}, ("health",), "exactly one of http, tcp, cmd or log"),
        ({"stop": {"signal": "SIGTREM"}}, ("stop", "signal"), "did you mean TERM?"),
        ({"stop": {"signal": 0}}, ("stop", "signal"), "must be a signal"),
        ({"journal": {"max_lines": 0}}, ("journal", "max_lines"), "1 or more"),
        ({"env_file": [{"optional": True}]}, ("env_file", 0), "needs the key path"),
    ],
)
def test_a_rendered_spec_is_told_what_does_not_fit(keys, path, words):
    (problem,) = check_spec("process", {"cmd": "serve", **keys})
    assert problem.path == ("spec", *path)
    assert words in problem.message


def test_a_rendered_spec_may_hold_numbers_and_booleans_which_become_text():
    spec = {
        "cmd": True,
        "args": [80, 1.5, 2.0],
        "env": [{"A": False, "B": None}],
        "restart": False,
        "restart_on": [1, {"a": None}],
        "max_restarts": 3.0,
        "health": {"tcp": 80, "interval": 1, "restart": True},
        "stop": {"signal": "sigint"},
    }
    assert check_spec("process", spec) == []
    Draft202012Validator(inlined("process", "spec")).validate(spec)
    converted = as_text("process", spec)
    assert converted == spec | {
        "cmd": "true",
        "args": ["80", "1.5", "2"],
        "env": [{"A": "false", "B": None}],
        "restart": "false",
        "health": {"tcp": "80", "interval": 1, "restart": True},
    }
    assert type(converted["max_restarts"]) is int
    assert spec["args"][0] == 80


def test_a_spec_that_renders_to_something_else_than_a_mapping_is_a_problem():
    assert "spec must be a mapping, not 3" in check_spec("port", 3)[0].message


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("{kind: port, name: web}", True),
        ("{kind: port, name: web, x-a: 1, spec: {preferred: '${ 1 }', range: [1, '${ 2 }']}}", True),
        ("{kind: process, name: a, spec: '${ vars.a }', each: 2, needs: '${ a }'}", True),
        ("{kind: process, name: a, spec: {cmd: x, tty: 'no', cwd: null, env: ['${ a }', {A: 1}]}}", True),
        ("{kind: process, name: a, spec: {cmd: x, health: [{tcp: 80}], restart_on: '${ a }'}}", True),
        ("{kind: process, name: a}", False),
        ("{kind: process, name: a, spec: {cmd: x, preferred: 1}}", False),
        ("{kind: port, name: a, spec: {preferred: many}}", False),
        ("{kind: prot, name: a}", False),
    ],
)
def test_an_editor_accepts_what_a_file_may_hold(text, valid):
    schema = editor_schema()
    assert "$ref" not in str(schema)
    assert Draft7Validator(schema).is_valid(yaml.safe_load(text)) == valid


def test_the_editors_schema_is_draft_7():
    Draft7Validator.check_schema(editor_schema())


def test_the_defaults_that_the_schema_states_are_those_that_keepers_use():
    spec = inlined("process", "spec")["properties"]
    check = next(branch for branch in spec["health"]["anyOf"] if branch["type"] == "object")["properties"]
    stated = {key: seconds(check[key]["default"]) for key in defaults.CHECK}
    assert stated == defaults.CHECK
    assert seconds(spec["stop"]["properties"]["timeout"]["default"]) == defaults.STOP_TIMEOUT
    assert [each["default"] for each in spec["journal"]["properties"].values()] == [MAX_LINES, MAX_BYTES]
