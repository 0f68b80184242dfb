"""How a child is started, what it is given, and what its status says."""

import os
import re
import signal
import sys

import psutil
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


def script(workspace, name, text, mode=0o755):
    workspace.write(text, name)
    (workspace.root / name).chmod(mode)


def test_cmd_is_a_shell_line_alone_and_a_program_with_args(workspace):
    script(workspace, "app/run", "#!/bin/sh\necho ran in $PWD\n")
    script(workspace, "app/tools/only here", '#!/bin/sh\nprintf "<%s>" "$@"; echo\n')
    workspace.write(
        processes(
            line="echo a b | tr ' ' - && echo $RUNY_ID ${RUNY_ROOT} ${UNSET:-default}",
            near={"cmd": "./run", "cwd": "app"},
            direct={"cmd": "./run", "args": [], "cwd": "app"},
            found={
                "cmd": "only here",
                "args": ["a b", "$HOME;", "", 7],
                "cwd": "app",
                "env": {"PATH": "tools"},
            },
        )
    ).up("--wait")
    assert workspace.logs("line") == f"a-b\ndefault/process/line {workspace.root} default\n"
    assert workspace.logs("near") == workspace.logs("direct") == f"ran in {workspace.root}/app\n"
    assert workspace.logs("found") == "<a b><$HOME;><><7>\n"


def test_the_status_tells_how_a_run_ended(workspace):
    script(workspace, "plain", "#!/bin/sh\n", 0o644)
    endings = {
        "fine": ("true", "exited", 0, None, None),
        "three": ("exit 3", "failed", 3, None, None),
        "shot": ("kill -USR1 $$", "failed", 128 + signal.SIGUSR1, "SIGUSR1", None),
        "absent": ({"cmd": "no-such-thing", "args": []}, "failed", 127, None, "no-such-thing"),
        "spaced": ({"cmd": "echo hi", "args": []}, "failed", 127, None, "only the program"),
        "unknown": ("no-such-thing", "failed", 127, None, "not found"),
        "denied": ({"cmd": "./plain", "args": []}, "failed", 126, None, "Permission denied"),
        "nowhere": ({"cmd": "true", "cwd": "missing"}, "failed", 127, None, "folder missing"),
    }
    workspace.write(processes(**{name: ending[0] for name, ending in endings.items()})).up(code=None)
    for name, (_, state, code, its_signal, error) in endings.items():
        status = published(workspace, name, state=state, exit_code=code, signal=its_signal)
        assert (status["pid"], status["healthy"], status["restarts"]) == (None, False, 0)
        assert status["successes"] == (code == 0)
        assert error in status["error"] if error else status["error"] is None
        eventually(lambda name=name: not workspace.file(name, "keeper.pid").exists())


def test_a_running_process_publishes_its_pid_and_a_task_is_never_healthy(workspace):
    line = f"echo $$ >> pids; {SERVE}"
    workspace.write(processes(web=line, job={"cmd": SERVE, "task": True})).up()
    status = workspace.status("web")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", status.pop("started_at"))
    [pid] = pids_in(workspace, "pids", 1)
    nulls = dict.fromkeys(("exit_code", "signal", "error"))
    counts = {"restarts": 0, "successes": 0, "generation": 1}
    assert status == {"pid": pid, "state": "running", "healthy": True, **nulls, **counts}
    assert int(workspace.file("web", "pid").read_text()) == pid
    assert psutil.Process(pid).ppid() == workspace.keeper("web")
    published(workspace, "job", state="running", healthy=False)


def test_a_child_gets_a_terminal_or_pipes_and_its_input_stays_open(workspace):
    code = (
        "import os, select\n"
        "print(*map(os.isatty, range(3)), os.getenv('PAGER'), select.select([0], [], [], 0)[0], flush=True)\n"
        "os.read(0, 1)"
    )
    specs = {
        "tty": python(code),
        "own": python(code, env={"PAGER": "most"}),
        "pipes": python(code, tty=False),
    }
    workspace.write(processes(**specs)).up(env={"PAGER": "less"})
    journalled(workspace, "tty", "| True True True cat []\n")
    journalled(workspace, "own", "| True True True most []\n")
    journalled(workspace, "pipes", "| False False False less []\n")
    workspace.settle()
    assert {row["status"]["state"] for row in workspace.rows().values()} == {"running"}


def test_unflushed_output_and_a_prompt_are_in_the_logs_at_once(workspace):
    code = "import time; print('listening'); time.sleep(600)"
    workspace.write(processes(py=python(code), ask=f"printf 'name? '; {SERVE}")).up()
    eventually(lambda: workspace.logs("py") == "listening\n")
    eventually(lambda: workspace.logs("ask") == "name? \n")


def test_a_child_that_changes_its_terminal_does_not_spoil_the_next_run(workspace):
    workspace.write(processes(web=f"stty -g >> modes; stty raw -echo; echo >> spoiled; {SERVE}")).up()
    lines_of(workspace, "spoiled", 1)
    workspace.runy("signal", "web", "restart")
    first, second = lines_of(workspace, "modes", 2)
    assert first == second


