"""The values that loading a workspace gives: documents, settings and diagnostics."""

import re
from hashlib import blake2b
from typing import Any, NamedTuple

from runy.lists import as_list

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_RESOURCES = 20_000
MAX_DEPTH = 64
MAX_NODES = 1_000_000
MAX_NAME_BYTES = 120

TOO_MANY_NODES = (
    f"this comes to more than the limit of {MAX_NODES:,} nodes (or 8 MiB of text) after aliases; repeat less"
)

KeyPath = tuple[str | int, ...]


def name_problem(name: str) -> str | None:
    """Why a resource can't have this name, if it can't."""
    return _word_problem(name, "name", "-.:")


def namespace_problem(name: str) -> str | None:
    """Why a namespace can't have this name, if it can't."""
    return _word_problem(name, "namespace", "-")


def _word_problem(word: str, noun: str, signs: str) -> str | None:
    if not word:
        return f"a {noun} can't be empty"
    if stray := re.search(rf"[^\w{re.escape(signs)}]", word):
        return f"the {noun} {excerpt(word)} holds {stray[0]!r}; use letters, digits and _ {' '.join(signs)}"
    if word[0] in signs:
        return f"the {noun} {excerpt(word)} must start with a letter, a digit or _"
    # It becomes a folder's name, and file systems count those in bytes.
    if len(word.encode()) > MAX_NAME_BYTES:
        return f"the {noun} {excerpt(word)} is too long; the limit is {MAX_NAME_BYTES} bytes"
    return None


def excerpt(text: str) -> str:
    """A user's text as a message quotes it: short, on one line, with invisible characters spelled out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def digest_of(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


class Source(NamedTuple):
    """A place in a file. The file is relative to the root; lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return f"{Source(self.file, self.line, self.column)}: {self.message}"


class Fault(NamedTuple):
    """A diagnostic that holds wherever its document stands: lines count from the `---` above it."""

    line: int
    column: int
    message: str
    related_line: int | None = None

    def placed(self, file: str, marker_line: int) -> Diagnostic:
        related = "" if self.related_line is None else f" (see line {marker_line + self.related_line})"
        return Diagnostic(file, marker_line + self.line, self.column, self.message + related)


class Body(NamedTuple):
    """What a document says, wherever it stands. It is shared between loads, so never change its values."""

    kind: str
    name: str
    spec: Any
    """A mapping, or a string if the whole spec is an expression."""
    needs: tuple[str, ...]
    enabled: bool | str
    each: int | list[Any] | dict[str, Any] | str | None
    digest: str
    """Of the meaning alone: not of comments, layout or the order of keys."""
    offset: int = 0
    """How far below the `---` its first key is."""
    column: int = 1
    aliased: int = 0
    """How many nodes its aliases stand for."""
    text: str = ""


class Rejected(NamedTuple):
    """Why a document doesn't load, wherever it stands."""

    kind: str | None
    name: str | None
    faults: tuple[Fault, ...]
    aliased: int = 0


class Document(NamedTuple):
    namespace: str
    file: str
    line: int
    body: Body

    @property
    def source(self) -> Source:
        return Source(self.file, self.line, self.body.column)

    def locate(self, path: KeyPath) -> Source:
        """Where the value at `path` is, or else the nearest one around it. This parses the document again."""
        return _locate(self.file, self.line - self.body.offset, self.body.text, path)


class Broken(NamedTuple):
    """A document that didn't load. Kind and name are None unless it is sure whose it is."""

    namespace: str
    file: str
    kind: str | None
    name: str | None
    diagnostic: Diagnostic


class EnvFile(NamedTuple):
    path: str
    optional: bool


def env_files(value: Any) -> tuple[EnvFile, ...]:
    """The files that a valid `env_file` value names."""
    entries = (entry if isinstance(entry, dict) else {"path": entry} for entry in as_list(value))
    return tuple(EnvFile(entry["path"], entry.get("optional", False)) for entry in entries)


class Namespace(NamedTuple):
    name: str
    files: tuple[str, ...]
    """In settings, the paths and globs as written; in a load, the files that were found."""
    active: bool


class Settings(NamedTuple):
    """What `runy.workspace.yaml` says."""

    vars: dict[str, Any]
    env_files: tuple[EnvFile, ...]
    follow: bool
    namespaces: dict[str, Namespace]
    file: str | None
    marker_line: int = 0
    text: str = ""

    def locate(self, path: KeyPath) -> Source:
        """Where the value at `path` is, or else the nearest one around it. This parses the file again."""
        if not self.text:
            return Source(self.file or "runy.workspace.yaml", 1, 1)
        return _locate(self.file or "", self.marker_line, self.text, path)


class Loaded(NamedTuple):
    settings: Settings
    namespaces: dict[str, Namespace]
    """The declared ones, and those that the names of files in the root imply."""
    documents: list[Document]
    """Of all namespaces, active or not: by namespace, then by file, then from top to bottom."""
    broken: list[Broken]
    diagnostics: list[tuple[str | None, Diagnostic]]
    """Each with its namespace, if it has one. Those of `broken` are among them."""
    digests: dict[str, str]
    """Of the content of each file that was read."""
    folders: frozenset[str]
    """The absolute folders to watch, without their subfolders, to see any save or new file."""
    settings_ok: bool
    """False if the workspace file is broken and no good one is known."""


def _locate(file: str, marker_line: int, text: str, path: KeyPath) -> Source:
    # Positions are wanted only for messages, so they are found on demand and burden no cache.
    from runy.documents.tree import position

    line, column = position(text, path)
    return Source(file, marker_line + line, column)
