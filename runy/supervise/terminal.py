"""What a child reads from and writes to: a terminal, or pipes. Its input stays open either way.

The keeper leads the terminal's session, as a shell does. Were the child the leader, its exit would
hang up on its descendants in the middle of their shutdown.
"""

from __future__ import annotations

import fcntl
import os
import signal
import termios

from runy import linux

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_WINDOW = (40, 120)
_BATCH_BYTES = 96 << 10
"""With its stamps, a batch stays under the size from which malloc maps new pages, which halves the speed."""
_PIPE_BYTES = 64 << 10


class Stream:
    """The keeper's ends. It holds the child's ends open too, so neither side ever sees end of file."""

    output: int
    input: int
    child_output: int

    def read(self) -> bytes:
        """What has arrived, up to a batch."""
        chunks = []
        size = 0
        try:
            while size < _BATCH_BYTES and (chunk := os.read(self.output, _BATCH_BYTES)):
                chunks.append(chunk)
                size += len(chunk)
        except OSError:
            pass  # Nothing more for now.
        return b"".join(chunks)

    def connect(self, spawn: Callable[..., int]) -> int:
        """Calls `spawn` with the arguments of `Popen` that put a child on this stream."""
        raise NotImplementedError

    def hand_to(self, group: int) -> None:
        """Makes a process group the one that may read, and that Ctrl-C reaches."""


class Pipes(Stream):
    def __init__(self) -> None:
        self.output, self.child_output = os.pipe()
        self._child_input, self.input = os.pipe()
        os.set_blocking(self.output, False)
        self._widened = not linux.AVAILABLE

    def read(self) -> bytes:
        chunk = super().read()
        if not self._widened and len(chunk) >= _PIPE_BYTES:
            self._widened = True
            linux.widen_pipe(self.output, 1 << 20)
        return chunk

    def connect(self, spawn: Callable[..., int]) -> int:
        # The last child may have left them non-blocking.
        os.set_blocking(self._child_input, True)
        os.set_blocking(self.child_output, True)
        out = self.child_output
        return spawn(stdin=self._child_input, stdout=out, stderr=out, start_new_session=True)


class Terminal(Stream):
    def __init__(self) -> None:
        self.output, self.child_output = os.openpty()
        self.input = self.output
        os.set_blocking(self.output, False)
        fcntl.ioctl(self.child_output, termios.TIOCSCTTY, 0)
        termios.tcsetwinsize(self.output, _WINDOW)
        self._modes: list[Any] = termios.tcgetattr(self.child_output)
        # Journals want a plain newline, and translating it costs half the terminal's speed.
        self._modes[1] &= ~termios.OPOST
        # A Ctrl-S would hold the child up long after its typist has detached.
        self._modes[0] &= ~termios.IXON

    def connect(self, spawn: Callable[..., int]) -> int:
        tty = self.child_output
        os.set_blocking(tty, True)
        self._from_background(termios.tcsetattr, tty, termios.TCSANOW, self._modes)
        self._from_background(termios.tcflush, tty, termios.TCIFLUSH)
        pid = spawn(stdin=tty, stdout=tty, stderr=tty, process_group=0)
        self.hand_to(pid)
        return pid

    def hand_to(self, group: int) -> None:
        try:
            self._from_background(os.tcsetpgrp, self.child_output, group)
        except OSError:
            return  # Its processes have all left it, or the session.

    @staticmethod
    def _from_background(call: Callable[..., object], *arguments: object) -> None:
        """Blocks SIGTTOU only for the call, as a child would inherit the mask."""
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTTOU,))
        try:
            call(*arguments)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGTTOU,))
