"""What starts a process again, and what doesn't: triggers, the cache, `autostart` and `stop`."""

import os
import signal

from tests.drivers import either_way, started
from tests.harness import eventually
from tests.stacks import SUCCEEDED, document, generation, hold, release, runs, server, task

WATCH = {"include": ["src/**"]}
CACHED = WATCH | {"cache": True}
SUCCESSES = "${ process.build.status.successes }"


@either_way
def test_restart_on_restarts_for_each_success_and_not_for_a_failure(workspace, driver):
    workspace.write(
        task("build", then="! test -e src/bad", watch=WATCH) + server("web", SUCCEEDED, restart_on=SUCCESSES)
    )
    passes = started(driver, workspace)
    workspace.write("", "src/bad")
    passes.until(lambda: workspace.status("build")["state"] == "failed")
    passes.look()
    assert len(runs(workspace, "web")) == 1
    (workspace.root / "src/bad").unlink()
    passes.settle()
    assert len(runs(workspace, "web")) == 2


@either_way
def test_triggers_are_held_while_a_process_is_pending_and_then_fire_once(workspace, driver):
    workspace.write(task("build") + server("web", SUCCEEDED, says="$(cat src/main)", watch=WATCH))
    passes = started(driver, workspace.write("0", "src/main"))
    before = generation(workspace, "web")
    hold(workspace, "build").runy("signal", "build", "restart")
    for version in "123":
        workspace.write(version, "src/main")
        passes.look()
    assert generation(workspace, "web") == before
    release(workspace, "build")
    passes.settle()
    assert runs(workspace, "web") == ["0", "3"]


@either_way
def test_saves_during_a_task_let_it_finish_and_queue_one_more_run(workspace, driver):
    passes = driver(hold(workspace, "build").write(task("build", watch=WATCH)))
    passes.up()
    pid = workspace.until("build", state="running")["pid"]
    for version in "123":
        workspace.write(version, "src/main")
        passes.look()
    assert workspace.status("build")["pid"] == pid
    release(workspace, "build")
    passes.settle()
    assert (workspace.status("build")["successes"], len(runs(workspace, "build"))) == (2, 2)


def test_a_save_that_is_undone_during_a_task_still_queues_a_run(workspace):
    build = task("build", watch=WATCH).replace("echo run", "cat src/main")
    workspace.write("one\n", "src/main").write(build).up("--wait")
    hold(workspace, "build").write("two\n", "src/main")
    eventually(lambda: len(runs(workspace, "build")) == 2)
    release(workspace.write("one\n", "src/main"), "build").settle()
    assert runs(workspace, "build") == ["one", "two", "one"]


def test_a_formatter_that_changes_what_it_watches_runs_once_more_and_rests(workspace):
    tidy = "tr a-z A-Z < src/main > tidy; cp tidy src/main"
    workspace.write("lower", "src/main").write(task("build", then=tidy, watch=WATCH)).up("--wait")
    assert len(runs(workspace.settle(), "build")) == 2


@either_way
def test_a_touch_that_is_held_runs_a_task_once_it_is_no_longer_pending(workspace, driver):
    workspace.write("", "src/main").write(task("build") + task("pack", SUCCEEDED, watch=WATCH))
    passes = started(driver, workspace)
    hold(workspace, "build").runy("signal", "build", "restart")
    (workspace.root / "src/main").touch()
    passes.look()
    release(workspace, "build")
    passes.settle()
    assert len(runs(workspace, "pack")) == 2


def test_a_touch_runs_a_finished_or_failed_task_again(workspace):
    workspace.write("", "src/main").write(
        task("good", watch=WATCH) + task("bad", then="false", watch=WATCH)
    ).up()
    workspace.until("good", state="exited")
    workspace.until("bad", state="failed")
    (workspace.root / "src/main").touch()
    eventually(lambda: runs(workspace, "good") == runs(workspace, "bad") == ["run", "run"])


