"""Bounded append-only files: `NAME`, and the segment before it, `NAME.1`.

Every line starts with a time, so a segment is known by its first bytes. A reader holds no file open
between two looks, and so can neither block a writer nor keep disk in use.
"""

from __future__ import annotations

import os

from runy.store.files import remove
from runy.store.locks import Lock

_HEAD_BYTES = 48


def open_to_append(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)


def rotate(path: str) -> None:
    # Renaming onto a file makes ext4 write the new one out at once, so the old one goes first.
    remove(f"{path}.1")
    os.rename(path, f"{path}.1")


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

    def __enter__(self) -> _Segment:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._fd >= 0:
            os.close(self._fd)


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
        with _Segment(self.path) as new, _Segment(f"{self.path}.1") as old:
            last = new if new.size else old
            self._head, self._offset = last.head, last.size
            before = 0 if old.head == new.head else old.size
            rest = min(before, size - new.size)
            text = (old.read(before - rest) if rest > 0 else b"") + new.read(max(0, new.size - size))
            return text, size >= before + new.size

    def read(self, limit: int = 1 << 26) -> bytes:
        """What was appended since the last look; its last `limit` bytes if there is more."""
        self.skipped = False
        with _Segment(self.path) as new:
            if self._head and new.head.startswith(self._head):
                return self._advance([(new, self._offset)], limit)
            with _Segment(f"{self.path}.1") as old:
                ours = bool(self._head) and old.head.startswith(self._head)
                self.skipped = bool(self._head and old.size and not ours)
                before = [] if old.head == new.head else [(old, self._offset if ours else 0)]
                return self._advance([*before, (new, 0)], limit)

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
