"""Reads the variables of an env file."""

from __future__ import annotations

import io
import os
import re
import stat
from collections import ChainMap
from collections.abc import Mapping

from runy.documents.model import MAX_FILE_BYTES

_MAX_VALUE = 1 << 20
_UNKNOWN_FORM = "only ${NAME} and ${NAME:-default} are expanded; put the value in single quotes to keep a ${"


class EnvFileError(Exception):
    """Why the file can't be used. The message holds no value, since values are often secrets."""

    def __init__(self, message: str, line: int = 1, *, missing: bool = False) -> None:
        super().__init__(message)
        self.line = line
        self.missing = missing


def read_env_file(path: str, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that the file sets. `${NAME}` reads its earlier lines, then `environment`."""
    text = _read_text(path)
    if len(text) > _MAX_VALUE:
        _check_quotes(text)
    from dotenv.parser import parse_stream

    values: dict[str, str] = {}
    scope = ChainMap(values, dict(environment))
    size = 0
    for key, value, (source, line), failed in parse_stream(io.StringIO(text)):
        statement = source.lstrip()
        # The parser counts the blank lines before a statement as its start.
        line += source.count("\n", 0, len(source) - len(statement))
        if key is None and not failed:
            continue
        # `export NAME` is what a file that is also sourced by a shell says of a variable set earlier.
        if not failed and value is None and re.match(r"export\s", statement):
            continue
        if key is None or value is None:
            raise EnvFileError(_fault(statement), line)
        if not re.fullmatch(r"\w[\w.:/@-]*", key):
            raise EnvFileError("the name before = has a character that no variable's name has", line)
        if not statement.partition("=")[2].lstrip().startswith("'"):
            value = _expand(value, scope, line)
        size += len(value)
        if size > 2 * MAX_FILE_BYTES:
            raise EnvFileError("the values expand to more than 16 MiB in all; use fewer ${…}", line)
        values[key] = value
    return values


def _read_text(path: str) -> str:
    try:
        # Checked before opening: a FIFO would block, and opening a device can have effects.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise EnvFileError("the env file is not a regular file")
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        raise EnvFileError("the env file doesn't exist; make it, or mark it optional", missing=True) from None
    except OSError as error:
        raise EnvFileError(f"the env file can't be read: {error.strerror}") from None
    except ValueError:
        raise EnvFileError("the env file's path holds a character that no path can") from None
    if len(content) > MAX_FILE_BYTES:
        raise EnvFileError("the env file is larger than the limit of 8 MiB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EnvFileError("the env file is not UTF-8; save it in that encoding", line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise EnvFileError("the env file holds a NUL, which no variable can; save it as UTF-8 text", line)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_quotes(text: str) -> None:
    """Refuses a huge quoted value early: the parser needs 150 bytes of memory for each character of one."""
    for quote in "'\"":
        for value in re.finditer(rf"=[^\S\n]*+{quote}(?:[^{quote}\\]++|\\.)*", text, re.DOTALL):
            if len(value[0]) > _MAX_VALUE:
                line = text.count("\n", 0, value.start()) + 1
                raise EnvFileError("a quoted value isn't closed within the limit of 1 MiB", line)


def _fault(statement: str) -> str:
    name, equals, value = statement.partition("=")
    if equals and value.lstrip().startswith(("'", '"')):
        return "a quoted value isn't closed, or text follows its closing quote"
    if equals and len(name.split()) > 1:
        return "the name before = has a space in it; write NAME=value"
    return "this line is not NAME=value; start a comment with #, and quote a value that has several lines"


def _expand(value: str, scope: Mapping[str, str], line: int) -> str:
    """Replaces `${NAME}` and `${NAME:-default}` as a shell does.

    python-dotenv's own expansion misreads a nested default, and doesn't give an empty variable its default.
    """
    if "${" not in value:
        return value
    pieces: list[str] = []
    # For each default that is open: whether its text is left out because the variable had a value.
    defaults: list[bool] = []
    size = 0
    for token in re.finditer(r"\\\$\{|\$\{(?:([\w.]+)(\}|:-))?|[^\\$}]+|.", value):
        text, name, ending = token.group(0, 1, 2)
        unused = bool(defaults) and defaults[-1]
        if name:
            text = scope.get(name, "")
            if ending == ":-":
                defaults.append(unused or bool(text))
        elif text == "${":
            raise EnvFileError(_UNKNOWN_FORM, line)
        elif text == "\\${":
            text = "${"
        elif text == "}" and defaults:
            defaults.pop()
            continue
        if not unused:
            pieces.append(text)
            size += len(text)
            if size > _MAX_VALUE:
                raise EnvFileError("the value expands to more than the limit of 1 MiB", line)
    if defaults:
        raise EnvFileError(_UNKNOWN_FORM, line)
    return "".join(pieces)
