"""Runs git unattended: it asks nothing, ends in time, and ignores the repository that called runy."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from runy.kinds.interface import ApplyError
from runy.pacing import Pace

TIMEOUT = 600
_GRACE = 5

# Git sets these for its hooks and aliases, so they are in the snapshot if one of those ran `runy up`.
_INHERITED = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
}
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
}


class GitFailed(ApplyError):
    """Git ran and said no."""


class Git(NamedTuple):
    """Git in one folder."""

    folder: str
    environment: Mapping[str, str]
    cancelled: Callable[[], bool]
    locks: tuple[int, ...] = ()
    """Descriptors for git to hold, so that one that outlives a killed runy still keeps the next one out."""

    def run(self, *arguments: str) -> str:
        """What the command printed."""
        environment = {name: text for name, text in self.environment.items() if name not in _INHERITED}
        # Files, since a pipe would stay open for as long as any daemon that a hook starts.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                child = subprocess.Popen(
                    ["git", "-C", self.folder, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    env=environment | _UNATTENDED,
                    pass_fds=self.locks,
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise ApplyError(
                    "git is not on PATH; install it, then `runy signal workspace restart`"
                ) from None
            if _wait(child, arguments[0], self.cancelled):
                errors.seek(0)
                lines = errors.read().decode(errors="replace").splitlines()
                said = " ".join(line.strip() for line in lines[-8:] if line.strip())[-1000:]
                raise GitFailed(f"git {arguments[0]} failed: {said or f'exit code {child.returncode}'}")
            output.seek(0)
            return os.fsdecode(output.read())

    def ask(self, *arguments: str) -> str | None:
        """The line that the command printed; None if it failed."""
        try:
            return self.run(*arguments).removesuffix("\n")
        except GitFailed:
            return None

    def names(self, command: str, *arguments: str) -> list[str]:
        return self.run(command, "-z", *arguments).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        found = self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return found if found and found.isalnum() else None

    def branch(self) -> str | None:
        """The branch that is checked out; None if the head is detached."""
        name = self.ask("symbolic-ref", "--quiet", "HEAD")
        return name and name.removeprefix("refs/heads/")


def _wait(child: subprocess.Popen[bytes], command: str, cancelled: Callable[[], bool]) -> int:
    pace = Pace(TIMEOUT)
    while child.poll() is None:
        # A switch that is cut short leaves the worktree dirty, while the rest can be taken up again.
        if pace.expired or (cancelled() and (command != "switch" or pace.elapsed > _GRACE)):
            _end(child)
            how = f"took over {TIMEOUT // 60} minutes; run it by hand to see why"
            raise ApplyError(f"git {command} {how if pace.expired else 'was cancelled'}")
        pace.pause()
    return child.returncode


def _end(child: subprocess.Popen[bytes]) -> None:
    """TERM first, on which git removes its lock files. KILL is for its hooks too."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, number)
            child.wait(_GRACE)
