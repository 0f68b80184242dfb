"""Cuts a file's text at each `---`, so that one document's error or edit concerns no other."""

import os
import re
import stat
from typing import NamedTuple

from runy.documents.model import MAX_FILE_BYTES, MAX_RESOURCES, Fault

# YAML allows these markers at the start of a line only between documents, whatever quote or block is open.
_MARKER = re.compile(r"\n(?:---|\.\.\.)(?![^ \t\n])(?:[ \t]*+(?:#.*|$))?", re.MULTILINE)
_CONTENT = re.compile(r"^(?!%YAML |%TAG )[ \t]*+[^#\n]", re.MULTILINE)
_MAX_MARKERS = 5 * MAX_RESOURCES

TOO_MANY = Fault(
    1, 1, f"this file takes the workspace past the limit of {MAX_RESOURCES:,} resources; split the workspace"
)


class Refused(Exception):
    """A document or a whole file can't be read any further."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Chunks(NamedTuple):
    texts: list[str]
    """Each runs from just after a marker to the end of its last line."""
    marker_lines: list[int]
    """The line of each one's marker: 0 for the first, which has none."""


def decode(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line, column = line_and_column(before := content[: error.start].decode(), len(before))
        message = f"this file isn't UTF-8 text (byte 0x{content[error.start]:02X}); save it as UTF-8"
        raise Refused(Fault(line + 1, column, message)) from None


def split(text: str) -> Chunks:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined by `cat` have a byte order mark in the middle too.
    text = "\n" + text.removesuffix("\n")
    texts = _MARKER.split(text.replace("\n\ufeff", "\n"), _MAX_MARKERS)
    if len(texts) > _MAX_MARKERS:
        raise Refused(TOO_MANY)
    marker_lines, line = [], 0
    for chunk in texts:
        marker_lines.append(line)
        line += chunk.count("\n") + 1
    return Chunks(texts, marker_lines)


def has_content(chunk: str) -> bool:
    """Whether there is more than blank lines, comments and directives."""
    return _CONTENT.search(chunk) is not None


def line_and_column(text: str, index: int) -> tuple[int, int]:
    """The line, from 0, and the column, from 1, of a character."""
    return text.count("\n", 0, index), index - text.rfind("\n", 0, index)


def read_file(path: str) -> bytes | None:
    """The file's content; None if there is no such file. Raises Refused."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            what = "a folder" if stat.S_ISDIR(found.st_mode) else "a pipe, socket or device"
            raise Refused(Fault(1, 1, f"this is {what}, not a file; rename or remove it"))
        # It might be swapped for a pipe by now, and opening one of those waits for a writer.
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            content = file.read(min(found.st_size, MAX_FILE_BYTES) + 1)
            if found.st_size < len(content) <= MAX_FILE_BYTES:
                content += file.read(MAX_FILE_BYTES + 1 - len(content))
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise Refused(Fault(1, 1, "this link leads to no file; mend or remove it")) from None
        return None
    except OSError as error:
        raise Refused(Fault(1, 1, f"can't read this file: {error.strerror}")) from None
    if len(content) > MAX_FILE_BYTES:
        raise Refused(Fault(1, 1, "this file is larger than the limit of 8 MiB; split it"))
    return content
