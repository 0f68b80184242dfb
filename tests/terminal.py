"""Runs a command with a terminal for its output."""

import contextlib
import os
import pty
import re
import subprocess
import termios

from tests.harness import PATIENCE


class Terminal:
    """A command whose output and messages both go to a terminal."""

    def __init__(self, workspace, *words, columns=80, env=None):
        self._fd, side = pty.openpty()
        termios.tcsetwinsize(side, (24, columns))
        self._raw = b""
        env = {"TERM": "xterm", **(env or {})}
        self.program = workspace.start(*words, env=env, stdin=subprocess.DEVNULL, stdout=side, stderr=side)
        os.close(side)

    def read_until(self, text):
        while text.encode() not in self._raw:
            self._raw += os.read(self._fd, 65536)

    def finish(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self._fd, 65536):
                self._raw += chunk
        os.close(self._fd)
        self.code = self.program.wait(PATIENCE)
        self.raw = self._raw.decode().replace("\r\n", "\n")
        self.text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", self.raw)
        return self


def on_terminal(workspace, *words, **how):
    return Terminal(workspace, *words, **how).finish()
