"""Checks a value against a shape, and words what is wrong.

jsonschema is asked about one level of the value at a time. Most levels recur, so each is judged only once.
"""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from runy.documents.formats import FORMATS
from runy.documents.model import KeyPath, excerpt
from runy.documents.shapes import Shape, json_type, shape_of
from runy.expressions import has_expression, to_text
from runy.spelling import did_you_mean

MAX_PROBLEMS = 20

_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "object": "a mapping",
    "array": "a list",
}


class Problem(NamedTuple):
    path: KeyPath
    message: str


class _Enough(Exception):
    pass


class Check:
    """One walk over a value. Until it is `rendered`, a string with an expression may stand for anything."""

    def __init__(self, rendered: bool = True) -> None:
        self._rendered = rendered
        self.problems: list[Problem] = []
        self.about_keys: set[KeyPath] = set()
        """The paths of those problems that are best shown at the key, not at its value."""

    def run(self, shape: Shape, value: Any, path: KeyPath) -> "Check":
        try:  # noqa: SIM105 - this runs for every resource, and `suppress` is slow
            self._value(shape, value, path)
        except _Enough:
            pass
        return self

    def _note(self, path: KeyPath, complaint: str, key: str | None = None) -> None:
        if len(self.problems) == MAX_PROBLEMS:
            raise _Enough
        self.problems.append(Problem(path if key is None else (*path, key), f"{dotted(path)} {complaint}"))
        if key is not None:
            self.about_keys.add((*path, key))

    def _value(self, shape: Shape, value: Any, path: KeyPath) -> None:
        if not shape.types or (not self._rendered and type(value) is str and has_expression(value)):
            return
        branch = shape.branch(value)
        if branch is None:
            self._note(path, _wrong_type(shape, value, path))
        elif isinstance(value, dict):
            self._mapping(branch, value, path)
        elif isinstance(value, list | tuple):
            self._level(branch, len(value), value, path)
            if branch.inner:
                for index, item in enumerate(value):
                    self._value(branch.inner, item, (*path, index))
        elif value is not None:
            self._scalar(branch, value, path)

    def _scalar(self, shape: Shape, value: Any, path: KeyPath) -> None:
        if type(value) is str and "\0" in value:
            self._note(path, "holds a NUL character, which no program can be given; take it out")
        elif shape.rules.keys() == {"minLength"}:
            self._level(shape, to_text(value)[:1], value, path)
        elif shape.rules or shape.format:
            self._level(shape, value, value, path)

    def _level(self, shape: Shape, outline: Any, value: Any, path: KeyPath) -> None:
        complaint = _broken_rule(shape, json_type(value), outline) if shape.rules else None
        if complaint := complaint or _bad_format(shape, value):
            self._note(path, complaint)

    def _mapping(self, shape: Shape, value: dict[str, Any], path: KeyPath) -> None:
        all_known = True
        for key, item in value.items():
            child = shape.child(key)
            if child is None:
                all_known = False
                self._note(path, _unknown_key(shape, key, path), key)
            elif "\0" in key:
                self._note(path, "has a key with a NUL character; take it out", key)
            elif not self._rendered and has_expression(key):
                self._note(
                    path, "can't have an expression in a key; make the whole mapping one expression", key
                )
            elif shape.names and (complaint := _bad_format(shape.names, key)):
                self._note(path, complaint, key)
            else:
                self._value(child, item, (*path, key))
        # A misspelled key is most likely the missing one.
        if all_known and shape.rules and (complaint := _broken_rule(shape, "object", tuple(value))):
            self.about_keys.add(path)
            self._note(path, complaint)


def dotted(path: KeyPath) -> str:
    steps = (
        f".{step}"
        if isinstance(step, str) and re.fullmatch(r"[\w-]{1,60}", step)
        else f"[{excerpt(step) if isinstance(step, str) else step}]"
        for step in path
    )
    return "".join(steps).removeprefix(".") or "this document"


@cache
def _validator() -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator({})


