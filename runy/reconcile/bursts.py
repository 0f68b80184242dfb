"""Tells when a burst of changes to files is over.

One file saved in place needs no wait beyond the quiet that the follower has already seen. Anything that
looks like the start of something larger gets a longer one.
"""

from __future__ import annotations

import os
import time
from collections.abc import Collection

from runy.documents.ancestry import git_folder, nearest

_FEW = 3
_LONG_QUIET = 0.2
_LONGEST = 10.0
"""A burst ends after this long, or files that never come to rest would hold a restart for ever."""
_GIT_POLL = 0.03
_STILL_WRITING = 0.012


def _quiet_for(path: str, while_blank: float) -> float:
    try:
        found = os.stat(path)
    except OSError:
        return while_blank
    if found.st_size == 0:
        return while_blank
    # watchfiles takes further writes to one file for quiet.
    return _LONG_QUIET if 0 <= time.time() - found.st_ctime < _STILL_WRITING else 0.0


class Burst:
    def __init__(self, folder: str, while_blank: float = _LONG_QUIET) -> None:
        """`while_blank` is the quiet to wait for while a file is missing or empty."""
        self._while_blank = while_blank
        self._folder = folder
        self._first: float | None = None
        self._last = 0.0
        self._paths: set[str] = set()
        self._quiet = 0.0
        self._git_seen = False

    def add(self, paths: Collection[str]) -> None:
        now = time.monotonic()
        if self._first is None or now - self._last > _LONGEST:
            self._first, self._paths, self._git_seen = now, set(), False
        self._last = now
        if len(self._paths) <= _FEW:
            self._paths.update(paths)
        many = len(self._paths) > _FEW
        self._quiet = (
            _LONG_QUIET if many else max(_quiet_for(path, self._while_blank) for path in self._paths)
        )

    def remaining(self, quiet: float | None = None) -> float:
        """Seconds until it should be asked again; 0 when the burst is over. `quiet` is the user's own."""
        if self._first is None:
            return 0.0
        now = time.monotonic()
        if now - self._first > max(_LONGEST, 10 * (quiet or 0)):
            return 0.0
        if self._git_is_writing():
            self._last, self._git_seen = now, True
            return _GIT_POLL
        if quiet is None:
            # After git lets go, its last changes are still on their way here.
            quiet = max(self._quiet, 2 * _GIT_POLL * self._git_seen)
        return max(0.0, self._last + quiet - now)

    def end(self) -> bool:
        """Returns whether it was a large one."""
        large, self._first = self._first is not None and len(self._paths) > _FEW, None
        return large

    def _git_is_writing(self) -> bool:
        """It holds this lock while it rewrites a checkout. An old one is a leftover."""
        top = nearest(self._folder, ".git")
        try:
            return (
                top is not None and time.time() - os.stat(f"{git_folder(top)}/index.lock").st_mtime < _LONGEST
            )
        except OSError:
            return False
