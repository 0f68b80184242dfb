"""Hears of changes to files through watchfiles, on a thread. What it reports are only hints."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from runy.documents.ancestry import lineage
from runy.extensions import compiled_module

if TYPE_CHECKING:
    from watchfiles._rust_notify import RustNotify

_STEP_MS = 20
"""A batch ends when a step brings nothing new. Shorter steps cost idle CPU, since watchfiles polls."""
_LONGEST_BATCH_MS = 100
_LOOK_UP_MS = 200
"""How often it looks for new folders to watch. watchfiles' stop event would drop the changes in hand."""
_MODIFIED = 2
_OPEN_ATTEMPTS = 10
_RETRY_SECONDS = 5.0


class Follower:
    """Watches each folder without its subfolders, so that one like `node_modules` costs nothing."""

    def __init__(self, poke: Callable[[], None]) -> None:
        self._poke = poke
        self._lock = threading.Lock()
        self._outdated = threading.Event()
        self._wanted: frozenset[str] = frozenset()
        self._hints: set[str] | None = set()
        self.refusal: str | None = None
        """Why the system won't watch the folders."""

    def watch(self, folders: set[str]) -> None:
        if folders != self._wanted:
            self._wanted = frozenset(folders)
            self._outdated.set()

    def start(self) -> None:
        """Its first report is that anything may have changed."""
        threading.Thread(target=self._follow, daemon=True).start()

    def take(self) -> set[str] | None:
        """The paths that may have changed; None if any may have."""
        with self._lock:
            hints, self._hints = self._hints, set()
        return hints

    def _report(self, paths: set[str] | None) -> None:
        with self._lock:
            self._hints = None if paths is None or self._hints is None else self._hints | paths
        self._poke()

    def _follow(self) -> None:
        notify: RustNotify | None = None
        watched: frozenset[str] = frozenset()
        while True:
            self._outdated.clear()
            wanted = self._wanted
            successor = self._open(wanted)
            if notify:
                # Only now, so that no moment is left unwatched.
                watched -= self._listen(notify, watched, step_ms=1, timeout_ms=1)
                notify.close()
                if successor is None:
                    # The two together may have been over the system's limit.
                    successor, watched = self._open(wanted), frozenset()
            notify = successor
            if notify is None:
                watched = frozenset()
                self._report(None)
                self._outdated.wait(_RETRY_SECONDS if wanted else None)
                continue
            # What happened in a folder before it was watched is found by looking at it.
            self._report(set(wanted - watched) if watched else None)
            watched = wanted
            while not self._outdated.is_set():
                if replaced := self._listen(notify, watched, _STEP_MS, _LOOK_UP_MS):
                    watched -= replaced
                    break

    def _open(self, folders: frozenset[str]) -> RustNotify | None:
        watcher: type[RustNotify] = compiled_module("watchfiles", "_rust_notify").RustNotify
        refusal = None
        for _ in range(_OPEN_ATTEMPTS if folders else 0):
            # Asked to ignore what it may not read, watchfiles ignores the system's limits too.
            paths = [path for path in folders if os.access(path, os.R_OK) and _is_utf8(path)]
            try:
                notify = watcher(paths, False, False, 0, False, False)
            except (OSError, RuntimeError) as error:
                if isinstance(error, FileNotFoundError) or not all(map(os.path.isdir, paths)):
                    continue
                refusal = str(error).partition(" about [")[0]
                break
            self.refusal = None
            return notify
        self.refusal = refusal
        return None

    def _listen(
        self, notify: RustNotify, watched: frozenset[str], step_ms: int, timeout_ms: int
    ) -> frozenset[str]:
        """Reports one batch. Returns the watched folders that have gone silent, having been replaced."""
        try:
            changes = notify.watch(_LONGEST_BATCH_MS, step_ms, timeout_ms, None)
        except (OSError, RuntimeError):
            # A name that isn't UTF-8, or an overflow: the batch is lost, and the watcher is spent.
            return watched
        if isinstance(changes, str):
            return frozenset()
        self._report({path for _, path in changes})
        roots = {path for change, path in changes if change != _MODIFIED} & watched
        return (
            frozenset(path for path in watched if not roots.isdisjoint(lineage(path)))
            if roots
            else frozenset()
        )


def _is_utf8(path: str) -> bool:
    return path == path.encode(errors="replace").decode()
