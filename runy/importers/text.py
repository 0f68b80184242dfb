"""Writes text and expressions as one string of a spec, so that runy takes only the expressions as its own."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple


class Expression(NamedTuple):
    code: str

    def __str__(self) -> str:
        return f"${{ {self.code} }}"

    def operand(self) -> str:
        """The code, safe to put beside any operator."""
        return f"({self.code})" if " " in self.code else self.code


Text = list[str | Expression]

_ANY_OPENING = re.compile(r"\$\{")
_OPENING_THAT_RUNY_TAKES_IN_A_LINE = re.compile(r"(?<=\$)\$\{|\$\{(?=\s|[\w$]+\??[.\[])")


def as_value(text: Text) -> str:
    """For any string but a shell line."""
    return _write(text, _ANY_OPENING)


def as_shell_line(text: Text) -> str:
    return _write(text, _OPENING_THAT_RUNY_TAKES_IN_A_LINE)


def as_expression(text: Text) -> Expression:
    """The whole text as one expression."""
    pieces = list(_joined(text)) or [""]
    if len(pieces) == 1 and isinstance(pieces[0], Expression):
        return pieces[0]
    operands = (json.dumps(piece) if isinstance(piece, str) else piece.operand() for piece in pieces)
    return Expression(" + ".join(operands))


def _write(text: Text, opening: re.Pattern[str]) -> str:
    written = ""
    for piece in _joined(text):
        if isinstance(piece, str):
            written += opening.sub("$${", piece)
            continue
        # A dollar sign just before an expression would read as its escape, so it moves inside.
        stem = written.rstrip("$")
        written = stem + str(as_expression([written[len(stem) :], piece]))
    return written


def _joined(text: Text) -> Iterator[str | Expression]:
    for literal, group in groupby(filter(None, text), key=lambda piece: isinstance(piece, str)):
        pieces = list(group)
        yield from ["".join(map(str, pieces))] if literal else pieces
