"""Remembers the files that some globs match, and tells which of them changed."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from runy.documents.ancestry import lineage
from runy.documents.globs import Globs, Survey

_SECOND = 1_000_000_000
_CLOCK_TICK = _SECOND // 50
_CHUNK = 1 << 18
_MODULUS = 1 << 128


class _Seen(NamedTuple):
    """A file's stat. The first three tell a change; `ctime`, which chmod moves too, only voids its hash."""

    mtime: int
    size: int
    inode: int
    ctime: int


class FileSet:
    """What is known of the files that `globs` matches: nothing but `saved` until the first scan."""

    def __init__(self, globs: Globs, saved: dict[str, Any] | None = None) -> None:
        self.globs = globs
        self.folders: set[str] = set()
        self._files: dict[str, _Seen] = {}
        self._links: dict[str, str] = {}
        self._links_to: dict[str, list[str]] = {}
        self._above_targets: set[str] = set()
        self._children: dict[str, set[str]] = {}
        self._hashes: dict[str, str] = {}
        self._unsure: set[str] = set()
        self._scanned = False
        # Sums of one number a file, so that order doesn't matter and a change costs one term.
        self._stamp = self._content = 0
        for path, seen, digest in _restore(saved):
            self._put(path, seen)
            if digest:
                self._set_hash(path, digest)
                self._unsure.discard(path)

    @property
    def stamp(self) -> str:
        """A digest that moves when a file is written, touched, made or removed."""
        return f"{self._stamp % _MODULUS:032x}"

    def content(self) -> str:
        """A digest of the files' relative names and content. Reads only those that may have changed."""
        for path in list(self._unsure):
            digest, lasting = _hash_file(path, self._files[path])
            self._set_hash(path, digest)
            if lasting:
                self._unsure.discard(path)
        return f"{self._content % _MODULUS:032x}"

    def dump(self) -> dict[str, Any]:
        """JSON that a later FileSet takes as `saved`."""
        hashes, unsure = self._hashes, self._unsure
        files = {path: [*seen, "" if path in unsure else hashes[path]] for path, seen in self._files.items()}
        return {"files": files}

    def scan(self) -> list[str]:
        """Walks everything. Returns the files that were written, touched, made or removed."""
        found = self.globs.walk()
        self._scanned = True
        dropped, self._links = self._links.keys() - found.links.keys(), found.links
        self._links_to = {}
        for link, target in found.links.items():
            self._links_to.setdefault(target, []).append(link)
            self._index(link)
        self._above_targets = {path for each in self._links_to for path in lineage(os.path.dirname(each))}
        return self._merge([*self._files, *self.folders, *dropped], found)

    def notice(self, paths: Iterable[str]) -> list[str]:
        """Like `scan`, but looks only at these files and folders, which need not exist or match."""
        starts = self._starts(paths)
        if not self._scanned or any(self.globs.overarches(p) or p in self._above_targets for p in starts):
            return self.scan()
        found = self.globs.survey(starts)
        known = list(self._known_under(starts))
        if found.links != {path: self._links[path] for path in known if path in self._links}:
            return self.scan()
        return self._merge(known, found)

    def _starts(self, hints: Iterable[str]) -> list[str]:
        """The files and subtrees that the hints cast doubt on, none inside another."""
        paths = set(hints)
        if self._links_to:
            paths |= {alias for path in paths for alias in self._aliases(path)}
        parents = {os.path.dirname(path) for path in paths}
        # These two decide what counts in their whole folder.
        paths |= {os.path.dirname(path) for path in paths if path.endswith(("/.gitignore", "/.git"))}
        # A new folder's own hint may come later than those of its files, or never.
        unknown = {
            folder
            for parent in parents
            for folder in takewhile(lambda path: path not in self.folders, lineage(parent))
        }
        paths.update(filter(self.globs.enters, unknown))
        return [path for path in paths if path == "/" or paths.isdisjoint(lineage(os.path.dirname(path)))]

    def _aliases(self, path: str) -> Iterator[str]:
        for target in lineage(path):
            for link in self._links_to.get(target, ()):
                yield link + path[len(target) :]

    def _known_under(self, starts: list[str]) -> Iterator[str]:
        pending = list(starts)
        while pending:
            path = pending.pop()
            yield path
            pending += self._children.get(path, ())

    def _merge(self, known: list[str], found: Survey) -> list[str]:
        changed = [path for path, info in found.files.items() if self._put(path, _seen(info))]
        for folder in found.folders - self.folders:
            self.folders.add(folder)
            self._index(folder)
        for path in known:
            if path not in found.folders:
                self.folders.discard(path)
            if path not in found.files:
                if path in self._files:
                    self._drop(path)
                    changed.append(path)
                self._unindex(path)
        return sorted(changed)

    def _put(self, path: str, seen: _Seen) -> bool:
        """Records the file's stat, and tells whether that is a change."""
        before = self._files.get(path)
        if before == seen:
            return False
        self._files[path] = seen
        self._unsure.add(path)
        if before is None:
            self._index(path)
        elif before[:3] == seen[:3]:
            return False
        else:
            self._stamp -= _stamp_term(path, before)
        self._stamp += _stamp_term(path, seen)
        return True

    def _drop(self, path: str) -> None:
        self._stamp -= _stamp_term(path, self._files.pop(path))
        self._set_hash(path, None)
        self._unsure.discard(path)

    def _set_hash(self, path: str, digest: str | None) -> None:
        before = self._hashes.pop(path, None)
        base = self.globs.base
        name = path[len(base) + 1 :] if path.startswith(base + "/") else os.path.relpath(path, base)
        if before:
            self._content -= _term(f"{name}\0{before}")
        if digest:
            self._content += _term(f"{name}\0{digest}")
            self._hashes[path] = digest

    def _index(self, path: str) -> None:
        while path != "/":
            parent = path.rpartition("/")[0] or "/"
            if parent in self._children:
                self._children[parent].add(path)
                return
            self._children[parent] = {path}
            path = parent

    def _unindex(self, start: str) -> None:
        for path in lineage(start):
            if path in self.folders or path in self._files or path in self._links or self._children.get(path):
                return
            self._children.pop(path, None)
            self._children.get(os.path.dirname(path), set()).discard(path)


