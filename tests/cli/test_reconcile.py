import json
import os

import pytest

from tests.harness import alive, eventually
from tests.stacks import SERVE, as_cron, finish, gated, port_named, process, stack, states


def test_a_pass_prints_its_actions_and_the_next_one_nothing(workspace, port):
    workspace.write(stack(port_named("web", port), process("web", env={"P": "${ port.web.status.value }"})))
    assert workspace.shell("runy-reconcile").stdout == "apply default/port/web\nstart default/process/web\n"
    again = as_cron(workspace, "runy-reconcile")
    assert again.stdout + again.stderr == ""
    assert "no daemon" in workspace.runy("ps").stderr
    assert workspace.edit("P:", "Q:").runy("reconcile").stdout == "restart default/process/web\n"
    assert (
        workspace.write(stack(port_named("web", port))).runy("reconcile").stdout
        == "stop default/process/web\n"
    )


def test_a_dry_run_names_the_actions_and_takes_none(workspace):
    assert (
        workspace.write(stack(process("web"))).runy("reconcile", "--dry-run").stdout
        == "start default/process/web\n"
    )
    assert os.listdir(workspace.root) == ["runy.yaml"]
    workspace.runy("reconcile")
    assert (
        workspace.edit("1000", "2000").runy("reconcile", "--dry-run").stdout
        == "restart default/process/web\n"
    )
    assert json.loads(workspace.file("web", "spec.json").read_text())["generation"] == 1


def test_no_start_leaves_the_keeper_to_supervise(workspace):
    workspace.write(stack(process("web"))).runy("reconcile", "--no-start")
    assert states(workspace) == {"web": None}
    workspace.runy("supervise", "web")
    assert states(workspace) == {"web": "running"}


def test_wait_carries_a_chain_through_with_no_daemon(workspace):
    workspace.write(stack(process("build", "sleep 0.2"), process("web", after=["build"]))).runy(
        "reconcile", "--wait"
    )
    assert workspace.status("web")["healthy"]
    assert not (workspace.root / ".runy/reconcile.pid").exists()


def test_wait_ends_with_the_root_cause_or_the_timeout(workspace):
    workspace.write(
        stack(process("build", gated("go", "echo oops; exit 2")), process("web", after=["build"]))
    )
    assert "has not finished" in workspace.runy("reconcile", "--wait", "--timeout", "100ms", code=124).stderr
    assert "oops" in workspace.write("", "go").runy("reconcile", "--wait", code=1).stderr


def test_watch_is_the_one_daemon_and_its_children_outlive_it(workspace):
    daemon = workspace.write(stack(process("a"))).start("reconcile", "--watch")
    assert daemon.stdout.readline() == "start default/process/a\n"
    assert f"pid {daemon.pid}" in workspace.runy("reconcile", "--watch", code=1).stderr
    assert as_cron(workspace, "runy-reconcile").stdout == ""
    workspace.write(stack(process("a"), process("b")))
    assert daemon.stdout.readline() == "start default/process/b\n"
    pid = workspace.until("a", state="running")["pid"]
    daemon.terminate()
    assert finish(daemon)[0] == 0
    assert alive(pid)


def test_passes_at_the_same_moment_start_one_child(workspace):
    workspace.write(stack(process("web", f"echo x >> starts; {SERVE}")))
    results = [finish(each) for each in [workspace.start("reconcile") for _ in range(3)]]
    assert sorted(results) == [(0, "", ""), (0, "", ""), (0, "start default/process/web\n", "")]
    assert eventually(lambda: workspace.lines("starts")) == ["x"]


def test_a_problem_is_exit_1_and_the_rest_is_applied(workspace):
    done = workspace.write(stack(process("web"), process("bad", comand="x"))).runy("reconcile", code=1)
    assert (done.stdout, "comand" in done.stderr) == ("start default/process/web\n", True)


@pytest.mark.parametrize("words", ["- --watch", "- --wait", "--dry-run --watch", "web"])
def test_modes_that_contradict_each_other_are_a_wrong_call(workspace, words):
    workspace.write(stack(process("web"))).runy("reconcile", *words.split(), code=2)
    assert os.listdir(workspace.root) == ["runy.yaml"]
