"""Nothing starts on a stale status, and nothing restarts without a reason."""

import json
import os
import signal

import pytest

from tests.drivers import Daemon, either_way, started
from tests.harness import eventually
from tests.stacks import SUCCEEDED, actions, document, generation, hold, release, runs, server, task

WATCH = {"include": ["src/**"]}
COMPILE = "! grep -q broken src/main && cp src/main built"
ONE_PASS = "runy-render | runy-reconcile --no-start - | runy-supervise -"


def site(workspace, source="v1", build=WATCH, web=WATCH):
    """`web` notes which build it started on."""
    return workspace.write(source, "src/main").write(
        server("web", SUCCEEDED, says="$(cat built)$MARK", watch=web, env={"MARK": ""})
        + task("build", then=COMPILE, watch=build, env={"MODE": "debug"})
    )


def building(passes, count):
    """Waits for the build's run of that number, and for runy to have seen it running."""
    passes.until(lambda: len(runs(passes.workspace, "build")) == count)
    passes.look()


def test_a_failed_build_fails_the_wait_by_name_and_a_fix_starts_its_reader(workspace):
    failed = site(workspace, "broken").runy("up", "--wait", code=1)
    assert "process/build" in failed.stderr
    assert workspace.until("web", condition="Pending", waiting_on=[SUCCEEDED]) is None
    workspace.write("fixed", "src/main").until("web", healthy=True)
    assert runs(workspace, "web") == ["fixed"]


@either_way
def test_one_save_that_triggers_a_build_and_its_reader_restarts_the_reader_after_a_success(workspace, driver):
    passes = started(driver, site(workspace))
    first = generation(workspace, "web")

    hold(workspace, "build").write("v2", "src/main")
    building(passes, 2)
    assert generation(workspace, "web") == first
    release(workspace, "build")
    passes.settle()
    assert runs(workspace, "web") == ["v1", "v2"]

    pid = workspace.status("web")["pid"]
    workspace.write("broken", "src/main")
    passes.until(lambda: workspace.status("build")["state"] == "failed")
    passes.look()
    workspace.until("web", condition="Pending", state="running", pid=pid)

    workspace.write("v3", "src/main")
    passes.settle()
    assert runs(workspace, "web") == ["v1", "v2", "v3"]


@either_way
@pytest.mark.parametrize("slow", ["build", "web"])
def test_the_order_holds_when_one_of_the_two_debounces_for_longer(workspace, driver, slow):
    passes = started(driver, site(workspace, **{slow: WATCH | {"debounce": "400ms"}}))
    workspace.write("v2", "src/main")
    passes.until(lambda: len(runs(workspace, "web")) > 1)
    passes.settle()
    assert runs(workspace, "web") == ["v1", "v2"]


@either_way
def test_a_save_during_a_build_keeps_the_reader_off_that_builds_success(workspace, driver):
    site(workspace).edit("echo run", "cp src/main read; echo run").edit("cp src/main built", "cp read built")
    passes = driver(hold(workspace, "build"))
    passes.up()
    building(passes, 1)
    release(workspace.write("v2", "src/main"), "build")
    passes.settle()
    assert runs(workspace, "web") == ["v2"]


@either_way
def test_one_save_that_edits_a_build_and_its_reader_waits_for_the_new_build(workspace, driver):
    passes = started(driver, site(workspace))
    first = generation(workspace, "web")
    edited = workspace.read("runy.yaml").replace("debug", "release").replace("MARK: ''", "MARK: '!'")
    hold(workspace, "build").write(edited)
    building(passes, 2)
    assert generation(workspace, "web") == first
    release(workspace, "build")
    passes.settle()
    assert runs(workspace, "web") == ["v1", "v1!"]


@either_way
def test_after_down_a_reader_waits_for_a_new_build(workspace, driver):
    passes = started(driver, site(workspace))
    hold(workspace, "build").runy("down")
    passes.up()
    building(passes, 2)
    assert workspace.until("web", condition="Pending") is None
    release(workspace, "build")
    passes.settle()
    assert len(runs(workspace, "web")) == 2


@either_way
def test_a_new_reader_does_not_start_on_the_success_before_a_restart_signal(workspace, driver):
    passes = started(driver, workspace.write(task("build")))
    hold(workspace, "build").runy("signal", "--no-wait", "build", "restart")
    workspace.write(task("build") + server("web", SUCCEEDED))
    building(passes, 2)
    assert workspace.until("web", condition="Pending") is None


