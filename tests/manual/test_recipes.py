"""The recipes, and the first page's example, run as they stand."""

import configparser
import json
import shlex
import subprocess

import pytest

from tests.harness import BIN, PATIENCE, Workspace, alive, eventually
from tests.manual.fences import section


def recipe(heading):
    return section("recipes", heading)


@pytest.fixture
def app(workspaces, port, program):
    """`~/app` with the page's stack, on a port of this test's."""
    program("curl")
    app = workspaces("app").write(recipe("The stack")[0].replace("8000", str(port)))
    home = app.root.parent
    (home / ".local").mkdir()
    (home / ".local/bin").symlink_to(BIN)
    app.env = {k: v for k, v in app.env.items() if k == "XDG_STATE_HOME" or not k.startswith("XDG_")}
    app.env |= {"HOME": str(home), "no_proxy": "localhost"}
    return app


def states(workspace):
    return {row["status"] and row["status"].get("state") for row in workspace.rows().values()}


def test_the_first_page_serves_its_folder(app, port):
    resources, commands = section("runy", "Description")
    app.write(resources.replace("8000", str(port)))
    assert 'href="runy.yaml"' in app.shell(["sh", "-ec", commands]).stdout
    assert states(app) == {None}


def test_make_test_starts_its_own_stack_or_shares_the_one_that_is_up(app, port, program):
    make = program("make")
    (app.root / "Makefile").write_text(recipe("A Makefile")[0])
    assert "passed" in app.shell([make, "test"]).stdout
    assert states(app) == {None}
    assert f"http://localhost:{port}" in app.shell([make, "-j", "dev"]).stdout
    pid = app.status("web")["pid"]
    assert "passed" in app.shell([make, "test"]).stdout
    assert app.status("web")["pid"] == pid
    app.shell([make, "stop"])
    assert not alive(pid)


def test_cron_is_quiet_applies_edits_and_does_not_undo_down(app):
    line = recipe("cron")[0].split(maxsplit=5)[5]

    def cron():
        bare = ["env", "-i", f"HOME={app.env['HOME']}", "PATH=/usr/bin:/bin", "sh", "-c", line]
        done = app.shell(bare, cwd="/")
        return done.stdout + done.stderr

    app.shell("runy-reconcile")
    pid = app.until("web", healthy=True)["pid"]
    app.shell("runy-reconcile")
    assert cron() == ""
    app.edit("  env:\n", "  env:\n    MORE: 1\n")
    assert "default/process/web" in cron()
    assert app.until("web", restarts=1)["pid"] != pid
    app.runy("down")
    assert cron() == ""
    assert states(app) == {None}


def test_ci_passes_or_shows_the_journals_and_leaves_nothing_up(app):
    (script,) = recipe("CI")
    assert "runy.yaml" in app.shell(["sh", "-c", script]).stdout
    assert states(app) == {None}
    app.edit("python3 -m http.server", "echo no luck; exit 3;")
    assert "no luck" in app.shell(["sh", "-c", script], code=1).stdout
    assert states(app) == {None}


def test_direnv_gives_the_shell_the_port(app, port, program):
    direnv = program("direnv")
    app.write(recipe("direnv")[0], ".envrc").up()
    app.shell([direnv, "allow"])
    assert app.shell([direnv, "exec", ".", "printenv", "PORT"]).stdout == f"{port}\n"


def test_jq_reads_the_listing_and_the_events(app, port, program):
    program("jq")
    app.up("--wait")
    assert app.shell(recipe("jq")[0]).stdout == f"web {port}\ndefault/process/test\nrunning\n"


def test_a_second_worktree_gets_a_port_of_its_own_and_is_cleared_away(app, port):
    begin, end = recipe("Several worktrees")
    app.git("init")
    app.git("add", ".")
    app.git("commit", "-m", "first")
    app.up()
    try:
        assert f"http://localhost:{port + 1}\n" in app.shell(["sh", "-ec", begin]).stdout
    except AssertionError:
        Workspace(app.root.with_name("app-review"), app.env["XDG_STATE_HOME"]).runy("down", code=None)
        raise
    app.shell(["sh", "-ec", end])
    assert [each["root"] for each in app.json("ls")] == [str(app.root)]


def test_the_units_command_runs_the_stack_until_term(app):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(recipe("A systemd user unit")[0])
    words = [word.replace("%h", app.env["HOME"]) for word in shlex.split(unit["Service"]["ExecStart"])]
    with subprocess.Popen(words, cwd="/", env=app.env, stdout=subprocess.DEVNULL) as service:
        try:
            pid = app.until("web", healthy=True)["pid"]
        finally:
            service.terminate()
        assert service.wait(PATIENCE) == 0
    assert not alive(pid)


def test_the_editors_comment_names_the_schema_that_was_written(app):
    command, comment = recipe("An editor")
    app.shell(command)
    assert "kind" in json.loads(app.read(comment.strip().rpartition("=")[2]))["properties"]
    app.write(comment + app.read("runy.yaml")).runy("check")


def test_the_pipeline_starts_a_process_after_the_port_that_it_reads(app):
    (pipeline,) = section("reconcile", "Pipeline")
    eventually(lambda: app.shell(pipeline) and app.status("web")["healthy"])
