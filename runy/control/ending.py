"""Ends a workspace's programs without a pass: when its disk is full, or its folder is no longer there."""

from __future__ import annotations

import os

from runy.pacing import Pace
from runy.store.locks import holder, note_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from runy.store.workspace import Store

STOP_TIMEOUT = 900.0
_LOOK_SECONDS = 1.0


class StopPace(Pace):
    """Waiting for keepers, with a look now and then at what may hold them up."""

    def __init__(self, store: Store, ids: Collection[str] | None = None) -> None:
        """Without `ids`, it is for all keepers."""
        super().__init__(STOP_TIMEOUT)
        self._store, self._ids = store, ids
        self._next_look = _LOOK_SECONDS

    def pause(self, waiting_for: str = "") -> None:
        if self.elapsed > self._next_look:
            self._next_look = self.elapsed + _LOOK_SECONDS
            self._store.urge(self._store.ids_in("keepers") if self._ids is None else self._ids)
        super().pause(waiting_for)


def terminate_all(store: Store) -> None:
    from contextlib import suppress
    from signal import SIGTERM

    from runy.supervise.tenure import clear_up_after

    processes = [store.resource(id) for id in store.ids_in("keepers")]
    for group in ([store.second_daemon_lock], [files.second_lock for files in processes]):
        for pid in filter(None, map(holder, group)):
            with suppress(ProcessLookupError):
                os.kill(pid, SIGTERM)
        pace = StopPace(store)
        while any(map(holder, group)):
            pace.pause("the processes to stop")
    for files in processes:
        applied = files.applied()
        clear_up_after(store.root, note_in(files.second_lock), applied["spec"] if applied else {})


def prepare(store: Store) -> None:
    """Makes the store's folders. If its checkout was moved, what ran under the old name ends first."""
    if former := store.former_self():
        terminate_all(former)
    store.create()