@either_way
def test_a_reader_two_steps_down_waits_for_the_whole_chain(workspace, driver):
    workspace.write("v1", "src/main").write(
        server("web", SUCCEEDED, says="$(cat built)", watch=WATCH)
        + task("build", "${ process.generate.status.exit_code === 0 }", "cp generated built", watch=WATCH)
        + task("generate", then="cp src/main generated", watch=WATCH)
    )
    passes = started(driver, workspace)
    first = generation(workspace, "web")
    hold(workspace, "generate").write("v2", "src/main")
    passes.until(lambda: len(runs(workspace, "generate")) == 2)
    passes.look()
    assert generation(workspace, "web") == first
    release(workspace, "generate")
    passes.settle()
    assert (runs(workspace, "web"), len(runs(workspace, "build"))) == (["v1", "v2"], 2)


@either_way
def test_a_reader_waits_for_a_build_that_restart_on_is_about_to_run_again(workspace, driver):
    workspace.write("v1", "src/main").write(
        server("web", SUCCEEDED, says="$(cat built)", watch=WATCH)
        + task(
            "build",
            then="cp generated built",
            restart_on=["${ process.generate.status.successes }"],
            needs="${ process.generate.status.exit_code === 0 }",
        )
        + task("generate", then="cp src/main generated", watch=WATCH)
    )
    passes = started(driver, workspace)
    hold(workspace, "generate").write("v2", "src/main")
    passes.until(lambda: len(runs(workspace, "generate")) == 2)
    passes.look()
    release(workspace, "generate")
    passes.settle()
    assert runs(workspace, "web") == ["v1", "v2"]


@either_way
def test_a_reader_does_not_take_the_old_servers_health_for_the_new_ones(workspace, port, driver):
    database = "while [ -e db.hold ]; do sleep 0.02; done; echo $PORT > listening; echo ready; exec sleep 600"
    env = {"PORT": "${ port.db.status.value }"}
    workspace.write(
        server("api", "${ process.db.status.healthy }", says="$PORT $(cat listening)", env=env)
        + server("db", cmd=database, env=env)
        + document("port", "db", preferred=port)
    )
    passes = started(driver, workspace)
    hold(workspace, "db").edit(str(port), str(port + 1))
    passes.until(lambda: workspace.status("db")["restarts"] == 1)
    passes.look()
    release(workspace, "db")
    passes.settle()
    assert runs(workspace, "api") == [f"{port} {port}", f"{port + 1} {port + 1}"]


@either_way
def test_a_reader_waits_for_a_build_whose_watcher_is_still_debouncing(workspace, driver):
    workspace.write("v1", "src/main").write(
        server("web", SUCCEEDED, says="$(cat built)", watch=WATCH)
        + task("build", then=COMPILE, restart_on="${ watcher.src.status.digest }")
        + document("watcher", "src", debounce="300ms", **WATCH)
    )
    passes = started(driver, workspace)
    workspace.write("v2", "src/main")
    passes.until(lambda: len(runs(workspace, "web")) > 1)
    passes.settle()
    assert runs(workspace, "web") == ["v1", "v2"]


@either_way
@pytest.mark.parametrize("source", [".env", "runy.workspace.yaml", "snapshot"])
def test_a_value_that_a_build_and_its_reader_share_reaches_the_build_first(workspace, driver, source):
    workspace.write("env_file: .env\nvars: {word: old}", "runy.workspace.yaml").write("WORD=old", ".env")
    env = {} if source == ".env" else {"WORD": "${ env.GIVEN ?? vars.word }"}
    workspace.write(
        server("web", SUCCEEDED, says="$WORD $(cat built)", env=env)
        + task("build", then="sleep 0.05; echo $WORD > built", env=env)
    )
    passes = started(driver, workspace)
    if source == "snapshot":
        workspace.runy("signal", "workspace", "restart", env={"GIVEN": "new"})
    else:
        workspace.edit("old", "new", source)
    passes.settle()
    assert runs(workspace, "web") == ["old old", "new new"]


def test_a_namespace_that_comes_back_has_lost_its_old_success(workspace):
    workspace.write(task("build"), "tools.runy.yaml").up("--wait").runy("ns", "off", "tools")
    hold(workspace, "build").write(server("web", "${ ns.tools.process.build.status.exit_code === 0 }"))
    workspace.runy("ns", "on", "tools")
    building(Daemon(workspace), 2)
    assert workspace.until("web", condition="Pending") is None


def test_a_broken_edit_to_a_build_keeps_its_reader_off_the_success_before_a_save(workspace):
    site(workspace).up("--wait").edit("MODE: debug", "MODE: ${ vars.missing }")
    workspace.until("build", condition="Error")
    workspace.write("v2", "src/main").until("web", condition="Pending")
    workspace.edit("${ vars.missing }", "debug").settle()
    assert runs(workspace, "web") == ["v1", "v2"]


def test_restarting_what_a_process_needs_neither_restarts_it_nor_runs_a_task_again(workspace):
    healthy = "${ process.db.status.healthy }"
    workspace.write(server("db") + task("build", healthy) + server("web", [healthy, SUCCEEDED])).up("--wait")
    workspace.runy("signal", "db", "restart")
    assert [len(runs(workspace.settle(), name)) for name in ("db", "build", "web")] == [2, 1, 1]


