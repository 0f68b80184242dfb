"""The `runy console` program, in a real terminal."""

import os
import re
import shlex
import signal
import tempfile

import psutil
import pytest

from tests.harness import REPOSITORY, alive, eventually

REPL = """
    # A comment.
    kind: process
    name: repl
    spec:
      cmd: printf '\\033[32mready\\033[0m\\n'; while read word; do echo "heard $word"; done
"""
COLOUR = r"\x1b\[[\d;]*(?<!\d)(3[0-8]|4[0-8]|9[0-7])[;m]"


class Terminal:
    def __init__(self, workspace, tmux):
        self.workspace = workspace
        self.tmux = lambda *words: workspace.shell([*tmux, *words]).stdout

    def run(self, line):
        line = f"stty -g > before; {line}; echo left with $?; stty -g > after; exec cat"
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", f"trap : INT; {line}")

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def sees(self, *patterns):
        def seen():
            screen = self.screen()
            assert all(re.search(pattern, screen) for pattern in patterns), screen
            return True

        eventually(seen)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def is_left_as_found(self):
        self.sees("left with 0")
        eventually(lambda: self.workspace.read("after") == self.workspace.read("before"))
        return self.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}") == "0 0 1\n"


@pytest.fixture
def terminal(workspace, program):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        tmux = [program("tmux"), "-u", "-f", os.devnull, "-S", f"{folder}/tmux"]
        yield Terminal(workspace, tmux)
        workspace.shell([*tmux, "kill-server"], code=None)


def test_a_session_brings_up_attaches_edits_and_quits_with_all_still_running(workspace, terminal):
    editor = workspace.root / "bin/vim"
    workspace.write(REPL).write(
        '#!/bin/sh\necho "editing $1 ${2##*/}"; read word; sed -i.old "s/heard/$word/" "$2"\n', "bin/vim"
    )
    editor.chmod(0o700)
    terminal.run(f"EDITOR={shlex.quote(str(editor))} runy console repl")
    terminal.sees("The workspace is down")
    terminal.press("u", "2")
    terminal.sees(r"process/repl +Resolved +running", r"\d ready", "✓ runy up")
    assert re.search(r"\x1b\[32mready", terminal.screen("-e"))

    terminal.press("a")
    terminal.sees("attached to default/process/repl")
    terminal.press("hello", "Enter")
    terminal.sees("heard hello")
    terminal.press("C-]")
    terminal.sees(r"\d heard hello", "2 Journal")

    terminal.press("e")
    terminal.sees(r"editing \+2 runy.yaml")
    terminal.press("C-c")
    terminal.sees("2 Journal")
    terminal.press("e")
    terminal.sees(r"(?s)editing.*editing")
    terminal.press("noted", "Enter")
    terminal.sees("2 Journal", "↻1")
    assert "noted" in workspace.read("runy.yaml")

    terminal.press("q")
    assert terminal.is_left_as_found()
    assert alive(workspace.status("repl")["pid"])


def test_no_color_leaves_the_selection_visible_and_term_restores_the_terminal(workspace, terminal):
    workspace.write(REPL).up()
    terminal.run("NO_COLOR=1 EDITOR=no-such-editor runy console repl")
    terminal.sees(r"runy.yaml:2")
    terminal.press("2", "e")
    terminal.sees(r"\d ready", "the editor failed with exit code 127")
    screen = terminal.screen("-e")
    assert not re.search(COLOUR, screen)
    assert re.search(r"\x1b\[[\d;]*7m.*process/", screen)
    (console,) = psutil.Process(int(terminal.tmux("display", "-p", "#{pane_pid}"))).children()
    console.send_signal(signal.SIGTERM)
    assert terminal.is_left_as_found()


def test_a_filter_that_is_typed_in_one_burst_is_not_taken_for_commands(workspace, terminal):
    pid = workspace.write(REPL).up().status("repl")["pid"]
    terminal.run("runy console repl")
    terminal.sees("running")
    terminal.press("-l", "/process/repl")
    terminal.sees(" filter process/repl")
    terminal.press("Enter")
    terminal.sees(" /process/repl +no problems", "r restart")
    assert alive(pid)


def test_an_unknown_id_and_a_pipe_are_wrong_calls(workspace, terminal):
    assert "needs a terminal" in workspace.write(REPL).runy("console", code=2).stderr
    terminal.run("runy console rpel")
    terminal.sees("there is no resource rpel; did you mean repl", "left with 2")


def test_no_other_command_imports_textual(workspace):
    imports = workspace.runy("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "runy.commands.console" in imports
    assert "textual" not in imports


def test_the_readmes_screenshot_needs_no_network():
    picture = (REPOSITORY / "man/console.svg").read_text()
    assert "~/shop" in picture
    assert not re.search(r"@import|@font-face|href|url\((?!#)", picture)
