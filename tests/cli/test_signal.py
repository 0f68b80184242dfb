import pytest

from tests.harness import alive
from tests.stacks import SERVE, gated, port_named, process, stack, states


@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_a_signal_returns_when_it_has_happened_with_or_without_a_daemon(workspace, start):
    workspace.write(stack(process("job-1"), process("job-2"))).runy(start)
    first = workspace.status("job-1")["pid"]
    done = workspace.shell("runy-signal job-1 restart")
    second = workspace.status("job-1")["pid"]
    assert (done.stdout + done.stderr, alive(first), alive(second)) == ("", False, True)
    workspace.runy("signal", "job-*", "stop")
    assert not alive(second)
    assert states(workspace) == {"job-1": "stopped", "job-2": "stopped"}


@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_no_wait_returns_while_the_child_is_still_stopping(workspace, start):
    slow = f"trap '{gated('go', 'exit')}' TERM; echo ready; while :; do sleep 0.05; done"
    workspace.write(stack(process("web", slow, health={"log": "ready"}))).runy(start, "--wait")
    workspace.runy("signal", "web", "stop", "--no-wait")
    workspace.until("web", state="stopping")
    workspace.write("", "go").until("web", state="stopped")


def test_other_kinds_ignore_signals_and_what_was_never_applied_says_why(workspace, port):
    workspace.write(
        stack(port_named("p", port), process("build", SERVE), process("web", after=["build"]))
    ).up()
    assert "ignores signals" in workspace.runy("signal", "port/p", "restart").stderr
    assert "process.build.status.exit_code" in workspace.runy("signal", "web", "restart", code=1).stderr


def test_a_restart_says_when_an_edit_is_still_waiting(workspace):
    workspace.write(stack(process("web"))).up().write(stack(process("web", "echo new", needs=["${ false }"])))
    workspace.until("web", condition="Pending")
    assert "edit is still waiting" in workspace.runy("signal", "web", "restart").stderr
    assert "an edit is waiting" in workspace.runy("ps").stdout


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("restart web", "the signal comes last"),
        ("web restrat", "did you mean restart?"),
        ("wbe stop", "did you mean web?"),
        ("workspace stop", "runy down"),
    ],
)
def test_a_wrong_call_gets_the_right_one(workspace, words, hint):
    assert hint in workspace.write(stack(process("web"))).runy("signal", *words.split(), code=2).stderr


def test_a_new_snapshot_restarts_its_readers_and_names_what_the_rest_will_get(workspace):
    workspace.write(stack(process("reader", env={"A": "${ env.MODE }"}), process("other"))).up(
        env={"MODE": "old"}
    )
    done = workspace.runy("signal", "workspace", "restart", env={"MODE": "hush"})
    assert (workspace.status("reader")["restarts"], workspace.status("other")["restarts"]) == (1, 0)
    assert "changed: MODE" in done.stderr
    assert "hush" not in done.stderr
