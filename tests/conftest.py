"""Fixtures for tests that run the real programs. They fail a test that leaves a process behind."""

import contextlib
import itertools
import os
import shutil
import socket

import psutil
import pytest

pytest.register_assert_rewrite("tests.harness", "tests.stacks")

from runy import linux  # noqa: E402
from tests.harness import Workspace, descendants, eventually, reap_orphans  # noqa: E402

PORTS_EACH = 100


@pytest.fixture(scope="session")
def _inherits_orphans():
    linux.subreaper_call()()


@pytest.fixture
def workspaces(tmp_path, _inherits_orphans):
    """Makes workspaces that share one state folder, and takes them down afterwards."""
    made = []

    def make(name):
        made.append(Workspace(tmp_path / name, tmp_path / "state"))
        return made[-1]

    yield make
    try:
        crashes = [w.read(".runy/workspace.journal") for w in made if _crashed(w)]
        for workspace in made:
            if (workspace.root / ".runy").is_dir():
                workspace.runy("down", code=None)
        eventually(_none_left, timeout=10)
        assert not crashes, crashes[0]
    finally:
        _end_leftovers()


def _crashed(workspace):
    journal = workspace.root / ".runy/workspace.journal"
    return journal.is_file() and b"internal error" in journal.read_bytes()


def _none_left():
    assert not (left := descendants()), [process.as_dict(["pid", "cmdline"]) for process in left]
    return True


def _end_leftovers():
    while left := descendants():
        for process in left:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    reap_orphans()


@pytest.fixture
def workspace(workspaces):
    return workspaces("work")


@pytest.fixture(scope="session")
def _port_block():
    """Ports that no other test process uses: whoever holds a block's first port has the block."""
    for first in range(21000, 30000, PORTS_EACH):
        with socket.socket() as claim, contextlib.suppress(OSError):
            claim.bind(("127.0.0.1", first))
            yield itertools.cycle(range(first + 1, first + PORTS_EACH - 20, 20))
            return
    pytest.fail("no block of test ports is free")


@pytest.fixture
def port(_port_block):
    """The first of twenty ports that are this test's."""
    return next(_port_block)


@pytest.fixture
def program():
    """Finds a program, or skips the test."""

    def find(name, *folders):
        path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
        return path or pytest.skip(f"{name} is not installed")

    return find


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("RUNY_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
