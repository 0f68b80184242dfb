"""A workspace on disk, driven through the installed programs as a user would."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
REPOSITORY = Path(__file__).parent.parent
PATIENCE = 30


def eventually(condition, timeout=PATIENCE):
    """Returns the condition's first truthy value. An assertion or a missing file in it means "not yet"."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while True:
        try:
            if value := condition():
                return value
            failure = AssertionError(f"still {value!r} after {timeout}s")
        except (AssertionError, FileNotFoundError) as error:
            failure = error
        if time.monotonic() > deadline:
            raise failure
        time.sleep(pause)
        pause = min(0.1, pause * 1.5)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def descendants():
    """All that the tests started and that still lives: the test process inherits every orphan."""
    return [process for process in psutil.Process().children(recursive=True) if alive(process.pid)]


def reap_orphans():
    """Thousands of zombies would slow every search of the process table."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def full_id(name):
    return {0: f"default/process/{name}", 1: f"default/{name}"}.get(name.count("/"), name)


class Workspace:
    def __init__(self, root, state_home):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.env = inherited | {"XDG_STATE_HOME": str(state_home), "PATH": f"{BIN}:{os.environ['PATH']}"}
        self.env.pop("NO_COLOR", None)

    def write(self, text, name="runy.yaml"):
        """Saves by rename, as most editors do."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}~")
        draft.write_text(textwrap.dedent(text).lstrip("\n"))
        draft.replace(path)
        return self

    def edit(self, old, new, name="runy.yaml"):
        text = self.read(name)
        assert old in text
        return self.write(text.replace(old, new), name)

    def read(self, name):
        return (self.root / name).read_text()

    def lines(self, name):
        """The lines of a file that children append to; none until it exists."""
        return self.read(name).splitlines() if (self.root / name).exists() else []

    def _how(self, env, how):
        return {"cwd": self.root, "env": self.env | (env or {}), "text": True, **how}

    def shell(self, command, *, code=0, env=None, **how):
        """Runs a list of words or a shell line, and checks its exit code unless `code` is None."""
        words = ["bash", "-o", "pipefail", "-c", command] if isinstance(command, str) else command
        how = {"stdin": subprocess.DEVNULL, **how} if "input" not in how else how
        done = subprocess.run(words, capture_output=True, **self._how(env, {"timeout": 4 * PATIENCE, **how}))
        assert "Traceback" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def runy(self, *words, **how):
        return self.shell([str(BIN / "runy"), *map(str, words)], **how)

    def start(self, *words, env=None, **how):
        """Starts a runy command that goes on running."""
        how = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
        return subprocess.Popen([BIN / "runy", *map(str, words)], **self._how(env, how))

    def up(self, *words, **how):
        self.runy("up", *words, **how)
        return self

    def settle(self, *words):
        """Has the daemon look at the files, and waits until all has settled."""
        self.runy("wait", "--timeout", PATIENCE, *words)
        return self

    def json(self, *words, **how):
        return json.loads(self.runy(*words, "--json", **how).stdout)

    def rows(self):
        return {row["id"]: row for row in self.json("ps")}

    def row(self, name):
        rows = self.rows()
        assert full_id(name) in rows
        return rows[full_id(name)]

    def status(self, name):
        status = self.row(name)["status"]
        assert status is not None, f"{name} has no status"
        return status

    def until(self, name, **expected):
        """Waits until fields of the row or of its status have these values, and returns the status."""

        def reached():
            row = self.row(name)
            fields = row | (row["status"] or {})
            assert {key: fields.get(key, "unpublished") for key in expected} == expected, row
            return row

        return eventually(reached)["status"]

    def logs(self, name):
        return self.runy("logs", "--raw", name).stdout

    def file(self, name, file):
        """One of a resource's files under .runy/."""
        return self.root / ".runy" / full_id(name) / file

    def daemon(self):
        return int(self.read(".runy/reconcile.pid"))

    def keeper(self, name):
        return int(eventually(self.file(name, "keeper.pid").read_text))

    def git(self, *words):
        identity = ["-c", "user.name=runy", "-c", "user.email=runy@localhost", "-c", "commit.gpgsign=false"]
        return self.shell(["git", *identity, *map(str, words)]).stdout.strip()
