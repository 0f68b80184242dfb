"""What the files say of each resource: its document, its place, and its spec as far as it renders."""

import os
from typing import NamedTuple

from runy.documents.model import Document, Settings, Source
from runy.store.records import Spec
from runy.store.root import WORKSPACE_FILES
from runy.store.workspace import Store

Stamps = dict[str, tuple[int, int] | None]


class Definitions(NamedTuple):
    documents: dict[str, Document]
    places: dict[str, Source]
    """Also of documents that don't load."""
    shown: dict[str, Spec]
    """Rendered specs, with each string that read `env` as it was written."""
    settings: Settings
    stamps: Stamps
    """Of the files and folders that they were read from."""

    def outdated(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())


def read_definitions(store: Store, earlier: Definitions | None) -> Definitions:
    """Slow on a large workspace."""
    from runy.reconcile.reconciler import survey

    # Taken first, so that a save in the middle is noticed. A path that is new costs one more reading.
    before = {path: _stamp(path) for path in (earlier.stamps if earlier else ())}
    surveyed = survey(store)
    loaded, world = surveyed.sources.loaded, surveyed.renderer.world
    documents = {id: resource.document for id, resource in world.catalog.resources.items()}
    places = {
        f"{broken.namespace}/{broken.kind}/{broken.name}": Source(*broken.diagnostic[:3])
        for broken in loaded.broken
    }
    files = (*loaded.digests, *WORKSPACE_FILES, *(file.path for file in loaded.settings.env_files))
    paths = (*(os.path.join(store.root, file) for file in files), *loaded.folders)
    return Definitions(
        documents,
        places | {id: document.source for id, document in documents.items()},
        {id: found.shown for id, found in world.rendered.items() if found.shown is not None},
        loaded.settings,
        {path: before.get(path, (0, 0)) for path in paths},
    )


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
