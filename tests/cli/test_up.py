import signal

import pytest

from tests.harness import alive, eventually
from tests.stacks import as_cron, finish, gated, port_named, process, stack, states
from tests.terminal import Terminal, on_terminal


def test_up_is_quiet_in_a_pipe_and_a_second_one_changes_nothing(workspace):
    first = workspace.write(stack(process("web"))).runy("up")
    pid, daemon = workspace.status("web")["pid"], workspace.daemon()
    second = workspace.runy("up")
    assert first.stdout + first.stderr + second.stdout + second.stderr == ""
    assert alive(pid)
    assert (workspace.status("web")["pid"], workspace.daemon()) == (pid, daemon)


def test_with_problems_it_starts_the_rest_and_names_each_once(workspace):
    workspace.write(
        stack(process("web"), process("bad", comand="x"), process("typo", "echo ${ port.no.status.value }"))
    )
    piped = workspace.runy("up", code=1).stderr
    assert states(workspace)["web"] == "running"
    screen = on_terminal(workspace, "up", columns=200, env={"NO_COLOR": "1"})
    assert (screen.code, "CONDITION" in screen.text) == (1, True)
    for text in (piped, screen.text):
        assert (text.count("comand"), text.count("port.no")) == (1, 1)


def test_up_tries_a_failed_process_again_but_not_a_task_that_succeeded(workspace):
    workspace.write(
        stack(process("flaky", "test -e fixed", task=True), process("once", "echo x >> runs", task=True))
    )
    workspace.up("--wait", code=1).until("once", state="exited")
    workspace.write("", "fixed").up("--wait")
    assert workspace.lines("runs") == ["x"]


def test_up_id_wants_only_that_with_what_it_reads_and_later_ones_add_to_it(workspace):
    workspace.write(
        stack(process("build", "true"), process("web", after=["build"]), process("docs"), process("api"))
    )
    workspace.up("--wait", "web")
    assert as_cron(workspace, "runy-reconcile").stdout == ""
    assert states(workspace) == {"build": "exited", "web": "running", "docs": None, "api": None}
    assert states(workspace.up("docs")) == {
        "build": "exited",
        "web": "running",
        "docs": "running",
        "api": None,
    }
    assert states(workspace.up())["api"] == "running"


def test_only_up_id_starts_a_stopped_or_idle_process(workspace):
    workspace.write(stack(process("web"), process("extra", autostart=False))).up().runy(
        "signal", "web", "stop"
    )
    assert states(workspace.up("--wait")) == {"web": "stopped", "extra": "idle"}
    assert states(workspace.up("web", "extra")) == {"web": "running", "extra": "running"}


def test_a_wrong_id_starts_nothing_and_leaves_no_daemon(workspace):
    assert "did you mean web?" in workspace.write(stack(process("web"))).runy("up", "wbe", code=2).stderr
    eventually(lambda: not any(found["daemon"] for found in workspace.json("ls")))
    assert states(workspace) == {"web": None}


def test_wait_gives_plain_lines_in_a_pipe(workspace):
    done = workspace.write(stack(process("build", "true"), process("web", after=["build"]))).runy(
        "up", "--wait"
    )
    assert done.stdout == ""
    assert "default/process/web: running (healthy)\n" in done.stderr
    assert "\x1b" not in done.stderr


def test_wait_shows_a_live_table_on_a_terminal(workspace):
    workspace.write(stack(process("build", gated("go")), process("web", after=["build"])))
    screen = Terminal(workspace, "up", "--wait")
    screen.read_until("0 of 2 settled")
    workspace.write("", "go")
    assert screen.finish().code == 0
    assert screen.text.splitlines()[-1].split()[:3] == ["process/web", "Resolved", "running"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_foreground_streams_the_journals_and_goes_down_on_a_signal(workspace, port, number):
    web = process("web", "trap 'echo bye; exit' TERM; echo hello; while :; do sleep 0.05; done")
    up = workspace.write(stack(port_named("web", port), web)).start("up", "--foreground")
    assert next(line for line in up.stdout if "|" in line).endswith("| hello\n")
    assert up.stderr.readline() == f"default/port/web: http://localhost:{port}\n"
    up.send_signal(number)
    assert "| bye" in up.stdout.read()
    assert finish(up)[0] == 0
    assert workspace.row("web")["status"] is None


def test_foreground_ends_when_another_terminal_says_down(workspace):
    up = workspace.write(stack(process("web"))).start("up", "--foreground")
    workspace.until("web", healthy=True)
    workspace.runy("down")
    assert finish(up)[0] == 0


def test_the_targets_of_a_parallel_make_share_one_stack(workspace, program):
    workspace.write(
        stack(process("build", "echo x >> runs"), *(process(name, after=["build"]) for name in "abc"))
    )
    workspace.write(
        "all: a b c\na b c:\n\truny up --wait $@\n\truny exec $@ -- printenv RUNY_ID > $@.out\n", "Makefile"
    )
    workspace.shell([program("make"), "-j3"])
    assert workspace.lines("runs") == ["x"]
    assert workspace.lines("b.out") == ["default/process/b"]
