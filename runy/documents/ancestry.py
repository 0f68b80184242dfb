"""What lies above a path: its folders, and the git checkout that it is in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple


def read_git_file(path: str) -> str:
    """Empty unless it is a regular file that can be read."""
    if not os.access(path, os.R_OK) or not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).removeprefix("\ufeff")
    except OSError:
        return ""


class Checkout(NamedTuple):
    top: str
    repository: str
    """The git folder that it shares with the repository's other checkouts."""


def checkout_around(folder: str) -> Checkout | None:
    top = nearest(folder, ".git")
    if top is None:
        return None
    own = git_folder(top)
    return Checkout(top, os.path.realpath(os.path.join(own, _read_line(f"{own}/commondir"))))


def git_folder(top: str) -> str:
    """The one that has this checkout's index."""
    return os.path.join(top, _read_line(f"{top}/.git").removeprefix("gitdir: ") or ".git")


def _read_line(path: str) -> str:
    return re.split(r"[\r\n\0]", read_git_file(path))[0]


def lineage(path: str) -> Iterator[str]:
    """An absolute path, then each folder above it."""
    while len(path) > 1:
        yield path
        path = path.rpartition("/")[0]
    yield "/"


def nearest(start: str, *markers: str) -> str | None:
    """The first folder from `start` upward that holds one of these names."""
    marked = (path for path in lineage(start) if any(os.path.exists(f"{path}/{name}") for name in markers))
    return next(marked, None)


def holds(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies under it."""
    return folder in ("/", path) or path.startswith(folder + "/")
