"""What the files say of each resource: its document, its place, and its spec as far as it renders."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from runy.documents.model import Document, Settings, Source
from runy.store.files import version_of
from runy.store.records import Spec
from runy.store.root import WORKSPACE_FILES
from runy.store.workspace import Store

Stamps = dict[str, tuple[int, int] | None]

# A file's time comes from a coarser clock than `time_ns`.
_SLACK_NS = 20_000_000


class Definitions(NamedTuple):
    documents: dict[str, Document]
    places: dict[str, Source]
    """Also of documents that don't load."""
    shown: dict[str, Spec]
    """Rendered specs, with each string that read `env` as it was written."""
    settings: Settings
    files: Stamps
    """That they were read from."""
    folders: Stamps
    """Where a new file could turn up."""

    def outdated(self, *, new_files_too: bool) -> bool:
        stamps = self.files | self.folders if new_files_too else self.files
        return any(version_of(path) != stamp for path, stamp in stamps.items())


def read_definitions(store: Store) -> Definitions:
    """Slow on a large workspace."""
    from runy.reconcile.reconciler import survey

    began = time.time_ns()
    surveyed = survey(store)
    loaded, world = surveyed.sources.loaded, surveyed.renderer.world
    documents = {id: resource.document for id, resource in world.catalog.resources.items()}
    places = {
        f"{broken.namespace}/{broken.kind}/{broken.name}": Source(*broken.diagnostic[:3])
        for broken in loaded.broken
    }
    files = (*loaded.digests, *WORKSPACE_FILES, *(file.path for file in loaded.settings.env_files))
    return Definitions(
        documents,
        places | {id: document.source for id, document in documents.items()},
        {id: found.shown for id, found in world.rendered.items() if found.shown is not None},
        loaded.settings,
        _stamps((os.path.join(store.root, file) for file in files), began),
        _stamps(loaded.folders, began),
    )


def _stamps(paths: Iterable[str], began: int) -> Stamps:
    """What was saved while it was being read gets a stamp that can't match."""
    found = {path: version_of(path) for path in paths}
    meanwhile = range(began - _SLACK_NS, time.time_ns())
    return {path: (0, 0) if stamp and stamp[1] in meanwhile else stamp for path, stamp in found.items()}
