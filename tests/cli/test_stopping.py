"""How a process and all that descends from it is ended."""

import os
import signal

import pytest

from tests.harness import alive, eventually
from tests.stacks import (
    SERVE,
    journalled,
    kill,
    lines_of,
    living,
    on_both_paths,
    pids_in,
    processes,
    published,
    python,
    touch,
    until_file,
)

FAMILY = """
import os, signal, time

def stay():
    print(os.getpid(), file=open("pids", "a"), flush=True)
    os.execve("/bin/sleep", ["sleep", "600"], environment)

environment = os.environ
if not os.fork():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    stay()
if not os.fork():
    os.setsid()
    stay()
if not os.fork():
    os.setsid()
    os._exit(0) if os.fork() else stay()
if not os.fork():
    os.setpgid(0, 0)
    environment = {}
    os._exit(0) if os.fork() else stay()
stay()
"""

LISTENER = """
import os, signal, sys, time

def heard(number, frame):
    print(who, signal.Signals(number).name, file=open(sys.argv[1], "a"), flush=True)
    os._exit(0)

for number in (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1):
    signal.signal(number, heard)
who = "child"
if not os.fork():
    who = "grandchild"
    print("ready", flush=True)
time.sleep(600)
"""


@on_both_paths
@pytest.mark.parametrize("tty", [True, False], ids=["tty", "pipes"])
def test_no_descendant_outlives_a_restart_a_crash_a_stop_or_down(workspace, path, tty):
    workspace.env |= path
    workspace.write(processes(web=python(FAMILY, tty=tty, restart="always", stop={"timeout": "200ms"}))).up()
    first = pids_in(workspace, "pids", 5)
    workspace.runy("signal", "web", "restart")
    assert not living(first)
    second = pids_in(workspace, "pids", 10)
    kill(published(workspace, "web", restarts=1)["pid"])
    published(workspace, "web", restarts=2)
    assert not living(second)
    third = pids_in(workspace, "pids", 15)
    workspace.runy("signal", "web", "stop")
    assert not living(third)
    workspace.up("web")
    fourth = pids_in(workspace, "pids", 20)
    workspace.runy("down")
    assert not living(fourth)


@on_both_paths
def test_a_background_job_that_holds_the_output_does_not_hide_an_exit(workspace, path):
    workspace.env |= path
    line = "sleep 600 & echo $! >> pids; exit 3"
    workspace.write(processes(tty=line, pipes={"cmd": line, "tty": False})).up(code=None)
    for name in ("tty", "pipes"):
        published(workspace, name, state="failed", exit_code=3)
    eventually(lambda: not living(pids_in(workspace, "pids", 2)))


def test_the_stop_signal_goes_to_the_group_or_to_the_child_alone(workspace):
    stops = {
        "usual": ({}, "SIGTERM", "SIGTERM"),
        "named": ({"signal": "int"}, "SIGINT", "SIGINT"),
        "numbered": ({"signal": int(signal.SIGUSR1)}, "SIGUSR1", "SIGUSR1"),
        "alone": ({"signal": "SIGINT", "group": False}, "SIGINT", "SIGTERM"),
    }
    workspace.write(processes(**{name: python(LISTENER, name, stop=stops[name][0]) for name in stops})).up()
    for name in stops:
        journalled(workspace, name, "ready")
    workspace.runy("signal", *stops, "stop")
    for name, (_, child, grandchild) in stops.items():
        assert sorted(workspace.lines(name)) == [f"child {child}", f"grandchild {grandchild}"]
        published(workspace, name, state="stopped", exit_code=None, successes=0, pid=None)


def test_a_child_that_ignores_the_signal_is_killed_after_the_timeout(workspace):
    workspace.write(
        processes(web={"cmd": f"trap '' TERM; echo ready; {SERVE}", "stop": {"timeout": "50ms"}})
    ).up()
    journalled(workspace, "web", "| ready")
    workspace.runy("signal", "web", "stop")
    published(workspace, "web", state="stopped", exit_code=None, signal="SIGKILL")


def test_a_suspended_child_still_hears_its_stop_signal(workspace):
    workspace.write(processes(web={"cmd": SERVE, "stop": {"timeout": "1h"}})).up()
    os.kill(workspace.status("web")["pid"], signal.SIGSTOP)
    workspace.runy("signal", "web", "stop")
    published(workspace, "web", state="stopped", signal="SIGTERM")


