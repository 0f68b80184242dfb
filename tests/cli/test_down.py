import os

import pytest

from tests.harness import alive, eventually
from tests.stacks import as_cron, process, stack, states
from tests.terminal import on_terminal


@pytest.mark.parametrize("harm", ["true", "echo '{' > runy.yaml", "rm runy.yaml", "rm -rf runy.yaml .runy"])
def test_down_ends_the_children_and_the_daemon_whatever_became_of_the_files(workspace, harm):
    workspace.write(stack(process("web"))).up()
    pid, daemon = workspace.status("web")["pid"], workspace.daemon()
    # A keeper that publishes at that very moment leaves `rm` a folder that is not empty.
    workspace.shell(f"until {harm}; do :; done")
    done = workspace.runy("down")
    assert (done.stdout, done.stderr, alive(pid)) == ("", "", False)
    eventually(lambda: not alive(daemon))


def test_down_needs_no_daemon_and_no_environment(workspace):
    workspace.write(stack(process("web"))).runy("reconcile")
    pid = workspace.status("web")["pid"]
    as_cron(workspace, "runy", "down")
    assert not alive(pid)


def test_down_before_any_up_writes_nothing(workspace):
    workspace.write(stack(process("web"))).runy("down")
    assert os.listdir(workspace.root) == ["runy.yaml"]


def test_cron_does_not_undo_down_and_only_a_terminal_is_told(workspace):
    workspace.write(stack(process("web"))).up().runy("down")
    done = as_cron(workspace, "runy-reconcile")
    assert done.stdout + done.stderr == ""
    assert "--up" in on_terminal(workspace, "reconcile").text
    assert states(workspace) == {"web": None}
    assert workspace.runy("reconcile", "--up").stdout == "start default/process/web\n"


def test_down_forgets_a_stop_and_a_narrower_up(workspace):
    workspace.write(stack(process("a"), process("b"))).up("a").runy("signal", "a", "stop")
    workspace.runy("down")
    assert states(workspace.up("b")) == {"a": None, "b": "running"}
    assert states(workspace.up())["a"] == "running"


def test_down_with_ids_points_to_the_stop_signal_and_stops_nothing(workspace):
    workspace.write(stack(process("web"))).up()
    assert "`runy signal web stop`" in workspace.runy("down", "web", code=2).stderr
    assert "`runy signal web 'w-*' stop`" in workspace.runy("down", "web", "w-*", code=2).stderr
    assert states(workspace) == {"web": "running"}
