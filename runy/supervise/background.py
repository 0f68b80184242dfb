"""How daemons and keepers leave their caller, and how they sleep until something happens."""

from __future__ import annotations

import os
import select
import signal
from functools import cache

from runy import linux
from runy.extensions import compiled_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_LEAVE = (signal.SIGTERM, signal.SIGINT)


def fork_detached(main: Callable[[], object], keep: Iterable[int] = ()) -> int:
    """Runs `main` in a new session, with none of the caller's descriptors or signal settings but `keep`."""
    ignored = _ignored_signals()
    pid = os.fork()
    if pid:
        return pid
    code = 1
    try:
        os.setsid()
        os.chdir("/")
        signal.set_wakeup_fd(-1)
        _close_descriptors(set(keep))
        for number in ignored:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        main()
        code = 0
    finally:
        os._exit(code)


def exit_code_of(pid: int) -> int | None:
    """Of one from `fork_detached`: None while it runs, minus the fatal signal, and 0 once it is reaped."""
    try:
        ended, status = os.waitpid(pid, os.WNOHANG)
    except ChildProcessError:
        return 0
    return os.waitstatus_to_exitcode(status) if ended else None


@cache
def _ignored_signals() -> list[int]:
    """Those that the caller left ignored. Python ignores two itself, which `Popen` restores for a child."""
    numbers = signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}
    return [number for number in numbers if signal.getsignal(number) is signal.SIG_IGN]


def _close_descriptors(keep: set[int]) -> None:
    for fd in linux.open_descriptors() if linux.AVAILABLE else map(int, os.listdir("/dev/fd")):
        if fd not in keep:
            os.closerange(fd, fd + 1)
    for _ in range(3):
        os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)


def set_title(title: str) -> None:
    """What `ps` and `top` show, since a forked program would bear its parent's command line."""
    os.environ["SPT_NOENV"] = "1"  # A longer title would overwrite the environment that marks a run.
    compiled_module("setproctitle", "_setproctitle").setproctitle(title)
    del os.environ["SPT_NOENV"]


class Sleeper:
    """Sleeps until a signal, a readable descriptor, a `poke` from a thread, or a timeout."""

    def __init__(self, *looks: signal.Signals) -> None:
        self.leaving = False
        """Whether TERM or INT has arrived."""
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)
        self._readers: dict[int, Callable[[], object]] = {}
        signal.set_wakeup_fd(self._waker, warn_on_full_buffer=False)
        for number in (*looks, *_LEAVE):
            signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, frame: object) -> None:
        self.leaving |= number in _LEAVE

    def add(self, fd: int, on_readable: Callable[[], object]) -> None:
        self._readers[fd] = on_readable

    def drop(self, fd: int) -> None:
        del self._readers[fd]

    def poke(self) -> None:
        try:
            os.write(self._waker, b"\0")
        except BlockingIOError:
            return  # It has plenty to wake up for.

    def sleep(self, seconds: float | None) -> bytes:
        """Returns the numbers of the signals that arrived."""
        signals = b""
        timeout = None if seconds is None else max(0.0, seconds)
        # Not `poll`, which fails on macOS's terminals.
        for fd in select.select([self._woken, *self._readers], (), (), timeout)[0]:
            if fd == self._woken:
                signals = os.read(fd, 4096)
            elif fd in self._readers:
                self._readers[fd]()
        return signals
