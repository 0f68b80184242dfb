"""Loads a workspace's files as documents and diagnostics, again and again, redoing only what changed."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from runy import KINDS
from runy.documents.chunks import TOO_MANY, Chunks, Refused, decode, has_content, read_file, split
from runy.documents.discovery import Complaint, Discovery
from runy.documents.memory import Memory
from runy.documents.model import (
    MAX_NODES,
    MAX_RESOURCES,
    TOO_MANY_NODES,
    Body,
    Broken,
    Diagnostic,
    Document,
    Fault,
    Loaded,
    Settings,
    digest_of,
)
from runy.store.root import WORKSPACE_FILES

_NO_CHUNKS = Chunks([], [])


class _File(NamedTuple):
    digest: str
    chunks: Chunks
    fault: Fault | None = None


class _Harvest(NamedTuple):
    """What one file gives one namespace."""

    documents: list[Document]
    broken: list[Broken]
    diagnostics: list[Diagnostic]
    chunks: list[str]
    """The texts that were read for it."""


class Loader:
    """`root` is a real path. `cache` is an earlier `dump()`; one that is stale or garbage is ignored."""

    def __init__(self, root: str, cache: dict[str, Any] | None = None) -> None:
        self._root = root
        self._memory = Memory(cache)
        self._files: dict[str, _File] = {}
        self._harvests: dict[tuple[str, str], tuple[str, _Harvest]] = {}
        self._discovery: Discovery | None = None
        self._loaded: Loaded | None = None
        self._seen: object = None

    def load(self) -> Loaded:
        """Reads every file. If none differs, this is the very object that the last call returned."""
        files = self._read(WORKSPACE_FILES)
        settings, diagnostics = self._settings(files)
        found = self._discovery = Discovery(self._root, settings.namespaces if settings else {})
        files |= self._read({file for each in found.namespaces.values() for file in each.files})
        self._files = files
        digests = {name: file.digest for name, file in sorted(files.items())}
        seen = (digests, found.namespaces, found.folders, found.complaints, found.misnamed)
        if self._loaded is not None and seen == self._seen:
            return self._loaded
        loaded = Loaded(
            settings or Settings({}, (), True, {}, next(iter(files.keys() & WORKSPACE_FILES), None)),
            found.namespaces,
            [],
            [],
            [(None, diagnostic) for diagnostic in diagnostics],
            digests,
            frozenset(found.folders),
            settings is not None,
        )
        for file, problem in found.misnamed.items():
            loaded.diagnostics.append((None, Diagnostic(file, 1, 1, f"{problem}; rename the file")))
        for complaint in found.complaints:
            loaded.diagnostics.append((complaint.namespace, self._placed(complaint, loaded.settings)))
        self._gather(loaded)
        self._memory.tidy(self._chunks())
        self._loaded, self._seen = loaded, seen
        return loaded

    def concerns(self, path: str) -> bool:
        """Whether a change of the file or folder at this absolute path could alter the load."""
        return self._discovery is None or self._discovery.concerns(path)

    def dump(self) -> dict[str, Any]:
        """What the last load found out, as JSON data for another loader's `cache`."""
        if self._loaded is None:
            self.load()
        return self._memory.dump(self._chunks())

    @property
    def dirty(self) -> bool:
        """Whether `dump()` would differ from the last one, or from the cache."""
        return self._loaded is not None and self._memory.differs(self._chunks())

    def _chunks(self) -> Iterator[str]:
        return chain.from_iterable(harvest.chunks for _, harvest in self._harvests.values())

    def _read(self, names: set[str] | tuple[str, ...]) -> dict[str, _File]:
        files = {}
        for name in names:
            digest = ""
            try:
                content = read_file(os.path.join(self._root, name))
                if content is not None:
                    digest, known = digest_of(content), self._files.get(name)
                    unchanged = known is not None and known.digest == digest
                    files[name] = known if known and unchanged else _File(digest, split(decode(content)))
            except Refused as refusal:
                files[name] = _File(digest or digest_of(str(refusal).encode()), _NO_CHUNKS, refusal.fault)
        return files

    def _settings(self, files: dict[str, _File]) -> tuple[Settings | None, list[Diagnostic]]:
        memory = self._memory
        if not files:
            memory.settings, memory.settings_digest, memory.workspace_faults = None, "", ("", ())
            return Settings({}, (), True, {}, None), []
        (name, file), *others = files.items()
        digest = f"{name} {file.digest}"
        if digest == memory.settings_digest:
            memory.workspace_faults = ("", ())
        elif digest != memory.workspace_faults[0]:
            from runy.documents.parsing import read_settings

            settings, faults = (None, [file.fault]) if file.fault else read_settings(file.chunks, name)
            if settings:
                memory.settings, memory.settings_digest, memory.places = settings, digest, {}
            memory.workspace_faults = (digest if faults else "", tuple(faults))
        diagnostics = [fault.placed(name, 0) for fault in memory.workspace_faults[1]]
        for other, _ in others:
            diagnostics.append(
                Diagnostic(other, 1, 1, f"only {name} is read; move this into it and delete it")
            )
        return memory.settings, diagnostics

    def _placed(self, complaint: Complaint, settings: Settings) -> Diagnostic:
        places, key = self._memory.places, repr(complaint.path)
        if key not in places:
            places[key] = list(settings.locate(complaint.path)[1:])
        line, column = places[key]
        return Diagnostic(settings.file or "", line, column, complaint.message)

    def _gather(self, loaded: Loaded) -> None:
        earlier, self._harvests = self._harvests, {}
        for namespace in loaded.namespaces.values():
            for name in filter(self._files.__contains__, namespace.files):
                file, key = self._files[name], (namespace.name, name)
                if not _fits(file.chunks, MAX_RESOURCES - len(loaded.documents) - len(loaded.broken)):
                    harvest = _refusal(*key, TOO_MANY, [])
                else:
                    digest, harvest = earlier.get(key) or ("", _Harvest([], [], [], []))
                    if digest != file.digest:
                        harvest = _harvest(*key, file, self._memory)
                    self._harvests[key] = (file.digest, harvest)
                loaded.documents.extend(harvest.documents)
                loaded.broken.extend(harvest.broken)
                loaded.diagnostics.extend((namespace.name, each) for each in harvest.diagnostics)


