"""Waiting by looking at files: often at first, when most things happen, and seldom later."""

from __future__ import annotations

import time

from runy.errors import TimedOut


class Pace:
    def __init__(self, timeout: float | None = None, *, slowest: float = 0.02) -> None:
        self._began = time.monotonic()
        self._timeout = timeout
        self._slowest = slowest

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def expired(self) -> bool:
        return self._timeout is not None and self.elapsed > self._timeout

    def pause(self, waiting_for: str = "") -> None:
        """Raises TimedOut if the time is up and it was told what for."""
        if waiting_for and self.expired:
            raise TimedOut(f"timed out after {self._timeout:g}s, waiting for {waiting_for}")
        time.sleep(min(self._slowest, 0.001 + self.elapsed / 20))
