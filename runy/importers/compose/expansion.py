"""Turns what process-compose replaces while it loads a file (`${VAR}`, `$$`, templates) into runy's terms."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from runy.importers.compose.gotemplate import REPLICA_NUMBER, Unsupported, fill_in
from runy.importers.compose.sections import Scalar, Section
from runy.importers.source import DOTENV, Source
from runy.importers.text import Expression, Text, as_expression, as_value

_START = re.compile(rf"\$\$|\$\{{|\$[A-Za-z_]\w*|{REPLICA_NUMBER}", re.ASCII)
_REFERENCE = re.compile(r"\$\{?(\w*)(.*?)\}?", re.ASCII | re.DOTALL)
_DEFAULT = re.compile(r":?[-=](.*)", re.DOTALL)
_METHODS = {"^^": "toUpperCase", ",,": "toLowerCase"}


class Variable(NamedTuple):
    """`$NAME` or `${NAME…}` as written; `operation` is what follows the name inside the braces."""

    written: str
    name: str
    operation: str


# Given the text so far, whether a shell will give this variable the value that process-compose did.
LeftToShell = Callable[[Text, Variable], bool]


@dataclass(frozen=True)
class Expansion:
    """How the strings of one process are read. `variables` is None where templates are switched off."""

    source: Source
    reads_environment: bool
    variables: Mapping[str, str] | None = None

    def text(self, scalar: Scalar, left_to_shell: LeftToShell | None = None) -> Text:
        return self._expand(self._fill_in(scalar), scalar.line, left_to_shell)

    def value(self, section: Section, key: str) -> str | None:
        scalar = section.scalar(key)
        return as_value(self.text(scalar)) if scalar else None

    def number(self, section: Section, key: str) -> int | str | None:
        """A count, or an expression that gives one. Zero is None: process-compose takes it as unset."""
        scalar = section.scalar(key)
        if not scalar:
            return None
        text = self.text(scalar)
        if any(isinstance(piece, Expression) for piece in text):
            return str(Expression(f"Number({as_expression(text).code})"))
        try:
            return max(int(as_value(text)), 0) or None
        except ValueError:
            raise section.error(key, f"must be a whole number, not {scalar.text!r}") from None

    def _fill_in(self, scalar: Scalar) -> str:
        if REPLICA_NUMBER in scalar.text:
            raise self.source.error(scalar.line, "a process can't be given a NUL character; remove it")
        if self.variables is None:
            return scalar.text
        try:
            return fill_in(scalar.text, self.variables)
        except Unsupported as reason:
            self.source.note(scalar.line, f"this template is left as it is written: {reason}")
            return scalar.text

    def _expand(self, written: str, line: int, left_to_shell: LeftToShell | None = None) -> Text:
        text: Text = []
        for piece in _pieces(written):
            if piece == REPLICA_NUMBER:
                text.append(Expression("each.index"))
            elif isinstance(piece, str):
                text.append("$" if piece == "$$" and self.reads_environment else piece)
            elif not self.reads_environment:
                text.append(piece.written)
            elif left_to_shell and REPLICA_NUMBER not in piece.written and left_to_shell(text, piece):
                text.append(piece.written.replace("$$", "$"))
            else:
                text.append(self._read(piece, line))
        return text

    def _read(self, variable: Variable, line: int) -> str | Expression:
        default = _DEFAULT.fullmatch(variable.operation)
        if not variable.name or (variable.operation not in ("", *_METHODS) and not default):
            self.source.note(
                line, f"{variable.written} is left as text; write it as an expression over `env`"
            )
            return variable.written
        if not variable.written.startswith("${"):
            self.source.note(
                line,
                f"{variable.written} is read as a variable, though some releases of process-compose leave it "
                "as text when it has no braces",
            )
        read = f"env.{variable.name}" if variable.name.isidentifier() else f'env["{variable.name}"]'
        in_dotenv = variable.name in self.source.dotenv
        if in_dotenv:
            self.source.note(
                line,
                f"{variable.name} comes from {DOTENV}, which an expression sees only through the workspace: "
                f"put `env_file: [{DOTENV}]` in runy.workspace.yaml",
            )
        if default:
            fallback = as_expression(self._expand(default[1], line))
            return Expression(f"{read} || {fallback.operand() if '??' in fallback.code else fallback.code}")
        # With no fallback, a workspace that lacks the `env_file` gets an error instead of an empty value.
        value = Expression(read if in_dotenv else f'{read} ?? ""')
        method = _METHODS.get(variable.operation)
        return Expression(f"{value.operand()}.{method}()") if method else value


def _pieces(written: str) -> Iterator[str | Variable]:
    position = 0
    while start := _START.search(written, position):
        yield written[position : start.start()]
        end = _closing(written, start.end()) if start[0] == "${" else start.end()
        position = end or start.end()
        whole = written[start.start() : position]
        parts = _REFERENCE.fullmatch(whole) if end and whole != "$$" else None
        yield Variable(whole, parts[1], parts[2]) if parts else whole
    yield written[position:]


def _closing(written: str, start: int) -> int | None:
    depth = 1
    for brace in re.finditer(r"\$\{|\}", written[start:]):
        depth += -1 if brace[0] == "}" else 1
        if not depth:
            return start + brace.end()
    return None
