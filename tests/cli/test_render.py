import json
import os

import pytest

from tests.stacks import as_cron, port_named, process, stack


def test_render_prints_one_object_and_changes_nothing(workspace, port):
    workspace.write(stack(port_named("web", port), process("web", "serve ${ port.web.status.value }")))
    output = json.loads(workspace.shell("runy-render").stdout)
    first, web = output["resources"]
    assert (output["root"], output["diagnostics"]) == (str(workspace.root), [])
    assert output["active"] == ["default/port/web", "default/process/web"]
    assert (first["condition"], first["spec"]) == ("Resolved", {"preferred": port})
    assert (web["condition"], web["spec"], web["waiting_on"]) == (
        "Pending",
        None,
        ["default/port/web.status"],
    )
    assert set(web) == {
        "id",
        "namespace",
        "kind",
        "name",
        "condition",
        "spec",
        "waiting_on",
        "error",
        "source",
    }
    assert os.listdir(workspace.root.parent) == ["work"]
    assert os.listdir(workspace.root) == ["runy.yaml"]


def test_ids_narrow_the_resources_but_not_the_active_set(workspace):
    output = workspace.write(stack(process("a"), process("b"))).json("render", "b")
    assert ([found["name"] for found in output["resources"]], len(output["active"])) == (["b"], 2)


@pytest.mark.parametrize(
    "bad", [process("bad", comand="x"), process("bad", "echo ${ port.no.status.value }")]
)
def test_a_problem_is_exit_1_with_whole_json(workspace, bad):
    done = workspace.write(stack(process("web"), bad)).runy("render", code=1)
    assert json.loads(done.stdout)["resources"][0]["condition"] == "Resolved"
    assert done.stderr.startswith("runy.yaml:")


def test_it_reads_live_statuses_and_the_stored_snapshot(workspace, port):
    web = process("web", env={"AT": "${ env.HOST }:${ port.web.status.value }"})
    workspace.write(stack(port_named("web", port), web)).up(env={"HOST": "stored"})
    output = json.loads(as_cron(workspace, "runy-render", "web").stdout)
    assert output["resources"][0]["spec"]["env"] == {"AT": f"stored:{port}"}