def _seen(info: os.stat_result) -> _Seen:
    return _Seen(info.st_mtime_ns, info.st_size, info.st_ino, info.st_ctime_ns)


def _term(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest())


def _stamp_term(path: str, seen: _Seen) -> int:
    return _term(f"{path}\0{seen.mtime} {seen.size} {seen.inode}")


def _hash_file(path: str, seen: _Seen) -> tuple[str, bool]:
    """The content's hash, and whether it holds for as long as the file's stat is `seen`."""
    began = time.time_ns()
    digest = hashlib.sha256()
    try:
        # Without O_NONBLOCK, a FIFO that took the file's place would hang the open.
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            while chunk := os.read(fd, _CHUNK):
                digest.update(chunk)
            after = _seen(os.fstat(fd))
        finally:
            os.close(fd)
    except (OSError, ValueError):
        return f"unreadable {seen.mtime} {seen.size}", False
    # A second write in the same tick of the file system's clock would leave the stat as it is.
    tick = _CLOCK_TICK if seen.ctime % _SECOND else 2 * _SECOND
    return digest.hexdigest()[:32], after == seen and seen.ctime + tick < began


def _restore(saved: object) -> Iterator[tuple[str, _Seen, str]]:
    files = saved.get("files") if isinstance(saved, dict) else None
    for path, entry in files.items() if isinstance(files, dict) else ():
        well_formed = type(entry) is list and list(map(type, entry)) == [int, int, int, int, str]
        if well_formed and isinstance(path, str) and path.startswith("/"):
            yield path, _Seen(*entry[:4]), entry[4]
