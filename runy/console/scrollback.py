"""The last lines of some journals, merged by time. However fast they grow, a look at them takes little."""

from collections import deque
from collections.abc import Callable

from runy.cli.journals import LONGEST_HELD, merged
from runy.store.journal_reader import JournalReader, Line
from runy.store.workspace import Store

KEPT = 20_000
_GLIMPSE = 200
_JOURNALS_A_LOOK = 20
_BYTES_A_LOOK = 48 << 10


class Scrollback:
    """It starts with a glimpse of each journal's end and skips through a flood; `complete` reads the rest."""

    def __init__(self, store: Store, ids: list[str], keep: Callable[[Line], object] | None = None) -> None:
        self.ids = ids
        self.lines: list[Line] = []
        self._store = store
        self._keep = keep
        self._turns = deque(ids)
        self._readers: dict[str, JournalReader] = {}
        self._unended: dict[str, Line] = {}
        self._partial: set[str] = set()
        self._skipped: set[str] = set()
        self._share = max(10, KEPT // max(1, len(ids)))

    def look(self) -> bool:
        """Returns whether `lines` changed."""
        turn = [self._turns[index] for index in range(min(len(self._turns), _JOURNALS_A_LOOK))]
        self._turns.rotate(-len(turn))
        found, calmed = [], set()
        for id in turn:
            if id not in self._readers:
                found.append(self._open(id, self._share if self._keep else min(self._share, _GLIMPSE)))
            elif lines := self._readers[id].more(max(4096, _BYTES_A_LOOK // len(turn))):
                found.append(lines)
                if lines[0].is_note and lines[0].text.startswith("skipped"):
                    self._skipped.add(id)
            elif id in self._skipped:
                calmed.add(id)
        self._add(merged(found))
        self._read_again(calmed)
        return any(found) or bool(calmed)

    def complete(self) -> None:
        self._read_again(self._partial | self._skipped)

    def _read_again(self, ids: set[str]) -> None:
        if ids:
            self.lines = [line for line in self.lines if line.id not in ids]
            self._add(merged(self._open(id, self._share) for id in ids))

    def _open(self, id: str, count: int) -> list[Line]:
        self._readers[id] = JournalReader(self._store, id)
        self._unended.pop(id, None)
        self._skipped.discard(id)
        lines = self._readers[id].last(count)
        (self._partial.add if len(lines) == count < self._share else self._partial.discard)(id)
        return lines

    def _add(self, lines: list[Line]) -> None:
        fresh = []
        for line in lines:
            held = self._unended.pop(line.id, None)
            if held and line.continues:
                held.text = (held.text + line.text)[-LONGEST_HELD:]
            else:
                held = line
                if self._keep is None or self._keep(line):
                    fresh.append(line)
            if not line.ended:
                self._unended[line.id] = held
        if fresh and self.lines and fresh[0].time < self.lines[-1].time:
            self.lines = merged([self.lines, fresh])
        else:
            self.lines += fresh
        del self.lines[:-KEPT]
