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
from runy.supervise.tree import end_abandoned, marked


def run_to_its_end(
    command: list[str],
    folder: str | None,
    environment: Mapping[str, str] | None,
    interruption: Interruption,
    root: str,
) -> int:
    """Returns its exit code. A signal is passed on, and what descended from it then does not outlast it."""
    require_program(command)
    try:
        child = subprocess.Popen(command, cwd=folder, env=environment, close_fds=False)
    except OSError as error:
        raise CannotRun(command[0], error) from None
    descendants: set[str] = set()
    is_guest = partial(is_runys_own, root)

    def pass_on(number: int) -> None:
        # A terminal sends Ctrl-C to the command itself, and a second one would tell it to hurry.
        if number != signal.SIGINT or not _has_terminal():
            tree = marked("", [identity_of(child.pid) or ""], is_guest)
            descendants.update(filter(None, map(identity_of, tree)))
            child.send_signal(number)

    interruption.on_signal = pass_on
    code = child.wait()
    if descendants:
        end_abandoned("", "", signal.SIGTERM, defaults.STOP_TIMEOUT, is_guest, descendants)
    return code if code >= 0 else 128 - code


def _has_terminal() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
