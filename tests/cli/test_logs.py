"""`runy logs`, and the limits of a journal."""

import json
import os
import re
import signal
from contextlib import contextmanager

import psutil
import pytest

from tests.harness import eventually
from tests.stacks import SERVE, journalled, processes, published, python, touch, until_file
from tests.supervise.window import Window


@pytest.fixture
def dialogue(workspace):
    """Two processes that took turns."""
    specs = {
        "ann": f"echo one; {until_file('two')}; echo three",
        "bob": f"{until_file('one')}; printf '\\033[31mtwo\\033[0m\\n'",
    }
    workspace.write(processes(**specs) + "---\n{kind: port, name: web}\n").up()
    journalled(workspace, "ann", "| one")
    touch(workspace, "one")
    published(workspace, "bob", state="exited")
    touch(workspace, "two")
    published(workspace, "ann", state="exited")
    return workspace


@contextmanager
def following(workspace, *words):
    """Gives what `logs -f` has printed so far."""
    with (
        (workspace.root / "followed").open("w") as out,
        workspace.start("logs", "-f", *words, stdout=out) as it,
    ):
        try:
            yield lambda: workspace.read("followed")
        finally:
            it.kill()


def test_journals_are_merged_by_time_in_each_form(dialogue):
    text = dialogue.runy("logs").stdout
    assert re.findall(r"(?m)^\d\d:\d\d:\d\d (\w+) \| (.*)$", text) == [
        ("ann", "one"),
        ("bob", "two"),
        ("ann", "three"),
    ]
    assert "bob * exited with code 0\n" in text
    assert dialogue.runy("logs", "--raw").stdout == "one\ntwo\nthree\n"
    first, second, last = map(json.loads, dialogue.runy("logs", "--json", "b*").stdout.splitlines())
    assert second == {"time": second["time"], "id": "default/process/bob", "source": "child", "text": "two"}
    assert (first["source"], last["source"]) == ("runy", "runy")
    assert "start default/process/ann" in dialogue.runy("logs", "workspace").stdout
    dialogue.runy("down")
    assert dialogue.logs("ann") == "one\nthree\n"


def test_tail_since_and_grep_choose_lines(dialogue):
    def chosen(*words):
        return dialogue.runy("logs", "--raw", *words).stdout.split()

    assert chosen("--tail", 2) == ["two", "three"]
    assert chosen("--tail", 0) == chosen("--since", "0s") == []
    assert chosen("--grep", "^t") == ["two", "three"]
    assert chosen("--grep", "o", "--tail", 1) == ["two"]
    assert chosen("--since", "1h") == ["one", "two", "three"]
    moment = dialogue.json("logs", "--grep", "^two")["time"]
    assert chosen("--since", moment) == ["two", "three"]
    for wrong in (
        ["--tail", "-1"],
        ["--since", "noon"],
        ["--grep", "("],
        ["--raw", "--json"],
        ["port/web"],
        ["al"],
    ):
        assert dialogue.runy("logs", *wrong, code=2).stderr


def test_a_follower_sees_prompts_restarts_and_new_processes(workspace):
    line = f"echo old; printf 'name? '; {until_file('go')}; echo me; {SERVE}"
    workspace.write(processes(web=line)).up()
    journalled(workspace, "web", "name? ")
    with following(workspace, "--raw", "--tail", "1") as printed:
        eventually(lambda: printed() == "name? ")
        touch(workspace, "go")
        eventually(lambda: printed() == "name? me\n")
        workspace.runy("signal", "web", "restart")
        eventually(lambda: printed() == "name? me\nold\nname? me\n")
        workspace.write(processes(web=line, new="echo hello"))
        eventually(lambda: printed().endswith("me\nhello\n"))


def test_a_follower_ends_quietly_when_its_reader_has(workspace):
    workspace.write(processes(web=f"echo one; {SERVE}")).up()
    done = workspace.shell("runy logs -f --raw | head -1")
    assert (done.stdout, done.stderr) == ("one\n", "")


