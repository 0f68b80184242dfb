"""Runs the command of `runy run`, as a part of the caller's own job."""

import os
import signal
import subprocess
from collections.abc import Mapping

from runy import defaults, linux
from runy.cli.interruption import Interruption
from runy.cli.programs import CannotRun, require_program
from runy.store.identity import identity_of
from runy.store.workspace import known_workspaces, state_home
from runy.supervise.tenure import is_runys_own
from runy.supervise.tree import TOKEN, end_abandoned, marked, send


def run_to_its_end(
    command: list[str], folder: str | None, environment: Mapping[str, str] | None, interruption: Interruption
) -> int:
    """Returns its exit code. A signal is passed on, and after one no descendant outlasts the command."""
    require_program(command)
    # Under a keeper the token is that of a larger run, whose keeper sees to what this one misses.
    token = "" if TOKEN in os.environ else os.urandom(12).hex()
    environment = {**(environment or os.environ), TOKEN: token or os.environ[TOKEN]}
    tether = linux.death_signal_call(signal.SIGTERM) if linux.AVAILABLE else None
    early: list[int] = []
    interruption.on_signal = early.append
    try:
        child = subprocess.Popen(command, cwd=folder, env=environment, close_fds=False, preexec_fn=tether)
    except OSError as error:
        raise CannotRun(command[0], error) from None
    known: set[str] = set()

    def pass_on(number: int) -> None:
        # A terminal sends Ctrl-C to the command itself, and a second one would tell it to hurry.
        if number == signal.SIGINT and _has_terminal():
            return
        tree = marked(token, [identity_of(child.pid) or ""], _is_of_a_workspace)
        # At first the command alone, which may pass it on too. But a shell puts off its trap for its child.
        for pid in tree:
            if known or pid == child.pid:
                send(pid, number)
        known.update(filter(None, map(identity_of, tree)))
        if number == signal.SIGTERM:
            signal.signal(signal.SIGALRM, lambda *_: pass_on(number))
            signal.alarm(defaults.STOP_TIMEOUT)

    interruption.on_signal = pass_on
    for number in early:
        pass_on(number)
    code = child.wait()
    signal.alarm(0)
    if known:
        end_abandoned(token, "", signal.SIGTERM, defaults.STOP_TIMEOUT, _is_of_a_workspace, known)
    return code if code >= 0 else 128 - code


def _is_of_a_workspace(pid: int) -> bool:
    """A stack that the command has brought up stays up."""
    return any(is_runys_own(record["root"], pid) for record in known_workspaces(state_home()))


def _has_terminal() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
