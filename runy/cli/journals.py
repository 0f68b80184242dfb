"""Prints journals: merged by time, labelled, and with nothing in them that could drive the terminal."""

from __future__ import annotations

import json
import sys
import time
from functools import lru_cache

from runy.ansi import RESET, colours_in, shown_line
from runy.cli.audience import pause_while_read
from runy.cli.text import is_fancy, paint, say
from runy.store.clock import moment_of
from runy.store.ids import namespace_in
from runy.store.journal_reader import JournalReader, Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from runy.store.workspace import Store

_LABEL_COLOURS = (36, 35, 34, 33, 32, 96, 95, 94)
LONGEST_HELD = 64 << 10
_POLL_SECONDS = 0.02


def merged(lines: Iterable[list[Line]]) -> list[Line]:
    """Each journal keeps its order, even where the clock was set back."""
    from heapq import merge

    return list(merge(*filter(None, lines), key=lambda line: line.time))


def label_colour(index: int) -> int:
    """The terminal's code for the colour of that journal's label."""
    return _LABEL_COLOURS[index % len(_LABEL_COLOURS)]


@lru_cache(maxsize=256)
def local_clock(second: str) -> str:
    """`second` is a journal's time without its fraction."""
    try:
        return time.strftime("%H:%M:%S", time.localtime(moment_of(f"{second}Z")))
    except ValueError:
        return "--:--:--"


class Printer:
    """`form` is `text`, `raw` (the child's text only) or `json`."""

    def __init__(self, form: str, keep: Callable[[Line], object] | None = None) -> None:
        self.form = form
        self._keep = keep
        self._colour = is_fancy(sys.stdout) and form != "json"
        self._labels: dict[str, str] = {}
        self._unended: dict[str, Line] = {}
        self._on_screen: tuple[str, str] | None = None
        """Whose line is printed only in part, and that part."""

    def label(self, ids: list[str]) -> None:
        several = len({namespace_in(id) for id in ids if "/" in id}) > 1
        names = {id: id.replace("/process/", "/") if several else id.rpartition("/")[2] for id in ids}
        width = max(map(len, names.values()), default=0)
        for index, (id, name) in enumerate(names.items()):
            colour = str(label_colour(index)) if self._colour else None
            self._labels[id] = paint(name.ljust(width), colour)

    def print(self, lines: Iterable[Line], *, final: bool = False) -> None:
        """Unless `final`, a line that has not ended is left open for its rest."""
        out: list[str] = []
        for line in lines:
            held = self._unended.pop(line.id, None)
            if held and line.continues:
                line.text = held.text + line.text
            ended = final or line.ended or len(line.text) > LONGEST_HELD
            if not ended:
                self._unended[line.id] = line
            if line.is_note and self.form == "raw":
                if line.text.startswith(("skipped", "dropped")):
                    say(f"{line.id}: {line.text}")
            elif self._keep is None or self._keep(line):
                self._emit(out, line, ended=ended)
        sys.stdout.write("".join(out))
        sys.stdout.flush()

    def _emit(self, out: list[str], line: Line, *, ended: bool) -> None:
        text = shown_line(line.text, colour=self._colour)
        if self.form == "json":
            if ended:
                source = "runy" if line.is_note else "child"
                out.append(
                    json.dumps({"time": line.time, "id": line.id, "source": source, "text": text}) + "\n"
                )
            return
        start = self._prefix(line)
        if self._on_screen:
            id, part = self._on_screen
            if id == line.id and line.continues and text.startswith(part):
                out.append(colours_in(part) + text[len(part) :] + "\n" * ended)
                self._on_screen = None if ended else (id, text.removesuffix(RESET))
                return
            if id == line.id and line.continues and not ended:
                return  # A spinner: only its last form is worth a line.
            out.append("\n")
        out.append(f"{start}{paint(text, 'quiet') if line.is_note and self._colour else text}" + "\n" * ended)
        self._on_screen = None if ended else (line.id, text.removesuffix(RESET))

    def _prefix(self, line: Line) -> str:
        if self.form == "raw":
            return ""
        clock = paint(local_clock(line.time[:19]), "quiet" if self._colour else None)
        return f"{clock} {self._labels[line.id]} {'*' if line.is_note else '|'} "

    def close(self) -> None:
        if self._on_screen:
            print(flush=True)
            self._on_screen = None


class Journals:
    """Some journals, read from where the last call left off."""

    def __init__(self, store: Store, printer: Printer) -> None:
        self._store = store
        self._printer = printer
        self._readers: dict[str, JournalReader] = {}

    def include(self, ids: Iterable[str], count: int | None) -> list[Line]:
        """Returns the last `count` lines of each that is new; with None, all that it keeps."""
        fresh = {id: JournalReader(self._store, id) for id in ids if id not in self._readers}
        self._readers |= fresh
        if fresh:
            self._printer.label(list(self._readers))
        return merged(reader.last(count, notes=self._printer.form != "raw") for reader in fresh.values())

    def print_more(self) -> None:
        self._printer.print(merged(reader.more() for reader in self._readers.values()))

    def follow(self, goes_on: Callable[[], bool]) -> None:
        """Prints what comes, until `goes_on` says no or nobody reads the output."""
        try:
            while goes_on():
                self.print_more()
                pause_while_read(_POLL_SECONDS * (1 + len(self._readers) / 25))
            self.print_more()
        finally:
            self._printer.close()
