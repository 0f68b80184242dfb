import os
import signal
import subprocess
import sys

import pytest

from runy import linux
from tests.harness import alive, eventually
from tests.stacks import SERVE, finish, gated, living, pids_in, port_named, process, stack, states
from tests.terminal import Terminal

COUNT = "echo x >> runs; echo run $(wc -l < runs)"


def test_run_brings_up_what_a_task_needs_streams_it_and_stops_all_again(workspace):
    task = process("test", "echo out; exit 6", needs=["${ process.db.status.healthy }"])
    workspace.write(stack(process("db"), process("other", "touch started"), task))
    done = workspace.runy("run", "test", code=6)
    assert done.stdout == "out\n"
    assert all(line.startswith("default/process/db: ") for line in done.stderr.splitlines())
    assert set(states(workspace).values()) == {None}
    assert not (workspace.root / "started").exists()


BEHIND_A_SLOW_START = stack(
    process("db", gated("go", f"echo ready; {SERVE}"), health={"log": "ready"}),
    process("migrate", "true", needs=["${ process.db.status.healthy }"]),
    process("test", "echo out", after=["migrate"]),
)


def test_run_tells_how_what_a_task_needs_starts_and_nothing_once_that_is_up(workspace):
    run = workspace.write(BEHIND_A_SLOW_START).start("run", "test")
    assert run.stderr.readline().startswith("default/process/")
    workspace.write("", "go")
    messages = run.stderr.read()
    assert finish(run)[:2] == (0, "out\n")
    assert "default/process/db: running (healthy)\n" in messages
    assert "process/test" not in messages
    done = workspace.up("--wait").runy("run", "test")
    assert (done.stdout, done.stderr) == ("out\n", "")


def test_on_a_terminal_a_tasks_output_replaces_the_table_of_what_it_needs(workspace):
    terminal = Terminal(workspace.write(BEHIND_A_SLOW_START), "run", "test")
    terminal.read_until("0 of 2 settled")
    workspace.write("", "go")
    assert terminal.finish().raw.endswith("A\x1b[Jout\n")


def test_a_task_runs_again_though_it_succeeded_is_cached_or_idle(workspace):
    cached = process("job", COUNT, task=True, watch={"include": ["src/*"], "cache": True})
    workspace.write("", "src/a").write(
        stack(process("web"), cached, process("seed", "echo seeded", autostart=False))
    ).up("--wait")
    assert workspace.runy("run", "job").stdout == "run 2\n"
    assert workspace.runy("run", "seed").stdout == "seeded\n"
    assert states(workspace)["web"] == "running"
    workspace.runy("down")
    assert workspace.runy("run", "job").stdout == "run 3\n"


def test_a_task_that_is_running_finishes_first_and_only_the_new_run_is_shown(workspace):
    workspace.write(stack(process("job", gated("go", f"{COUNT}; test $(wc -l < runs) = 2"), task=True))).up()
    run = workspace.start("run", "job")
    eventually(lambda: "queued" in workspace.runy("ps").stdout)
    workspace.write("", "go")
    assert finish(run) == (0, "run 2\n", "")


@pytest.mark.parametrize(
    ("spec", "ending", "runs", "code"),
    [
        ({"restart": "always"}, "exit 0", 1, 0),
        ({"restart": "always"}, "exit 5", 1, 5),
        ({"restart": "on-failure"}, "test $(wc -l < runs) = 2", 2, 0),
        ({"restart": "on-failure"}, "exit 5", 3, 5),
        ({"restart": "on-failure", "max_restarts": 3}, "exit 5", 4, 5),
        ({}, "kill -9 $$", 1, 137),
    ],
)
def test_a_restart_policy_gives_retries_but_no_endless_run(workspace, spec, ending, runs, code):
    done = workspace.write(stack(process("job", f"{COUNT}; {ending}", **spec))).runy("run", "job", code=code)
    assert done.stdout.splitlines() == [f"run {number + 1}" for number in range(runs)]


def test_a_task_that_cannot_start_says_why(workspace):
    workspace.write(
        stack(
            process("build", "echo oops; false"),
            process("job", "true", after=["build"]),
            process("lost", "nosuch", args=[]),
        )
    )
    assert "oops" in workspace.runy("run", "job", code=1).stderr
    assert "nosuch" in workspace.runy("run", "lost", code=127).stderr


@pytest.mark.parametrize("ending", ["signal job stop", "down"])
def test_a_task_that_is_stopped_is_no_success(workspace, ending):
    run = workspace.write(stack(process("job", f"echo begun; {SERVE}", task=True))).start("run", "job")
    assert run.stdout.readline() == "begun\n"
    workspace.runy(*ending.split())
    code, _, message = finish(run)
    assert (code, "stopped before" in message) == (1, True)


def test_a_command_runs_once_the_stack_has_settled_and_keeps_its_streams_and_code(workspace):
    workspace.write(stack(process("a"), process("b")))
    line = "cat; runy get process.a.status.healthy; runy get process.b.status.pid; exit 9"
    assert workspace.runy("run", "a", "--", "sh", "-c", line, input="in\n", code=9).stdout == "in\ntrue\n"
    assert states(workspace) == {"a": None, "b": None}


def test_a_stack_that_fails_runs_no_command(workspace):
    workspace.write(stack(process("a"), process("build", "false", task=True))).runy(
        "run", "--", "touch", "ran", code=1
    )
    assert not (workspace.root / "ran").exists()
    assert states(workspace)["a"] is None


