"""Forks keepers from a process that has imported little, so that they share its pages and start quickly."""

from __future__ import annotations

import gc
import os
import signal
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from runy.store.events import append_events, event
from runy.store.identity import wake
from runy.store.journal import append_notes, note_lines
from runy.store.locks import Lock
from runy.supervise.background import Sleeper, fork_detached, set_title
from runy.supervise.due import needs_keeper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from runy.store.resource import ResourceFiles
    from runy.store.workspace import Store


_BATCH = 50


def start_keepers(processes: Sequence[ResourceFiles], epoch: str | None = None) -> dict[int, ResourceFiles]:
    """Forks a keeper for each process that needs one and has none. Returns them by pid.

    A caller that is no pass gives the workspace's epoch, so that a spec from before a `down` isn't started.
    """
    import runy.supervise.keeper  # noqa: F401 - before the fork, so that all keepers share it

    started = {}
    for first in range(0, len(processes), _BATCH):
        # Every page that is written between two forks gets copied, so the checks come first.
        with ExitStack() as locks:
            due = [
                (files, lock)
                for files in processes[first : first + _BATCH]
                if (lock := _claim(files, epoch, locks))
            ]
            gc.freeze()  # A collection in a keeper would write to every object.
            for files, lock in due:
                started[fork_detached(partial(_keep, files, lock), keep=[lock.fd])] = files
    return started


def _claim(files: ResourceFiles, epoch: str | None, locks: ExitStack) -> Lock | None:
    applied = files.applied()
    if applied and epoch and applied["epoch"] != epoch and not applied["hold"]:
        return None
    if files.keeper() or not needs_keeper(files, applied, files.status()):
        return None
    files.make_folder()
    lock = locks.enter_context(Lock(files.lock))
    return lock if lock.take(wait=False) else None


def _keep(files: ResourceFiles, lock: Lock) -> None:
    from runy.supervise.keeper import Keeper
    from runy.supervise.tenure import Tenure

    gc.set_threshold(700)  # A keeper has few objects, and memory matters more to it than time.
    set_title(f"runy-supervise {files.id}")
    try:
        Keeper(files, Tenure(files, lock)).serve()
    except Exception:
        report_crash(files.store, f"the keeper of {files.id}")
        raise


def report_crash(store: Store, who: str) -> None:
    """A program in the background has no terminal for its traceback."""
    from traceback import format_exc

    append_notes(store.journal, [note_lines(f"{who} hit an internal error:\n{format_exc()}")])


@contextmanager
def nursery_for(store: Store, *, wanted: bool = True) -> Iterator[Callable[[str], None] | None]:
    """Gives the call that has an id's keeper started. Enter it before importing anything heavy."""
    nursery = _Nursery(store) if wanted else None
    try:
        yield nursery.start if nursery else None
    finally:
        if nursery:
            nursery.close()


class _Nursery:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._fork()

    def _fork(self) -> None:
        orders, self._orders = os.pipe()
        self._pid = fork_detached(lambda: _serve(self._store, orders), keep=[orders])
        os.close(orders)

    def start(self, id: str) -> None:
        try:
            os.write(self._orders, f"{id}\n".encode())
        except BrokenPipeError:
            self.close()
            self._fork()
            os.write(self._orders, f"{id}\n".encode())

    def close(self) -> None:
        """Returns when every keeper that was asked for has been forked."""
        os.close(self._orders)
        try:
            os.waitpid(self._pid, 0)
        except ChildProcessError:
            return  # The caller ignores SIGCHLD, so it was reaped already.


def _serve(store: Store, orders: int) -> None:
    start_keepers(())  # It loads what keepers need, while the pass still reads the files.
    set_title("runy-supervise -")
    sleeper = Sleeper(signal.SIGCHLD)
    keepers: dict[int, ResourceFiles] = {}
    pending = b""

    def take_orders() -> None:
        nonlocal pending
        chunk = os.read(orders, 65536)
        sleeper.leaving |= not chunk
        *ids, pending = (pending + chunk).split(b"\n")
        try:
            keepers.update(start_keepers([store.resource(id.decode()) for id in ids]))
        except OSError as error:
            append_notes(store.journal, [note_lines(f"can't start a keeper: {error.strerror}")])

    sleeper.add(orders, take_orders)
    while not sleeper.leaving:
        sleeper.sleep(None)
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if (files := keepers.pop(ended[0], None)) and os.WIFSIGNALED(ended[1]):
                    append_events(store, [event(files.id, "lost")])
                store.wake_daemon()
    # The daemon has gone, so they have to look out for a deleted `.runy/` themselves.
    for pid in keepers:
        wake(pid)
