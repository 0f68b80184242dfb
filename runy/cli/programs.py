"""Runs a user's program with the signal settings that it would have had from a shell."""

from __future__ import annotations

import os
import signal
from collections.abc import Mapping
from typing import NoReturn

from runy.errors import RunyError, UsageError


class CannotRun(RunyError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"can't run {program}: {error.strerror}")
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126


def require_program(argv: list[str]) -> None:
    if not argv[0]:
        raise UsageError("the command's first word is empty; is a variable unset?")


def become(argv: list[str], environment: Mapping[str, str]) -> NoReturn:
    require_program(argv)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvpe(argv[0], argv, environment)
