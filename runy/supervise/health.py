"""The health checks of one run: when each is tried, and what its results add up to."""

from __future__ import annotations

import re
import signal
import threading
import time

from runy import defaults
from runy.ansi import plain
from runy.durations import seconds
from runy.supervise import probes
from runy.supervise.endpoints import parse_endpoint
from runy.supervise.tree import send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from runy.supervise.run import Run

NEVER = float("inf")
_LONGEST_LINE = 64 << 10
_SHORT_LINE = 1000
_SEARCH_CPU_SECONDS = 1.0
_STRANGER = "something that was there before the process started answers; free the port, or use another"


class Check:
    """Passes from its first success until `retries` failures in a row."""

    first_delay = 0.005
    slowest_first_delay = 0.25

    def __init__(self, run: Run, kind: str, spec: dict[str, Any], shown: object) -> None:
        self.run = run
        self.target: str = spec[kind]
        written = str(shown.get(kind, shown) if isinstance(shown, dict) else shown)
        self.label = written if kind == "http" and written.startswith("http") else f"{kind} {written}"
        timing = {**defaults.CHECK, **spec}
        self.interval = max(seconds(timing["interval"]), 0.01)
        self.timeout = max(seconds(timing["timeout"]), 0.01)
        self.retries: int = timing["retries"]
        self.restarts: bool = spec.get("restart", False)
        self.passing = False
        self.has_passed = False
        self.result = "not tried yet"
        self.group: int | None = None
        """The process group of the latest attempt."""
        self._failures = 0
        self._cancelled = False
        self._began = time.monotonic()
        self.due = self._began + self.first_delay

    def tick(self) -> None:
        """Called when `due` has come."""
        raise NotImplementedError

    def cancel(self) -> None:
        """From here on its result stays what it was."""
        self.due, self._cancelled = NEVER, True

    def conclude(self, failure: str | None) -> None:
        self.result = failure or "passed"
        self._failures = self._failures + 1 if failure else 0
        self.passing = not failure or (self.passing and self._failures < self.retries)
        self.has_passed |= self.passing
        now = time.monotonic()
        early = min(max(self.first_delay, (now - self._began) / 20), self.slowest_first_delay)
        self.due = now + (self.interval if self.has_passed else min(early, self.interval))


class NetworkCheck(Check):
    def __init__(self, run: Run, kind: str, spec: dict[str, Any], shown: object) -> None:
        super().__init__(run, kind, spec, shown)
        self._endpoint = parse_endpoint(kind, self.target)
        self._results: list[str | None] = []
        self._busy = False
        brief = min(self.timeout, 0.25)
        self._stranger = probes.attempt(self._endpoint, brief) in (None, probes.no_answer(brief))

    def tick(self) -> None:
        if self._results:
            self._busy = False
            self.conclude(self._unless_stranger(self._results.pop()))
        elif self._busy:
            # A socket's timeout starts anew with each byte, so a trickle needs a limit of its own.
            self.conclude(probes.no_answer(self.timeout))
        else:
            self._busy, self.due = True, time.monotonic() + 2 * self.timeout + 1
            threading.Thread(target=self._attempt, daemon=True).start()

    def _attempt(self) -> None:
        self._results.append(probes.attempt(self._endpoint, self.timeout))
        self.due = 0.0
        self.run.poke()

    def _unless_stranger(self, failure: str | None) -> str | None:
        if self._stranger and failure:
            self._stranger = failure != probes.REFUSED
        elif self._stranger:
            self._stranger = not probes.served_by(self._endpoint, self.run.tree.members())
            return _STRANGER if self._stranger else None
        return failure


class CommandCheck(Check):
    first_delay = 0.05
    slowest_first_delay = 1.0
    _timed_out = False
    _under_way = False

    def tick(self) -> None:
        if self._under_way:
            self._timed_out, self.due = True, NEVER
            self._kill()
            return
        self._timed_out, self.due = False, time.monotonic() + self.timeout
        try:
            self.group = self.run.side_command(self.target, self._ended, stops=False)
            self._under_way = True
        except (OSError, ValueError) as error:
            self.conclude(f"can't run: {getattr(error, 'strerror', error)}")

    def _kill(self) -> None:
        if self._under_way and self.group:
            send(-self.group, signal.SIGKILL)

    def _ended(self, code: int) -> None:
        self._kill()
        self._under_way = False
        if not self._cancelled:
            late = f"took longer than {self.timeout:g}s"
            self.conclude(late if self._timed_out else f"exited {code}" if code else None)

    def cancel(self) -> None:
        super().cancel()
        self._kill()


def _search_briefly(pattern: re.Pattern[str], text: str) -> bool | None:
    """None if it takes too long, since a pattern that backtracks could take years and the keeper with it."""

    def interrupt(number: int, frame: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SEARCH_CPU_SECONDS)
    try:
        found = bool(pattern.search(text))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return None
    return found


class LogCheck(Check):
    def __init__(self, run: Run, kind: str, spec: dict[str, Any], shown: object) -> None:
        super().__init__(run, kind, spec, shown)
        self.due = NEVER
        self.result = "no line has matched yet"
        self._pattern = re.compile(self.target, re.MULTILINE)
        self._unended = b""

    def see(self, chunk: bytes) -> None:
        if self.passing or self._cancelled:
            return
        text = self._unended + chunk
        self._unended = text.rpartition(b"\n")[2][-_LONGEST_LINE:]
        lines = plain(text.decode(errors="replace"))
        matched = _search_briefly(self._pattern, lines)
        if matched is None:
            self.result = "the pattern is too slow for some of the output; make it simpler"
            self._unended = self._unended[-_SHORT_LINE:]
            self.run.poke()
            short = "\n".join(line for line in lines.split("\n") if len(line) <= _SHORT_LINE)
            matched = short != lines and _search_briefly(self._pattern, short)
        if matched:
            self.passing = self.has_passed = True
            self.result = "passed"
            self.run.poke()


_CHECKS: dict[str, Callable[[Run, str, dict[str, Any], object], Check]] = {
    "http": NetworkCheck,
    "tcp": NetworkCheck,
    "cmd": CommandCheck,
    "log": LogCheck,
}


class Health:
    """Make it before the child starts, so that it can tell what was there already."""

    def __init__(self, run: Run, specs: list[dict[str, Any]], shown: list[object]) -> None:
        self._checks = []
        for index, spec in enumerate(specs):
            kind = next(kind for kind in _CHECKS if kind in spec)
            self._checks.append(_CHECKS[kind](run, kind, spec, shown[min(index, len(shown) - 1)]))

    @property
    def passing(self) -> bool:
        return all(check.passing for check in self._checks)

    @property
    def due(self) -> float:
        return min((check.due for check in self._checks), default=NEVER)

    @property
    def groups(self) -> list[int]:
        return [check.group for check in self._checks if check.group]

    @property
    def wants_restart(self) -> bool:
        return any(check.restarts and check.has_passed and not check.passing for check in self._checks)

    def summary(self) -> str | None:
        """The last result of the check that matters most."""
        worst = min(self._checks, key=lambda check: (check.passing, check.result == "passed"), default=None)
        return f"{worst.label}: {worst.result}" if worst else None

    def tick(self, now: float) -> None:
        for check in self._checks:
            if check.due <= now:
                check.tick()

    def see(self, chunk: bytes) -> None:
        for check in self._checks:
            if isinstance(check, LogCheck):
                check.see(chunk)

    def cancel(self) -> None:
        for check in self._checks:
            check.cancel()
