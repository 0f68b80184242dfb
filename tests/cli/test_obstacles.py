"""What could keep `down` waiting for ever."""

import contextlib
import ctypes
import os
import signal

import pytest

from tests.harness import alive, eventually
from tests.stacks import SERVE, document, living, pids_in, processes, python, runs, server

PTRACE_CONT, PTRACE_SEIZE, PTRACE_O_TRACEEXIT = 7, 0x4206, 0x40


@contextlib.contextmanager
def held_by_a_debugger(pid):
    """It outlives KILL, as it would under sudo, and any user can bring that about."""

    def ptrace(request, data):
        return ctypes.CDLL(None).ptrace(request, pid, None, ctypes.c_void_p(data))

    assert ptrace(PTRACE_SEIZE, PTRACE_O_TRACEEXIT) == 0
    try:
        yield
    finally:
        os.kill(pid, signal.SIGKILL)
        while os.WIFSTOPPED(os.waitpid(pid, 0)[1]):
            ptrace(PTRACE_CONT, 0)


@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_commands_name_what_outlives_kill_and_start_no_second_copy(workspace, start):
    workspace.write(server("web", stop={"timeout": 0.1})).runy(start)
    pid = workspace.until("web", healthy=True)["pid"]
    named = f"pid {pid} outlives KILL"
    with held_by_a_debugger(pid):
        for words in (["signal", "web", "restart"], ["wait"], ["down"]):
            assert named in workspace.runy(*words, code=1).stderr
            if words == ["wait"]:
                assert all(named in workspace.runy(command, "web").stdout for command in ("ps", "why"))
        assert runs(workspace, "web") == ["up"]
    eventually(lambda: not workspace.file("web", "keeper.pid").exists())
    assert named not in workspace.up("--wait").runy("ps").stdout
    assert runs(workspace, "web") == ["up", "up"]


@pytest.mark.parametrize(("start", "who"), [("up", "daemon"), ("up", "keeper"), ("reconcile", "keeper")])
def test_down_resumes_a_suspended_daemon_or_keeper(workspace, start, who):
    workspace.write(server("web")).runy(start)
    pid = workspace.until("web", healthy=True)["pid"]
    os.kill(workspace.daemon() if who == "daemon" else workspace.keeper("web"), signal.SIGSTOP)
    workspace.runy("down")
    assert not alive(pid)


def test_a_log_pattern_that_backtracks_for_ever_is_given_up_and_named(workspace):
    line = f"echo starting the development server on localhost please wait a moment ...; {SERVE}"
    workspace.write(processes(web={"cmd": line, "health": {"log": r"^(\w+\s?)+ready"}})).up()
    eventually(lambda: "the pattern is too slow" in workspace.runy("why", "web").stdout)
    workspace.runy("down")


def test_a_line_that_is_too_long_for_the_log_pattern_does_not_hide_the_next(workspace):
    printer = "import os, time; os.write(1, b'x' * 30000 + b'\\nlistening\\n'); time.sleep(1000)"
    workspace.write(processes(web=python(printer, tty=False, health={"log": ".*.*listening"}))).up("--wait")
    assert workspace.status("web")["healthy"]


@pytest.mark.parametrize("ending", ["down", "removal"])
def test_a_checkout_that_is_no_longer_wanted_is_ended_and_can_be_taken_up_again(workspace, program, ending):
    program("git")
    workspace.write("committed", "file").git("init", "-qb", "main")
    workspace.git("add", "file")
    workspace.git("commit", "-qm", "First")
    hook = f"#!/bin/sh\n[ -e ../pids ] && exit\ntrap '' TERM; echo $$ >> ../pids; {SERVE}\n"
    (workspace.write(hook, ".git/hooks/post-checkout").root / ".git/hooks/post-checkout").chmod(0o700)
    review = document("worktree", "review", path="review", branch="review")
    hooks = pids_in(workspace.write(review).up(), "pids", 1)
    if ending == "down":
        workspace.runy("down")
    else:
        workspace.write(server("web"))
    eventually(lambda: not living(hooks))
    assert workspace.write(review).up("--wait").read("review/file") == "committed"
