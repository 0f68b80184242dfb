"""The rules on where in a document an expression must stand, and where it can't."""

from collections.abc import Iterator
from typing import Any

from runy import KINDS
from runy.documents.model import KeyPath, name_problem
from runy.documents.validation import dotted
from runy.expressions import ExpressionError, has_expression, parse_template
from runy.lists import as_list


def written_problems(values: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    """What is wrong with a resource's document, beyond what the schemas can say."""
    kind, name, spec = values.get("kind"), values.get("name"), values.get("spec")
    if isinstance(kind, str) and has_expression(kind):
        yield ("kind",), f"kind can't be an expression; write one of {', '.join(KINDS)}"
    if isinstance(name, str) and not has_expression(name) and (problem := name_problem(name)):
        yield ("name",), problem
    for path, entry in _entries(values, ("needs",)):
        if isinstance(entry, str) and not _is_whole(entry):
            fix = "put all of it inside one ${ … }"
            if not name_problem(entry):
                fix = f"write a condition such as ${{ process.{entry}.status.healthy }}"
            yield path, f"{dotted(path)} must be one whole expression, since any text is truthy; {fix}"
    if kind == "process" and isinstance(spec, dict):
        for path, entry in _entries(spec, ("spec", "restart_on")):
            if not any(strings_with_expressions(entry, ())):
                example = "${ process.build.status.successes }"
                yield path, f"{dotted(path)} can never change; write an expression such as {example}"


def _entries(mapping: dict[str, Any], path: tuple[str, ...]) -> list[tuple[KeyPath, Any]]:
    value = mapping.get(path[-1])
    return [
        ((*path, index) if isinstance(value, list) else path, entry)
        for index, entry in enumerate(as_list(value))
    ]


def _is_whole(text: str) -> bool:
    try:
        return has_expression(text) and bool(parse_template(text).whole)
    except ExpressionError:
        # Rendering reports it, as it does in any other place.
        return True


def strings_with_expressions(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """Each string in a value that holds an expression, with its path."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings_with_expressions(item, (*path, key))
    elif isinstance(value, str) and has_expression(value):
        yield path, value
