"""The processes that a keeper answers for: its child, and all that descend from it."""

from __future__ import annotations

import os
import signal
import subprocess
import time

from runy import linux
from runy.store.identity import identity_of, live_pid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

TOKEN = "RUNY_RUN"
"""The variable by which a run's processes are known when their keeper isn't there to inherit them."""

SUBREAPER = linux.subreaper_call() if linux.lists_children() else None


def send(pid: int, number: int) -> None:
    """Signals a process, or with a negative pid its group."""
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return


def group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except ProcessLookupError:
        return None


def marked(token: str, known: Iterable[str]) -> list[int]:
    """Every live process that bears the token, is one of the `known` identities, or descends from either."""
    import psutil

    found = {pid for identity in known if (pid := live_pid(identity))}
    offspring: dict[int, list[int]] = {}
    for process in map(_inspect, psutil.pids()):
        if process and process[0] != os.getpid():
            pid, parent, its_token = process
            offspring.setdefault(parent, []).append(pid)
            if its_token == token:
                found.add(pid)
    return _with_descendants(found, lambda pid: offspring.get(pid, ()))


def _inspect(pid: int) -> tuple[int, int, str | None] | None:
    import psutil

    try:
        process = psutil.Process(pid)
        parent = process.ppid()
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
    except psutil.Error:
        return None
    try:
        return pid, parent, process.environ().get(TOKEN)
    except (psutil.Error, OSError):
        return pid, parent, None


def _with_descendants(tops: Iterable[int], children: Callable[[int], Iterable[int]]) -> list[int]:
    found = dict.fromkeys(sorted(tops))
    queue = list(found)
    for pid in queue:
        for child in children(pid):
            if child not in found:
                found[child] = None
                queue.append(child)
    return queue


def end_abandoned(token: str, child: str, first: int, timeout: float) -> int:
    """Ends what a killed keeper left, with the signal `first` and then KILL. Returns how many there were."""
    known = {child}
    deadline = time.monotonic() + timeout
    asked: set[int] = set()
    while members := marked(token, known):
        known.update(filter(None, map(identity_of, members)))
        late = time.monotonic() > deadline
        for pid in members:
            if late or pid not in asked:
                send(pid, signal.SIGKILL if late else first if pid == live_pid(child) else signal.SIGTERM)
                send(pid, signal.SIGCONT)
        asked.update(members)
        time.sleep(0.01)
    return len(asked)


class Tree:
    """Starts and reaps a keeper's children. On Linux, orphaned descendants become its children too."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.exact = SUBREAPER is not None
        """Whether every process's end is signalled. If not, somebody has to look again."""
        self._started: dict[int, tuple[subprocess.Popen[bytes], Callable[[int], None]]] = {}
        self._seen: set[str] = set()
        self.last_orphan_code = 0
        if SUBREAPER:
            SUBREAPER()

    def spawn(self, argv: list[str], env: dict[str, str], on_exit: Callable[[int], None], **how: Any) -> int:
        """`on_exit` gets the exit code, or minus the fatal signal."""
        process = subprocess.Popen(argv, env={**env, TOKEN: self.token}, **how)
        self._started[process.pid] = process, on_exit
        return process.pid

    def reap(self) -> None:
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG | os.WUNTRACED)
            except ChildProcessError:
                return
            if not pid:
                return
            if os.WIFSTOPPED(status):
                # It used the terminal before it was handed over, or got a Ctrl-Z that no shell will undo.
                if os.WSTOPSIG(status) != signal.SIGSTOP:
                    send(-(group_of(pid) or pid), signal.SIGCONT)
            elif pid in self._started:
                process, on_exit = self._started.pop(pid)
                process.returncode = os.waitstatus_to_exitcode(status)
                on_exit(process.returncode)
            else:
                self.last_orphan_code = os.waitstatus_to_exitcode(status)

    def members(self, sparing_groups: Collection[int | None] = ()) -> list[int]:
        """The live processes, parents first."""
        if self.exact:
            found = _with_descendants(linux.children(os.getpid()), linux.children)
        else:
            found = marked(self.token, [*self._seen, *filter(None, map(identity_of, self._started))])
            self._seen = set(filter(None, map(identity_of, found)))
        return [pid for pid in found if group_of(pid) not in sparing_groups]

    def empty(self) -> bool:
        if not self.exact:
            return not self._started and not self.members()
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return True
        return False

    def signal_all(self, number: int, sparing_groups: Collection[int | None] = ()) -> None:
        if not self.empty():
            for pid in self.members(sparing_groups):
                send(pid, number)
                send(pid, signal.SIGCONT)
