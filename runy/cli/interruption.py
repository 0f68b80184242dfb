"""Lets a command that has something to clear up hear of Ctrl-C, TERM and a closed terminal."""

import signal
from collections.abc import Callable


class Interruption:
    def __init__(self) -> None:
        self.signal = 0
        self.on_signal: Callable[[int], object] = lambda number: None
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._arrived)

    def _arrived(self, number: int, frame: object) -> None:
        self.signal = number
        self.on_signal(number)
