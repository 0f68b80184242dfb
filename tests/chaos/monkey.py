"""Does random things to a real workspace, and checks throughout what must hold whatever is done.

`RUNY_CHAOS_OPERATIONS=10000 RUNY_CHAOS_SEED=7 pytest tests/chaos/test_chaos.py --timeout 0` is a long run.
"""

import contextlib
import json
import random
import shutil
import subprocess
import threading
import time
from collections import Counter

import psutil

from runy.store.ids import kind_of
from tests import shapes
from tests.harness import BIN, descendants

# The lock passes to every descendant, so a new child gets it only if the whole last tree has gone.
CHILD = """\
name=$(echo "$RUNY_ID" | tr / .)
exec 9>>"trees/$name"
flock -n 9 || echo "two trees of $RUNY_ID" >>violations
case $1 in
  job) sleep 0.02; exit 0 ;;
  stubborn) trap '' TERM HUP ;;
  forks) setsid sleep 9999 & (sleep 9999 &) ;;
esac
exec sleep 9999
"""
PROCESSES = {
    "build": ("default", "job", "", "watch: {include: [src/**]}"),
    "db": ("default", "forks", "", "health: {cmd: 'true', interval: 1}"),
    "api": (
        "default",
        "plain",
        "process.build.status.exit_code === 0 && process.db.status.healthy",
        "tty: false",
    ),
    "web": ("default", "forks", "process.api.status.healthy", "watch: {include: [src/**]}"),
    "slow": ("default", "stubborn", "", "stop: {timeout: 50ms}"),
    "extra": ("side", "plain", "ns.default.process.build.status.exit_code === 0", "tty: true"),
}
FILES = {"default": "runy.yaml", "side": "side.runy.yaml"}
SHAPES = {name: f"store/{name.removesuffix('.json')}" for name in ("render.json", "spec.json", "detail.json")}
MOST_AT_ONCE = 4


