"""The snapshot, env files and `env`: who wins, and what a change restarts."""

import os
import signal

from tests.drivers import either_way, started
from tests.harness import eventually
from tests.stacks import document, generation, runs, server

SETTINGS = "runy.workspace.yaml"


def test_the_layers_are_workspace_file_snapshot_own_file_and_env_and_null_unsets(workspace):
    workspace.write(
        "env_file: [.env, {path: .env.local, optional: true}]\nvars: {shared: {D: vars, E: vars}}", SETTINGS
    )
    workspace.write("".join(f"{name}=workspace\n" for name in "ABCDEF"), ".env")
    workspace.write("".join(f"{name}=own\n" for name in "CDEF"), "app/own.env")
    env = ["${ vars.shared }", {"E": "last", "F": None, "G": "${ env.A } ${ env.B }"}]
    workspace.write(
        server("web", says="$A $B $C $D $E ${F-unset} $G", cwd="app", env_file="own.env", env=env)
    )
    workspace.up("--wait", env=dict.fromkeys("BCDEF", "shell"))
    assert runs(workspace, "app/web") == ["workspace shell own vars last unset workspace shell"]


@either_way
def test_saving_an_env_file_restarts_those_whose_values_changed(workspace, driver):
    workspace.write("env_file: [.env, {path: .env.local, optional: true}]", SETTINGS)
    workspace.write("A=1", ".env").write("B=1", "own.env").write(
        server("plain", says="$A")
        + server("own", says="$A $B", env_file="own.env")
        + server("overriding", says="$A", env={"A": "fixed"})
    )
    passes = started(driver, workspace)
    workspace.write("B=2", "own.env")
    passes.until(lambda: len(runs(workspace, "own")) == 2)
    workspace.write("# only a comment\nB='2'", "own.env")
    passes.settle()
    workspace.write("A=2", ".env.local")
    passes.until(lambda: len(runs(workspace, "plain")) == 2)
    passes.settle()
    assert runs(workspace, "plain") == ["1", "2"]
    assert runs(workspace, "own") == ["1 1", "1 2", "2 2"]
    assert runs(workspace, "overriding") == ["fixed"]


def test_a_missing_env_file_is_an_error_that_stops_nothing_and_goes_when_it_appears(workspace):
    workspace.write(server("web", says="$A", env_file="config/.env")).up(code=1)
    assert "config/.env" in workspace.row("web")["error"]
    running = workspace.write("A=1", "config/.env").until("web", condition="Resolved", healthy=True)
    (workspace.root / "config/.env").unlink()
    assert workspace.until("web", condition="Error") == running
    assert workspace.write("A=1", "config/.env").until("web", condition="Resolved") == running
    assert runs(workspace.settle(), "web") == ["1"]


def test_a_workspace_env_file_that_breaks_leaves_its_last_values_in_force(workspace):
    workspace.write("env_file: .env", SETTINGS).write("A=1", ".env").write(server("web", says="$A")).up(
        "--wait"
    )
    workspace.write('A="never closed', ".env")
    (diagnostic,) = eventually(lambda: workspace.json("ns")["diagnostics"])
    assert (diagnostic["file"], diagnostic["line"]) == (".env", 1)
    workspace.runy("signal", "web", "restart")
    eventually(lambda: runs(workspace, "web") == ["1", "1"])


def test_an_enabled_that_reads_a_broken_or_missing_env_file_stops_nothing(workspace):
    workspace.write("env_file: .env", SETTINGS).write("WEB=on", ".env")
    web = server("web").replace("spec:", "enabled: ${ env.WEB === 'on' }\nspec:")
    before = workspace.write(web).up("--wait").status("web")
    (workspace.root / ".env").unlink()
    eventually(lambda: workspace.json("ns")["diagnostics"])
    assert workspace.write("WEB=on", ".env").settle().status("web") == before


def test_an_env_file_that_is_saved_in_place_restarts_once(workspace):
    workspace.write("A=0", ".env").write(server("web", says="$A", env_file=".env")).up("--wait")
    for version in "123":
        (workspace.root / ".env").write_text(f"A={version}")
        eventually(lambda version=version: runs(workspace, "web")[-1] == version)
    assert workspace.status("web")["restarts"] == 3


def test_restarting_the_workspace_restarts_readers_of_a_variable_and_tells_of_the_rest(workspace):
    workspace.write(server("reader", says="${ env.WORD }") + server("heir", says="$WORD"))
    before = generation(workspace.up("--wait", env={"WORD": "old"}), "heir")
    assert runs(workspace.up("--wait", env={"WORD": "ignored"}), "reader") == ["old"]

    note = workspace.runy("signal", "workspace", "restart", env={"WORD": "fresh"}).stderr
    assert "1 running process" in note and "WORD" in note and "fresh" not in note
    assert runs(workspace.settle(), "reader") == ["old", "fresh"]
    assert generation(workspace, "heir") == before
    workspace.runy("signal", "heir", "restart")
    assert runs(workspace.settle(), "heir") == ["old", "fresh"]


def test_a_restart_after_a_crash_is_a_next_start_that_gets_the_new_snapshot(workspace):
    workspace.write(server("web", says="$WORD", restart="always")).up("--wait", env={"WORD": "old"})
    workspace.runy("signal", "workspace", "restart", env={"WORD": "new"})
    os.kill(workspace.status("web")["pid"], signal.SIGKILL)
    eventually(lambda: runs(workspace, "web") == ["old", "new"])


def test_up_after_down_takes_a_new_snapshot(workspace):
    workspace.write(server("web", says="${WORD-none}")).up("--wait", env={"WORD": "old"}).runy("down")
    assert runs(workspace.up("--wait"), "web") == ["old", "none"]


def test_an_unset_variable_that_reaches_a_spec_is_an_error_unless_it_has_a_default(workspace):
    strict = document("process", "strict", cmd="true", env={"A": "${ env.NOT_SET }"})
    workspace.write(strict + server("lenient", says="${ env.NOT_SET ?? 'default' }")).up(code=1)
    assert "NOT_SET" in workspace.row("strict")["error"]
    eventually(lambda: runs(workspace, "lenient") == ["default"])
