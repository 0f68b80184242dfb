"""Runs the command of `runy run`, as a part of the caller's own job."""

import os
import signal
import subprocess
from collections.abc import Mapping
from functools import partial

from runy import defaults
from runy.cli.interruption import Interruption
from runy.cli.programs import CannotRun, require_program
from runy.store.identity import identity_of
from runy.supervise.tenure import is_runys_own
from runy.supervise.tree import TOKEN, end_abandoned, marked, send


def run_to_its_end(
    command: list[str],
    folder: str | None,
    environment: Mapping[str, str] | None,
    interruption: Interruption,
    root: str,
) -> int:
    """Returns its exit code. A signal is passed on to all that descends from it, of which none then stays."""
    require_program(command)
    # Under a keeper the token is that of a larger run, whose keeper sees to what this one misses.
    token = "" if TOKEN in os.environ else os.urandom(12).hex()
    environment = {**(environment or os.environ), TOKEN: token or os.environ[TOKEN]}
    try:
        child = subprocess.Popen(command, cwd=folder, env=environment, close_fds=False)
    except OSError as error:
        raise CannotRun(command[0], error) from None
    signalled: set[str] = set()
    is_guest = partial(is_runys_own, root)

    def pass_on(number: int) -> None:
        # A terminal sends Ctrl-C to the command itself, and a second one would tell it to hurry.
        if number != signal.SIGINT or not _has_terminal():
            tree = marked(token, [identity_of(child.pid) or ""], is_guest)
            signalled.update(filter(None, map(identity_of, tree)))
            for pid in tree:
                send(pid, number)

    interruption.on_signal = pass_on
    code = child.wait()
    if signalled:
        end_abandoned(token, "", signal.SIGTERM, defaults.STOP_TIMEOUT, is_guest, signalled)
    return code if code >= 0 else 128 - code


def _has_terminal() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
