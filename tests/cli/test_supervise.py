"""`runy-supervise`, with no daemon."""

import signal

import pytest

from tests.harness import alive, descendants, eventually
from tests.stacks import SERVE, lines_of, processes, published


def applied(workspace, **specs):
    workspace.write(processes(**specs))
    return workspace.runy("reconcile", "--no-start").stdout


def states(workspace):
    return {row["name"]: (row["status"] or {}).get("state") for row in workspace.rows().values()}


def test_it_starts_those_that_are_named_and_returns(workspace):
    applied(workspace, a=SERVE, b=SERVE, c=SERVE)
    assert descendants() == []
    done = workspace.shell("runy-supervise a default/process/b")
    assert done.stdout + done.stderr == ""
    assert states(workspace) == {"a": "running", "b": "running", "c": None}


def test_it_reads_lines_that_end_in_an_id(workspace):
    actions = applied(workspace, a=SERVE, b=SERVE)
    lines = [line for line in actions.splitlines() if line.endswith("/a")]
    workspace.runy("supervise", "-", input="\n".join([*lines, "", "stop default/process/gone"]))
    assert states(workspace) == {"a": "running", "b": None}
    workspace.shell(r"printf 'start \377\n' | runy-supervise -", code=2)


def test_it_starts_only_what_is_due_and_nothing_twice(workspace):
    idle = {"cmd": SERVE, "autostart": False}
    applied(workspace, web=f"echo >> web; {SERVE}", job="echo >> job", bad="echo >> bad; false", idle=idle)
    workspace.shell("for each in 1 2 3 4; do runy-supervise --all & done; wait")
    published(workspace, "job", state="exited")
    published(workspace, "bad", state="failed")
    lines_of(workspace, "web", 1)
    workspace.runy("supervise", "--all")
    assert states(workspace) == {"web": "running", "job": "exited", "bad": "failed", "idle": "idle"}
    assert [len(workspace.lines(name)) for name in ("web", "job", "bad")] == [1, 1, 1]
    workspace.runy("signal", "web", "stop")
    workspace.runy("supervise", "web")
    assert states(workspace)["web"] == "stopped"
    workspace.runy("down")
    workspace.runy("supervise", "--all")
    eventually(lambda: not descendants())


def test_in_the_foreground_it_has_the_childs_output_and_exit_code(workspace):
    applied(workspace, job="echo out; echo err >&2; exit 7")
    assert workspace.runy("supervise", "--foreground", "job", code=7).stdout == "out\nerr\n"
    assert "not due" in workspace.runy("supervise", "--foreground", "job").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
def test_in_the_foreground_it_stops_the_child_when_it_is_interrupted(workspace, number):
    applied(workspace, web=f"echo $$; {SERVE}")
    with workspace.start("supervise", "--foreground", "web") as supervisor:
        try:
            pid = int(supervisor.stdout.readline())
            assert "already has a keeper" in workspace.runy("supervise", "--foreground", "web", code=1).stderr
        finally:
            supervisor.send_signal(number)
        supervisor.wait()
    assert not alive(pid)
    published(workspace, "web", state="stopped")


def test_in_the_foreground_it_stops_the_child_before_it_follows_its_reader_out(workspace):
    applied(workspace, web="trap 'sleep 0.3; exit' TERM; echo $$; sleep 600 & wait")
    assert not alive(int(workspace.shell("runy-supervise --foreground web | head -1").stdout))


def test_a_wrong_call_says_what_to_do(workspace):
    workspace.write(processes(a=SERVE, b=SERVE) + "---\n{kind: port, name: web}\n")
    assert "runy-reconcile first" in workspace.runy("supervise", "a", code=1).stderr
    workspace.runy("reconcile", "--no-start")
    for wrong in ([], ["--all", "a"], ["nobody"], ["--foreground", "a", "b"], ["--foreground", "port/web"]):
        assert workspace.runy("supervise", *wrong, code=2).stderr
    assert descendants() == []
