"""`runy attach`, typed into through a real terminal."""

import sys

from tests.harness import alive
from tests.stacks import SERVE, journalled, on_both_paths, processes, published, python
from tests.supervise.window import Window

DETACH, CTRL_C, CTRL_S, CTRL_Z = "\x1d", "\x03", "\x13", "\x1a"
ECHO = 'echo ready; while read line; do echo "got $line"; done'


def attached(workspace, name, **how):
    window = Window(workspace, "runy", "attach", name, **how)
    window.expect("Ctrl-] detaches")
    return window


@on_both_paths
def test_a_pdb_session_goes_on_across_a_detach(workspace, path):
    # Newer Pythons redraw the prompt with escape codes, which the exact checks below would trip on.
    workspace.env |= path | {"PYTHON_BASIC_REPL": "1", "PYTHON_COLORS": "0"}
    workspace.write("answer = 6\nbreakpoint()\nprint('went on with', answer)\n", "app.py")
    workspace.write(processes(app={"cmd": sys.executable, "args": ["app.py"]})).up()
    journalled(workspace, "app", "(Pdb) ")
    with attached(workspace, "app") as window:
        window.expect("(Pdb) ")
        window.type("!answer *= 7\r").expect("(Pdb) ")
        window.type("p answer\r").expect("42\r")
        assert window.expect("(Pdb) ").lstrip("\r") == "\n(Pdb) "
        assert window.type(DETACH).exit_code() == 0
        window.expect("detached")
        assert window.modes() == window.first_modes
    with attached(workspace, "app") as window:
        window.type("c\r").expect("went on with 42")
        window.expect("has ended")
        assert window.exit_code() == 0
        assert window.modes() == window.first_modes
    published(workspace, "app", state="exited", restarts=0)
    assert "went on with 42" in workspace.logs("app")


def test_the_child_follows_the_windows_size_and_hears_ctrl_c(workspace):
    code = (
        "import os, signal, time\n"
        "def size(*_): os.write(1, b'%dx%d\\n' % tuple(os.get_terminal_size()))\n"
        "signal.signal(signal.SIGWINCH, size)\n"
        "signal.signal(signal.SIGINT, lambda *_: os.write(1, b'interrupted\\n'))\n"
        "print('ready')\n"
        "while True: time.sleep(0.05)"
    )
    workspace.write(processes(app=python(code))).up()
    journalled(workspace, "app", "| ready")
    with attached(workspace, "app", size=(31, 101)) as window:
        window.expect("101x31")
        window.resize(20, 77)
        window.expect("77x20")
        window.type(CTRL_C).expect("interrupted")
        assert window.process.poll() is None
    published(workspace, "app", state="running", restarts=0)


def test_no_key_and_no_lost_window_leaves_the_child_stuck(workspace):
    workspace.write(processes(app=ECHO)).up()
    journalled(workspace, "app", "| ready")
    with attached(workspace, "app") as window:
        window.type(CTRL_Z).expect("^Z")
        window.type(f"one{CTRL_S}\r").expect("got one")
    with attached(workspace, "app") as window:
        window.type("two\r").expect("got two")
        window.process.terminate()
        window.exit_code()
        assert window.modes() == window.first_modes
    published(workspace, "app", state="running", restarts=0)


def test_an_attachment_outlasts_a_restart(workspace):
    workspace.write(processes(app=ECHO)).up()
    with attached(workspace, "app") as window:
        window.expect("ready")
        workspace.runy("signal", "app", "restart")
        window.expect("ready")
        window.type("again\r").expect("got again")


def test_a_child_on_pipes_gets_lines_and_piped_input_does_not_end_it(workspace):
    workspace.write(processes(app={"cmd": ECHO, "tty": False})).up()
    with attached(workspace, "app") as window:
        window.type("tyx\x7fped\r").expect("got typed")
        assert window.type(DETACH).exit_code() == 0
    workspace.runy("attach", "app", input="piped\n")
    journalled(workspace, "app", "got piped")
    published(workspace, "app", state="running")


def test_only_a_running_process_can_be_attached_to(workspace):
    workspace.write(processes(app={"cmd": SERVE, "autostart": False})).up()
    assert "not a running process" in workspace.runy("attach", "app", code=1).stderr
    assert "app" in workspace.runy("attach", "apq", code=2).stderr


def test_an_interactive_shell_as_a_child_leaves_the_callers_terminal_alone(workspace, program):
    workspace.write(
        processes(shell={"cmd": program("bash"), "args": ["--norc", "-i"], "env": {"PS1": "inner> "}})
    )
    with Window(workspace, "sh", "-c", 'runy up && read line && echo "outer got $line"') as caller:
        journalled(workspace, "shell", "inner> ")
        assert "inner" not in caller.type("mine\r").expect("outer got mine")
        assert caller.exit_code() == 0
        assert caller.modes() == caller.first_modes
    with attached(workspace, "shell") as window:
        window.type("sleep 600 & echo job $! $((6 * 7))\r")
        job = int(window.expect(" 42\r").split()[-2])
    workspace.edit("  env:", "  stop: {signal: HUP}\n  env:").settle()
    workspace.runy("down")
    assert not alive(job)
