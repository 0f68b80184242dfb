"""Small private files that are replaced whole, so that a reader never sees half of one."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    Fields = Mapping[str, Any]
    """For each key, what `isinstance` is to be given."""

ANY: Fields = {}
_CHUNK = 65536


def read_bytes(path: str) -> bytes:
    """The file's content; nothing if it is missing."""
    try:
        fd = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    try:
        chunks = [os.read(fd, _CHUNK)]
        while len(chunks[-1]) == _CHUNK:
            chunks.append(os.read(fd, _CHUNK))
        return b"".join(chunks)
    except OSError as error:
        error.filename = path
        raise
    finally:
        os.close(fd)


def read_json(path: str, fields: Fields = ANY) -> Any:
    """The JSON object in the file; None if it is missing, garbage, or lacks a field of the right type."""
    try:
        value = json.loads(read_bytes(path).decode())
    except (ValueError, RecursionError):
        return None
    return value if has_fields(value, fields) else None


def has_fields(value: object, fields: Fields) -> bool:
    return (
        type(value) is dict
        and fields.keys() <= value.keys()
        and all(map(isinstance, map(value.get, fields), fields.values()))
    )


def write_bytes(path: str, content: bytes) -> None:
    """Replaces the file in one step. Its folder must exist."""
    draft = f"{path}.{os.getpid()}.tmp"
    fd = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600)
    try:
        with open(fd, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except OSError:
        remove(draft)
        raise


def write_json(path: str, value: object) -> None:
    write_bytes(path, json.dumps(value).encode() + b"\n")


def version_of(path: str) -> tuple[int, int] | None:
    """Its inode and mtime, one of which moves whenever it is written or replaced."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


def remove(path: str) -> None:
    try:  # noqa: SIM105 - contextlib costs every command an import
        os.unlink(path)
    except FileNotFoundError:
        pass


def names_in(folder: str) -> list[str]:
    """The sorted entries of a folder; none if it is missing."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