def test_a_process_that_gave_up_is_started_when_its_needs_are_met_again(workspace):
    web = server("web", "${ process.db.status.healthy }", restart="always", max_restarts=0)
    workspace.write(server("db") + web).up("--wait").runy("signal", "db", "stop")
    os.kill(workspace.until("web", condition="Pending")["pid"], signal.SIGKILL)
    workspace.until("web", state="failed")
    workspace.runy("signal", "db", "restart")
    workspace.until("web", healthy=True, restarts=1)


def test_a_new_daemon_keeps_the_order_for_a_save_that_it_missed(workspace):
    site(workspace).up("--wait")
    os.kill(workspace.daemon(), signal.SIGKILL)
    workspace.write("v2", "src/main").up("--wait")
    assert (runs(workspace, "web"), len(runs(workspace, "build"))) == (["v1", "v2"], 2)


def test_the_pipeline_keeps_the_order_though_its_render_saw_the_old_success(workspace):
    site(workspace).runy("reconcile", "--wait")
    first = generation(workspace, "web")
    edited = workspace.read("runy.yaml").replace("debug", "release").replace("MARK: ''", "MARK: '!'")
    hold(workspace, "build").write(edited).write("v2", "src/main")
    eventually(lambda: workspace.shell(ONE_PASS) and len(runs(workspace, "build")) == 2)
    assert generation(workspace, "web") == first
    release(workspace, "build")
    eventually(lambda: workspace.shell(ONE_PASS) and runs(workspace, "web") == ["v1", "v2!"])


def test_however_saves_fall_the_reader_ends_on_the_last_and_never_starts_twice_on_one(workspace):
    site(workspace, "0").up("--wait")
    for version in range(1, 16):
        workspace.write(str(version), "src/main")
        # Each save lands in another phase: debouncing, building, or restarting the reader.
        seen = len(workspace.lines(".runy/events"))
        eventually(lambda goal=seen + version % 4: len(workspace.lines(".runy/events")) >= goal)
    workspace.settle()
    assert runs(workspace, "web")[-1] == "15"
    assert len(runs(workspace, "web")) <= len(runs(workspace, "build"))


@either_way
def test_a_migration_that_three_processes_need_runs_once(workspace, driver):
    migrated = "${ process.migrate.status.exit_code === 0 }"
    started(driver, workspace.write(task("migrate") + "".join(server(name, migrated) for name in "abc")))
    assert [len(runs(workspace, name)) for name in ("migrate", *"abc")] == [1, 1, 1, 1]


@either_way
def test_an_install_that_rewrites_its_lock_file_unchanged_does_not_loop(workspace, driver):
    rewrite = "cp lock lock.new; mv lock.new lock"
    workspace.write("one", "lock").write(task("build", then=rewrite, watch={"include": ["lock"]}))
    passes = started(driver, workspace)
    passes.settle()
    assert len(runs(workspace, "build")) == 1
    workspace.write("two", "lock")
    passes.settle()
    passes.settle()
    assert len(runs(workspace, "build")) == 2


@either_way
def test_a_build_that_exits_0_because_it_was_stopped_is_no_success(workspace, driver):
    build = document("process", "build", cmd="trap 'exit 0' TERM; echo >> build.runs; sleep 600 & wait")
    passes = driver(workspace.write(build + server("web", SUCCEEDED)))
    passes.up()
    building(passes, 1)
    workspace.runy("signal", "build", "stop")
    passes.look()
    workspace.until("build", state="stopped", exit_code=None, successes=0)
    assert workspace.until("web", condition="Pending") is None


def test_of_a_hundred_resources_only_the_edited_one_restarts_and_none_for_a_new_layout(workspace):
    documents = [
        {
            "kind": "process",
            "name": f"p{n}",
            "spec": {"cmd": "sleep", "args": ["600"], "env": {"A": "a", "N": n}},
        }
        for n in range(100)
    ]

    def pids():
        return {id: row["status"]["pid"] for id, row in workspace.rows().items()}

    before = workspace.write("\n---\n".join(map(json.dumps, documents))).up() and pids()
    assert all(before.values())
    workspace.edit('"N": 42}', '"N": -42}').until("p42", restarts=1, state="running")
    after = pids()
    assert [id for id in before if before[id] != after[id]] == ["default/process/p42"]

    blocks = [
        f"# number {n}\nspec:\n  env:\n    N: '{-n if n == 42 else n}'\n    A: a\n  args:\n    - 600\n"
        f"  cmd: sleep  # for long\nname: p{n}\nkind: process\n"
        for n in reversed(range(100))
    ]
    workspace.write("---\n".join(blocks) + task("witness")).until("witness", exit_code=0)
    assert pids() == after | {"default/process/witness": None}
    assert len(actions(workspace, "restart", "p42")) == 1
