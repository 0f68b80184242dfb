"""Reads env files once, and knows whom a change to one concerns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from runy.documents.model import EnvFile
from runy.reconcile.homes import at_home

WORKSPACE = ""
"""The reader of the workspace's own env files."""


class EnvFileProblem(Exception):
    def __init__(self, index: int, line: int, message: str) -> None:
        super().__init__(message)
        self.index = index
        """Which of the listed files."""
        self.line = line
        """0 if the file is missing."""


def _watchable(path: str) -> str:
    """The nearest folder that exists, to see the file or the way to it appear."""
    while not os.path.isdir(path := os.path.dirname(path)):
        pass
    return path


class EnvFiles:
    def __init__(self) -> None:
        self._paths: dict[str, tuple[str, ...]] = {}
        self._values: dict[tuple[bool, tuple[str, ...], tuple[EnvFile, ...]], dict[str, str]] = {}
        self.folders_changed = False

    def read(
        self,
        reader: str,
        files: tuple[EnvFile, ...],
        folder: str,
        snapshot: Mapping[str, str],
        under: Mapping[str, str],
    ) -> dict[str, str]:
        """The files' values, of which the later wins. `reader` is who to name when one changes.

        `${NAME}` in them also sees `under`, the values of the workspace's own env files.
        """
        paths = tuple(os.path.normpath(os.path.join(folder, at_home(file.path, snapshot))) for file in files)
        if paths != self._paths.get(reader, ()):
            self.folders_changed = True
            self._paths[reader] = paths
        if not files:
            self._paths.pop(reader, None)
            return {}
        key = (reader == WORKSPACE, paths, files)
        if key not in self._values:
            self._values[key] = self._parse(files, paths, snapshot, under)
        return self._values[key]

    def _parse(
        self,
        files: tuple[EnvFile, ...],
        paths: tuple[str, ...],
        snapshot: Mapping[str, str],
        under: Mapping[str, str],
    ) -> dict[str, str]:
        from runy.documents.envfile import EnvFileError, read_env_file

        values: dict[str, str] = {}
        for index, (file, path) in enumerate(zip(files, paths, strict=True)):
            # A file that the workspace lists too must not see itself, or `A="${A} x"` would double.
            below = {} if path in self._paths.get(WORKSPACE, ()) else under
            try:
                values |= read_env_file(path, {**below, **snapshot, **values})
            except EnvFileError as error:
                if not error.missing:
                    raise EnvFileProblem(index, error.line, str(error)) from None
                if not file.optional:
                    fix = f"make it, or list it as {{path: {file.path}, optional: true}}"
                    raise EnvFileProblem(index, 0, f"the env file {file.path} is missing; {fix}") from None
        return values

    def drop(self, reader: str) -> None:
        self.read(reader, (), "", {}, {})

    def forget(self) -> Iterable[str]:
        """Has every file read again, and returns the resources that read one."""
        self._values = {}
        self.folders_changed = True
        return self._paths.keys() - {WORKSPACE}

    def _all(self) -> set[str]:
        paths = {path for paths in self._paths.values() for path in paths}
        return paths | set(map(os.path.realpath, paths))

    def concerned(self, hints: Iterable[str]) -> list[str]:
        paths = self._all()
        return [hint for hint in hints if hint in paths or any(path.startswith(f"{hint}/") for path in paths)]

    def folders(self) -> set[str]:
        return set(map(_watchable, self._all()))
