"""Which folder is the workspace, which files feed which namespace, and switching namespaces."""

import os
import shutil

from tests.harness import alive, eventually
from tests.stacks import actions, document, runs, server

PORT = document("port", "web")
SETTINGS = "runy.workspace.yaml"


def root_from(workspace, folder):
    (workspace.root / folder).mkdir(parents=True, exist_ok=True)
    return os.path.relpath(workspace.json("-C", folder, "ns")["root"], workspace.root)


def switches(workspace):
    return {each["name"]: each["active"] for each in workspace.json("ns")["namespaces"]}


def test_the_root_is_the_nearest_workspace_file_or_else_the_nearest_resource_file(workspace):
    workspace.write(PORT).write(PORT, "apps/web/web.runy.yml")
    assert (root_from(workspace, "apps"), root_from(workspace, "apps/web/src")) == (".", "apps/web")
    assert root_from(workspace.write("", SETTINGS), "apps/web/src") == "."


def test_the_search_stops_at_the_top_of_a_checkout(workspace, program):
    program("git")
    workspace.write("", SETTINGS).git("init", "-q", "inner")
    assert "runy init" in workspace.runy("-C", "inner", "ps", code=1).stderr
    assert root_from(workspace.write(PORT, "inner/runy.yaml"), "inner/src") == "inner"


def test_the_search_does_not_climb_into_a_folder_that_anyone_can_write(workspace):
    workspace.write("", f"shared/{SETTINGS}").write(PORT, "shared/mine/runy.yaml")
    assert root_from(workspace, "shared/mine") == "shared"
    (workspace.root / "shared").chmod(0o777)
    assert root_from(workspace, "shared/mine") == "shared/mine"


def test_namespaces_are_switched_on_off_and_alone_and_the_choice_outlasts_down(workspace):
    workspace.write("namespaces: {e2e: {files: [test/runy.yaml], active: false}}", SETTINGS)
    workspace.write(server("web")).write(server("db"), "db.runy.yml").write(server("e2e"), "test/runy.yaml")
    web = workspace.up("--wait").status("web")["pid"]
    assert workspace.rows().keys() == {"default/process/web", "db/process/db"}

    workspace.runy("ns", "on", "e2e")
    assert runs(workspace.settle(), "test/e2e") == ["up"]
    workspace.runy("ns", "off", "default")
    assert not alive(web)
    workspace.runy("ns", "use", "db", "default")
    workspace.settle().runy("down")
    assert workspace.up("--wait").rows().keys() == {"default/process/web", "db/process/db"}
    assert switches(workspace) == {"db": True, "default": True, "e2e": False}
    assert runs(workspace, "db") == ["up", "up"]
    assert "did you mean e2e" in workspace.runy("ns", "on", "e2ee", code=2).stderr


def test_a_switch_made_while_down_starts_nothing_and_holds_at_up(workspace):
    workspace.write(server("web")).write(server("db"), "db.runy.yaml").runy("ns", "off", "db")
    assert workspace.row("web")["status"] is None
    assert workspace.up("--wait").rows().keys() == {"default/process/web"}


def test_a_reader_of_another_namespace_is_pending_while_that_is_off(workspace, port):
    workspace.write("namespaces: {db: {active: false}}", SETTINGS)
    workspace.write(document("port", "pg", preferred=port), "db.runy.yaml")
    workspace.write(server("web", says="${ ns.db.port.pg.status.value }")).up()
    assert workspace.until("web", condition="Pending", waiting_on=["db/port/pg.status"]) is None
    assert "runy ns on db" in workspace.runy("wait", code=1).stderr

    workspace.runy("ns", "on", "db")
    running = workspace.until("web", healthy=True)
    workspace.runy("ns", "off", "db")
    assert workspace.until("web", condition="Pending") == running
    workspace.runy("ns", "on", "db")
    assert runs(workspace.settle(), "web") == [str(port)]


def test_up_with_an_id_brings_what_it_reads_from_other_namespaces_and_nothing_else(workspace):
    workspace.write(server("pg") + server("admin"), "db.runy.yaml")
    workspace.write(server("web", "${ ns.db.process.pg.status.healthy }") + server("docs")).up(
        "--wait", "web"
    )
    assert {id for id, row in workspace.rows().items() if row["status"]} == {
        "default/process/web",
        "db/process/pg",
    }


def test_files_that_come_to_match_a_glob_are_loaded_and_stopped_when_they_go(workspace):
    workspace.write("namespaces: {web: {files: ['apps/**/*.runy.yaml']}}", SETTINGS).write(PORT).up("--wait")
    workspace.write(server("shop"), "apps/shop/deep/a.runy.yaml").until("web/process/shop", healthy=True)
    assert runs(workspace, "apps/shop/deep/shop") == ["up"]
    workspace.write(server("db"), "db.runy.yaml").until("db/process/db", healthy=True)
    pid = workspace.status("web/process/shop")["pid"]
    shutil.rmtree(workspace.root / "apps")
    eventually(lambda: not alive(pid))


def test_a_resource_that_moves_to_another_file_of_its_namespace_keeps_running(workspace):
    workspace.write("namespaces: {default: {files: ['*.part.yaml']}}", SETTINGS)
    before = workspace.write(server("web"), "a.part.yaml").up("--wait").status("web")
    workspace.write("", "a.part.yaml").write(server("web") + PORT, "b.part.yaml").until("port/web")
    assert workspace.settle().status("web") == before


def test_vars_are_evaluated_where_they_are_read_and_an_edit_restarts_only_their_readers(workspace, port):
    workspace.write("vars: {where: 'at ${ port.web.status.value }', other: 1}", SETTINGS)
    for offset, name in enumerate("ab"):
        reader = server(name, says="${ vars.where }")
        workspace.write(document("port", "web", preferred=port + offset) + reader, f"{name}.runy.yaml")
    workspace.write(server("c", says="${ vars.other }")).up("--wait").edit("at $", "on $", SETTINGS).settle()
    assert [runs(workspace, name) for name in "abc"] == [
        [f"at {port}", f"on {port}"],
        [f"at {port + 1}", f"on {port + 1}"],
        ["1"],
    ]


def test_the_workspace_journal_has_diagnostics_as_they_come_and_go_and_each_actions_cause(workspace):
    workspace.write(server("web", watch={"include": "main"}, env={"A": "one"})).up("--wait")
    workspace.edit("one", "two").settle().write("", "main").settle().runy("signal", "web", "restart")
    causes = [line.partition("web: ")[2] for line in actions(workspace, "restart", "web")]
    assert causes == ["spec changed: env.A", "main changed", "restart signal"]
    workspace.write("kind: prot\nname: a", "x.runy.yaml").runy("wait", code=1)
    journal = workspace.edit("prot", "port", "x.runy.yaml").settle().runy("logs", "workspace").stdout
    assert journal.count("diagnostic: x.runy.yaml:1:7: ") == journal.count("fixed: x.runy.yaml: ") == 1