def test_as_lends_an_environment_and_alone_brings_everything_up(workspace, port):
    suite = process("suite", autostart=False, env={"P": "${ port.p.status.value }"})
    workspace.write(stack(port_named("p", port), process("web"), suite))
    line = "echo $P $(runy get process.web.status.healthy)"
    for ids in ([], ["web"]):
        assert workspace.runy("run", "--as", "suite", *ids, "--", "sh", "-c", line).stdout == f"{port} true\n"


def test_what_an_up_or_another_run_wants_stays(workspace):
    workspace.write(stack(process("kept"), process("db"), process("own"))).up("kept")
    long = workspace.start("run", "db", "--", "sh", "-c", f"echo in; {gated('go')}")
    assert long.stdout.readline() == "in\n"
    workspace.runy("run", "db", "own", "kept", "--", "true")
    assert states(workspace) == {"kept": "running", "db": "running", "own": None}
    workspace.write("", "go")
    assert finish(long)[0] == 0
    assert states(workspace) == {"kept": "running", "db": None, "own": None}


def test_two_runs_of_one_task_at_once_both_get_a_result(workspace):
    workspace.write(stack(process("job", "echo out; exit 3", task=True)))
    assert [finish(run) for run in [workspace.start("run", "job") for _ in range(2)]] == [
        (3, "out\n", "")
    ] * 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_killed_leaves_nothing_wanted(workspace, number):
    run = workspace.write(stack(process("db"))).start(
        "run", "--", "sh", "-c", "echo in; exec cat", stdin=subprocess.PIPE
    )
    assert run.stdout.readline() == "in\n"
    pid = workspace.status("db")["pid"]
    run.send_signal(number)
    assert run.wait() in (128 + number, -signal.SIGKILL)
    finish(run)
    eventually(lambda: not alive(pid))


@pytest.mark.parametrize("words", ["", "a b", "--", "--as a a", "p", "--as p -- true", "--as nope -- true"])
def test_a_wrong_call_starts_nothing(workspace, port, words):
    workspace.write(stack(port_named("p", port), process("a"), process("b"))).runy(
        "run", *words.split(), code=2
    )
    assert os.listdir(workspace.root) == ["runy.yaml"]


def test_options_after_the_dashes_are_refused_before_the_task_runs_without_them(workspace):
    workspace.write(stack(process("test", "touch ran", autostart=False)))
    refusal = workspace.runy("run", "test", "--", "-k", "a b", code=2).stderr
    assert "runy run --as test -- PROGRAM -k 'a b'" in refusal
    assert not (workspace.root / "ran").exists()


def test_a_cancelled_commands_descendants_get_one_term_each_and_none_is_left(workspace):
    workspace.write("trap 'echo TERM >> got' TERM; echo $$ >> pids; " + gated("got", gated("go")), "saver")
    line = "(setsid sleep 1000 >/dev/null 2>&1 & echo $! >> pids); sh saver; true"
    running = workspace.write(stack(process("web"))).start("run", "--", "sh", "-c", line)
    stray, saver = pids_in(workspace, "pids", 2)
    running.terminate()
    eventually(lambda: workspace.lines("got") and not alive(stray))
    workspace.write("", "go")
    assert (finish(running)[0], alive(saver), workspace.lines("got")) == (143, False, ["TERM"])


TERM_AT_THE_START = """
import os, signal, subprocess, sys
from runy.cli.dispatch import main

def on_return(frame, event, result):
    if event == "return" and frame.f_code is subprocess.Popen.__init__.__code__:
        open("started").read()
        os.kill(os.getpid(), signal.SIGTERM)

sys.setprofile(on_return)
main(sys.argv[1:])
"""


def test_a_term_in_the_moment_that_the_command_starts_leaves_nothing(workspace):
    workspace.write(stack(process("web"))).up()
    os.mkfifo(workspace.root / "started")
    line = "exec >/dev/null 2>&1; setsid sleep 1000 & echo $! >> pids; : > started; wait"
    workspace.shell([sys.executable, "-c", TERM_AT_THE_START, "run", "--", "sh", "-c", line], code=143)
    assert living(pids_in(workspace, "pids", 1)) == []


@pytest.mark.skipif(not linux.AVAILABLE, reason="only Linux tells a child that its parent died")
def test_the_command_ends_when_its_run_is_killed(workspace):
    running = workspace.write(stack(process("web"))).start(
        "run", "--", "sh", "-c", f"echo $$ >> pids; {SERVE}"
    )
    [command] = pids_in(workspace, "pids", 1)
    running.kill()
    eventually(lambda: not alive(command))
    finish(running)


def test_a_script_that_puts_off_its_trap_gets_to_run_it(workspace):
    line = f"trap 'exit 7' TERM; sh -c 'echo $$ >> pids; {SERVE}'"
    running = workspace.write(stack(process("web"))).start("run", "--", "sh", "-c", line)
    waited_for = pids_in(workspace, "pids", 1)
    running.terminate()
    assert (finish(running)[0], living(waited_for)) == (7, [])


def test_a_stack_that_a_cancelled_command_brought_up_stays_up(workspaces):
    workspace, other = (workspaces(name).write(stack(process("web"))) for name in ("work", "other"))
    line = f"runy -C ../other up --wait; echo $$ >> pids; {SERVE}"
    running = workspace.start("run", "--", "sh", "-c", line)
    pids_in(workspace, "pids", 1)
    status = other.status("web")
    running.terminate()
    finish(running)
    assert other.status("web") == status and alive(other.daemon())


@pytest.mark.parametrize("command", ["run", "exec"])
def test_an_empty_word_is_no_command(workspace, command):
    done = workspace.write(stack(process("web"))).runy(command, "web", "--", "", code=2)
    assert "first word is empty" in done.stderr
