"""One run of a process: from spawning its child to asking its tree to end."""

from __future__ import annotations

import os
import signal
import time
from functools import partial
from subprocess import DEVNULL

from runy import defaults
from runy.durations import seconds
from runy.folders import folder_of
from runy.lists import as_list
from runy.supervise.health import Health
from runy.supervise.launch import SHELL, command_of, environment_of
from runy.supervise.tree import group_of, has_variable, send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from runy.store.records import Applied, Spec
    from runy.supervise.terminal import Stream
    from runy.supervise.tree import Tree

_UNLESS_DELETED = '[ -n "$PWD" ] || exit 1; '
"""In a folder that was deleted a moment ago, `rm -r "$PWD/tmp"` would be `rm -r /tmp`."""
_KILL_PATIENCE = 5.0
"""A large process takes a while to give its memory back."""


def stop_signal(spec: Spec) -> int:
    written = str(spec.get("stop", {}).get("signal", "TERM"))
    return (
        int(written) if written.isdecimal() else signal.Signals["SIG" + written.upper().removeprefix("SIG")]
    )


def stop_timeout(spec: Spec) -> float:
    return seconds(spec.get("stop", {}).get("timeout", defaults.STOP_TIMEOUT))


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"SIG{number}"


class Run:
    def __init__(self, applied: Applied, tree: Tree, stream: Stream, poke: Callable[[], None]) -> None:
        self.applied = applied
        self.tree = tree
        self.stream = stream
        self.poke = poke
        self.pid: int | None = None
        self.began = time.monotonic()
        self.code: int | None = None
        """Set when it has ended: the exit code, or minus the fatal signal."""
        self.error: str | None = None
        self.asked = False
        self.killed_at: float | None = None
        self.health = Health(self, [], [])
        self._forked_away = False
        self._daemon_code = 0
        self._environment: dict[str, str] = {}
        self._folder = folder_of(applied["spec"], applied["base"])
        self._stopper: int | None = None
        self._signalled_group: int | None = None

    def start(self, root: str, snapshot: Mapping[str, str]) -> None:
        applied, spec = self.applied, self.applied["spec"]
        pager = {"PAGER": "cat"} if spec.get("tty", True) else {}
        layers = applied["env_under"], snapshot, applied["env_over"], pager, spec["env"]
        self._environment = environment_of(applied["id"], root, self._folder, *layers)
        self.health = Health(self, spec["health"], as_list(applied["shown"].get("health")) or [""])
        self.tree.on_orphan_exit = self._orphan_exited
        spawn = partial(self.tree.spawn, command_of(spec), self._environment, self._exited, cwd=self._folder)
        try:
            # So `side_command` can tell what has become of the folder.
            os.chdir(self._folder)
            self.pid = self.stream.connect(spawn)
            self.tree.claim_session(self.pid)
        except OSError as error:
            self.error = self._cannot_start(error)
            self._ended(127 if isinstance(error, FileNotFoundError) else 126)
        except ValueError as error:
            self.error = f"can't run {self._shown('cmd')!r} with these arguments and variables: {error}"
            self._ended(126)
        self.began = time.monotonic()

    def _shown(self, key: str) -> str:
        return str(self.applied["shown"].get(key, f"its {key}")).partition("\n")[0]

    def _cannot_start(self, error: OSError) -> str:
        if error.filename == self._folder:
            return f"can't enter the folder {self._shown('cwd')}: {error.strerror}"
        hint = ""
        if isinstance(error, FileNotFoundError) and " " in self._shown("cmd"):
            hint = "; with `args`, `cmd` is only the program"
        return f"can't run {self._shown('cmd')}: {error.strerror}{hint}"

    def _exited(self, code: int) -> None:
        if code == 0 and self.applied["spec"].get("daemon") and not self.asked:
            self._forked_away, self.pid = True, None
            return
        if code in (126, 127) and "args" not in self.applied["spec"]:
            problem = "was not found" if code == 127 else "could not be run"
            self.error = f"a command {problem} in: {self._shown('cmd')}"
        self._ended(code)

    def _orphan_exited(self, pid: int, code: int) -> None:
        # What a health command leaves behind is killed, and says nothing about the daemon.
        if pid == self.pid or code != -signal.SIGKILL:
            self._daemon_code = code
        if pid == self.pid:
            self.pid = None

    def _ended(self, code: int) -> None:
        self.code, self.pid = code, None
        self.health.cancel()

    @property
    def needs_polling(self) -> bool:
        return self._forked_away and self.code is None and not self.tree.exact

    def follow_daemon(self) -> None:
        """A `daemon` lives while a descendant does, and goes by the pid of the eldest.

        Once it was asked to end, the eldest's exit is a child's, after which the rest are swept.
        What a health command left behind doesn't count.
        """
        if self._forked_away and self.code is None and not (self.pid and self.tree.exact):
            members = self.tree.members([*self.health.groups, self._stopper])
            if self.health.groups:
                members = [pid for pid in members if pid == self.pid or not has_variable(pid, "RUNY_PID")]
            if not members or (self.asked and self.pid not in members):
                self._ended(self._daemon_code)
            elif self.pid not in members:
                self.pid = members[0]

    def side_command(self, line: str, on_exit: Callable[[int], None], *, stops: bool) -> int:
        """Starts a `health.cmd` or `stop.cmd` in a process group of its own.

        It runs where the child was started, which may have been moved since. If that was deleted, a check
        takes a new folder of the same name, and a `stop.cmd`, which may delete things, doesn't run.
        """
        try:
            folder = os.getcwd()
        except FileNotFoundError:
            if stops:
                raise
            folder = self._folder
        out = self.stream.child_output if stops else DEVNULL
        environment = {**self._environment, "RUNY_PID": str(self.pid or "")}
        how = {"stdin": DEVNULL, "stdout": out, "stderr": out, "start_new_session": True}
        return self.tree.spawn([SHELL, "-c", _UNLESS_DELETED + line], environment, on_exit, cwd=folder, **how)

    def ask_to_end(self) -> None:
        self.follow_daemon()
        self.asked = True
        self.health.cancel()
        if self.code is not None:
            return  # It ended by itself a moment ago, and there is nobody to name in RUNY_PID.
        if not self.tree.exact:
            self.tree.members()  # So that descendants are still known when their parent has gone.
        line = self.applied["spec"].get("stop", {}).get("cmd")
        try:
            self._stopper = self.side_command(line, self._stopper_ended, stops=True) if line else None
        except (OSError, ValueError):
            self._stopper = None
        if self._stopper is None:
            self._signal()

    def _stopper_ended(self, code: int) -> None:
        self._stopper = None
        self.follow_daemon()
        if self.code is not None:
            self.sweep()
        elif code:
            self._signal()

    def _signal(self) -> None:
        spec = self.applied["spec"]
        if self.pid is None:
            return
        target = self.pid
        if spec.get("stop", {}).get("group", True) and (group := group_of(self.pid)):
            target, self._signalled_group = -group, group
        send(target, stop_signal(spec))
        send(target, signal.SIGCONT)
        if self._forked_away and target < 0:
            self.tree.signal_all(stop_signal(spec), [self._signalled_group])

    def sweep(self) -> None:
        """Asks the rest of the tree to end. Those asked already aren't again: many take that as "now"."""
        if self._stopper is None:
            self.tree.signal_all(signal.SIGTERM, [self._signalled_group])

    def kill(self) -> str | None:
        """Sends KILL to the whole tree. Once that has long had no effect, returns what to tell the user."""
        self.killed_at = self.killed_at or time.monotonic()
        self.tree.signal_all(signal.SIGKILL)
        if time.monotonic() - self.killed_at < _KILL_PATIENCE or not (left := self.tree.members()):
            return None
        return (
            f"pid {left[0]} outlives KILL, as one does that runs under sudo, is held by a debugger "
            "or hangs on a disk; end it, and runy goes on"
        )
