"""The rules of the resource model, one by one: documents, rendering, reconciling and signals."""

import pytest

from tests.harness import alive, eventually
from tests.stacks import SUCCEEDED, actions, document, generation, hold, release, runs, server, task

VALUE = "${ port.web.status.value }"


def test_a_file_holds_many_resources_and_kinds_may_share_a_name(workspace):
    workspace.write(document("port", "web") + server("web") + document("folder", "web", path="web"))
    workspace.write(document("port", "web"), "other.runy.yaml").up("--wait")
    ids = {"default/port/web", "default/process/web", "default/folder/web", "other/port/web"}
    assert workspace.rows().keys() == ids


def test_kinds_publish_statuses_that_any_string_of_a_spec_can_read(workspace, port):
    spec = {
        "cmd": "${ 's' + 'h' }",
        "args": ["-c", 'echo "$0 $URL" > seen', VALUE],
        "env": {"URL": "${ port.web.status.url }/api"},
        "cwd": "${ folder.out.status.path }",
    }
    workspace.write(
        document("process", "show", **spec)
        + document("port", "web", preferred=port)
        + document("folder", "out", path="out")
        + server("web")
    ).up("--wait")
    assert workspace.read("out/seen") == f"{port} http://localhost:{port}/api\n"
    status = workspace.status("web")
    assert alive(status["pid"])
    assert (status["state"], status["restarts"], status["healthy"]) == ("running", 0, True)


def test_a_resource_is_applied_only_when_all_of_its_needs_are_truthy(workspace):
    needs = [SUCCEEDED, "${ process.lint.status.successes }"]
    hold(hold(workspace, "build"), "lint").write(server("web", needs) + task("build") + task("lint")).up()
    assert workspace.until("web", condition="Pending", waiting_on=needs) is None
    assert release(workspace, "build").until("web", condition="Pending", waiting_on=needs[1:]) is None
    release(workspace, "lint").until("web", condition="Resolved", waiting_on=[], healthy=True)


def test_each_kind_of_bad_document_is_a_diagnostic_and_the_rest_of_its_file_runs(workspace):
    bad = {
        "default/port/web": document("port", "web"),
        "did you mean process": document("proces", "a"),
        "did you mean preferred": document("port", "b", prefered=1),
        "status": "---\n{kind: port, name: c, status: {value: 1}}\n",
        "YAML": "---\nkind: port\nname: [d\n",
    }
    workspace.write(document("port", "web") + "".join(bad.values()) + server("web")).up(code=1)
    workspace.until("web", healthy=True)
    assert workspace.rows().keys() == {"default/port/web", "default/process/web"}
    listed, journal = workspace.runy("ns").stdout, workspace.runy("logs", "workspace").stdout
    for words, found in zip(bad, workspace.json("ns")["diagnostics"], strict=True):
        line = "{file}:{line}:{column}: {message}".format(**found)
        assert words in line and line in listed and line in journal


def test_reading_an_unpublished_status_is_pending_on_that_status(workspace):
    workspace.write(document("port", "web", "${ false }") + server("web", says=VALUE), "web.runy.yaml").up()
    assert workspace.until("web/process/web", condition="Pending", waiting_on=["web/port/web.status"]) is None
    assert runs(workspace, "web") == []
    workspace.edit("false", "true", "web.runy.yaml").settle()
    assert runs(workspace, "web") == [str(workspace.status("web/port/web")["value"])]
    (line,) = [line for line in workspace.runy("ps").stdout.splitlines() if "process/web" in line]
    assert "Resolved" in line and "running" in line


def test_an_error_names_the_unknown_resource_the_wrong_field_the_failed_call_or_the_cycle(workspace):
    wrong = {
        "resource": ("${ port.wbe.status.value }", "port.wbe"),
        "field": ("${ port.web.status.vlaue }", "vlaue"),
        "call": ("${ JSON.parse('{') }", "JSON.parse"),
        "one": ("${ process.two.status.pid }", "default/process/one -> default/process/two"),
        "two": ("${ process.one.status.pid }", "default/process/two -> default/process/one"),
    }
    readers = "".join(server(name, env={"A": text}) for name, (text, _) in wrong.items())
    rows = workspace.write(document("port", "web") + readers).up(code=1).rows()
    for name, (_, words) in wrong.items():
        row = rows[f"default/process/{name}"]
        assert (row["condition"], row["status"]) == ("Error", None)
        assert words in row["error"]


