"""Editing the documents of a running workspace: typos, `each` and `enabled`."""

import os
import signal

import pytest

from tests.drivers import either_way, started
from tests.harness import alive, eventually
from tests.stacks import actions, document, runs, server

SETTINGS = "runy.workspace.yaml"
WEB = """\
---
kind: process
name: web
spec:
  cmd: echo up >> web.runs; echo ready; exec sleep 600
  restart: always
  health: {log: ready}
"""
WORKERS = """
kind: process
name: worker-${ each.key }
each: ${ vars.workers }
spec:
  cmd: echo ${ each.value } >> ${ each.key }.runs; echo ready; exec sleep 600
  health: {log: ready}
"""


def test_a_typo_in_any_part_of_a_document_stops_nothing(workspace):
    running = workspace.write(WEB + server("other")).up("--wait").status("web")
    typos = {
        "restart:": "restrat:",
        "always": "alwys",
        "kind: process": "kind: proces",
        "name: web": "nmae: web",
        "{log: ready}": "{log: ready",
        "  cmd": "\tcmd",
        "spec:\n": "enabled: ${ vars.nothing.here }\nspec:\n",
        "spec:\n ": "each: ${ 1 + }\nspec:\n ",
    }
    for right, wrong in typos.items():
        workspace.write(WEB.replace(right, wrong) + server("other"))
        assert workspace.until("web", condition="Error") == running, wrong
        assert workspace.row("other")["condition"] == "Resolved"
        assert workspace.write(WEB + server("other")).until("web", condition="Resolved") == running


def test_a_lost_separator_stops_neither_of_its_documents(workspace):
    workspace.write(WEB + WEB.replace("web", "api")).up("--wait")
    before = [workspace.status(name) for name in ("web", "api")]
    workspace.edit("}\n---\n", "}\n")
    assert [workspace.until(name, condition="Error") for name in ("web", "api")] == before


def test_a_process_whose_document_is_broken_outlives_a_crash_and_a_new_daemon(workspace):
    workspace.write(WEB).up("--wait").edit("{log: ready}", "{log: ready")
    os.kill(workspace.until("web", condition="Error")["pid"], signal.SIGKILL)
    running = workspace.until("web", restarts=1, healthy=True)
    os.kill(workspace.daemon(), signal.SIGKILL)
    workspace.runy("reconcile", code=1)
    assert workspace.up(code=1).status("web") == running


@either_way
def test_a_file_that_is_empty_or_gone_for_a_moment_stops_nothing(workspace, driver):
    passes = started(driver, workspace.write(WEB))
    workspace.write(WEB, "whole")
    for half_way in (": > runy.yaml", "mv runy.yaml gone"):
        workspace.shell(f"{half_way}; runy reconcile & sleep 0.2; cat whole > runy.yaml; wait")
    passes.settle()
    assert (runs(workspace, "web"), actions(workspace, "stop", "web")) == (["up"], [])


@pytest.mark.parametrize("broken", ["vars: {word: [", "namespace: {}"])
def test_a_broken_workspace_file_leaves_the_last_good_one_in_force(workspace, broken):
    workspace.write("vars: {word: good}\nnamespaces: {app: {files: ['app/*.yaml']}}", SETTINGS)
    workspace.write(server("web", says="${ vars.word }"), "app/a.yaml").up("--wait").write(broken, SETTINGS)
    assert eventually(lambda: workspace.json("ns")["diagnostics"])[0]["file"] == SETTINGS
    workspace.edit("vars.word", "vars.word + 2", "app/a.yaml")
    eventually(lambda: runs(workspace, "app/web") == ["good", "good2"])
    os.kill(workspace.daemon(), signal.SIGKILL)
    workspace.edit("+ 2", "+ 3", "app/a.yaml").up(code=1)
    eventually(lambda: runs(workspace, "app/web") == ["good", "good2", "good3"])


def test_of_two_documents_with_one_id_the_first_runs_and_the_diagnostic_names_both(workspace):
    said = workspace.write(server("web", says="first") + server("web", says="second")).runy("up", code=1)
    assert "runy.yaml:2" in said.stderr and "runy.yaml:9" in said.stderr
    eventually(lambda: runs(workspace, "web") == ["first"])


