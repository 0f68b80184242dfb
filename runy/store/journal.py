"""The journal's format, and its writers.

A line is `TIME | text` for a child's output and `TIME * text` for runy's own notes.
"""

from __future__ import annotations

import os

from runy.store.clock import stamp
from runy.store.segments import append_shared, open_to_append, rotate

OUTPUT = b" | "
NOTE = b" * "
MAX_LINES = 10_000
MAX_BYTES = 16 << 20
_WORKSPACE_SEGMENT_BYTES = 1 << 20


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
        self.max_bytes = MAX_BYTES
        self._fd = -1
        self._size = 0
        self._mid_line = False
        self._dropped = 0
        self._refusal = ""

    def output(self, chunk: bytes) -> None:
        """Stamps a whole chunk at once. A line without its end is written now and continued later."""
        prefix = stamp().encode() + OUTPUT
        ends_line = chunk.endswith(b"\n")
        text = chunk.replace(b"\n", b"\n" + prefix)
        self._append(prefix, text, len(text) - len(prefix) * ends_line, len(chunk))

    def note(self, text: str) -> None:
        lines = note_lines(text)
        self._append(b"", lines, len(lines), 0)

    def _append(self, prefix: bytes, text: bytes, end: int, original_bytes: int) -> None:
        try:
            if self._fd < 0:
                self._open()
            if self._dropped:
                self._own_up()
            if self._mid_line and not prefix:
                self._write(b"", b"\n")
            start = 0
            while start < end:
                start = self._fill_segment(prefix, text, start, end)
        except OSError as error:
            self._dropped += original_bytes
            self._refusal = error.strerror or str(error)
            self.close()

    def _fill_segment(self, prefix: bytes, text: bytes, start: int, end: int) -> int:
        """Writes as much as this segment takes, cut at a line's end where there is one."""
        # Text after a newline carries its own stamp.
        lead = b"" if self._mid_line or (start and text[start - 1] == 10) else prefix
        room = max(self.max_bytes // 2, 2 * len(prefix), 128) - self._size - len(lead) - 1
        cut = end
        if end - start > room:
            cut = text.rfind(b"\n", start, start + max(room, 0)) + 1
            if not cut and not self._size:
                cut = start + room
        if cut:
            self._write(lead, memoryview(text)[start:cut])
        if cut < end:
            if self._mid_line:
                self._write(b"", b"\n")
            self.close()
            rotate(self.path)
            self._open()
        return cut or start

    def _write(self, lead: bytes, text: bytes | memoryview) -> None:
        written = os.writev(self._fd, (lead, text))
        if written < len(lead) + len(text):
            # A short write hides its reason; the next one raises it.
            with open(self._fd, "ab", closefd=False) as file:
                file.write((lead + text)[written:])
        self._size += len(lead) + len(text)
        self._mid_line = text[-1] != 10

    def _own_up(self) -> None:
        lines = note_lines(f"dropped {self._dropped} bytes of output: {self._refusal}")
        self._write(b"\n" * self._mid_line, lines)
        self._dropped = 0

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