def _fits(chunks: Chunks, room: int) -> bool:
    return len(chunks.texts) <= room or sum(map(has_content, chunks.texts)) <= room


def _harvest(namespace: str, name: str, file: _File, memory: Memory) -> _Harvest:
    if file.fault:
        return _refusal(namespace, name, file.fault, [])
    harvest = _Harvest([], [], [], file.chunks.texts)
    readings, aliased = memory.readings, 0
    for index, (chunk, line) in enumerate(zip(*file.chunks, strict=True)):
        reading = readings.get(chunk) or memory.read(chunk)
        if reading.aliased and (aliased := aliased + reading.aliased) > MAX_NODES:
            return _refusal(namespace, name, Fault(line, 1, TOO_MANY_NODES), harvest.chunks[: index + 1])
        if isinstance(reading, Body):
            harvest.documents.append(Document(namespace, name, line + reading.offset, reading))
        elif reading.faults:
            diagnostics = [fault.placed(name, line) for fault in reading.faults]
            harvest.broken.append(Broken(namespace, name, reading.kind, reading.name, diagnostics[0]))
            harvest.diagnostics.extend(diagnostics)
    return harvest


def _refusal(namespace: str, name: str, fault: Fault, chunks: list[str]) -> _Harvest:
    diagnostic = fault.placed(name, 0)
    return _Harvest([], [Broken(namespace, name, None, None, diagnostic)], [diagnostic], chunks)


def preload() -> None:
    """Does the slow imports now, so that the first edit doesn't wait for them."""
    from runy.documents.parsing import read_resource
    from runy.documents.shapes import shape_of

    for kind in KINDS:
        shape_of(kind, "spec")
    read_resource("\nkind: port\nname: web")
