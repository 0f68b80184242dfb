"""Finds which files feed which namespace, and knows where a change to them would show."""

import os
from typing import TYPE_CHECKING, NamedTuple

from runy.documents.model import KeyPath, Namespace, excerpt, namespace_problem
from runy.store.files import names_in
from runy.store.root import WORKSPACE_FILES, namespace_of

if TYPE_CHECKING:
    from runy.documents.globs import Globs

_MAX_LINK_HOPS = 40


class Complaint(NamedTuple):
    """What is wrong with an entry of a namespace's `files`."""

    namespace: str
    path: KeyPath
    message: str


class Discovery:
    """One look at the workspace's folders."""

    def __init__(self, root: str, declared: dict[str, Namespace]) -> None:
        self._root = root
        self._globs: list[Globs] = []
        self._paths: set[str] = set()
        self.folders = {root}
        self.complaints: list[Complaint] = []
        self.misnamed: dict[str, str] = {}
        """The files in the root whose names give no valid namespace, and why."""
        found = {name: self._matching(namespace) for name, namespace in declared.items()}
        claimed = set().union(*found.values())
        for file in names_in(root):
            name = namespace_of(file)
            if name is None or file in claimed:
                continue
            if problem := namespace_problem(name):
                self.misnamed[file] = problem
            else:
                found.setdefault(name, set()).add(file)
        self.namespaces = {
            name: Namespace(name, tuple(sorted(files)), name not in declared or declared[name].active)
            for name, files in sorted(found.items())
        }
        for file in set(WORKSPACE_FILES).union(*found.values()):
            self._follow(os.path.normpath(os.path.join(root, file)))

    def concerns(self, path: str) -> bool:
        """Whether a change of the file or folder at this absolute path could alter a load."""
        folder, name = os.path.split(path)
        if path in self._paths or path in self.folders or (folder == self._root and namespace_of(name)):
            return True
        if any(each.startswith(path + "/") for each in self.folders):
            return True
        return any(
            globs.matches(path) or (os.path.isdir(path) and globs.enters(path)) for globs in self._globs
        )

    def _matching(self, namespace: Namespace) -> set[str]:
        if not namespace.files:
            return set()
        from runy.documents.globs import Globs, is_plain

        where = ("namespaces", namespace.name, "files")
        try:
            globs = Globs(self._root, namespace.files)
        except ValueError as error:
            self.complaints.append(Complaint(namespace.name, where, str(error)))
            return set()
        self._globs.append(globs)
        walk = globs.walk()
        self.folders |= walk.folders
        paths = set(walk.files)
        for index, entry in enumerate(namespace.files):
            path = os.path.normpath(os.path.join(self._root, entry))
            if path in paths or not is_plain(entry):
                continue
            if os.path.isdir(path):
                # A folder stands for all that is in it, and most of that is not for runy.
                paths -= {
                    each for each in paths if each.startswith(path + "/") and not _is_resource_file(each)
                }
            elif os.path.lexists(path):
                paths.add(path)
            else:
                message = f"the file {excerpt(entry)} doesn't exist; make it, or take it out of files"
                self.complaints.append(Complaint(namespace.name, (*where, index), message))
        return {os.path.relpath(path, self._root) for path in paths} - set(WORKSPACE_FILES)

    def _follow(self, path: str) -> None:
        """Notes a file and each link on the way to its content, since any of them may be replaced."""
        for _ in range(_MAX_LINK_HOPS):
            self._paths.add(path)
            try:
                target = os.readlink(path)
            except OSError:
                return
            folder, name = os.path.split(os.path.join(os.path.dirname(path), target))
            folder = os.path.realpath(folder)
            path = os.path.join(folder, name)
            while not os.path.isdir(folder):
                self._paths.add(folder)
                folder = os.path.dirname(folder)
            self.folders.add(folder)


def _is_resource_file(path: str) -> bool:
    return namespace_of(os.path.basename(path)) is not None
