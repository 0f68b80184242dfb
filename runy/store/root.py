"""Finds the workspace that a folder belongs to."""

from __future__ import annotations

import os
import stat

from runy.errors import RunyError
from runy.store.workspace import Store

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
    declared, nearest = _search(start)
    root = nearest if declared and nearest and _is_live(nearest) else declared or nearest
    if root is None:
        raise RunyError(f"no runy.yaml in {os.path.realpath(start)} or above it; `runy init` writes one")
    return root


def runs_apart(folder: str, root: str) -> bool:
    """Whether a folder was up as a workspace of its own when `root` got its workspace file, and still is."""
    return folder != root and _is_live(folder) and _search(folder) == (root, os.path.realpath(folder))


def _is_live(folder: str) -> bool:
    try:
        return os.path.exists(f"{folder}/.runy") and Store(os.path.realpath(folder)).is_live()
    except (OSError, RunyError):
        return False  # Another user's, or a newer runy's.


def _search(start: str) -> tuple[str | None, str | None]:
    """The first folder with a workspace file, and the first before it with a resource file or `.runy/`."""
    folder = os.path.realpath(start)
    nearest = None
    while True:
        names = _listing(folder)
        if any(name in names for name in WORKSPACE_FILES):
            return folder, nearest
        if nearest is None and (".runy" in names or any(map(namespace_of, names))):
            nearest = folder
        parent = os.path.dirname(folder)
        if parent == folder or ".git" in names or not _trusted(parent):
            return None, nearest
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
