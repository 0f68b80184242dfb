"""`runy help` in a pipe and on a terminal."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

import pytest

from tests.harness import PATIENCE


def on_terminal(workspace, *words, columns=100, **env):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
    with workspace.start(*words, env={"TERM": "xterm", **env}, **streams) as command:
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(65536):
                shown += chunk
        assert command.wait(PATIENCE) == 0
    return shown.decode()


def test_a_pipe_gets_plain_text_and_no_pager_outside_any_workspace(workspace):
    text = workspace.runy("help", env={"PAGER": "echo paged"}).stdout
    assert text.startswith("NAME\n    runy - ")
    assert "runy-faults(7)" in text
    assert not re.search(r"\x1b|<!--|\]\(|```|\|---", text)


@pytest.mark.parametrize("topic", ["why", "runy-why", "runy-why(1)"])
def test_a_command_opens_the_page_that_it_is_on(workspace, topic):
    assert "RUNY WHY\n        runy why [OPTION...] ID" in workspace.runy("help", topic).stdout


def test_a_wrong_topic_gets_the_nearest(workspace):
    assert "did you mean expressions?" in workspace.runy("help", "expresion", code=2).stderr
    assert "`runy help` lists them" in workspace.runy("help", "../zzz", code=2).stderr


def test_a_terminal_gets_the_pager_and_text_of_its_own_width(workspace):
    assert on_terminal(workspace, "help", "faults", columns=50, PAGER="cat > paged") == ""
    text = workspace.read("paged")
    assert "\x1b[1mNAME" in text
    assert 45 < max(map(len, re.sub(r"\x1b\[\dm", "", text).splitlines())) <= 50


@pytest.mark.parametrize("pager", ["", "no-such-pager"])
def test_without_a_pager_the_text_is_printed_and_no_color_is_obeyed(workspace, pager):
    shown = on_terminal(workspace, "help", "port", PAGER=pager, NO_COLOR="1")
    assert "runy-port" in shown
    assert "\x1b" not in shown
