"""The journal's format, and its writers.

A line is `TIME | text` for a child's output and `TIME * text` for runy's own notes.
"""

from __future__ import annotations

import os

from runy.store.clock import stamp
from runy.store.segments import append_shared, open_to_append, rotate, shrink

OUTPUT = b" | "
NOTE = b" * "
MAX_LINES = 10_000
MAX_BYTES = 16 << 20
_WORKSPACE_SEGMENT_BYTES = 1 << 20
_SMALLEST_SEGMENT = 128
_LONGEST_WHOLE_LINE = 64 << 10


def note_lines(text: str) -> bytes:
    prefix = stamp().encode() + NOTE
    return b"".join(prefix + line + b"\n" for line in text.encode(errors="replace").splitlines())


def append_notes(path: str, notes: list[bytes]) -> None:
    """Adds to the workspace's journal, which any pass may write."""
    append_shared(path, b"".join(notes), _WORKSPACE_SEGMENT_BYTES)


class JournalWriter:
    """A process's journal. Writing never raises: what the disk refuses is counted, and owned up to later."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._segment_bytes = MAX_BYTES // 2
        self._fd = -1
        self._size = 0
        self._mid_line = False
        self._dropped = 0
        self._refusal = ""

    def limit(self, max_bytes: int) -> None:
        """Sets how much disk it may take, and lets go of what is beyond that."""
        before, self._segment_bytes = self._segment_bytes, max(max_bytes // 2, _SMALLEST_SEGMENT)
        if self._segment_bytes < before:
            self.close()
            shrink(self.path, self._segment_bytes)

    def output(self, chunk: bytes) -> None:
        """Stamps a whole chunk at once. A line without its end is written now and continued later."""
        self._dropped += self._append(OUTPUT, chunk)

    def note(self, text: str) -> None:
        self._append(NOTE, text.encode(errors="replace") + b"\n")

    def repair(self) -> None:
        """Notices that the file was deleted, or that the disk has room again."""
        if self._fd >= 0 and not os.fstat(self._fd).st_nlink:
            self.close()
        if self._dropped:
            self._append(OUTPUT, b"")

    def _append(self, mark: bytes, data: bytes) -> int:
        """Returns how many bytes the disk refused."""
        start = 0
        try:
            if self._fd < 0:
                self._open()
            if self._mid_line and (mark is NOTE or self._dropped):
                self._write(b"", b"\n")
            if self._dropped:
                self._own_up()
            while start < len(data):
                start += self._fill_segment(mark, data, start)
        except OSError as error:
            self._refusal = error.strerror or str(error)
            self.close()
        return len(data) - start

    def _own_up(self) -> None:
        note = f"dropped up to {self._dropped} bytes of output: {self._refusal}\n".encode()
        while note:
            note = note[self._fill_segment(NOTE, note, 0) :]
        self._dropped = 0

    def _fill_segment(self, mark: bytes, data: bytes, start: int) -> int:
        """Writes what one segment takes of `data` from `start` on, and returns how much that was.

        No line begins in a segment's last stretch, so that only a very long one is cut in two.
        """
        last_byte = self._segment_bytes - 1
        last_stretch = self._segment_bytes - min(self._segment_bytes // 4, _LONGEST_WHOLE_LINE)
        if self._size >= (last_byte if self._mid_line else last_stretch):
            self._rotate()
        # Taken after rotating, as readers tell segments apart by their first stamp.
        prefix = stamp().encode() + mark
        lead = b"" if self._mid_line else prefix
        used = self._size + len(lead)
        piece = data[start : start + last_byte - used]
        text = piece.replace(b"\n", b"\n" + prefix)
        whole = len(text) - len(prefix) * piece.endswith(b"\n")
        end = min(text.find(b"\n", max(0, last_stretch - used - 1)) + 1 or whole, last_byte - used)
        self._write(lead, memoryview(text)[:end])
        return len(piece) if end == whole else end - len(prefix) * text.count(b"\n", 0, end - 1)

    def _rotate(self) -> None:
        if self._mid_line:
            self._write(b"", b"\n")
        if os.fstat(self._fd).st_nlink:
            rotate(self.path)
        self.close()
        self._open()

    def _write(self, lead: bytes, text: bytes | memoryview) -> None:
        written = os.writev(self._fd, (lead, text))
        if written < len(lead) + len(text):
            # A short write hides its reason; the next one raises it.
            with open(self._fd, "ab", closefd=False) as file:
                file.write((lead + text)[written:])
        self._size += len(lead) + len(text)
        self._mid_line = text[-1] != 10

    def _open(self) -> None:
        self._fd = open_to_append(self.path)
        self._size = os.fstat(self._fd).st_size
        self._mid_line = False
        if self._size:
            with open(self.path, "rb", buffering=0) as file:
                self._mid_line = os.pread(file.fileno(), 1, self._size - 1) != b"\n"

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)
            self._fd = -1
