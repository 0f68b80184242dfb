import json
import os
import re

import pytest

from tests.stacks import port_named, process, stack
from tests.terminal import on_terminal


@pytest.fixture
def mixed(workspace, port):
    workspace.write(
        stack(
            port_named("web", port),
            process("web", env={"PORT": "${ port.web.status.value }"}),
            process("migrate", "exit 3"),
            process("background-worker", after=["migrate"]),
            process("typo", "echo ${ port.wbe.status.value }"),
        )
    ).up(code=1)
    workspace.until("web", healthy=True)
    workspace.until("background-worker", waiting_on=["${ process.migrate.status.exit_code === 0 }"])
    return workspace


def test_in_a_pipe_each_resource_is_one_plain_line_that_awk_can_split(mixed, port):
    done = mixed.runy("ps")
    rows = {line.split()[0]: line.split(maxsplit=6)[1:] for line in done.stdout.splitlines()[1:]}
    assert list(rows) == list(mixed.rows())
    assert rows["default/port/web"] == ["Resolved", "ready", "-", "-", "-", f"http://localhost:{port}"]
    assert rows["default/process/web"][:3] == ["Resolved", "running", str(mixed.status("web")["pid"])]
    assert rows["default/process/migrate"] == ["Resolved", "failed", "-", "-", "0", "exit code 3"]
    assert rows["default/process/background-worker"][-1] == "waits for process.migrate.status.exit_code === 0"
    assert "did you mean port.web?" in rows["default/process/typo"][-1]
    assert done.stderr == ""
    assert list(mixed.row("web")) == [
        "id",
        "namespace",
        "kind",
        "name",
        "condition",
        "waiting_on",
        "error",
        "status",
    ]


def test_on_a_terminal_it_fits_every_width_and_loses_no_detail(mixed, port):
    for columns in (40, 60, 80, 140):
        screen = on_terminal(mixed, "ps", columns=columns).text
        assert max(map(len, screen.splitlines())) <= columns, screen
        words = " ".join(screen.split())
        assert f"http://localhost:{port}" in words
        assert (f"healthy, http://localhost:{port}" in words) == (columns >= 80)
        assert "waits for process.migrate.status.exit_code === 0" in words
        assert "did you mean port.web?" in words
        assert "default/" not in words
    assert screen.split("\n")[0].split() == ["ID", "CONDITION", "STATE", "PID", "UP", "RESTARTS", "DETAIL"]


def test_colour_is_for_terminals_that_want_it(mixed):
    assert "\x1b[31mfailed" in on_terminal(mixed, "ps").raw
    assert "\x1b" not in on_terminal(mixed, "ps", env={"NO_COLOR": "1"}).raw
    assert "\x1b" not in on_terminal(mixed, "ps", env={"TERM": "dumb"}).raw


def test_a_port_that_a_process_only_connects_to_is_not_shown_as_its_url(workspace, port):
    workspace.write(
        stack(port_named("db", port), process("worker", env={"DB": "${ port.db.status.value }"}))
    ).up("--wait")
    assert "http" not in on_terminal(workspace, "ps", "worker").text


def test_a_port_that_a_process_gets_as_its_own_is_shown_as_its_url(workspace, port):
    web = process("web", env={"PORT": "${ port.http.status.value }"})
    workspace.write(stack(port_named("http", port), web)).up("--wait")
    assert f"http://localhost:{port}" in on_terminal(workspace, "ps", "web").text


def test_ids_may_be_whole_short_bare_or_globs_and_n_picks_the_namespace(workspace, port):
    workspace.write(stack(port_named("web", port), process("web"), process("job-1"), process("job-2")))
    workspace.write(stack(process("job-1")), "e2e.runy.yaml").runy("reconcile", "--no-start")

    def ids(*words):
        return [row["id"] for row in workspace.json("ps", *words)]

    assert ids("web") == ids("process/web") == ids("default/process/web") == ["default/process/web"]
    assert ids("port/web") == ["default/port/web"]
    assert ids("-n", "e2e") == ids("job-1", "-n", "e2e") == ids("e2e/*") == ["e2e/process/job-1"]
    assert len(ids("job-*")) == 3
    assert ids("-n", "") == ids()
    assert "could be" in workspace.runy("ps", "job-1", code=2).stderr
    assert "did you mean web?" in workspace.runy("ps", "wbe", code=2).stderr
    assert "did you mean e2e?" in workspace.runy("ps", "-n", "e2", code=2).stderr
    assert "e2e/process/job-1" in on_terminal(workspace, "ps").text


def test_an_unknown_id_points_to_namespaces_that_are_off_and_to_documents_that_do_not_load(workspace):
    workspace.write(stack(process("web", comand="x"))).write(stack(process("suite")), "e2e.runy.yaml")
    workspace.runy("ns", "off", "e2e")
    message = workspace.runy("ps", "suite", code=2).stderr
    assert "namespaces that are off: e2e" in message
    assert "runy check" in message


def test_a_workspace_that_was_never_started_is_listed_and_left_untouched(workspace):
    done = workspace.write(stack(process("web"))).runy("ps")
    assert done.stdout.splitlines()[1].split()[:3] == ["default/process/web", "Resolved", "down"]
    assert "`runy up` starts it" in done.stderr
    assert os.listdir(workspace.root) == ["runy.yaml"]


def test_diagnostics_go_to_stderr_beside_the_json(workspace):
    done = workspace.write(stack(process("web"), process("bad", comand="x"))).runy("ps", "--json")
    assert [row["name"] for row in json.loads(done.stdout)] == ["web"]
    assert re.match(r"runy.yaml:\d+:\d+: .*comand", done.stderr)


@pytest.mark.parametrize("damage", ["{", '{"condition": "Odd", "waiting_on": [], "due": null}'])
def test_with_no_daemon_a_damaged_render_file_misleads_neither_ps_nor_why(workspace, damage):
    workspace.write(stack(process("web"))).runy("reconcile", "--wait")
    workspace.file("web", "render.json").write_text(damage)
    assert workspace.runy("ps").stdout.splitlines()[1].split()[1:3] == ["Resolved", "running"]
    assert "is running and healthy" in workspace.runy("why", "web").stdout
