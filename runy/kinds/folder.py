"""The `folder` kind: a folder that is made if missing, and the rendered files in it."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from runy.documents.ancestry import holds, lineage
from runy.folders import folder_of
from runy.kinds.interface import ApplyError, Order, Outcome, Watch

SLOW = False


class _File(NamedTuple):
    name: str
    path: str
    """With symlinks resolved."""
    content: bytes
    digest: str


def apply(order: Order) -> Outcome:
    path = folder_of(order.spec, order.base, "path")
    mode = _mode(order.spec.get("mode"))
    written = _written(order.memo)
    try:
        _check_folders(path)
        files = _files(path, order.spec.get("files") or {})
        stale = [file for file in files if _is_stale(file, written, order)]
        _make(path, mode, stale)
    except OSError as error:
        raise ApplyError(f"can't set up {error.filename or path}: {error.strerror}") from None
    except UnicodeError:
        raise ApplyError("path or files holds half of a Unicode surrogate pair; remove it") from None
    except ValueError:
        raise ApplyError("path holds a NUL, which no path can") from None
    # A file that left `files` is still runy's own, should it come back.
    written = {known: digest for known, digest in written.items() if os.path.lexists(known)}
    written |= {file.path: file.digest for file in files}
    listing = "".join(sorted(f"{file.name}\0{file.digest}\0" for file in files))
    digest = hashlib.sha256(os.fsencode(listing)).hexdigest()[:32]
    return Outcome({"path": path, "digest": digest}, {"written": written})


def watches(spec: Mapping[str, Any], base: str) -> Watch | None:
    return None


def release(order: Order) -> None:
    """A folder is never deleted."""


def _mode(text: str | None) -> int | None:
    if text is None:
        return None
    if not re.fullmatch(r"(0o?)?[0-7]{3,4}", str(text)):
        raise ApplyError(f"mode {text!r} is not octal permissions; write it like 0755")
    return int(str(text), 8)


def _check_folders(path: str) -> None:
    """Refuses a path that can't be made a folder."""
    existing = next(filter(os.path.lexists, lineage(path)))
    if not os.path.isdir(existing):
        what = "a file" if os.path.exists(existing) else "a symlink that leads nowhere"
        raise ApplyError(f"{existing} is {what}, where a folder is needed; move it away")


def _files(folder: str, texts: dict[str, str]) -> list[_File]:
    top = os.path.realpath(folder)
    files: dict[str, _File] = {}
    for name, text in texts.items():
        if "\0" in name or os.path.basename(name) in ("", ".", ".."):
            raise ApplyError(f"{name!r} in files is not a file's name")
        path = os.path.realpath(os.path.join(top, name))
        if os.path.isabs(name) or not holds(top, os.path.dirname(path)):
            raise ApplyError(
                f"{name!r} in files leads outside {folder}; give a relative name that stays inside"
            )
        if path in files:
            raise ApplyError(f"{files[path].name!r} and {name!r} in files are one file; keep one of them")
        content = text.encode(errors="surrogateescape")
        files[path] = _File(name, path, content, hashlib.sha256(content).hexdigest())
    for file in files.values():
        parent = os.path.dirname(file.path)
        if clash := next(filter(files.__contains__, lineage(parent)), None):
            raise ApplyError(
                f"{files[clash].name!r} in files is also the folder of {file.name!r}; rename one"
            )
        _check_folders(parent)
    return list(files.values())


def _written(memo: Mapping[str, Any]) -> dict[str, str]:
    """By path, the digest of what runy last wrote."""
    written = memo.get("written")
    return written if isinstance(written, dict) else {}


def _is_stale(file: _File, written: Mapping[str, str], order: Order) -> bool:
    """Whether the file has to be written. Refuses if that would destroy somebody's work."""
    if not os.path.lexists(file.path):
        return True
    if not os.path.isfile(file.path):
        raise ApplyError(f"{file.path} is not a regular file; move it away")
    with open(file.path, "rb") as present:
        digest = hashlib.file_digest(present, "sha256").hexdigest()
    if digest not in (file.digest, written.get(file.path)) and not any(
        _written(memo).get(file.path) == digest for memo in order.former_memos()
    ):
        raise ApplyError(
            f"{file.path} has content that runy didn't write; move it away, or drop it from files to keep it"
        )
    return digest != file.digest


def _make(path: str, mode: int | None, stale: list[_File]) -> None:
    os.makedirs(path, 0o777 if mode is None else mode, exist_ok=True)
    if mode is None:
        _write(stale)
        return
    try:
        if stale:
            # Closed to others before a secret goes in, and open to its owner whatever `mode` says.
            _set_mode(path, mode | stat.S_IRWXU)
            _write(stale)
    finally:
        _set_mode(path, mode)


def _set_mode(path: str, mode: int) -> None:
    if stat.S_IMODE(os.stat(path).st_mode) != mode:
        os.chmod(path, mode)


def _write(files: list[_File]) -> None:
    """Drafts all before replacing any, so that a full disk leaves no file that the memo doesn't know."""
    # Watchers take a name that ends in ~ for an editor's, and pass over it.
    drafts = {
        os.path.join(os.path.dirname(file.path), f".runy-{os.getpid()}-{number}~"): file
        for number, file in enumerate(files)
    }
    try:
        for draft, file in drafts.items():
            os.makedirs(os.path.dirname(draft), exist_ok=True)
            with open(draft, "xb") as out:
                with suppress(FileNotFoundError):
                    os.fchmod(out.fileno(), stat.S_IMODE(os.stat(file.path).st_mode))
                out.write(file.content)
        for draft, file in drafts.items():
            os.replace(draft, file.path)
    except OSError as error:
        for draft in drafts:
            with suppress(OSError):
                os.unlink(draft)
        raise ApplyError(f"can't write {file.path}: {error.strerror}") from None