@either_way
def test_a_cached_task_is_skipped_across_down_until_its_content_or_spec_changes(workspace, driver):
    workspace.write("one", "src/main")
    workspace.write(task("build", watch=CACHED, env={"MODE": "debug"}) + server("web", SUCCEEDED))
    passes = started(driver, workspace)

    def runs_after(change):
        workspace.runy("down")
        change()
        passes.up()
        passes.settle()
        assert workspace.status("web")["healthy"]
        return len(runs(workspace, "build"))

    assert runs_after(lambda: workspace.write("one", "src/main")) == 1
    assert runs_after(lambda: workspace.write("two", "src/main")) == 2
    assert runs_after(lambda: workspace.edit("debug", "release")) == 3
    workspace.write("two", "src/main")
    passes.settle()
    assert len(runs(workspace, "build")) == 3
    workspace.runy("signal", "build", "restart")
    passes.settle()
    assert len(runs(workspace, "build")) == 4


def test_a_failed_run_voids_the_cached_success_before_it(workspace):
    workspace.write("good", "src/main").write(task("build", then="grep -q good src/main", watch=CACHED))
    workspace.up("--wait").write("bad", "src/main").until("build", state="failed")
    workspace.write("good", "src/main").settle()
    assert len(runs(workspace, "build")) == 3


def test_a_success_is_not_cached_for_content_that_changed_while_it_ran(workspace):
    hold(workspace, "build").write("one", "src/main").write(task("build", watch=CACHED)).up()
    os.kill(workspace.daemon(), signal.SIGKILL)
    release(workspace.write("two", "src/main"), "build").until("build", exit_code=0)
    workspace.runy("down")
    assert len(runs(workspace.up("--wait"), "build")) == 2


def test_without_autostart_a_process_is_idle_until_it_is_named(workspace):
    names = ["signalled", "upped", "unnamed"]
    idle = "".join(server(name, autostart=False, watch=WATCH, env={"A": "first"}) for name in names)
    workspace.write(idle + task("once", autostart=False)).up("--wait")
    workspace.write("", "src/main").edit("first", "second").settle().up("--wait")
    assert {row["status"]["state"] for row in workspace.rows().values()} == {"idle"}
    workspace.runy("signal", "signalled", "restart")
    workspace.up("upped").runy("run", "once")
    assert [len(runs(workspace.settle(), name)) for name in (*names, "once")] == [1, 1, 0, 1]
    workspace.runy("down")
    assert {row["status"]["state"] for row in workspace.up("--wait").rows().values()} == {"idle"}


def test_stop_outlasts_triggers_cron_a_bare_up_and_a_new_daemon(workspace):
    web = server(
        "web", watch=WATCH, restart="always", restart_on=SUCCESSES, env_file=".env", journal={"max_lines": 50}
    )
    workspace.write("A=1", ".env").write(task("build", watch=WATCH) + web).up("--wait")
    started_times = len(runs(workspace, "web"))
    workspace.runy("signal", "web", "stop")
    workspace.write("", "src/main").write("A=2", ".env").edit("max_lines: 50", "max_lines: 60").settle()
    workspace.runy("signal", "workspace", "restart", env={"NEW": "1"})
    os.kill(workspace.daemon(), signal.SIGKILL)
    workspace.write("again", "src/main").runy("reconcile", "--wait")
    assert workspace.up("--wait").status("web")["state"] == "stopped"
    assert (len(runs(workspace, "build")), len(runs(workspace, "web"))) == (3, started_times)


def test_stop_ends_with_restart_a_changed_spec_up_by_name_or_down(workspace):
    workspace.write(server("web", env={"A": "first"})).up("--wait")
    endings = [
        lambda: workspace.runy("signal", "web", "restart"),
        lambda: workspace.edit("first", "second"),
        lambda: workspace.up("web"),
        lambda: workspace.runy("down") and workspace.up(),
    ]
    for count, end in enumerate(endings, 2):
        workspace.runy("signal", "web", "stop")
        end()
        assert len(runs(workspace.settle(), "web")) == count


def test_a_process_that_is_stopped_while_pending_does_not_start_when_its_needs_are_met(workspace):
    hold(workspace, "build").write(task("build") + server("web", SUCCEEDED)).up().runy(
        "signal", "web", "stop"
    )
    assert release(workspace, "build").settle().status("web")["state"] == "stopped"
    assert runs(workspace, "web") == []


def test_a_process_is_a_task_when_an_expression_names_its_exit_code(workspace):
    build = document("process", "build", cmd="sleep 600")
    running = workspace.write(build).up().until("build", healthy=True)
    after = workspace.write(build + server("web", SUCCEEDED)).until("build", healthy=False)
    assert after["pid"] == running["pid"]
