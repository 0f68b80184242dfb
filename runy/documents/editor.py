"""The schema for editors, which see a file before its expressions are evaluated."""

from typing import Any

from runy import KINDS
from runy.documents.shapes import inlined, read_schema

_EXPRESSION = {"type": "string", "pattern": r"\$\{"}
_FLAG_WORD = {"type": "string", "pattern": "^([Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$"}


def editor_schema() -> dict[str, Any]:
    """One draft-07 schema for resource files, which needs no other file."""
    schema = inlined("document")
    kind = schema["properties"]["kind"]
    schema = _loosened_inside(schema)
    schema["properties"]["kind"] = kind
    return schema | {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": ["object", "null"],
        "allOf": [_editor_rule(kind) for kind in KINDS],
    }


def _editor_rule(kind: str) -> dict[str, Any]:
    spec = inlined(kind, "spec")
    described = {"description": read_schema(kind)["description"]}
    return {
        "if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]},
        "then": {
            "properties": {"kind": described, "spec": _loosened(spec, "required" not in spec)},
            "required": ["spec"] if "required" in spec else [],
        },
    }


def _loosened(schema: dict[str, Any], may_be_empty: bool) -> dict[str, Any]:
    """The schema, taking also what a file may hold in its place."""
    notes = {key: schema[key] for key in ("description", "default") if key in schema}
    if schema == notes:
        return schema
    rest = {key: value for key, value in schema.items() if key not in notes}
    branches = [*map(_loosened_inside, rest.get("anyOf", [rest])), _EXPRESSION]
    if rest.get("type") == "boolean":
        branches.append(_FLAG_WORD)
    return notes | {"anyOf": [*branches, {"type": "null"}] if may_be_empty else branches}


def _loosened_inside(schema: dict[str, Any]) -> dict[str, Any]:
    loose = {key: value for key, value in schema.items() if key not in ("format", "propertyNames")}
    if "properties" in schema:
        required = schema.get("required", ())
        loose["properties"] = {
            key: _loosened(each, key not in required) for key, each in schema["properties"].items()
        }
    for keyword in ("items", "additionalProperties"):
        if schema.get(keyword):
            loose[keyword] = _loosened(schema[keyword], keyword != "items")
    return loose
