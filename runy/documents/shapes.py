"""Reads the files in `schemas/` into linked shapes, which are quick to walk beside a value."""

import json
import os
from functools import cache
from typing import Any

from runy.shipped import shipped

_RULES = ("enum", "minimum", "maximum", "minLength", "minItems", "maxItems", "required", "oneOf")
_JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    tuple: "array",
    dict: "object",
    type(None): "null",
}


class Shape:
    """One place in a schema. The branches of an `anyOf` must differ in type, so a value picks its own."""

    def __init__(self, schema: dict[str, Any]) -> None:
        declared = schema.get("type", [])
        self.types: list[str] = [declared] if isinstance(declared, str) else declared
        """Empty if any value will do."""
        self.by_type: dict[str, Shape] = dict.fromkeys(self.types, self)
        if "number" in self.types:
            self.by_type["integer"] = self
        for branch in map(Shape, schema.get("anyOf", ())):
            self.types = [*self.types, *branch.types]
            self.by_type |= branch.by_type
        self.rules = {keyword: schema[keyword] for keyword in _RULES if keyword in schema}
        """The keywords that bear on this value itself, not on those inside it."""
        self.format: str | None = schema.get("format")
        self.properties = {key: Shape(each) for key, each in schema.get("properties", {}).items()}
        self.names = Shape(schema["propertyNames"]) if "propertyNames" in schema else None
        inner = schema.get("items", schema.get("additionalProperties", {} if self.types else False))
        self.inner = Shape(inner) if inner is not False else None
        """The shape of a list's items or a free mapping's values; None if keys are fixed."""
        self.is_text = "string" in self.by_type and "boolean" in self.by_type

    def branch(self, value: object) -> "Shape | None":
        """The shape that takes values of this type."""
        if isinstance(value, float) and value.is_integer():
            value = 0
        return self.by_type.get(json_type(value))

    def child(self, key: str) -> "Shape | None":
        return self.properties.get(key, self.inner)


def json_type(value: object) -> str:
    return _JSON_TYPES.get(type(value), "")


@cache
def read_schema(name: str) -> dict[str, Any]:
    with open(os.path.join(shipped("schemas"), f"{name}.json"), "rb") as file:
        schema: dict[str, Any] = json.load(file)
    return schema


def inlined(name: str, part: str | None = None) -> dict[str, Any]:
    """A copy of a schema, or of one of its definitions, with what each `$ref` names in its place."""
    whole = read_schema(name)

    def expand(value: Any) -> Any:
        if isinstance(value, list):
            return [expand(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "$ref" in value:
            value = whole["$defs"][value["$ref"].rpartition("/")[2]] | value
        return {key: expand(each) for key, each in value.items() if key not in ("$ref", "$defs")}

    schema: dict[str, Any] = expand(whole["$defs"][part] if part else whole)
    return schema


@cache
def shape_of(name: str, part: str | None = None) -> Shape:
    return Shape(inlined(name, part))