def test_a_stop_command_runs_instead_of_the_signal_which_follows_only_if_it_fails(workspace):
    stops = {
        "works": {"cmd": "echo asking $RUNY_ID $WHO; kill -USR1 $RUNY_PID"},
        "fails": {"cmd": "exit 1", "signal": "INT"},
        "hangs": {"cmd": "echo $$ >> pids; exec sleep 600", "timeout": "1s"},
    }
    specs = {name: python(LISTENER, name, stop=stop, env={"WHO": "nicely"}) for name, stop in stops.items()}
    workspace.write(processes(**specs)).up()
    for name in stops:
        journalled(workspace, name, "ready")
    workspace.runy("signal", *stops, "stop")
    assert workspace.lines("works") == ["child SIGUSR1", "grandchild SIGTERM"]
    assert "asking default/process/works nicely\n" in workspace.logs("works")
    assert "child SIGINT" in workspace.lines("fails")
    assert workspace.lines("hangs") == []
    assert not living(pids_in(workspace, "pids", 1))


def test_an_edit_of_stop_keeps_the_child_and_counts_at_its_stop(workspace):
    workspace.write(processes(web=python(LISTENER, "heard"))).up()
    journalled(workspace, "web", "ready")
    workspace.write(processes(web=python(LISTENER, "heard", stop={"signal": "USR1"}))).settle()
    workspace.runy("down")
    assert sorted(workspace.lines("heard")) == ["child SIGUSR1", "grandchild SIGUSR1"]


def test_down_ends_readers_before_what_they_read_and_the_rest_side_by_side(workspace):
    def spec(name, reads=(), meanwhile="true"):
        leave = f"touch {name}.leaving; {meanwhile}; echo {name} >> ended; exit"
        needs = [f"${{ process.{other}.status.healthy }}" for other in reads]
        return {
            "cmd": f"trap '{leave}' TERM; echo >> ready; while :; do sleep 600 & wait; done",
            "needs": needs,
        }

    a, b = spec("a", ["db"], until_file("b.leaving")), spec("b", ["db"], until_file("a.leaving"))
    specs = {"db": spec("db"), "a": a, "b": b, "web": spec("web", ["a", "b"])}
    workspace.write(
        processes(**{name: spec | {"stop": {"group": False}} for name, spec in specs.items()})
    ).up()
    lines_of(workspace, "ready", 4)
    workspace.runy("down")
    assert workspace.lines("ended") in (["web", "a", "b", "db"], ["web", "b", "a", "db"])


def test_a_stop_while_a_crash_is_being_cleared_up_prevents_the_restart(workspace):
    workspace.write(f"trap 'touch asked' TERM; echo $$ >> pids; {until_file('never')}", "leftover")
    line = f"sh leftover & {until_file('crash')}; exit 1"
    workspace.write(processes(web={"cmd": line, "restart": "always"})).up()
    [leftover] = pids_in(workspace, "pids", 1)
    keeper = workspace.keeper("web")
    touch(workspace, "crash")
    eventually((workspace.root / "asked").exists)
    os.kill(keeper, signal.SIGSTOP)
    restarts = published(workspace, "web")["restarts"]
    workspace.runy("signal", "--no-wait", "web", "stop")
    os.kill(keeper, signal.SIGCONT)
    published(workspace, "web", state="stopped", exit_code=None, restarts=restarts)
    assert not alive(leftover)


def test_a_task_that_ends_as_a_new_run_is_ordered_is_no_success_and_gets_no_stop_command(workspace):
    line = f"[ -e end ] && {SERVE}; {until_file('end')}"
    build = {"cmd": line, "stop": {"cmd": "echo $RUNY_PID >> stops; kill $RUNY_PID"}}
    web = {"cmd": SERVE, "needs": ["${ process.build.status.exit_code === 0 }"]}
    workspace.write(processes(build=build, web=web)).up()
    pid, keeper = workspace.status("build")["pid"], workspace.keeper("build")
    os.kill(keeper, signal.SIGSTOP)
    touch(workspace, "end")
    eventually(lambda: not alive(pid))
    workspace.runy("signal", "--no-wait", "build", "restart")
    os.kill(keeper, signal.SIGCONT)
    published(workspace, "build", state="running", generation=2, successes=0, exit_code=None)
    assert workspace.lines("stops") == []
    workspace.runy("reconcile")
    assert workspace.row("web")["status"] is None


@on_both_paths
@pytest.mark.parametrize("call", ["runy signal web restart", "runy up web"])
def test_what_a_child_starts_through_runy_is_not_ended_with_it(workspace, path, call):
    workspace.env |= path
    specs = {"web": {"cmd": SERVE, "autostart": False}, "hook": f"{until_file('go')}; {call}"}
    workspace.write(processes(**specs)).runy("reconcile")
    keeper = workspace.keeper("hook")
    touch(workspace, "go")
    published(workspace, "hook", state="exited")
    eventually(lambda: not alive(keeper))
    assert alive(published(workspace, "web", state="running", restarts=0)["pid"])
