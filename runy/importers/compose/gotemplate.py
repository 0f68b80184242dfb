"""Fills in the Go templates of a process-compose file, as far as their result is known when importing."""

import json
import re
from collections.abc import Mapping

# No argument or variable can hold a NUL, so it can't be mistaken for the user's text.
REPLICA_NUMBER = "\0"

_OPERAND = r'"(?:[^"\\]|\\.)*"|`[^`]*`|[^\s"`}]+'
_ACTION = re.compile(rf"(?:\s*\{{\{{-\s|\{{\{{)((?:\s|(?>{_OPERAND}))*?)(?:\s-\}}\}}\s*|\}}\}})")
_FALSY = ("", "0", "false")


class Unsupported(Exception):
    """The message says why the template stays as it is."""


def fill_in(template: str, variables: Mapping[str, str]) -> str:
    """Knows `.NAME`, strings, `or`, `if` and `else`. A `${VAR}` in the result is still to be expanded."""
    filled = ""
    branches: list[bool] = []
    for position, part in enumerate(_ACTION.split(template)):
        match re.findall(_OPERAND, part) if position % 2 else None:
            case None:
                filled += part if all(branches) else ""
            case ["if", operand]:
                branches.append(_is_truthy(_value(operand, variables)))
            case ["else"] if branches:
                branches[-1] = not branches[-1]
            case ["end"] if branches:
                branches.pop()
            case ["or", first, second]:
                filled += (
                    _either(_value(first, variables), _value(second, variables)) if all(branches) else ""
                )
            case [operand]:
                filled += _value(operand, variables) if all(branches) else ""
            case _:
                raise Unsupported(f"runy has nothing like {{{{{part}}}}}")
    if branches:
        raise Unsupported("an {{if}} has no {{end}}")
    return filled


def _value(operand: str, variables: Mapping[str, str]) -> str:
    if operand.startswith("`"):
        return operand[1:-1]
    if operand.startswith(".") and operand[1:] in variables:
        return variables[operand[1:]]
    try:
        return str(json.loads(operand))
    except ValueError:
        raise Unsupported(f"{operand} is not one of the `vars`") from None


def _is_truthy(value: str) -> bool:
    if "$" in value or REPLICA_NUMBER in value:
        raise Unsupported("its condition depends on a variable")
    return value.lower() not in _FALSY


def _either(first: str, second: str) -> str:
    if variable := re.fullmatch(r"\$\{(\w+)\}", first):
        return f"${{{variable[1]}:-{second}}}"
    return first if _is_truthy(first) else second