def test_scalars_reach_the_child_as_they_were_typed(workspace):
    workspace.write("""
        x-shared: &shared {A: no, B: 1.10}
        kind: process
        name: show
        spec:
          cmd: sh
          args: [-c, 'echo $A $B $C "$@" > seen', sh, 010, 2024-01-01, on]
          env:
            <<: *shared
            C: 22:22
    """).up("--wait")
    assert workspace.read("seen") == "no 1.10 22:22 010 2024-01-01 on\n"


def test_changing_the_items_of_each_touches_only_the_resources_whose_item_changed(workspace):
    workspace.write("vars: {workers: {a: 1, b: 1, c: 1}}", SETTINGS).write(WORKERS).up("--wait")
    leaving = workspace.status("worker-a")["pid"]
    workspace.write("vars: {workers: {b: 1, c: 2, d: 1}}", SETTINGS).settle()
    assert not alive(leaving)
    assert [runs(workspace, key) for key in "bcd"] == [["1"], ["1", "2"], ["1"]]


def test_each_copy_can_read_a_port_of_its_own_by_a_computed_name(workspace, port):
    workspace.write(f"""
        kind: process
        name: web-${{ each.index }}
        each: 3
        spec:
          cmd: echo ${{ port[`web-${{each.index}}`].status.value }} > ${{ each.index }}.runs
        ---
        kind: port
        name: web-${{ each.index }}
        each: [0, 5, 9]
        spec:
          preferred: ${{ {port} + each.value }}
    """).up("--wait")
    assert [runs(workspace, index) for index in range(3)] == [[str(port + offset)] for offset in (0, 5, 9)]


def test_enabled_takes_a_resource_out_of_the_active_set_and_back(workspace):
    workspace.write(WEB + "enabled: ${ env.WEB === 'on' }\n" + document("port", "a")).up("--wait")
    assert workspace.rows().keys() == {"default/port/a"}
    workspace.runy("signal", "workspace", "restart", env={"WEB": "on"})
    pid = workspace.until("web", healthy=True)["pid"]
    workspace.runy("signal", "workspace", "restart")
    eventually(lambda: not alive(pid))
    assert workspace.rows().keys() == {"default/port/a"}


def test_a_reader_of_a_disabled_resource_waits_for_it_and_is_told_why(workspace):
    workspace.write(WEB + "enabled: false\n" + server("api", "${ process.web.status.healthy }")).up()
    assert workspace.row("api")["condition"] == "Pending"
    assert "enabled" in workspace.runy("wait", code=1).stderr
    workspace.edit("false", "true").until("api", healthy=True)


def test_an_each_that_breaks_stops_none_of_its_copies(workspace):
    workspace.write("vars: {workers: {a: 1, b: 2}}", SETTINGS).write(WORKERS).up("--wait")
    before = [workspace.status(f"worker-{key}") for key in "ab"]
    workspace.edit("workers", "wrokers", SETTINGS)
    assert [workspace.until(f"worker-{key}", condition="Error") for key in "ab"] == before


def test_a_typo_stops_nothing_that_was_wanted_only_for_being_read(workspace):
    workspace.write(WEB + server("api", "${ process.web.status.healthy }")).up("--wait", "api")
    before = workspace.status("web")
    for right, wrong in (("process.web", "process.wbe"), ("needs:", "neds:")):
        workspace.edit(right, wrong).until("api", condition="Error")
        workspace.edit(wrong, right).until("api", condition="Resolved")
    assert workspace.settle().status("web") == before


@pytest.mark.parametrize("key", ["enabled", "each"])
def test_neither_enabled_nor_each_may_read_a_status(workspace, key):
    workspace.write(document("port", "a") + WEB + f"{key}: ${{ port.a.status.value }}\n")
    said = workspace.runy("up", code=1).stderr
    assert "runy.yaml:12:" in said and key in said
    assert runs(workspace, "web") == []
