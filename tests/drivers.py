"""The two ways that passes come about, for stories that must hold with either."""

import pytest

from tests.harness import eventually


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
