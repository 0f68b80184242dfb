import os
import re

from tests.stacks import process, stack


def test_a_sound_workspace_is_exit_0_with_nothing_started(workspace):
    done = workspace.write(stack(process("build", "true"), process("web", after=["build"]))).runy("check")
    assert (done.stdout, done.stderr) == ("", "2 resources, no problems\n")
    assert os.listdir(workspace.root) == ["runy.yaml"]


def test_every_problem_is_listed_with_its_place_also_in_a_namespace_that_is_off(workspace):
    workspace.write(stack(process("key", comand="x"), process("a", after=["b"]), process("b", after=["a"])))
    workspace.write(stack(process("late", "echo ${ process.late.status.pdi }")), "e2e.runy.yaml").runy(
        "ns", "off", "e2e"
    )
    found = workspace.runy("check", code=1).stdout
    assert all(re.match(r"(e2e\.)?runy\.yaml:\d+:\d+: ", line) for line in found.splitlines())
    assert all(word in found for word in ("comand", "cycle", "pdi"))
    as_json = workspace.json("check", code=1)
    assert (len(as_json["diagnostics"]), len(as_json["errors"])) == (1, 3)


def test_a_running_process_whose_document_broke_is_one_problem(workspace):
    workspace.write(stack(process("web"))).up().edit("cmd:", "args: 5\n  cmd:")
    assert len(workspace.runy("check", code=1).stdout.splitlines()) == 1
