"""The files that resources watch. Resources that watch the same ones share the work."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Any, NamedTuple

from runy.durations import seconds
from runy.kinds.interface import Watch, Watched
from runy.lists import as_list
from runy.reconcile.bursts import Burst
from runy.reconcile.ledger import Ledger

_NAMED_CHANGES = 100


class Patterns(NamedTuple):
    folder: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]


class _Watch:
    def __init__(self, patterns: Patterns, saved: dict[str, Any]) -> None:
        from runy.documents.fileset import FileSet
        from runy.documents.globs import Globs

        self.patterns = patterns
        self.files = FileSet(Globs(*patterns), saved)
        self.changed: dict[str, dict[str, None]] = {}
        """By resource: the files that changed since it last acted."""
        self.bursts: dict[str, Burst] = {}
        self.changed_ns: int = saved.get("changed_ns", 0)
        self.unsaved = False
        self.scanned = True
        """Whether the last change was found by looking at everything."""

    def record(self, paths: list[str]) -> None:
        self.unsaved = True
        for path in paths:
            try:
                self.changed_ns = max(self.changed_ns, os.stat(path).st_ctime_ns)
            except OSError:
                continue
        names = [os.path.relpath(path, self.patterns.folder) for path in paths[:_NAMED_CHANGES]]
        for changed in self.changed.values():
            changed.update(dict.fromkeys(names[: _NAMED_CHANGES - len(changed)]))


class Watches:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._watches: dict[Patterns, _Watch] = {}
        self._of: dict[str, _Watch] = {}
        self._occasions: dict[str, str] = {}
        self.folders_changed = False

    def look(self, id: str, watch: Watch | None, *, content: bool) -> Watched | None:
        """Has the resource watch these files from now on. Raises ValueError at a bad glob."""
        if watch is None:
            self.drop(id)
            return None
        folder, keys = watch
        include, exclude = (tuple(as_list(keys.get(key))) for key in ("include", "exclude"))
        shared = self._subscribe(id, Patterns(folder, include, exclude))
        burst, quiet = shared.bursts[id], seconds(keys["debounce"]) if "debounce" in keys else None
        wait = burst.remaining(quiet)
        # watchfiles drops what happens between two batches, and a large burst spans several.
        if not wait and burst.end() and not shared.scanned and self._take(shared, None):
            wait = burst.remaining(quiet)
        if wait:
            self._ledger.look_again(id, wait)
            self._ledger.debouncing.add(id)
        digest = shared.files.content() if content and not wait else ""
        return Watched(shared.files.stamp, digest, tuple(shared.changed[id]), shared.changed_ns, wait > 0)

    def _subscribe(self, id: str, patterns: Patterns) -> _Watch:
        if id in self._of and self._of[id].patterns == patterns:
            return self._of[id]
        self.drop(id)
        new = patterns not in self._watches
        if new:
            saved = self._ledger.entry(id).files.memo("files", {"changed_ns": int})
            self._watches[patterns] = _Watch(patterns, saved)
        shared = self._of[id] = self._watches[patterns]
        shared.changed[id] = dict(next(iter(shared.changed.values()), {}))
        shared.bursts[id] = Burst(patterns.folder)
        if new:
            self.folders_changed = True
            if changed := shared.files.scan():
                shared.record(changed)
        return shared

    def rescan(self, id: str, occasion: str | None) -> None:
        """Looks at all of the resource's files: once for each occasion, and with None in any case."""
        if id in self._of and (occasion is None or self._occasions.get(id) != occasion):
            self._take(self._of[id], None)
        if occasion:
            self._occasions[id] = occasion

    def acted(self, id: str) -> None:
        if id in self._of:
            self._of[id].changed[id].clear()

    def drop(self, id: str) -> None:
        self._occasions.pop(id, None)
        if shared := self._of.pop(id, None):
            self._save(shared)
            del shared.changed[id], shared.bursts[id]
            if not shared.changed:
                del self._watches[shared.patterns]
                self.folders_changed = True

    def notice(self, hints: Collection[str] | None) -> None:
        """Looks at these paths, or with None at everything, and has the resources concerned visited."""
        for shared in self._watches.values():
            self._take(shared, hints)

    def _take(self, shared: _Watch, hints: Collection[str] | None) -> bool:
        folders = len(shared.files.folders)
        changed = shared.files.scan() if hints is None else shared.files.notice(hints)
        shared.scanned = hints is None or (shared.scanned and not changed)
        renamed = hints is None or not shared.files.folders.isdisjoint(hints)
        self.folders_changed |= renamed or folders != len(shared.files.folders)
        if changed:
            shared.record(changed)
            for id, burst in shared.bursts.items():
                burst.add(changed)
                self._ledger.look_again(id, 0)
        return bool(changed)

    def folders(self) -> set[str]:
        return set().union(*(shared.files.folders for shared in self._watches.values()))

    def save(self) -> None:
        """Lets the next program name the files that changed, and hash only those."""
        for shared in self._watches.values():
            self._save(shared)

    def _save(self, shared: _Watch) -> None:
        if shared.unsaved and not self._ledger.dry:
            shared.unsaved = False
            saved = {**shared.files.dump(), "changed_ns": shared.changed_ns}
            self._ledger.store.resource(next(iter(shared.changed))).write_memo(saved, "files")
