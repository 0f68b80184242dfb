"""Finds the workspace that a folder belongs to."""

from __future__ import annotations

import os
import stat

from runy.errors import RunyError
from runy.store.workspace import Store, is_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import WorkspaceRecord

WORKSPACE_FILES = ("runy.workspace.yaml", "runy.workspace.yml")


def namespace_of(file_name: str) -> str | None:
    """The namespace that a file in the root feeds by its name, or None if it is no resource file."""
    stem, _, ending = file_name.rpartition(".")
    if ending not in ("yaml", "yml") or file_name.startswith("."):
        return None
    if stem == "runy":
        return "default"
    return stem.removesuffix(".runy") if stem.endswith(".runy") else None


def find_root(start: str) -> str:
    """The real path of the nearest workspace at or above `start`.

    One that is up keeps its files, even if a workspace file has come or gone since.
    """
    declared, others = _search(start)
    if not (declared or others):
        raise RunyError(f"no runy.yaml in {os.path.realpath(start)} or above it; `runy init` writes one")
    for folder in others if declared or others[1:] else ():
        record = live_record(folder)
        if record and (folder == others[0] or _has_files_in(record, others[0])):
            return folder
    return declared or others[0]


def live_record(folder: str) -> WorkspaceRecord | None:
    """Of the workspace in that folder, if it is up or has not finished going down."""
    if not os.path.exists(f"{folder}/.runy"):
        return None
    try:
        store = Store(os.path.realpath(folder))
        record = store.current()
        return record if record and (is_up(record) or store.ids_in("applied")) else None
    except (OSError, RunyError):
        return None  # Another user's, or a newer runy's.


def _has_files_in(record: WorkspaceRecord, folder: str) -> bool:
    files = (file for found in record["namespaces"] for file in found["files"])
    return any(os.path.dirname(os.path.join(record["root"], file)) == folder for file in files)


def _search(start: str) -> tuple[str | None, list[str]]:
    """The first folder with a workspace file, and those before it with a resource file or `.runy/`."""
    folder = os.path.realpath(start)
    others: list[str] = []
    while True:
        names = _listing(folder)
        if any(name in names for name in WORKSPACE_FILES):
            return folder, others
        if ".runy" in names or any(map(namespace_of, names)):
            others.append(folder)
        parent = os.path.dirname(folder)
        if parent == folder or ".git" in names or not _trusted(parent):
            return None, others
        folder = parent


def _listing(folder: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if "runy" in name or name == ".git"]
    except PermissionError:
        return []


def _trusted(folder: str) -> bool:
    """Whether nobody else could have put a file there for runy to run."""
    found = os.stat(folder)
    return found.st_uid == os.geteuid() and not found.st_mode & stat.S_IWOTH
