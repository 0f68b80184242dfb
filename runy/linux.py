"""Everything that only Linux offers. Callers take a portable way when `AVAILABLE` is false."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from socket import socket

AVAILABLE = sys.platform == "linux" and not os.environ.get("RUNY_PORTABLE")

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def boot_id() -> str:
    with open("/proc/sys/kernel/random/boot_id", "rb") as file:
        return file.read().decode().strip()


def start_ticks(pid: int) -> str | None:
    """When a live process started, in ticks since boot, which setting the clock doesn't move."""
    try:
        fd = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
        try:
            fields = os.read(fd, 1024).rpartition(b") ")[2].split(b" ", 20)
        finally:
            os.close(fd)
    except OSError:
        return None
    return None if fields[0] in b"ZX" else fields[19].decode()


def lists_children() -> bool:
    """Whether this kernel was built with the list that `children` reads."""
    return AVAILABLE and os.path.exists("/proc/thread-self/children")


def children(pid: int) -> list[int]:
    found: list[int] = []
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return found
    for thread in threads:
        try:
            with open(f"/proc/{pid}/task/{thread}/children", "rb", buffering=0) as file:
                found += map(int, file.readall().split())
        except OSError:
            continue
    return found


def subreaper_call() -> Callable[[], object]:
    """A call that makes its process inherit orphaned descendants."""
    return _prctl_call(_PR_SET_CHILD_SUBREAPER, 1)


def death_signal_call(number: int) -> Callable[[], object]:
    """A call that has its process sent this signal when its parent dies."""
    return _prctl_call(_PR_SET_PDEATHSIG, number)


def _prctl_call(option: int, value: int) -> Callable[[], object]:
    """Look it up once, before forking."""
    import ctypes

    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(option, value, 0, 0, 0)


def widen_pipe(fd: int, size: int) -> None:
    import fcntl

    try:
        fcntl.fcntl(fd, fcntl.F_SETPIPE_SZ, size)
    except PermissionError:
        return  # The user's allowance of pipe memory is spent, and the usual size works too.


def peer_uid(connection: socket) -> int:
    from socket import SO_PEERCRED, SOL_SOCKET

    return memoryview(connection.getsockopt(SOL_SOCKET, SO_PEERCRED, 12)).cast("I")[1]


def kernel_table(name: str) -> list[bytes]:
    """The lines of a file such as `net/tcp`; none where there is no such table."""
    if not AVAILABLE:
        return []
    try:
        with open(f"/proc/{name}", "rb") as file:
            return file.readlines()
    except OSError:
        return []


def open_descriptors() -> list[int]:
    return [int(name) for name in os.listdir("/proc/self/fd")]