@pytest.mark.parametrize(
    ("condition", "text"), [("Pending", "${ port.never.status.value }"), ("Error", "${ port.nowhere }")]
)
def test_a_process_that_stops_being_resolved_runs_on_with_its_last_spec(workspace, condition, text):
    workspace.write(server("web", says="old") + document("port", "never", "${ false }")).up()
    before = workspace.until("web", healthy=True)
    assert workspace.edit("old", text).until("web", condition=condition) == before
    assert condition in workspace.runy("ps", "web").stdout
    assert "waiting" in workspace.runy("signal", "web", "restart").stderr
    eventually(lambda: runs(workspace, "web") == ["old", "old"])


def test_a_new_id_is_started_and_one_that_leaves_the_files_is_stopped(workspace):
    old = workspace.write(server("old") + server("same")).up().status("old")["pid"]
    workspace.write(server("same") + server("new")).until("new", healthy=True)
    assert not alive(old)
    assert workspace.rows().keys() == {"default/process/same", "default/process/new"}
    assert runs(workspace, "same") == ["up"]


def test_a_change_to_how_a_process_runs_replaces_its_child_and_a_change_to_its_journal_does_not(workspace):
    spec = {"cmd": "sleep", "args": ["600"]}
    before = workspace.write("", "sub/file").write(document("process", "web", **spec)).up().status("web")
    replacing = {
        "cmd": "/bin/sleep",
        "args": ["601"],
        "env": {"A": "1"},
        "cwd": "sub",
        "restart": "always",
        "watch": {"include": ["file"]},
        "health": {"cmd": "true"},
    }
    for key, value in replacing.items():
        spec[key] = value
        workspace.write(document("process", "web", **spec))
        after = workspace.until("web", restarts=before["restarts"] + 1, healthy=True)
        assert not alive(before["pid"])
        assert f"spec changed: {key}" in actions(workspace, "restart", "web")[-1]
        before = after
    keeping = {"journal": {"max_lines": 5}, "stop": {"timeout": 1}, "autostart": False}
    for key, value in keeping.items():
        spec[key] = value
        assert workspace.write(document("process", "web", **spec)).settle().status("web") == before
        assert key in actions(workspace, "update", "web")[-1]


def test_a_port_keeps_a_value_that_fits_and_its_reader_restarts_only_for_another(workspace, port):
    def ranged(low, high):
        return workspace.write(document("port", "web", range=[low, high]) + server("web", says=VALUE))

    ranged(port + 5, port + 5).up("--wait")
    ranged(port, port + 9).settle()
    assert len(actions(workspace, "apply", "port/web")) == 2
    assert runs(workspace, "web") == [str(port + 5)]
    ranged(port, port).settle()
    assert runs(workspace, "web") == [str(port + 5), str(port)]


def test_a_reader_whose_spec_comes_out_equal_is_left_alone_when_a_status_changes(workspace):
    workspace.write(server("db") + server("web", says="${ process.db.status.restarts < 2 }")).up("--wait")
    for expected in (["true"], ["true", "false"]):
        workspace.runy("signal", "db", "restart")
        assert runs(workspace.settle(), "web") == expected


def test_a_process_takes_restart_and_stop_and_other_kinds_ignore_them(workspace):
    others = document("port", "a") + document("folder", "a", path="a") + document("watcher", "a", include="a")
    first = workspace.write(server("web") + others).up("--wait").status("web")["pid"]
    workspace.runy("signal", "default/process/web", "restart")
    second = workspace.status("web")["pid"]
    assert alive(second) and not alive(first)
    workspace.runy("signal", "default/process/web", "stop")
    assert workspace.status("web")["state"] == "stopped" and not alive(second)

    before = workspace.rows()
    for kind, signal in (("port", "stop"), ("folder", "restart"), ("watcher", "stop")):
        assert "ignores" in workspace.runy("signal", f"default/{kind}/a", signal).stderr
    assert workspace.settle().rows() == before


def test_unfollowed_files_are_read_at_the_start_and_when_the_workspace_is_restarted(workspace):
    watching = server("witness", watch={"include": "saved"})
    workspace.write("follow: false", "runy.workspace.yaml").write(server("web", says="one") + watching)
    before = generation(workspace.up("--wait"), "web")
    workspace.edit("one", "two-${ env.WORD }").write("", "saved").until("witness", restarts=1)
    assert generation(workspace.settle(), "web") == before
    workspace.runy("signal", "workspace", "restart", env={"WORD": "new"})
    assert runs(workspace.settle(), "web") == ["one", "two-new"]
