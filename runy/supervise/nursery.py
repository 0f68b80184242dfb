"""Forks keepers from a process that has imported little, so that they share its pages and start quickly."""

from __future__ import annotations

import gc
import os
import signal
from contextlib import contextmanager

from runy.store.events import append_events, event
from runy.store.journal import append_notes, note_lines
from runy.store.locks import Lock
from runy.supervise.background import Sleeper, fork_detached, set_title
from runy.supervise.due import needs_keeper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from runy.store.resource import ResourceFiles
    from runy.store.workspace import Store


def start_keeper(files: ResourceFiles, epoch: str | None = None) -> int | None:
    """Forks a keeper if the process needs one and has none, and returns its pid.

    A caller that is no pass gives the workspace's epoch, so that a spec from before a `down` isn't started.
    """
    from runy.supervise.keeper import Keeper
    from runy.supervise.tenure import Tenure

    def keep() -> None:
        gc.set_threshold(700)  # A keeper has few objects, and memory matters more to it than time.
        set_title(f"runy-supervise {files.id}")
        try:
            Keeper(files, Tenure(files, lock)).serve()
        except Exception:
            report_crash(files.store, f"the keeper of {files.id}")
            raise

    applied = files.applied()
    if applied and epoch and applied["epoch"] != epoch and not applied["hold"]:
        return None
    if files.keeper() or not needs_keeper(files, applied, files.status()):
        return None
    files.make_folder()
    with Lock(files.lock) as lock:
        if not lock.take(wait=False):
            return None
        # A collection in the keeper would write to every object, and so copy every page.
        gc.freeze()
        return fork_detached(keep, keep=[lock.fd])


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
    import runy.supervise.keeper  # noqa: F401 - loaded while the pass still reads the files

    set_title("runy-supervise -")
    sleeper = Sleeper(signal.SIGCHLD)
    keepers: dict[int, str] = {}
    pending = b""

    def take_orders() -> None:
        nonlocal pending
        chunk = os.read(orders, 65536)
        sleeper.leaving |= not chunk
        *ids, pending = (pending + chunk).split(b"\n")
        for id in map(bytes.decode, ids):
            try:
                if pid := start_keeper(store.resource(id)):
                    keepers[pid] = id
            except OSError as error:
                append_notes(store.journal, [note_lines(f"can't start a keeper for {id}: {error.strerror}")])

    sleeper.add(orders, take_orders)
    while not sleeper.leaving:
        sleeper.sleep(None)
        while keepers and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            id = keepers.pop(ended[0])
            if os.WIFSIGNALED(ended[1]):
                append_events(store, [event(id, "lost")])
            store.wake_daemon()
