"""The `worktree` kind: a git worktree that is added or adopted, and never removed or reset.

While runy adds one, git has it locked with a reason that names its path. That mark is how a later apply
tells a half-made worktree from one whose files somebody deleted.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from runy.documents.ancestry import checkout_around, holds
from runy.documents.globs import is_plain
from runy.folders import folder_of
from runy.kinds.git import TIMEOUT, Git, GitFailed
from runy.kinds.interface import ApplyError, Order, Outcome, Watch
from runy.lists import as_list
from runy.store.files import names_in, read_bytes, remove, write_bytes
from runy.store.locks import Lock

SLOW = True

_LOCK_POLL = 0.01
_CHECKED_OUT = "runy-checked-out"
"""In git's record of a marked worktree: its files are the user's now, and only its hook has yet to pass."""


def apply(order: Order) -> Outcome:
    path = folder_of(order.spec, order.base, "path")
    try:
        with _locked(order, os.path.realpath(path)) as lock:
            return _Worktree(order, path, lock).settle()
    except OSError as error:
        raise ApplyError(f"can't set up {error.filename or path}: {error.strerror}") from None
    except ValueError:
        raise ApplyError("the spec holds a character that can't be passed to git, such as NUL") from None


def watches(spec: Mapping[str, Any], base: str) -> Watch | None:
    """Its branch, and not its HEAD: that moves in a rebase, and an apply then would switch it back."""
    checkout = checkout_around(_repo_of(spec, base))
    if checkout is None or "branch" not in spec:
        return None
    folder, name = os.path.split(os.path.normpath(f"{checkout.repository}/refs/heads/{spec['branch']}"))
    # Any other name is no branch's, or would be taken for a pattern.
    plain = holds(checkout.repository, folder) and is_plain(name) and "\0" not in name
    return Watch(folder, {"include": name}) if plain else None


def release(order: Order) -> None:
    """A worktree is never removed."""


def _repo_of(spec: Mapping[str, Any], base: str) -> str:
    return os.path.realpath(folder_of(spec, base, "repo"))


def _fingerprint(path: str) -> str:
    return hashlib.blake2b(os.fsencode(path), digest_size=8).hexdigest()


@contextmanager
def _locked(order: Order, subject: str) -> Iterator[int]:
    os.makedirs(f"{order.home}/worktrees", 0o700, exist_ok=True)
    deadline = time.monotonic() + TIMEOUT
    with Lock(f"{order.home}/worktrees/{_fingerprint(subject)}.lock") as lock:
        while not lock.take(wait=False):
            if time.monotonic() > deadline or order.cancelled():
                raise ApplyError(f"an earlier git is still at work on {subject}; wait for it, or end it")
            time.sleep(_LOCK_POLL)
        try:
            yield lock.fd
        finally:
            # Closing is not enough: a daemon that a hook started shares the descriptor.
            lock.release()


class _Worktree:
    """One apply."""

    def __init__(self, order: Order, path: str, lock: int) -> None:
        self.order, self.path, self.real = order, path, os.path.realpath(path)
        self.repo = Git(_repo_of(order.spec, order.base), order.environment, order.cancelled, (lock,))
        self.tree = self.repo._replace(folder=self.real)
        self.branch: str | None = order.spec.get("branch")
        self.memo = order.memo if order.memo.get("path") == self.real else {}
        self.copy: list[str] = as_list(order.spec.get("copy") or None)
        copied = self.memo.get("copied")
        self.copied = [entry for entry in self.copy if isinstance(copied, list) and entry in copied]
        self.mark = f"runy is adding this worktree ({_fingerprint(self.real)})"
        try:
            common = self.repo.run("rev-parse", "--git-common-dir").removesuffix("\n")
        except GitFailed as error:
            raise ApplyError(
                f"no usable repository at {self.repo.folder}; set repo to one ({error})"
            ) from None
        self.common = os.path.realpath(os.path.join(self.repo.folder, common))

    def settle(self) -> Outcome:
        self._check_branch()
        untouched = self._is_vacant(".git")
        if untouched and (self._record("locked", self.mark) or self._is_vacant()):
            self._add()
        self._check_repository()
        if record := self._record("locked", self.mark):
            self._finish(record, untouched)
        self._switch()
        self._copy()
        head = self.tree.commit("HEAD")
        if head is None:
            raise ApplyError(f"the worktree {self.path} has no commit yet; make one")
        status = {"path": self.path, "branch": self.branch, "head": head}
        return Outcome(status, {"path": self.real, "head": head, "copied": self.copied})

    def _check_branch(self) -> None:
        name = self.branch
        if (name is None) == (self.order.spec.get("ref") is None):
            raise ApplyError("give either branch or ref")
        if name is not None and (
            name.startswith("-")
            or name in ("HEAD", "@")
            or self.repo.ask("check-ref-format", f"refs/heads/{name}") is None
        ):
            raise ApplyError(f"{name!r} is not a name that git allows for a branch; choose another")

    def _is_vacant(self, *but: str) -> bool:
        if not os.path.isdir(self.real):
            return not os.path.lexists(self.real)
        return set(os.listdir(self.real)) <= set(but)

    def _check_repository(self) -> None:
        checkout = checkout_around(self.real)
        if checkout != (self.real, self.common):
            raise ApplyError(
                f"{self.path} exists and is not a worktree of {self.repo.folder}; "
                "move it away, or choose another path"
            )

    def _record(self, name: str, content: str) -> str | None:
        """Git's folder about the worktree whose file `name` holds this."""
        for entry in names_in(f"{self.common}/worktrees"):
            record = f"{self.common}/worktrees/{entry}"
            if os.fsdecode(read_bytes(f"{record}/{name}")).removesuffix("\n") == content:
                return record
        return None

    def _commit(self, key: str) -> str:
        revision = self.order.spec.get(key, "HEAD")
        commit = self.repo.commit(revision)
        if commit is None:
            raise ApplyError(
                f"{key} {revision!r} is no commit in {self.repo.folder}; fetch it, or correct it"
            )
        return commit

    def _target(self, create: str) -> tuple[list[str], str]:
        """The options and the revision that check out what the spec asks for. `create` makes a branch."""
        if self.branch is None:
            return ["--detach"], self._commit("ref")
        if self.repo.commit(f"refs/heads/{self.branch}"):
            return [], self.branch
        remotes = (f"refs/remotes/{remote}/{self.branch}" for remote in self.repo.run("remote").split())
        published = [name for name in remotes if self.repo.commit(name)]
        if len(published) == 1:
            return ["--track", create, self.branch], published[0]
        if published and "base" not in self.order.spec:
            raise ApplyError(
                f"several remotes have a branch {self.branch!r}; set base to the one to start at"
            )
        return [create, self.branch], self._commit("base")

    def _add(self) -> None:
        """Registers the worktree without files, so that a long checkout holds up no other."""
        # One `git worktree add` fails on the half-written record of another.
        with _locked(self.order, self.common) as lock:
            repo = self.repo._replace(locks=(*self.repo.locks, lock))
            options, revision = self._target("-b")
            if record := self._record("locked", self.mark):
                if os.path.exists(f"{record}/{_CHECKED_OUT}"):
                    self._require_no_work(record)
                remove(f"{self.real}/.git")
                shutil.rmtree(record)
            elif record := self._record("gitdir", f"{self.real}/.git"):
                self._require_no_work(record)
                # Its folder was deleted by hand, and git won't add a path that it still lists.
                if os.path.isdir(self.real):
                    os.rmdir(self.real)
                repo.run("worktree", "remove", "--", self.real)
            options += ["--quiet", "--no-checkout", "--lock", "--reason", self.mark]
            with _refusal_explained(f"add {self.path}"):
                repo.run("worktree", "add", *options, "--", self.real, revision)

    def _require_no_work(self, record: str) -> None:
        """Git's record of a worktree holds its index and its HEAD, and the worktree may only have moved."""
        git = self.repo._replace(folder=record)
        staged = git.ask("--git-dir=.", "diff-index", "--cached", "--quiet", "HEAD", "--") is None
        head = git.ask("--git-dir=.", "rev-parse", "HEAD")
        if head and (staged or self._has_loose_commits(head)):
            raise ApplyError(
                f"{self.path} is gone, and git still has its {'staged changes' if staged else 'commits'}; "
                "if it has moved, run `git worktree repair` in it, and else `git worktree remove -f -f` on it"
            )

    def _finish(self, record: str, untouched: bool) -> None:
        """Does the rest of what `git worktree add` does."""
        if not os.path.exists(f"{record}/{_CHECKED_OUT}"):
            remove(f"{record}/index.lock")
            if untouched:
                self.tree.run("reset", "--quiet", "--hard", "--no-recurse-submodules")
            else:
                self._resume_checkout()
            write_bytes(f"{record}/{_CHECKED_OUT}", b"")
        self.copied = []
        self._copy()
        hook = self.tree.run("rev-parse", "--git-path", "hooks/post-checkout").removesuffix("\n")
        if os.access(os.path.join(self.real, hook), os.X_OK):
            head = self.tree.commit("HEAD") or ""
            self.tree.run("hook", "run", "post-checkout", "--", "0" * len(head), head, "1")
        remove(f"{record}/locked")
        remove(f"{record}/{_CHECKED_OUT}")

    def _resume_checkout(self) -> None:
        """Writes the files that are missing or cut short. One that was edited since stays as it is."""
        self.tree.run("reset", "--quiet")
        for name in self.tree.names("ls-files", "--modified"):
            path = f"{self.real}/{name}"
            if os.path.isfile(path) and not os.path.islink(path):
                whole = os.fsencode(self.tree.run("cat-file", "--filters", f"HEAD:{name}"))
                if whole.startswith(read_bytes(path)):
                    os.unlink(path)
        missing = self.tree.names("ls-files", "--deleted")
        for start in range(0, len(missing), 500):
            self.tree.run("checkout-index", "--index", "--", *missing[start : start + 500])

    def _switch(self) -> None:
        current, head = self.tree.branch(), self.tree.commit("HEAD")
        if current == self.branch and (current or head == self._commit("ref")):
            return
        goal = f"switch {self.path} to {self.branch or self.order.spec['ref']}"
        if holds(self.real, self.order.root):
            raise ApplyError(f"won't {goal}: this workspace runs from it; choose another path")
        if changes := self._changes():
            listed = ", ".join(changes[:3]) + (f" and {len(changes) - 3} more" if len(changes) > 3 else "")
            raise ApplyError(f"can't {goal}: it has uncommitted changes in {listed}; commit or stash them")
        if current is None and self._has_loose_commits(head):
            raise ApplyError(f"can't {goal}: its last commit is on no branch; keep it with `git branch NAME`")
        options, revision = self._target("-c")
        with _refusal_explained(goal):
            self.tree.run("switch", "--quiet", "--no-guess", "--no-overwrite-ignore", *options, revision)

    def _has_loose_commits(self, head: str | None) -> bool:
        if head is None or head == self.memo.get("head"):
            return False
        return bool(self.repo.run("rev-list", "-1", head, "--not", "--branches", "--tags", "--remotes", "--"))

    def _changes(self) -> list[str]:
        """The files that make the worktree dirty. Those that `copy` brings don't."""
        brought = {f"?? {name}" for entry in self.copy for name in self._untracked(entry)}
        lines = self.tree.names("status", "--porcelain", "--no-renames", "--untracked-files=all")
        return [line[3:] for line in lines if line not in brought]

    def _untracked(self, entry: str) -> list[str]:
        """The repository's untracked files that an entry of `copy` names, from its top."""
        with _refusal_explained(f"copy {entry!r}"):
            names = self.repo.names("ls-files", "--others", "--full-name", "--", f":(glob){entry}")
        # Git lists a nested checkout as a folder.
        return [name for name in names if not name.endswith("/") and "/.runy/" not in f"/{name}"]

    def _copy(self) -> None:
        for entry in self.copy:
            if entry not in self.copied and (names := self._untracked(entry)):
                top = self.repo.run("rev-parse", "--show-toplevel").removesuffix("\n")
                for name in names:
                    _copy_file(top, self.real, name)
                self.copied.append(entry)


def _copy_file(top: str, worktree: str, name: str) -> None:
    source, copy = f"{top}/{name}", f"{worktree}/{name}"
    if os.path.lexists(copy):
        return
    folder = os.path.dirname(copy)
    if not holds(worktree, os.path.realpath(folder)):
        raise ApplyError(f"can't copy {name}: a symlink leads it out of {worktree}; drop it from copy")
    os.makedirs(folder, exist_ok=True)
    if os.path.islink(source):
        # What it leads to may be untracked too, and so be missing from the worktree.
        target = os.readlink(source)
        os.symlink(target if os.path.exists(os.path.join(folder, target)) else os.path.realpath(source), copy)
        return
    # Half a file would pass for a finished copy. The draft is private until it has the source's mode.
    draft = f"{folder}/.runy-copy~"
    remove(draft)
    os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    try:
        shutil.copy2(source, draft)
        os.rename(draft, copy)
    finally:
        remove(draft)


@contextmanager
def _refusal_explained(goal: str) -> Iterator[None]:
    try:
        yield
    except GitFailed as error:
        raise ApplyError(f"can't {goal}: {error}") from None
