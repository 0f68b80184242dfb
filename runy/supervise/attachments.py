"""The keeper's side of `runy attach`.

A visitor is handed the child's input as a descriptor, and is sent a copy of the output.
"""

from __future__ import annotations

import socket
from contextlib import suppress

from runy.errors import RunyError
from runy.store.files import remove
from runy.store.sockets import same_user, socket_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.supervise.background import Sleeper

_REPLAY_BYTES = 2048


class Attachments:
    def __init__(self, sleeper: Sleeper) -> None:
        self._sleeper = sleeper
        self._path: str | None = None
        self._input = -1
        self._visitors: list[socket.socket] = []
        self._recent = b""

    def offer(self, input: int, root: str, keeper_pid: int) -> None:
        """Starts to listen. Where that can't be done safely, `attach` says why."""
        if input != self._input:
            self._input = input
            for visitor in self._visitors[:]:
                self._drop(visitor)
        if self._path is None:
            with suppress(OSError, RunyError):
                path = socket_path(root, keeper_pid)
                remove(path)
                listener = socket.socket(socket.AF_UNIX)
                listener.bind(path)
                listener.listen()
                self._path, self._listener = path, listener
                self._sleeper.add(listener.fileno(), lambda: self._accept(listener))

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            visitor, _ = listener.accept()
            if not same_user(visitor):
                visitor.close()
                return
            visitor.setblocking(False)
            socket.send_fds(visitor, [b"\0"], [self._input])
            self._visitors.append(visitor)
            self._sleeper.add(visitor.fileno(), lambda: self._drop(visitor))
            whole = len(self._recent) < _REPLAY_BYTES
            visitor.send(self._recent if whole else self._recent.partition(b"\n")[2])

    def _drop(self, visitor: socket.socket) -> None:
        self._visitors.remove(visitor)
        self._sleeper.drop(visitor.fileno())
        visitor.close()

    def show(self, chunk: bytes) -> None:
        """A visitor that can't keep up misses output; the child never waits for it."""
        self._recent = (self._recent + chunk[-_REPLAY_BYTES:])[-_REPLAY_BYTES:]
        for visitor in self._visitors:
            with suppress(OSError):
                visitor.send(chunk)

    def close(self) -> None:
        if self._path:
            remove(self._path)
            self._path = None
            self._sleeper.drop(self._listener.fileno())
            self._listener.close()
