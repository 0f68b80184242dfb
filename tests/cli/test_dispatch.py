import os
import re

import pytest

from runy.cli.dispatch import command_names
from tests.stacks import finish, process, stack


def test_the_version_and_the_overview_need_no_workspace(workspace):
    assert re.fullmatch(r"runy \d+\.\d+\S*\n", workspace.runy("--version").stdout)
    assert all(f"  {name} " in workspace.runy("--help").stdout for name in ("up", "import"))
    assert workspace.runy(code=2).stdout == ""
    assert "runy init" in workspace.runy("ps", code=1).stderr


def test_every_command_describes_itself(workspace):
    for name in command_names():
        assert workspace.runy(name, "-h").stdout.startswith(f"usage: runy {name}")


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("grpah", "did you mean graph?"),
        ("status", "did you mean ps?"),
        ("restart web", "runy signal web restart"),
        ("up --wiat", "did you mean --wait?"),
        ("--verison", "did you mean --version?"),
        ("wait --timeout soon", "5s"),
        ("-C nowhere ps", "nowhere"),
        ("-C", "needs a value"),
    ],
)
def test_a_wrong_call_is_exit_2_with_the_nearest_right_one(workspace, words, hint):
    done = workspace.runy(*words.split(), code=2)
    assert (done.stdout, hint in done.stderr) == ("", True)


def test_c_works_before_and_after_the_command_and_adds_up(workspace):
    workspace.write(stack(process("web"))).write("", "sub/file")
    for words in (
        ["-C", workspace.root, "ps"],
        ["ps", "-C", workspace.root],
        ["-C", workspace.root, "-C", "sub", "ps"],
    ):
        assert workspace.json(*words, cwd="/")[0]["name"] == "web"
    assert (
        workspace.shell(f"runy-render -C {workspace.root}", cwd="/").stdout == workspace.runy("render").stdout
    )


def test_an_unknown_command_is_looked_for_on_the_path(workspace):
    workspace.write('#!/bin/sh\necho "$(basename "$(pwd)")" "$@"; exit 5\n', "bin/runy-hello")
    (workspace.root / "bin/runy-hello").chmod(0o755)
    path = {"PATH": f"{workspace.root}/bin:{os.environ['PATH']}"}
    assert (
        workspace.runy("-C", "bin", "hello", "--loud", "you", env=path, code=5).stdout == "bin --loud you\n"
    )


@pytest.mark.parametrize("words", ["ps", "render", "graph", "schema", "why web", "env web", "get 1", "ns"])
def test_a_reader_that_has_left_causes_no_noise(workspace, words):
    reader, writer = os.pipe()
    os.close(reader)
    command = workspace.write(stack(process("web", env={"A": "b"}))).start(*words.split(), stdout=writer)
    os.close(writer)
    assert finish(command) == (0, None, "")


def test_a_full_disk_under_stdout_is_a_failure(workspace):
    assert (
        "No space" in workspace.write(stack(process("web"))).shell("runy render > /dev/full", code=1).stderr
    )
