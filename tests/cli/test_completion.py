"""Completion: what is offered for a line, and that Tab puts it there in each real shell."""

import os
import pty
import select
import subprocess
import termios

import pytest

from runy.cli.dispatch import command_names
from tests.harness import eventually

STACK = """
kind: port
name: web
---
kind: folder
name: data
spec: {path: data}
---
kind: process
name: web
spec: {cmd: sleep 1000}
---
kind: process
name: css:watch
spec: {cmd: sleep 1000}
---
kind: process
name: twin
spec: {cmd: sleep 1000}
"""


@pytest.fixture
def stack(workspace):
    workspace.write("kind: process\nname: twin\nspec: {cmd: sleep 1000}", "extra.runy.yaml")
    return workspace.write(STACK)


def offered(workspace, line, **how):
    done = workspace.runy("completion", "fish", f"--line={line}", **how)
    assert done.stderr == ""
    return {entry.partition("\t")[0] for entry in done.stdout.splitlines()}


def test_commands_flags_choices_and_topics_need_no_workspace(workspace):
    assert offered(workspace, "runy ") == set(command_names())
    assert offered(workspace, "runy --v") == {"--version"}
    assert offered(workspace, "A=1 bin/runy -n x logs --t") == {"--tail"}
    assert offered(workspace, "runy-reconcile --dr") == {"--dry-run"}
    assert offered(workspace, "runy ns ") == {"on", "off", "use"}
    assert offered(workspace, "runy help ex") == {"exec", "expressions"}


@pytest.mark.parametrize("line", ["runy ps ", "runy nonsense ", "runy -C nowhere ps ", "", "runy logs 'a\\"])
def test_what_can_not_be_completed_is_silent(workspace, line):
    assert offered(workspace, line) == set()


def test_each_resource_is_offered_by_a_name_that_the_command_takes(stack):
    names = offered(stack, "runy why ")
    twins = {"default/process/twin", "extra/process/twin"}
    assert names == {"web", "port/web", "data", "css:watch", *twins}
    assert len({stack.json("why", name)["id"] for name in names}) == len(names)
    assert offered(stack, "runy why default/po") == {"default/port/web"}
    assert offered(stack, "runy why d") == {"data"}
    assert offered(stack, "runy why web ") == set()
    assert not (stack.root / ".runy").exists()


def test_the_line_says_which_workspace_namespace_and_argument_is_meant(stack):
    assert offered(stack, "runy -C 'work' -nextra logs ", cwd=stack.root.parent) == {"twin", "workspace"}
    assert offered(stack, "runy-signal --namespace=extra ") == {"twin", "workspace"}
    assert offered(stack, "runy signal web re") == {"restart"}
    assert offered(stack, "runy logs --tail ") == set()
    assert offered(stack, "runy run --as w") == {"web"}
    assert offered(stack, "runy ns on ") == {"default", "extra"}
    assert offered(stack, "runy exec web -- ", code=3) == set()


def test_get_is_offered_the_published_fields(stack):
    stack.up("port/web")
    assert offered(stack, "runy get po") == {"port.web.status.value", "port.web.status.url"}


SHELLS = {
    "bash": (["--norc", "-i"], 'eval "$(runy completion bash)"', 'show() { echo "$*" >> typed; }'),
    "zsh": (
        ["-f", "-i"],
        'autoload compinit; compinit -u -D; eval "$(runy completion zsh)"',
        'show() { echo "$*" >> typed; }',
    ),
    "zsh from fpath": (
        ["-f", "-i"],
        "runy completion zsh > _runy; fpath+=$PWD; autoload compinit; compinit -u -D",
        'show() { echo "$*" >> typed; }',
    ),
    "fish": (
        ["--no-config", "-i"],
        "runy completion fish | source",
        "function show; echo $argv >> typed; end",
    ),
}
COMPLETED = {
    "runy rec": "runy reconcile",
    "runy logs --fol": "runy logs --follow",
    "runy logs css:w": "runy logs css:watch",
    "runy why port/": "runy why port/web",
    "runy ps --namespace=ex": "runy ps --namespace=extra",
    "runy-signal web res": "runy-signal web restart",
    "runy -C ../work -n extra attach t": "runy -C ../work -n extra attach twin",
    "runy import Procf": "runy import Procfile",
    "runy -C Proj": "runy -C Project",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_the_real_shell(stack, program, shell):
    options, setup, show = SHELLS[shell]
    stack.write("", "Procfile").write("", "Project/file").write("", "Projfile")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 200))
    env = {key: value for key, value in stack.env.items() if not key.startswith(("XDG_C", "XDG_D", "EDITOR"))}
    env |= {"HOME": str(stack.root.parent), "TERM": "xterm", "VISUAL": "emacs"}
    # Without this folder, fish starts a long job in the background that fills it.
    (stack.root.parent / ".local/share/fish/generated_completions").mkdir(parents=True)
    words = [program("setsid"), "--ctty", program(shell.split()[0]), *options]
    running = subprocess.Popen(words, cwd=stack.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
    screen = bytearray()

    def enter(keys):
        """Types at a prompt, and returns what `show` got."""
        before = len(stack.lines("typed"))
        os.write(ours, f"{keys}\n".encode())

        def shown():
            while select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 65536))
            if screen.endswith(b"\x1b[0c"):  # Newer fish waits to hear what terminal this is.
                os.write(ours, b"\x1b[?1;2c")
                screen.extend(b"\n")
            assert len(stack.lines("typed")) > before, screen.decode(errors="replace")
            return stack.lines("typed")[-1]

        return eventually(shown)

    try:
        enter(f"{setup}; {show}; show ready")
        # Ctrl-A goes to the start of the line, so that it is shown and not run.
        assert {line: enter(f"{line}\t\x01show ").rstrip("/") for line in COMPLETED} == COMPLETED
    finally:
        running.kill()
        running.wait()
        os.close(ours)
        os.close(theirs)
