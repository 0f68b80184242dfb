"""Orders of events in which an earlier wish, edit or result must not be taken for a later one."""

import json
import shutil
import signal

import pytest

from tests.harness import descendants, eventually
from tests.stacks import document, gated, process, stack

PASSWORD = "hunter2hunter2"
HEALTHY = ["${ process.db.status.healthy }"]


def record(workspace):
    return json.loads(workspace.read(".runy/workspace.json"))


def test_a_save_while_a_cached_task_is_stopped_is_not_credited_to_its_last_success(workspace):
    build = process("build", "cat in >> runs", task=True, watch={"include": ["in"], "cache": True})
    workspace.write("1\n", "in").write(stack(build)).up("--wait")
    workspace.runy("signal", "build", "stop")
    workspace.write("2\n", "in").settle().runy("down")
    assert workspace.up("--wait").lines("runs") == ["1", "2"]


def test_a_task_whose_run_was_interrupted_while_it_waited_does_not_run_later(workspace):
    db = process("db", "sleep 600", health={"cmd": "test -e ready", "interval": "100ms"})
    reset = process("reset", "echo >> runs", needs=HEALTHY, task=True, autostart=False)
    workspace.write(stack(db, reset)).up()
    with workspace.start("run", "reset") as run:
        eventually(lambda: record(workspace)["holds"])
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert workspace.write("", "ready").settle().status("reset")["state"] == "idle"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("env.URL", f"postgres://app:{PASSWORD}@db.example/{'long' * 20}"),
        ("env.URL", f"{PASSWORD}\\\"'"),
        ("env.URL.split('@')[0]", f"postgres://app:{PASSWORD}@db.example"),
    ],
    ids=["cut", "escaped", "derived"],
)
def test_an_error_about_a_value_from_the_environment_shows_no_part_of_it(workspace, expression, value):
    workspace.write(stack(process("web", health={"http": f"${{ {expression} }}"})))
    assert PASSWORD not in workspace.runy("up", env={"URL": value}, code=1).stderr
    workspace.shell(["grep", "-r", PASSWORD, ".runy"], code=1)


def test_an_env_file_that_extends_a_variable_and_is_listed_twice_restarts_nothing(workspace):
    workspace.write("env_file: [.env]", "runy.workspace.yaml").write('OPTS="${OPTS:-} -x"', ".env")
    workspace.write(stack(process("web", env_file=[".env"]))).up("--wait")
    assert workspace.runy("reconcile").stdout == ""
    assert workspace.settle().status("web")["restarts"] == 0


def test_a_var_that_turns_from_1_to_true_has_changed(workspace):
    web = process("web", "echo $DEBUG >> runs; sleep 600", env={"DEBUG": "${ vars.debug }"})
    workspace.write("vars: {debug: 1}", "runy.workspace.yaml").write(stack(web)).up("--wait")
    workspace.write("vars: {debug: true}", "runy.workspace.yaml")
    assert workspace.settle().lines("runs") == ["1", "true"]


def test_a_worktree_ends_on_the_branch_that_an_edit_during_its_switch_went_back_to(workspace, program):
    program("git")
    workspace.write("kind: worktree\nname: other\nspec: {path: other, branch: one}\n")
    workspace.git("init", "-q")
    workspace.git("commit", "--allow-empty", "-qm", "first")
    workspace.up("--wait")
    hook = "#!/bin/sh\ntouch ../switching\nuntil [ -e ../go ]; do sleep 0.02; done\n"
    (workspace.write(hook, ".git/hooks/post-checkout").root / ".git/hooks/post-checkout").chmod(0o755)
    workspace.edit("branch: one", "branch: two")
    eventually((workspace.root / "switching").exists)
    workspace.edit("branch: two}", "branch: one}\n---\nkind: port\nname: seen").until("port/seen")
    workspace.write("", "go").settle()
    assert workspace.git("-C", "other", "branch", "--show-current") == "one"


def test_up_starts_afresh_when_only_the_statuses_are_left(workspace):
    workspace.write(stack(process("once", "echo ran >> runs", task=True))).runy("reconcile", "--wait")
    eventually(lambda: not descendants())
    shutil.rmtree(record(workspace)["state"])
    assert workspace.write("", ".runy/workspace.json").up("--wait").lines("runs") == ["ran", "ran"]


def test_one_restart_of_a_build_and_its_reader_starts_the_reader_after_the_build(workspace):
    build = process("build", gated("go", "echo built >> runs"))
    workspace.write("", "go").write(
        stack(build, process("web", "echo web >> runs; sleep 600", after=["build"]))
    )
    (workspace.up("--wait").root / "go").unlink()
    workspace.runy("signal", "--no-wait", "build", "web", "restart")
    assert json.loads(workspace.file("web", "spec.json").read_text())["generation"] == 1
    assert workspace.write("", "go").settle().lines("runs") == ["built", "web", "built", "web"]


def test_an_edit_from_before_a_stop_does_not_undo_it(workspace):
    workspace.write(stack(process("db"), process("web", "sleep 601", needs=HEALTHY)))
    workspace.up("--wait").runy("signal", "db", "stop")
    workspace.edit("sleep 601", "sleep 602")
    eventually(lambda: json.loads(workspace.file("web", "render.json").read_text())["due"])
    workspace.runy("signal", "web", "stop")
    workspace.runy("signal", "db", "restart")
    assert workspace.settle().status("web")["state"] == "stopped"


def test_nothing_is_left_of_a_process_that_has_gone_from_the_files(workspace):
    for name in ("departed", "second", "third"):
        workspace.write(stack(process(name, "true", task=True, watch={"include": ["*.yaml"]})))
        workspace.up("--wait").runy("down")
    assert not list(workspace.root.parent.rglob("*departed*"))


def test_a_task_that_is_named_only_by_a_computed_key_keeps_its_cache(workspace):
    build = process("build", "echo ran >> runs", watch={"include": ["in"], "cache": True})
    needs = ["${ ['build'].every(name => process[name].status.exit_code === 0) }"]
    workspace.write("", "in").write(stack(build, process("web", "sleep 600", needs=needs))).up("--wait").runy(
        "down"
    )
    assert workspace.up("--wait").lines("runs") == ["ran"]


def test_up_does_not_wait_for_a_debounce_that_is_none_of_its_business(workspace):
    watcher = document("watcher", "log", include="log", debounce="1h")
    workspace.write("0", "log").write(stack(watcher)).up().write("1", "log").up()
    assert json.loads(workspace.file("watcher/log", "render.json").read_text())["due"]


def test_a_signal_finds_a_process_that_was_saved_a_moment_before(workspace):
    workspace.write(stack(process("old"))).up()
    workspace.write(stack(process("old"), process("new", autostart=False))).runy("signal", "new", "restart")
    assert workspace.status("new")["state"] == "running"


def test_an_env_file_that_is_empty_while_it_is_rewritten_restarts_nothing(workspace):
    other = process("other", watch={"include": "trigger"})
    workspace.write("A=1\n", ".env").write(stack(process("web", env_file=".env"), other)).up()
    generation = workspace.status("web")["generation"]
    with (workspace.root / ".env").open("w") as rewriting:
        workspace.write("now", "trigger")
        eventually(lambda: json.loads(workspace.file("other", "status.json").read_text())["restarts"])
        rewriting.write("A=1\n")
    assert workspace.settle().status("web")["generation"] == generation
