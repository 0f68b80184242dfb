"""What the schemas say about each kind: its fields, and whether a rendered spec fits."""

from collections.abc import Sequence
from typing import Any

from runy.documents.shapes import Shape, read_schema, shape_of
from runy.documents.validation import Check, Problem
from runy.expressions import to_text
from runy.spelling import did_you_mean

__all__ = [
    "Problem",
    "as_text",
    "check_spec",
    "field_problem",
    "kind_schema",
    "spec_fields",
    "status_fields",
]


def kind_schema(kind: str) -> dict[str, Any]:
    """The kind's schema file, with `spec` and `status` under `$defs`. It is shared, so never change it."""
    return read_schema(kind)


def spec_fields(kind: str) -> tuple[str, ...]:
    return tuple(kind_schema(kind)["$defs"]["spec"]["properties"])


def status_fields(kind: str) -> tuple[str, ...]:
    return tuple(kind_schema(kind)["$defs"]["status"]["properties"])


def field_problem(kind: str, part: str, path: Sequence[str]) -> str | None:
    """Why no resource of this kind can have that field in its `spec` or `status`, if none can."""
    shape = shape_of(kind, part)
    for depth, key in enumerate(path):
        mapping = shape.by_type.get("object")
        if mapping is None or mapping.inner:
            return None
        if key not in mapping.properties:
            if "array" in shape.by_type and (str(key).isdigit() or not did_you_mean(key, mapping.properties)):
                # It may be a list, and this an index or a list's method.
                return None
            above = "".join(f"{step}." for step in path[:depth])
            return f"has no {part} field {above}{key}{_field_hint(kind, mapping, str(key), above)}"
        shape = mapping.properties[key]
    return None


def _field_hint(kind: str, mapping: Shape, key: str, above: str) -> str:
    if hint := did_you_mean(key, mapping.properties, above):
        return hint
    for part in ("spec", "status"):
        if not above and key in shape_of(kind, part).properties:
            return f"; did you mean {part}.{key}?"
    return f"; it has {', '.join(mapping.properties)}"


def check_spec(kind: str, spec: Any) -> list[Problem]:
    """What is wrong with a rendered spec. Paths start at `spec`, as `Document.locate` wants them."""
    return Check().run(shape_of(kind, "spec"), spec, ("spec",)).problems


def as_text(kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    """A copy of a rendered spec with text wherever text is wanted, and an int wherever a whole number is."""
    converted: dict[str, Any] = _as_text(shape_of(kind, "spec"), spec)
    return converted


def _as_text(shape: Shape | None, value: Any) -> Any:
    branch = shape.branch(value) if shape and value is not None and type(value) is not str else None
    if branch is None:
        return value
    if isinstance(value, dict):
        return {key: _as_text(branch.child(key), item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(branch.inner, item) for item in value]
    if branch.is_text:
        return to_text(value)
    return int(value) if "integer" in branch.types else value
