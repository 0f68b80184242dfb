"""Pieces for stories about what ran when: documents whose children keep a tally, and ways to read it."""

import json

import pytest

from tests.harness import eventually, full_id

SUCCEEDED = "${ process.build.status.exit_code === 0 }"


def document(kind, name, needs=None, **spec):
    fields = {"kind": kind, "name": name, "spec": spec, **({"needs": needs} if needs else {})}
    return f"---\n{json.dumps(fields)}\n"


def server(name, needs=None, says="up", **spec):
    """It adds a line to NAME.runs at each start. Its check lets it settle at once."""
    cmd = f'echo "{says}" >> {name}.runs; echo ready; exec sleep 600'
    return document("process", name, needs, **{"cmd": cmd, "health": {"log": "ready"}, **spec})


def task(name, needs=None, then="true", **spec):
    """It adds a line to NAME.runs, waits while NAME.hold exists, and then does its work."""
    cmd = f"echo run >> {name}.runs; while [ -e {name}.hold ]; do sleep 0.02; done; {then}"
    return document("process", name, needs, cmd=cmd, task=True, **spec)


def hold(workspace, name):
    return workspace.write("", f"{name}.hold")


def release(workspace, name):
    (workspace.root / f"{name}.hold").unlink()
    return workspace


def runs(workspace, name):
    return workspace.lines(f"{name}.runs")


def generation(workspace, name):
    """Of the applied spec, which rises as soon as runy has decided on a new run."""
    return json.loads(workspace.file(name, "spec.json").read_text())["generation"]


def actions(workspace, verb, name):
    """The workspace journal's lines on that action."""
    return [line for line in workspace.lines(".runy/workspace.journal") if f"{verb} {full_id(name)}:" in line]


class Daemon:
    """Passes come by themselves."""

    def __init__(self, workspace):
        self.workspace = workspace

    def up(self):
        self.workspace.up()

    def step(self):
        pass

    def look(self):
        """Returns once a whole pass has seen the files and statuses as they are now."""
        self.workspace.runy("wait", "true", code=None)

    def settle(self):
        self.workspace.settle()

    def until(self, condition):
        return eventually(lambda: self.step() or condition())


class Cron(Daemon):
    """Each pass is a new program, which knows only what is on disk."""

    def up(self):
        self.workspace.runy("reconcile", "--up")

    def step(self):
        self.workspace.runy("reconcile", code=None)

    def look(self):
        self.step()

    def settle(self):
        self.workspace.runy("reconcile", "--wait", "--timeout", 30)


def started(driver, workspace):
    passes = driver(workspace)
    passes.up()
    passes.settle()
    return passes


either_way = pytest.mark.parametrize("driver", [Daemon, Cron], ids=["daemon", "cron"])