class Monkey:
    def __init__(self, workspace, port, seed):
        self.workspace = workspace
        self.random = random.Random(seed)
        self.first_port = self.port = port
        self.versions = dict.fromkeys(PROCESSES, 0)
        self.removed, self.broken = set(), set()
        self.commands = []
        self.done = Counter()
        self.problems = []
        self.files_checked = 0
        (workspace.root / "trees").mkdir()
        workspace.write(CHILD, "child.sh").write("0", "src/code")
        self._save_all()

    def _document(self, name):
        _, manner, needs, extra = PROCESSES[name]
        port = "${ port.db.status.value }" if name in ("db", "api") else "0"
        return "\n".join(
            [
                f"---\nkind: process\nname: {name}",
                f"needs: '${{ {needs} }}'" if needs else "",
                f"spec:\n  cmd: sh\n  args: [child.sh, {manner}]\n  {extra}",
                f"  restart: {'never' if manner == 'job' else 'always'}",
                f"  env: {{VERSION: {self.versions[name]}, PORT: '{port}'}}",
                "  typo: [" if name in self.broken else "",
                "",
            ]
        )

    def _save_all(self):
        for namespace, file in FILES.items():
            names = [name for name, (home, *_) in PROCESSES.items() if home == namespace]
            text = f"kind: port\nname: db\nspec: {{preferred: {self.port}}}\n" * (namespace == "default")
            text += "".join(self._document(name) for name in names if name not in self.removed)
            path = self.workspace.root / file
            if not path.exists() or path.read_text() != text:
                self.random.choice([lambda text: self.workspace.write(text, file), path.write_text])(text)  # noqa: B023

    def _name(self):
        return self.random.choice(list(PROCESSES))

    def edit(self):
        self.versions[self._name()] += 1
        self._save_all()

    def move_port(self):
        self.port = self.first_port + self.random.randrange(10)
        self._save_all()

    def break_or_mend(self):
        self.broken = set() if self.broken else {self._name()}
        self._save_all()

    def remove_or_restore(self):
        self.removed = set() if self.removed else {self._name()}
        self._save_all()

    def touch(self):
        self.workspace.write(str(self.random.random()), "src/code")

    def _command(self, line):
        self._collect(MOST_AT_ONCE - 1)
        how = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        line = line if "|" in line else f"exec {line}"
        env = self.workspace.env | {"PATH": f"{BIN}:/usr/bin:/bin"}
        self.commands.append(
            subprocess.Popen(line, shell=True, cwd=self.workspace.root, env=env, text=True, **how)
        )

    def _collect(self, keep):
        while len(self.commands) > keep:
            command = self.commands.pop(0)
            errors = command.communicate(timeout=120)[1]
            if "Traceback" in errors or "pass failed" in errors or command.returncode == 124:
                self.problems.append(f"{command.args}: {errors}")

    def restart(self):
        self._command(f"runy signal {self._name()} restart")

    def stop(self):
        self._command(f"runy signal {self._name()} stop")

    def reload(self):
        self._command("runy signal workspace restart")

    def switch(self):
        self._command(f"runy ns {self.random.choice(['on', 'on', 'off'])} side")

    def reconcile(self):
        self._command("runy-reconcile")

    def pipeline(self):
        self._command("runy-render | runy-reconcile --no-start - | runy-supervise -")

    def up(self):
        self._command("runy up")

    def down_and_up(self):
        self._command("runy down")
        self._command("runy up")

    def _kill(self, matches):
        """Only ever one of this test's own descendants."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if victims := [process for process in descendants() if matches(" ".join(process.cmdline()))]:
                self.random.choice(victims).kill()

    def kill_daemon(self):
        self._kill(lambda title: title.startswith(("runy-reconcile --watch", "runy-supervise -")))

    def kill_keeper(self):
        self._kill(lambda title: title.startswith("runy-supervise ") and "/process/" in title)

    def kill_child(self):
        self._kill(lambda title: title == "sleep 9999")

    def kill_command(self):
        if self.commands:
            self.random.choice(self.commands).kill()

    def run(self, operations):
        weights = {
            self.edit: 12,
            self.touch: 8,
            self.move_port: 3,
            self.break_or_mend: 3,
            self.remove_or_restore: 1,
            self.restart: 10,
            self.stop: 4,
            self.switch: 4,
            self.reload: 1,
            self.up: 8,
            self.down_and_up: 1,
            self.reconcile: 6,
            self.pipeline: 2,
            self.kill_daemon: 5,
            self.kill_keeper: 8,
            self.kill_child: 8,
            self.kill_command: 3,
        }
        finished = threading.Event()
        auditor = threading.Thread(target=self._audit, args=(finished,))
        auditor.start()
        try:
            for operation in self.random.choices(list(weights), list(weights.values()), k=operations):
                operation()
                self.done[operation.__name__] += 1
                # Part of the input: it moves the next operation to another moment of what this one set off.
                time.sleep(self.random.choice([0, 0, 0.002, 0.01, 0.03, 0.08]))
                if self.problems or self.workspace.lines("violations"):
                    break
            self._collect(0)
        finally:
            finished.set()
            auditor.join()
        assert not (found := self.problems + self.workspace.lines("violations")), found

    def _audit(self, finished):
        store = self.workspace.root / ".runy"
        seen = {}
        while not finished.wait(0.01):
            for path in [store / "workspace.json", *store.glob("*/*/*/*.json")]:
                try:
                    text = path.read_text()
                    if seen.get(path) != text:
                        seen[path] = text
                        self._check(path, json.loads(text))
                except FileNotFoundError:
                    continue
                except (ValueError, AssertionError) as error:
                    self.problems.append(f"{path}: {error}")

    def _check(self, path, value):
        self.files_checked += 1
        if path.name == "status.json":
            shapes.check("store/status", value, kind=path.parent.parent.name)
        else:
            shapes.check(SHAPES.get(path.name, "store/workspace"), value)

    def mend(self):
        """Ends with good files, everything wanted, and no `stop` in force."""
        self.broken = self.removed = set()
        self._save_all()
        self.workspace.runy("ns", "on", "side")
        self.workspace.up().up("--wait", "*")

    def state(self):
        """What runs, and on what, in a form that doesn't depend on how it came about."""
        found = {}
        for id, row in self.workspace.rows().items():
            status = row["status"]
            found[id] = [
                row["condition"],
                json.loads(self.workspace.file(id, "spec.json").read_text())["spec"],
            ]
            if kind_of(id) != "process":
                found[id].append(status)
                continue
            variables = psutil.Process(status["pid"]).environ() if status["pid"] else {}
            tree = [each for each in descendants() if _id_of(each) == id and each.name() == "sleep"]
            found[id] += [status["state"], variables.get("VERSION"), variables.get("PORT"), bool(tree)]
        return found

    def wipe(self):
        shutil.rmtree(self.workspace.root / ".runy")
        shutil.rmtree(self.workspace.env["XDG_STATE_HOME"])


def _id_of(process):
    with contextlib.suppress(psutil.Error):
        return process.environ().get("RUNY_ID")
    return None
