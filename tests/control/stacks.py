"""Small stacks for the tests of the commands, and a terminal to run the commands on."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import yaml

from tests.harness import BIN, PATIENCE

SERVE = "exec sleep 1000"
READY = {"cmd": f"echo ready; {SERVE}", "health": {"log": "ready"}}
"""Settles at once, where a process with no check takes a second."""


def process(name, cmd=None, *, after=(), needs=(), **spec):
    """`after` names tasks that must have succeeded. With no `cmd`, it is a server that is soon healthy."""
    conditions = [*(f"${{ process.{task}.status.exit_code === 0 }}" for task in after), *needs]
    document = {"kind": "process", "name": name, "spec": ({"cmd": cmd} if cmd else READY) | spec}
    return document | ({"needs": conditions} if conditions else {})


def port_named(name, preferred):
    return {"kind": "port", "name": name, "spec": {"preferred": preferred}}


def stack(*documents):
    return yaml.safe_dump_all(documents, sort_keys=False, width=1000)


def gated(name, then="true"):
    """A shell line that goes on once a file of that name exists."""
    return f"until [ -e {name} ]; do sleep 0.02; done; {then}"


def states(workspace):
    return {row["name"]: (row["status"] or {}).get("state") for row in workspace.json("ps")}


def as_cron(workspace, *words, **how):
    return workspace.shell(["env", "-i", "PATH=/usr/bin:/bin", str(BIN / words[0]), *words[1:]], **how)


def finish(program):
    """The exit code, output and messages of a command that was started."""
    output, messages = program.communicate(timeout=PATIENCE)
    assert "Traceback" not in (messages or "")
    return program.returncode, output, messages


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
