"""A keeper's hold on its resource: two locks, and the notes that let a successor clear up after it."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial

from runy.errors import RunyError
from runy.store.files import remove
from runy.store.identity import identity_of, own_identity, wake
from runy.store.locks import Lock, holder
from runy.store.sockets import socket_path
from runy.store.workspace import Store
from runy.supervise.run import stop_signal, stop_timeout
from runy.supervise.tree import end_abandoned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import Spec
    from runy.store.resource import ResourceFiles


def is_runys_own(root: str, pid: int) -> bool:
    """Whether a process is this workspace's daemon, or one of its keepers."""
    try:
        return os.path.exists(socket_path(root, pid)) or Store(root).daemon() == pid
    except (OSError, RunyError):
        return False


def clear_up_after(root: str, note: list[str], spec: Spec) -> int | None:
    """Ends what the keeper that left this note left. Returns how many processes; None if it left in order."""
    if len(note) < 2:
        return None
    with suppress(OSError, ValueError, RunyError):
        remove(socket_path(root, int(note[0].partition(" ")[0])))
    token, child = note[1].strip(), "".join(note[2:])
    return end_abandoned(token, child, stop_signal(spec), stop_timeout(spec), partial(is_runys_own, root))


class Tenure:
    def __init__(self, files: ResourceFiles, lock: Lock) -> None:
        """`lock` is the resource's, already taken."""
        self._files = files
        self._lock = lock
        self._second = Lock(files.second_lock)
        self._identity = own_identity()
        self.token = os.urandom(12).hex()

    def begin(self) -> None:
        """Waits for a keeper from before `.runy/` was deleted, which holds only the second lock."""
        self._lock.write(self._identity, *self._lock.note()[1:3])
        if not self._second.take(wait=False):
            wake(holder(self._second.path))
            self._second.take(wait=True)

    def clear_up(self, spec: Spec) -> int | None:
        """Takes over from a predecessor, as `clear_up_after` does."""
        self._files.write_pid("keeper.pid", None)
        ended = self.end_noted_runs(spec)
        self._note(self.token)
        return ended

    def end_noted_runs(self, spec: Spec) -> int | None:
        """Either lock's note will do, since either folder may have been deleted."""
        root = self._files.store.root
        notes = {tuple(note[1:]): note for note in (self._lock.note(), self._second.note())}
        counts = [count for note in notes.values() if (count := clear_up_after(root, note, spec)) is not None]
        return sum(counts) if counts else None

    def _note(self, *run: str) -> None:
        for lock in (self._second, self._lock):
            lock.write(self._identity, *run)

    def record_child(self, pid: int) -> None:
        with suppress(OSError):
            self._note(self.token, identity_of(pid) or "")

    def advertise(self) -> None:
        if not os.path.exists(f"{self._files.folder}/keeper.pid"):
            with suppress(OSError):
                self._files.write_pid("keeper.pid", os.getpid())

    def in_place(self) -> bool:
        """False once `.runy/` or the state folder was deleted or moved."""
        return self._lock.in_place() and self._second.in_place()

    def repair(self) -> bool:
        """Returns whether a note was damaged, in which case a wake-up may have missed this keeper."""
        return self._lock.repair() | self._second.repair()

    def end(self) -> None:
        if self._lock.in_place():
            self._files.write_pid("keeper.pid", None)
        self._second.clear()
        self._lock.clear()
        self._second.release()
        self._lock.release()

    def resume(self) -> bool:
        """Takes the locks again, unless a successor has."""
        taken = self._lock.take(wait=False)
        if taken:
            self.begin()
        return taken
