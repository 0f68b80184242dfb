"""Turns nodes into plain values, giving each scalar the type that the schema wants in its place."""

import re
from typing import Any

from runy.documents.chunks import Refused
from runy.documents.shapes import Shape
from runy.documents.tree import Node
from runy.expressions import to_text

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# As text, a `False` would be truthy.
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_LONGEST_NUMBER = 30
_EXACT_INTEGERS = 2**53


def value_of(node: Node, shape: Shape | None) -> Any:
    """What doesn't fit the shape comes out as it is, for validation to report."""
    value = node.value
    if shape is None or not shape.types:
        return _untyped(node)
    if type(value) is str:
        return _scalar(node, shape)
    branch = shape.branch(value)
    if branch is None:
        return type(value)()
    if type(value) is list:
        return [_item(item, branch.inner) for item in value]
    mapping: dict[str, Any] = {}
    for key, item in value.items():
        child = branch.child(key)
        if child is None:
            mapping[key] = None
        elif not item.is_null:
            mapping[key] = value_of(item, child)
        elif "null" in child.by_type or (branch.inner and not child.types):
            mapping[key] = None
        elif item.value == "~" and key in ("cwd", "path", "repo"):
            raise Refused(item.fault("to YAML a bare ~ means no value; write ${ env.HOME } for your home"))
    return mapping


def _item(node: Node, shape: Shape | None) -> Any:
    if node.plain and not node.value and shape and shape.types:
        raise Refused(node.fault('this item is empty; delete it, write "", or quote text that starts with #'))
    return value_of(node, shape)


def _scalar(node: Node, shape: Shape) -> Any:
    text = node.value
    if shape.is_text:
        return text
    if "boolean" in shape.by_type:
        return _FLAGS.get(text.lower(), text)
    number = _number(text) if "integer" in shape.by_type else None
    return text if number is None else number


def _untyped(node: Node) -> Any:
    value = node.value
    if type(value) is list:
        return [_untyped(item) for item in value]
    if type(value) is dict:
        return {key: _untyped(item) for key, item in value.items()}
    if not node.plain:
        return value
    if node.is_null or value in _BOOLEANS:
        return _BOOLEANS.get(value)
    number = _number(value)
    # `1.10` and `010` would reach a process as `1.1` and `10`.
    return number if number is not None and to_text(number) == value else value


def _number(text: str) -> int | float | None:
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        return None
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= _EXACT_INTEGERS else number
