"""Remembers what each document's text was read as: while runy runs, and as JSON from one run to the next."""

import os
from collections.abc import Iterable
from typing import Any

from runy import KINDS, __version__
from runy.documents.model import Body, EnvFile, Fault, Namespace, Rejected, Settings, digest_of
from runy.shipped import shipped

_FORMAT = 1
_SPARE_CHARACTERS = 16_384


class Memory:
    def __init__(self, cache: object) -> None:
        self.readings: dict[str, Body | Rejected] = {}
        self.settings: Settings | None = None
        """The last good ones."""
        self.settings_digest = ""
        self.workspace_faults: tuple[str, tuple[Fault, ...]] = ("", ())
        """The digest of the last broken workspace file, and what is wrong with it."""
        self.places: dict[str, list[int]] = {}
        """Where the settings have the values that diagnostics are about."""
        self._stamp = _stamp()
        self._stored: dict[str, Any] = {}
        self._saved: set[str | int] = set()
        self._saved_workspace: list[Any] | None = None
        self._parsed = 0
        if isinstance(cache, dict) and cache.get("stamp") == self._stamp:
            self._restore(cache)

    def read(self, chunk: str) -> Body | Rejected:
        """Reads a text that isn't among `readings` yet."""
        key = digest_of(chunk.encode()) if self._stored else ""
        reading = _restored(self._stored.get(key), chunk)
        if reading is None:
            from runy.documents.parsing import read_resource

            reading = read_resource(chunk)
            self._parsed += len(chunk)
        else:
            self._saved.add(chunk)
        self.readings[chunk] = reading
        return reading

    def tidy(self, current: Iterable[str]) -> None:
        """Ends a load. Old readings stay a while, since a file that is being saved is briefly empty."""
        if len(self._stored) > len(self._saved):
            # No text equals a number, so this keeps the cache dirty until its stale entries are dumped.
            self._saved.add(0)
        self._stored = {}
        if self._parsed > _SPARE_CHARACTERS:
            self._parsed = 0
            self.readings = {chunk: self.readings[chunk] for chunk in current}

    def differs(self, current: Iterable[str]) -> bool:
        return self._saved_workspace != self._workspace() or self._saved != set(current)

    def dump(self, current: Iterable[str]) -> dict[str, Any]:
        entries = {chunk: _entry(self.readings[chunk]) for chunk in current}
        self._saved, self._saved_workspace = set(entries), self._workspace()
        documents = {digest_of(chunk.encode()): entry for chunk, entry in entries.items()}
        return {"stamp": self._stamp, "workspace": self._saved_workspace, "documents": documents}

    def _workspace(self) -> list[Any]:
        return [self.settings, self.settings_digest, self.workspace_faults, dict(self.places)]

    def _restore(self, cache: dict[str, Any]) -> None:
        try:
            stored, digest, (broken, faults), places = cache["workspace"]
            settings = None if stored is None else _settings(*stored)
            workspace_faults = (broken, _faults(faults))
            places = {key: [int(line), int(column)] for key, (line, column) in places.items()}
            self._stored = dict(cache["documents"])
        except (AttributeError, KeyError, TypeError, ValueError):
            return
        self.settings, self.settings_digest = settings, digest
        self.workspace_faults, self.places = workspace_faults, places
        self._saved_workspace = self._workspace()


def _stamp() -> str:
    folder = shipped("schemas")
    found = (os.stat(os.path.join(folder, f"{name}.json")) for name in ("document", "workspace", *KINDS))
    return digest_of(
        repr((_FORMAT, __version__, [(each.st_mtime_ns, each.st_size) for each in found])).encode()
    )


def _entry(reading: Body | Rejected) -> list[Any]:
    return list(reading[:-1] if isinstance(reading, Body) else reading)


def _restored(entry: Any, chunk: str) -> Body | Rejected | None:
    match entry:
        case [kind, str(name), spec, [*needs], enabled, each, digest, int(offset), int(column), int(aliased)]:
            if kind in KINDS and isinstance(spec, dict | str):
                return Body(
                    kind, name, spec, tuple(needs), enabled, each, digest, offset, column, aliased, chunk
                )
        case [str() | None as kind, str() | None as name, faults, int(aliased)]:
            try:
                return Rejected(kind, name, _faults(faults), aliased)
            except (TypeError, ValueError):
                return None
    return None


def _faults(stored: Any) -> tuple[Fault, ...]:
    return tuple(
        Fault(int(line), int(column), str(message), None if related is None else int(related))
        for line, column, message, related in stored
    )


def _settings(
    variables: Any, files: Any, follow: Any, namespaces: Any, file: Any, marker_line: Any, text: Any
) -> Settings:
    return Settings(
        dict(variables),
        tuple(EnvFile(str(path), bool(optional)) for path, optional in files),
        bool(follow),
        {str(name): Namespace(name, tuple(map(str, globs)), on) for name, globs, on in namespaces.values()},
        str(file),
        int(marker_line),
        str(text),
    )
