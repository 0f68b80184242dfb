"""Joins this terminal to a child's: keys go one way, and output the other."""

import os
import select
import signal
import socket
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from runy.supervise.background import Sleeper

_DETACH = b"\x1d"
_STDIN = 0
_QUIET_SECONDS = 0.3
# Leaves the other screen, shows the cursor, and ends colours, mouse reports and bracketed paste.
_PLAIN_TERMINAL = (
    "\x1b7\x1b[?1049l\x1b8\x1b[?25h\x1b[0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l"
)


@contextmanager
def keys_passed_on(*, raw: bool) -> Iterator[None]:
    """A child on pipes gets whole lines, which this terminal edits and echoes."""
    if not os.isatty(_STDIN):
        yield
        return
    saved = termios.tcgetattr(_STDIN)
    if raw:
        tty.setraw(_STDIN, termios.TCSANOW)
    modes = termios.tcgetattr(_STDIN)
    modes[tty.OFLAG] = saved[tty.OFLAG]  # The child's terminal leaves newlines as they are.
    modes[tty.CC][termios.VEOL] = _DETACH
    termios.tcsetattr(_STDIN, termios.TCSANOW, modes)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(_STDIN, termios.TCSADRAIN, saved)
        if sys.stdout.isatty():
            print(_PLAIN_TERMINAL, end="", flush=True)


def _pass_size_on(child_input: int) -> None:
    with suppress(termios.error):  # One of the two is no terminal.
        if all(size := termios.tcgetwinsize(_STDIN)):
            termios.tcsetwinsize(child_input, size)


class Relay:
    def __init__(self, connection: socket.socket, child_input: int) -> None:
        self._connection = connection
        self._child_input = child_input
        self._sleeper = Sleeper(signal.SIGWINCH, signal.SIGHUP)
        self._hung_up = False
        self._typing = self._heard = True

    def run(self) -> bool:
        """Returns whether the keeper hung up, as opposed to the user."""
        self._sleeper.add(self._connection.fileno(), self._show)
        self._sleeper.add(_STDIN, self._send)
        signals = bytes([signal.SIGWINCH])
        # When piped input has ended, it stays until the child has answered.
        while self._typing or self._heard:
            if self._sleeper.leaving or self._hung_up or signal.SIGHUP in signals:
                break
            if signal.SIGWINCH in signals:
                _pass_size_on(self._child_input)
            self._heard = self._typing
            signals = self._sleeper.sleep(None if self._typing else _QUIET_SECONDS)
        return self._hung_up

    def _show(self) -> None:
        chunk = b""
        with suppress(ConnectionError):
            chunk = self._connection.recv(65536)
        sys.stdout.buffer.write(chunk)
        sys.stdout.flush()
        self._hung_up, self._heard = not chunk, True

    def _send(self) -> None:
        typed = b""
        with suppress(OSError):
            typed = os.read(_STDIN, 1024)
        keys, detach, _ = typed.partition(_DETACH)
        with suppress(OSError):  # The keeper has gone, as `_show` is about to learn.
            while keys and select.select([], [self._child_input], [], 1)[1]:
                keys = keys[os.write(self._child_input, keys) :]
        self._sleeper.leaving |= bool(detach)
        if not typed:
            self._sleeper.drop(_STDIN)
            self._typing = False
