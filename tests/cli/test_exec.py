import os
import signal

import pytest

from tests.stacks import as_cron, port_named, process, stack


@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_a_command_gets_the_folder_and_environment_of_the_process(workspace, port, start):
    web = process("web", cwd="app", env={"PORT": "${ port.web.status.value }", "GONE": None})
    workspace.write("", "app/x").write(stack(port_named("web", port), web)).runy(
        start, env={"GONE": "1", "KEPT": "2"}
    )
    done = as_cron(
        workspace, "runy", "exec", "web", "--", "sh", "-c", 'echo "$(pwd) $PORT ${GONE-unset} $KEPT $RUNY_ID"'
    )
    assert done.stdout == f"{workspace.root}/app {port} unset 2 default/process/web\n"


def test_it_ignores_needs_and_starts_nothing(workspace):
    workspace.write(stack(process("build", "false"), process("web", after=["build"], env={"A": "b"})))
    assert workspace.runy("exec", "web", "--", "printenv", "A").stdout == "b\n"
    assert os.listdir(workspace.root) == ["runy.yaml"]


def test_input_arguments_and_the_exit_code_are_the_commands_own(workspace):
    workspace.write(stack(process("web")))
    done = workspace.runy(
        "exec",
        "web",
        "--",
        "sh",
        "-c",
        'cat; echo "$@"; exit 7',
        "sh",
        "-C",
        "--",
        "-h",
        input="in\n",
        code=7,
    )
    assert done.stdout == "in\n-C -- -h\n"
    assert workspace.shell("runy exec web -- yes | head -1", code=128 + signal.SIGPIPE).stderr == ""
    workspace.runy("exec", "web", "--", "nosuchprogram", code=127)
    workspace.runy("exec", "web", "--", "./runy.yaml", code=126)


def test_it_takes_a_process_and_a_command(workspace, port):
    workspace.write(stack(port_named("p", port), process("web")))
    assert "-- CMD" in workspace.runy("exec", "web", "ls", code=2).stderr
    assert "-- CMD" in workspace.runy("exec", "web", code=2).stderr
    assert "is a port" in workspace.runy("exec", "p", "--", "true", code=2).stderr
