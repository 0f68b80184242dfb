"""Bounded append-only files: `NAME`, and the segment before it, `NAME.1`.

Every line starts with a time, so a segment is known by its first bytes. A reader holds no file open
between two looks, and so can neither block a writer nor keep disk in use.
"""

from __future__ import annotations

import os

from runy.store.files import remove, write_bytes
from runy.store.locks import Lock

_HEAD_BYTES = 48


def open_to_append(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)


def rotate(path: str) -> None:
    # Renaming onto a file makes ext4 write the new one out at once, so the old one goes first.
    remove(f"{path}.1")
    os.rename(path, f"{path}.1")


def shrink(path: str, segment_bytes: int) -> None:
    """Leaves only the last whole lines, if either segment is longer than it may now be."""
    try:
        with _Segments(path) as (old, new):
            if max(old.size, new.size) <= segment_bytes:
                return
        kept = Cursor(path).tail(segment_bytes)[0].partition(b"\n")[2]
        remove(f"{path}.1")
        remove(path)
        write_bytes(path, kept)
    except OSError:
        return


def append_shared(path: str, lines: bytes, segment_bytes: int) -> None:
    """Appends to a file that several programs write. A full disk loses the lines and nothing else."""
    try:
        fd = open_to_append(path)
        try:
            os.write(fd, lines)
            full = os.fstat(fd).st_size > segment_bytes
        finally:
            os.close(fd)
        if full:
            with Lock(path) as lock:
                if lock.take(wait=False) and lock.in_place() and os.fstat(lock.fd).st_size > segment_bytes:
                    rotate(path)
    except OSError:
        return


class _Segment:
    """One segment as it was when it was opened; empty if it is missing."""

    def __init__(self, path: str) -> None:
        try:
            self._fd = os.open(path, os.O_RDONLY)
        except (FileNotFoundError, NotADirectoryError):
            self._fd, self.size, self.head = -1, 0, b""
        else:
            self.size = os.fstat(self._fd).st_size
            self.head = self.read(0, _HEAD_BYTES)

    def read(self, start: int, limit: int | None = None) -> bytes:
        count = self.size - start if limit is None else min(limit, self.size - start)
        return os.pread(self._fd, count, start) if count > 0 else b""

    def is_at(self, path: str) -> bool:
        try:
            found = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return self._fd < 0
        return self._fd >= 0 and os.path.samestat(found, os.fstat(self._fd))

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)


class _Segments:
    """The old segment and the new one, opened with no rotation in between."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> tuple[_Segment, _Segment]:
        while True:
            self._new, self._old = _Segment(self._path), _Segment(f"{self._path}.1")
            if self._new.is_at(self._path) and self._old.is_at(f"{self._path}.1"):
                return self._old, self._new
            self.__exit__()

    def __exit__(self, *exception: object) -> None:
        self._old.close()
        self._new.close()


class Cursor:
    """A reader's place in such a file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.skipped = False
        """Whether the last `read` missed something that was rotated away or beyond its limit."""
        self._head = b""
        self._offset = 0

    def tail(self, size: int) -> tuple[bytes, bool]:
        """The last `size` bytes, and whether they are all there is. `read` goes on from there."""
        with _Segments(self.path) as (old, new):
            last = new if new.size else old
            self._head, self._offset = last.head, last.size
            rest = max(0, size - new.size)
            text = old.read(max(0, old.size - rest)) + new.read(max(0, new.size - size))
            return text, size >= old.size + new.size

    def read(self, limit: int = 1 << 26) -> bytes:
        """What was appended since the last look; its last `limit` bytes if there is more."""
        self.skipped = False
        new = _Segment(self.path)
        try:
            if self._is_in(new):
                return self._advance([(new, self._offset)], limit)
        finally:
            new.close()
        with _Segments(self.path) as (old, new):
            if self._is_in(old):
                return self._advance([(old, self._offset), (new, 0)], limit)
            self.skipped = bool(self._head and (old.size or new.size))
            return self._advance([(old, 0), (new, 0)], limit)

    def _is_in(self, segment: _Segment) -> bool:
        return bool(self._head) and segment.head.startswith(self._head)

    def _advance(self, parts: list[tuple[_Segment, int]], limit: int) -> bytes:
        excess = sum(segment.size - start for segment, start in parts) - limit
        self.skipped |= excess > 0
        text = b""
        for segment, start in parts:
            if segment.size:
                text += segment.read(start + max(0, excess))
                excess -= segment.size - start
                self._head, self._offset = segment.head, segment.size
        return text
