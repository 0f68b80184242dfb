"""Tells a process from a stranger that was given its pid later.

An identity is the text `PID START BOOT`. Nothing is signalled without checking all three.
"""

from __future__ import annotations

import os
from functools import cache

from runy import linux


@cache
def boot_id() -> str:
    if linux.AVAILABLE:
        return linux.boot_id()
    return _started(1) or ""


def _started(pid: int) -> str | None:
    if linux.AVAILABLE:
        return linux.start_ticks(pid)
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else f"{process.create_time():.2f}"
    except psutil.Error:
        return None


def identity_of(pid: int) -> str | None:
    started = _started(pid)
    return started and f"{pid} {started} {boot_id()}"


def own_identity() -> str:
    return identity_of(os.getpid()) or ""


def live_pid(identity: str) -> int | None:
    """The pid of that very process, if it still lives."""
    pid = identity.partition(" ")[0]
    return int(pid) if pid.isdecimal() and len(pid) < 10 and identity_of(int(pid)) == identity else None


def wake(pid: int | None, *, resume: bool = False) -> bool:
    """Tells a daemon or a keeper to look at the files now. Any other process ignores SIGURG.

    `resume` also undoes a Ctrl-Z, for a caller that can't go on without it.
    """
    from signal import SIGCONT, SIGURG

    if pid is None:
        return False
    try:
        os.kill(pid, SIGURG)
        if resume:
            os.kill(pid, SIGCONT)
    except (ProcessLookupError, PermissionError):
        return False
    return True