def test_an_orphan_that_reads_the_terminal_from_another_group_is_given_it(workspace):
    code = (
        "import os, time\n"
        "if not os.fork():\n"
        "    os.setpgid(0, 0)\n"
        "    print(os.getpid(), file=open('pids', 'w'), flush=True)\n"
        "    os.read(0, 1)"
    )
    workspace.write(processes(web=python(code, daemon=True))).up()
    [pid] = pids_in(workspace, "pids", 1)
    eventually(lambda: workspace.shell(f"ps -o tpgid= -p {pid}").stdout.split() == [str(pid)])


def test_nothing_keeps_the_callers_descriptors_ignored_signals_or_mask(workspace):
    code = (
        "import os, signal\n"
        "ignored = [s.name for s in signal.Signals if signal.getsignal(s) == signal.SIG_IGN]\n"
        "print(ignored, signal.pthread_sigmask(signal.SIG_BLOCK, ()), sorted(os.listdir('/dev/fd')))\n"
        "input()"
    )
    workspace.write(processes(web=python(code), pipe=f"sh -c 'kill -PIPE $$'; echo $?; {SERVE}"))
    reading, writing = os.pipe()

    def like_make():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGCHLD):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGUSR1, signal.SIGURG, signal.SIGCHLD))

    workspace.up(pass_fds=[writing], preexec_fn=like_make)
    os.close(writing)
    with open(reading) as callers_pipe:
        assert callers_pipe.read() == ""
    # Python itself ignores these two, and the listing takes a descriptor.
    journalled(workspace, "web", "| ['SIGPIPE', 'SIGXFSZ'] set() ['0', '1', '2', '3']\n")
    journalled(workspace, "pipe", "| 141\n")


def test_a_variable_that_is_removed_is_gone_from_the_child(workspace):
    line = f'echo "${{A-none}} ${{B-none}}" >> seen; {SERVE}'
    workspace.write("B=file\n", ".env")
    workspace.write(processes(web={"cmd": line, "env_file": ".env", "env": {"A": "spec"}})).up()
    lines_of(workspace, "seen", 1)
    workspace.write(processes(web={"cmd": line, "env_file": ".env"}))
    lines_of(workspace, "seen", 2)
    workspace.write("C=1\n", ".env")
    assert lines_of(workspace, "seen", 3) == ["spec file", "none file", "none none"]


@on_both_paths
def test_a_daemon_lives_while_a_descendant_does(workspace, path, program):
    program("setsid")
    workspace.env |= path
    workspace.write(f"echo $$ >> pids; {until_file('quit')}; exit 4", "server")
    # Each attempt of this check leaves a process behind, which is not the daemon's.
    check = {"cmd": "sleep 600 & kill -0 $RUNY_PID && echo $RUNY_PID >> checked", "interval": "50ms"}
    workspace.write(processes(db={"cmd": "setsid sh server &", "daemon": True, "health": check})).up()
    [pid] = pids_in(workspace, "pids", 1)
    published(workspace, "db", state="running", pid=pid, healthy=True)
    eventually(lambda: workspace.lines("checked").count(str(pid)) > 1)
    touch(workspace, "quit")
    # Only a parent learns an exit code, and only Linux lets a keeper become an orphan's parent.
    exact = sys.platform == "linux" and not path
    published(workspace, "db", pid=None, state="failed" if exact else "exited", exit_code=4 * exact)


@on_both_paths
@pytest.mark.parametrize("stop", [{}, {"cmd": "kill $RUNY_PID"}], ids=["signal", "command"])
def test_a_daemon_is_stopped_in_good_order(workspace, path, stop, program):
    program("setsid")
    workspace.env |= path
    workspace.write("trap 'echo bye; exit' TERM; echo $$ >> pids; sleep 600 & wait", "server")
    spec = {"cmd": "setsid sh server &", "daemon": True, "stop": {"timeout": 60, **stop}}
    workspace.write(processes(db=spec)).up()
    [pid] = pids_in(workspace, "pids", 1)
    published(workspace, "db", pid=pid)
    workspace.runy("signal", "db", "stop")
    assert not alive(pid)
    assert "KILL" not in journalled(workspace, "db", "| bye")
    published(workspace, "db", state="stopped", exit_code=None)


def test_what_a_check_leaves_in_a_session_of_its_own_is_not_taken_for_the_daemon(workspace, program):
    program("setsid")
    check = {"cmd": f"setsid sh -c 'echo $$ >> strays; {SERVE}' & {until_file('strays')}", "timeout": 30}
    spec = {"cmd": f"setsid sh -c 'echo $$ >> pids; {SERVE}' &", "daemon": True, "health": check}
    strays = pids_in(workspace.write(processes(db=spec)).up("--wait"), "strays", 1)
    kill(*pids_in(workspace, "pids", 1))
    published(workspace, "db", state="failed")
    assert living(strays) == []


def test_a_daemon_whose_command_fails_has_failed(workspace):
    workspace.write(processes(db={"cmd": "sleep 600 & echo $! >> pids; exit 2", "daemon": True})).up(
        code=None
    )
    published(workspace, "db", state="failed", exit_code=2)
    eventually(lambda: not living(pids_in(workspace, "pids", 1)))