def test_a_coloured_line_that_arrives_in_pieces_is_shown_once(workspace):
    workspace.write(
        processes(web=f"printf '\\033[32mbuilding'; {until_file('go')}; echo ' done'; {SERVE}")
    ).up()
    with Window(workspace, "runy", "logs", "-f", "--raw") as window:
        window.expect("building")
        touch(workspace, "go")
        assert window.expect("done") == "\x1b[0m\x1b[32m done"


def test_hostile_output_is_shown_with_colours_at_most(workspace):
    code = r"""
import sys
sys.stdout.buffer.write(
    b"bad \xff\xfe nul \0 end\n" + b"10%\r50%\r100%\r\n" + b"\x1b[2J\x1b[H\x1bcclear\n"
    + b"\x1b]0;title\x07\x1b]52;c;eA==\x1b\\\x1bP+q\x1b\\\xc2\x9b\x07\x08osc\n" + b"\x1b[1;31mred\x1b[6n\n"
)
"""
    workspace.write(processes(odd=python(code), long=python("print('x' * 10_000_000); print('after')"))).up(
        "--wait"
    )
    assert workspace.logs("odd") == "bad \ufffd\ufffd nul  end\n100%\nclear\nosc\nred\n"
    published(workspace, "long", state="exited")
    long = workspace.logs("long")
    assert (long.count("x"), long[-7:]) == (10_000_000, "\nafter\n")
    with Window(workspace, "runy", "logs", "--raw", "odd") as window:
        assert window.exit_code() == 0
        assert window.shown().endswith("\r\n100%\r\nclear\r\nosc\r\n\x1b[1;31mred\x1b[0m\r\n")
    with Window(workspace, "env", "NO_COLOR=1", "runy", "logs", "odd") as window:
        assert window.exit_code() == 0
        assert "red" in window.shown() and "\x1b" not in window.shown()


def test_max_lines_is_exact_and_its_edit_keeps_the_child(workspace):
    line = f"seq 12000; {SERVE}"
    workspace.write(processes(web=line)).up()
    journalled(workspace, "web", "| 12000\n")
    status = workspace.status("web")
    assert workspace.logs("web").split() == [str(number) for number in range(2001, 12001)]
    workspace.write(processes(web={"cmd": line, "journal": {"max_lines": 3, "max_bytes": 4000}}))
    eventually(lambda: workspace.logs("web") == "11998\n11999\n12000\n")
    eventually(lambda: workspace.file("web", "journal").stat().st_size <= 4000)
    assert workspace.status("web") == status


@pytest.mark.parametrize("tty", [True, False], ids=["tty", "pipes"])
def test_a_stalled_follower_does_not_hold_up_a_flood_and_says_that_it_skipped(workspace, tty):
    line = f"echo first; {until_file('go')}; yes {'y' * 99} | head -n 400000; echo last; touch done; {SERVE}"
    workspace.write(processes(web={"cmd": line, "tty": tty, "journal": {"max_bytes": 200_000}})).up()
    keeper = psutil.Process(workspace.keeper("web"))
    with workspace.start("logs", "-f") as follower:
        try:
            while "| first" not in follower.stdout.readline():
                assert follower.poll() is None
            memory = keeper.memory_info().rss
            os.kill(follower.pid, signal.SIGSTOP)
            touch(workspace, "go")
            journalled(workspace, "web", "| last")
            assert (
                sum(workspace.file("web", name).stat().st_size for name in ("journal", "journal.1"))
                <= 200_000
            )
            assert keeper.memory_info().rss - memory < 10_000_000
            os.kill(follower.pid, signal.SIGCONT)
            assert "* skipped output" in follower.stdout.readline()
            assert any(line.endswith("| last\n") for line in follower.stdout)
        finally:
            follower.kill()


@pytest.mark.parametrize(
    "pattern", ["(", "a{99999999999999999999}", "(" * 5000], ids=["open", "huge", "deep"]
)
def test_a_bad_pattern_is_a_wrong_call(workspace, pattern):
    assert "is not a regular expression" in workspace.runy("logs", "--grep", pattern, code=2).stderr
