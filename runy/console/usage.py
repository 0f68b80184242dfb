"""The CPU and memory of processes' whole trees, with a short history."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from runy import linux
from runy.control.board import Row

HISTORY = 60
_BARS = "▁▂▃▄▅▆▇█"


class Sample(NamedTuple):
    moment: float
    cpu_seconds: float
    cpu_percent: float | None
    """Of one core, since the sample before."""
    memory: int
    processes: int


class Usage:
    def __init__(self) -> None:
        self._histories: dict[tuple[str, int], deque[Sample]] = {}

    def of(self, row: Row) -> Sequence[Sample]:
        """Of its current run."""
        if not (row.status and row.status.get("pid")):
            return ()
        if (row.id, row.status["pid"]) not in self._histories:
            self._sample(row, row.status["pid"])
        return self._histories[row.id, row.status["pid"]]

    def sample(self, rows: Iterable[Row]) -> None:
        """Forgets all others."""
        running = {(row.id, row.status["pid"]): row for row in rows if row.status and row.status.get("pid")}
        self._histories = {run: past for run, past in self._histories.items() if run in running}
        for (_, pid), row in running.items():
            self._sample(row, pid)

    def _sample(self, row: Row, pid: int) -> None:
        history = self._histories.setdefault((row.id, pid), deque(maxlen=HISTORY))
        now, seconds, memory, processes = time.monotonic(), 0.0, 0, 0
        if history and now - history[-1].moment < 0.5:
            return  # Too few clock ticks apart to give a rate.
        for member in _descendants(row.files.keeper()):
            with suppress(psutil.Error):
                process = psutil.Process(member)
                # With the time of the children that it has reaped, short-lived ones count too.
                seconds += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                processes += 1
        last = history[-1] if history else None
        percent = last and 100 * max(0.0, seconds - last.cpu_seconds) / (now - last.moment)
        history.append(Sample(now, seconds, percent, memory, processes))


def _descendants(keeper: int | None) -> list[int]:
    if keeper is None:
        return []
    if not linux.lists_children():
        with suppress(psutil.Error):
            return [process.pid for process in psutil.Process(keeper).children(recursive=True)]
    found = linux.children(keeper)
    for pid in found:
        found += linux.children(pid)
    return found


def sparkline(values: Sequence[float], least_top: float) -> str:
    top = max([least_top, *values])
    return "".join(_BARS[round(value / top * (len(_BARS) - 1))] for value in values)


def size_of(count: float) -> str:
    return f"{count / 2**30:.2f} GiB" if count >= 2**30 else f"{count / 2**20:.1f} MiB"