@lru_cache(maxsize=512, typed=True)
def _broken_rule(shape: Shape, value_type: str, outline: Any) -> str | None:
    """`outline` is all of a value that its own rules see: a mapping's keys, a list's length, or a scalar."""
    value = outline
    if value_type in ("object", "array"):
        value = dict.fromkeys(outline) if value_type == "object" else [None] * outline
    error = next(_validator().descend(value, shape.rules), None)
    return error and _worded(error.validator, shape.rules, value)


def _worded(keyword: str, rules: dict[str, Any], value: Any) -> str:
    if keyword == "required":
        return f"needs the key {next(key for key in rules[keyword] if key not in value)}"
    if keyword == "oneOf":
        keys = [branch["required"][0] for branch in rules[keyword]]
        given = [key for key in keys if key in value]
        return f"needs exactly one of {_listed(keys)}" + (
            f", but has {_listed(given, 'and')}" if given else ""
        )
    if keyword == "enum":
        words = [word for word in rules[keyword] if isinstance(word, str)]
        return f"must be {_listed(words)}, not {_shown(value)}{did_you_mean(to_text(value)[:60], words)}"
    if keyword == "minLength":
        return "can't be empty"
    if keyword in ("minItems", "maxItems"):
        return f"must have {rules[keyword]} items, not {len(value)}"
    low, high = rules.get("minimum"), rules.get("maximum")
    return f"must be {f'{low} or more' if high is None else f'from {low} to {high}'}, not {_shown(value)}"


def _bad_format(shape: Shape, value: Any) -> str | None:
    if shape.format:
        try:
            FORMATS[shape.format](value if isinstance(value, str | list | tuple) else to_text(value))
        except ValueError as error:
            return str(error)
    return None


def _unknown_key(shape: Shape, key: str, path: KeyPath) -> str:
    if path == ("spec",) and key in shape_of("document").properties:
        return f"has no key {excerpt(key)}; it belongs beside spec, so indent it less"
    return f"has no key {excerpt(key)}{_key_hint(shape, key[:60])}"


@lru_cache(maxsize=256)
def _key_hint(shape: Shape, key: str) -> str:
    if key == "status":
        return "; a status is published while the resource runs, and never written"
    for outer, child in shape.properties.items():
        mapping = child.by_type.get("object")
        if mapping and key in mapping.properties and not did_you_mean(key, shape.properties):
            return f"; indent it under {outer}"
    return did_you_mean(key, shape.properties) or f"; its keys are {_listed(list(shape.properties), 'and')}"


def _wrong_type(shape: Shape, value: Any, path: KeyPath) -> str:
    wanted = [each for each in shape.types if each != "null"]
    if shape.is_text:
        wanted = [each for each in wanted if each not in ("number", "boolean")]
    words = _listed([_TYPE_WORDS[each] for each in wanted])
    return f"must be {words}, not {_shown(value)}{_type_hint(shape, value, path)}"


def _type_hint(shape: Shape, value: Any, path: KeyPath) -> str:
    if isinstance(value, str) and "integer" in shape.by_type and re.fullmatch(r"\s*-?[0-9]+\s*", value):
        return "; turn the text into a number with Number(…)"
    if isinstance(value, str) and "boolean" in shape.by_type and value in ("true", "false", "0", "1"):
        return f"; compare the text, as in ${{ env.NAME === {value!r} }}"
    if path == ("spec", "cmd") and isinstance(value, list):
        return "; write the program as cmd and the rest as args, or quote a line that starts with ["
    if shape.is_text and isinstance(value, dict):
        return "; quote text that holds ': ' or starts with {"
    if mapping := shape.by_type.get("object"):
        keys = list(mapping.properties)
        return f"; its keys are {_listed(keys, 'and')}" if keys else "; write each entry as name: value"
    return "; write it as [first, second]" if shape.types == ["array"] else ""


def _shown(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return _TYPE_WORDS[json_type(value)]
    if isinstance(value, str):
        return excerpt(value)
    return to_text(value) if isinstance(value, bool | int | float) else "null"


def _listed(words: list[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]
