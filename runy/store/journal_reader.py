"""Reads a journal back as lines: its end, and then whatever is added."""

from __future__ import annotations

from runy.store.clock import STAMP_LENGTH, stamp
from runy.store.journal import MAX_LINES, NOTE, OUTPUT
from runy.store.segments import Cursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.workspace import Store

WORKSPACE = "workspace"
_TEXT_START = STAMP_LENGTH + len(OUTPUT)
_MARKS = {OUTPUT.decode(): False, NOTE.decode(): True}


class Line:
    """A line, or the piece of one that has arrived. Its text is as the child wrote it."""

    __slots__ = ("continues", "ended", "id", "is_note", "text", "time")

    def __init__(self, id: str, time: str, is_note: bool, text: str) -> None:
        self.id = id
        self.time = time
        self.is_note = is_note
        self.text = text
        self.ended = True
        self.continues = False
        """Whether it is the rest of the unended line before it."""


class JournalReader:
    """Reads the journal of a process, or with the id `workspace`, the workspace's."""

    def __init__(self, store: Store, id: str) -> None:
        from codecs import getincrementaldecoder

        self.id = id
        self._files = None if id == WORKSPACE else store.resource(id)
        self._cursor = Cursor(self._files.journal if self._files else store.journal)
        self._decoder = getincrementaldecoder("utf-8")("replace")
        self._unended: Line | None = None
        self._half_stamp = ""

    def last(self, count: int | None = None, *, notes: bool = True) -> list[Line]:
        """The last `count` lines, and never more than `journal.max_lines`."""
        limits = self._files.memo("journal", {"max_lines": int}) if self._files else {}
        limit = limits.get("max_lines", MAX_LINES)
        count = limit if count is None else min(count, limit)
        size = 4096 + 160 * count
        while True:
            text, whole = self._cursor.tail(size)
            if whole or text.count(b"\n") > count:
                found = [line for line in self._parse(text, cut=not whole) if notes or not line.is_note]
                if whole or len(found) >= count:
                    return found[-count:] if count else []
            size *= 4

    def more(self, limit: int = 4 << 20) -> list[Line]:
        """What came since the last look, with a note if it was too much to keep up with."""
        text = self._cursor.read(limit)
        if not self._cursor.skipped:
            return self._parse(text, cut=None) if text else []
        found = self._parse(text, cut=True)
        time = found[0].time if found else stamp()
        return [Line(self.id, time, True, "skipped output that was dropped before it was read"), *found]

    def _parse(self, chunk: bytes, *, cut: bool | None) -> list[Line]:
        """`cut` says whether the chunk starts inside a line; None if it follows the last chunk."""
        if cut is not None:
            self._decoder.reset()
            self._unended, self._half_stamp = None, ""
        *rows, last = (self._half_stamp + self._decoder.decode(chunk)).split("\n")
        self._half_stamp = ""
        if len(last) <= _TEXT_START and (rows or not self._unended):
            self._half_stamp, last = last, ""
        if last:
            rows.append(last)
        found = []
        if self._unended and rows:
            found.append(Line(self.id, self._unended.time, self._unended.is_note, rows.pop(0)))
            found[0].continues = True
        for row in rows[1:] if cut else rows:
            is_note = _MARKS.get(row[STAMP_LENGTH:_TEXT_START])
            if is_note is not None:
                found.append(Line(self.id, row[:STAMP_LENGTH], is_note, row[_TEXT_START:]))
        if found:
            found[-1].ended = not last
            self._unended = found[-1] if last else None
        return found
