"""A process that outlives KILL. A debugger's hold stands for sudo too, since any user can make one."""

import contextlib
import ctypes
import os

import pytest

from tests.harness import eventually
from tests.stacks import runs, server

PTRACE_CONT, PTRACE_SEIZE, PTRACE_O_TRACEEXIT = 7, 0x4206, 0x40


@contextlib.contextmanager
def held_by_a_debugger(pid):
    def ptrace(request, data):
        return ctypes.CDLL(None).ptrace(request, pid, None, ctypes.c_void_p(data))

    assert ptrace(PTRACE_SEIZE, PTRACE_O_TRACEEXIT) == 0
    try:
        yield
    finally:
        os.kill(pid, 9)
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
