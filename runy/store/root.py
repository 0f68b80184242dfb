"""Finds the workspace that a folder belongs to."""

from __future__ import annotations

import os
import stat

from runy.errors import RunyError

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
    """The real path of the nearest workspace at or above `start`."""
    folder = os.path.realpath(start)
    nearest = None
    while True:
        names = _listing(folder)
        if any(name in names for name in WORKSPACE_FILES):
            return folder
        if nearest is None and (".runy" in names or any(map(namespace_of, names))):
            nearest = folder
        parent = os.path.dirname(folder)
        if parent == folder or ".git" in names or not _trusted(parent):
            break
        folder = parent
    if nearest is None:
        raise RunyError(f"no runy.yaml in {os.path.realpath(start)} or above it; `runy init` writes one")
    return nearest


def _listing(folder: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if "runy" in name or name == ".git"]
    except PermissionError:
        return []


def _trusted(folder: str) -> bool:
    """Whether nobody else could have put a file there for runy to run."""
    found = os.stat(folder)
    return found.st_uid == os.geteuid() and not found.st_mode & stat.S_IWOTH
