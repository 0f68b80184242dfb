"""The processes that a keeper answers for: its child, and all that descend from it."""

from __future__ import annotations

import os
import signal
import subprocess

from runy import linux
from runy.pacing import Pace
from runy.store.identity import identity_of, live_pid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

    IsGuest = Callable[[int], bool]
    """Tells a keeper or daemon of the workspace that a child's call of runy started. It is not the run's."""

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


def session_of(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except (ProcessLookupError, PermissionError):
        return None


def marked(token: str, known: Iterable[str], is_guest: IsGuest, sessions: Collection[int] = ()) -> list[int]:
    """The live processes that bear the token, are `known` or in the `sessions`, with their descendants."""
    import psutil

    found = {pid for identity in known if (pid := live_pid(identity))}
    offspring: dict[int, list[int]] = {}
    for process in map(_inspect, psutil.pids()):
        if process and process[0] != os.getpid():
            pid, parent, its_token = process
            offspring.setdefault(parent, []).append(pid)
            if (token and its_token == token) or (sessions and session_of(pid) in sessions):
                found.add(pid)
    return _without_guests(found, lambda pid: offspring.get(pid, ()), is_guest)


def _inspect(pid: int) -> tuple[int, int, str | None] | None:
    import psutil

    try:
        process = psutil.Process(pid)
        parent = process.ppid()
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
    except psutil.Error:
        return None
    return pid, parent, _environment_of(pid).get(TOKEN)


def _environment_of(pid: int) -> dict[str, str]:
    import psutil

    try:
        return psutil.Process(pid).environ()
    except (psutil.Error, OSError):
        return {}


def has_variable(pid: int, name: str) -> bool:
    return name in _environment_of(pid)


def _without_guests(
    tops: Iterable[int], children: Callable[[int], Iterable[int]], is_guest: IsGuest
) -> list[int]:
    found = _with_descendants(tops, children)
    guests = set(
        _with_descendants((pid for pid in found if session_of(pid) == pid and is_guest(pid)), children)
    )
    return [pid for pid in found if pid not in guests]


def _with_descendants(tops: Iterable[int], children: Callable[[int], Iterable[int]]) -> list[int]:
    found = dict.fromkeys(sorted(tops))
    queue = list(found)
    for pid in queue:
        for child in children(pid):
            if child not in found:
                found[child] = None
                queue.append(child)
    return queue


def end_abandoned(
    token: str, child: str, first: int, timeout: float, is_guest: IsGuest, others: Iterable[str] = ()
) -> int:
    """Ends a run that no keeper has, with the signal `first` and then KILL. Returns how many there were."""
    known = {child, *others}
    pace = Pace(timeout, slowest=0.5)
    asked: set[int] = set()
    while members := marked(token, known, is_guest):
        known.update(filter(None, map(identity_of, members)))
        late = pace.expired
        for pid in members:
            if late or pid not in asked:
                send(pid, signal.SIGKILL if late else first if pid == live_pid(child) else signal.SIGTERM)
                send(pid, signal.SIGCONT)
        asked.update(members)
        pace.pause()
    return len(asked)


class Tree:
    """Starts and reaps a keeper's children. On Linux, orphaned descendants become its children too."""

    def __init__(self, token: str, is_guest: IsGuest) -> None:
        self.token = token
        self.exact = SUBREAPER is not None
        """Whether every process's end is signalled. If not, somebody has to look again."""
        self.on_orphan_exit: Callable[[int, int], None] = lambda pid, code: None
        self._is_guest = is_guest
        self._started: dict[int, tuple[subprocess.Popen[bytes], Callable[[int], None]]] = {}
        self._childless = True
        self._seen: set[str] = set()
        self._sessions: set[int] = set()
        if SUBREAPER:
            SUBREAPER()

    def spawn(self, argv: list[str], env: dict[str, str], on_exit: Callable[[int], None], **how: Any) -> int:
        """`on_exit` gets the exit code, or minus the fatal signal."""
        process = subprocess.Popen(argv, env={**env, TOKEN: self.token}, **how)
        self._started[process.pid] = process, on_exit
        self._childless = False
        return process.pid

    def claim_session(self, pid: int) -> None:
        """Counts in all who stay in the session that a child leads, whatever their environment."""
        if not self.exact:
            self._sessions.add(pid)

    def reap(self, on_suspended: Callable[[int], None]) -> None:
        """`on_suspended` gets a process group that the terminal has stopped."""
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG | os.WUNTRACED)
            except ChildProcessError:
                self._childless = True
                return
            if not pid:
                return
            if os.WIFSTOPPED(status):
                if os.WSTOPSIG(status) != signal.SIGSTOP:
                    on_suspended(group_of(pid) or pid)
            elif pid in self._started:
                process, on_exit = self._started.pop(pid)
                process.returncode = os.waitstatus_to_exitcode(status)
                on_exit(process.returncode)
            else:
                self.on_orphan_exit(pid, os.waitstatus_to_exitcode(status))

    def members(self, sparing_groups: Collection[int | None] = ()) -> list[int]:
        """The live processes, parents first."""
        if self.exact:
            found = _without_guests(linux.children(os.getpid()), linux.children, self._is_guest)
        else:
            # One search can miss a process whose parent forks and exits during it.
            found = self._search() or self._search()
        return [pid for pid in found if group_of(pid) not in sparing_groups]

    def _search(self) -> list[int]:
        known = [*self._seen, *filter(None, map(identity_of, self._started))]
        found = marked(self.token, known, self._is_guest, {os.getpid(), *self._sessions})
        self._seen = set(filter(None, map(identity_of, found)))
        # The number of a session that has emptied may go to a stranger.
        self._sessions.intersection_update(map(session_of, found))
        return found

    def empty(self) -> bool:
        return (self.exact and self._childless) or not (self._started or self.members())

    def signal_all(self, number: int, sparing_groups: Collection[int | None] = ()) -> None:
        if not (self.exact and self._childless):
            for pid in self.members(sparing_groups):
                send(pid, number)
                send(pid, signal.SIGCONT)
