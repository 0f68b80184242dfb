"""Ports, folders, worktrees and watchers in a running workspace."""

import json
import socket

import pytest

from tests.drivers import Daemon, either_way, started
from tests.harness import eventually
from tests.stacks import actions, document, generation, runs, server

REVIEW = document("worktree", "review", path="trees/review", branch="review", copy=[".env"])
IN_REVIEW = "${ worktree.review.status.path }"


@pytest.fixture
def repository(workspace, program):
    program("git")
    workspace.write("committed", "file").git("init", "-qb", "main")
    workspace.git("add", "file")
    workspace.git("commit", "-qm", "First")
    return workspace.write("A=copied", ".env")


def test_a_folder_renders_files_whose_digest_restarts_a_reader_and_is_never_deleted(workspace, port):
    folder = document(
        "folder", "etc", path="etc", mode="0750", files={"app.conf": "${ port.a.status.value }"}
    )
    reader = server("web", says="$(cat etc/app.conf)", restart_on="${ folder.etc.status.digest }")
    workspace.write(reader + folder + document("port", "a", preferred=port)).up("--wait")
    conf = workspace.root / "etc/app.conf"
    written = conf.stat()
    workspace.edit("0750", "0700").settle().runy("signal", "workspace", "restart")
    assert (conf.parent.stat().st_mode & 0o777, conf.stat().st_mtime_ns) == (0o700, written.st_mtime_ns)
    workspace.edit(str(port), str(port + 1)).settle()
    assert runs(workspace, "web") == [str(port), str(port + 1)]
    workspace.write("").settle().runy("down")
    assert conf.read_text() == str(port + 1)


def test_a_folder_does_not_write_over_a_users_file_and_tries_again_by_itself(workspace):
    workspace.write("mine", "etc/app.conf").write(
        document("folder", "etc", path="etc", files={"app.conf": "rendered"})
        + server("web", says="$(cat app.conf)", cwd="${ folder.etc.status.path }")
        + server("other")
    )
    assert "app.conf" in workspace.runy("up", code=1).stderr
    workspace.until("other", healthy=True)
    assert (workspace.read("etc/app.conf"), workspace.row("web")["condition"]) == ("mine", "Pending")
    (workspace.root / "etc/app.conf").unlink()
    eventually(lambda: runs(workspace, "etc/web") == ["rendered"])


def test_a_file_that_a_folder_rendered_from_the_environment_leaves_no_trace_in_the_store(workspace):
    folder = document("folder", "etc", path="etc", files={"token": "${ env.TOKEN }"})
    assert workspace.write(folder).up("--wait", env={"TOKEN": "hunter2-secret"}).read("etc/token")
    workspace.shell("grep -r hunter2-secret .runy", code=1)


def test_up_makes_a_folder_again_that_was_deleted(workspace):
    workspace.write(document("folder", "etc", path="etc", files={"a": "text"})).up().shell("rm -r etc")
    assert workspace.up().read("etc/a") == "text"


def test_a_strict_port_names_its_holder_and_is_taken_once_that_lets_go(workspace, port):
    workspace.write(document("port", "web", preferred=port, strict=True))
    with socket.create_server(("127.0.0.1", port)):
        assert "pid" in workspace.runy("up", code=1).stderr
    workspace.until("port/web", condition="Resolved", value=port)


def test_a_port_that_has_to_move_leaves_its_siblings_preferred_one_alone(workspace, port):
    workspace.write(document("port", "a", preferred=port) + document("port", "b", preferred=port + 1))
    with socket.create_server(("127.0.0.1", port)):
        workspace.up()
    assert [workspace.status(f"port/{name}")["value"] for name in "ab"] == [port + 2, port + 1]


def test_two_ports_can_swap_their_preferred_values_in_one_save(workspace, port):
    def prefer(a, b):
        return workspace.write(document("port", "a", preferred=a) + document("port", "b", preferred=b))

    prefer(port, port + 1).up()
    prefer(port + 1, port).settle()
    values = [workspace.status(f"port/{name}")["value"] for name in "ab"]
    assert values[0] != values[1] and values[1] == port


def test_a_renamed_port_and_server_keep_the_preferred_value(workspace, port):
    stack = document("port", "old", preferred=port) + server("old", says="${ port.old.status.value }")
    workspace.write(stack).up("--wait").edit("old", "new").settle()
    assert runs(workspace, "new") == [str(port)]


@either_way
def test_a_worktree_is_added_once_and_keeps_its_work_across_down_and_removal(repository, driver):
    repository.write(REVIEW + server("web", says="$(cat file) $A", cwd=IN_REVIEW, env_file=".env"))
    passes = started(driver, repository)
    tree, head = repository.root / "trees/review", repository.git("rev-parse", "HEAD")
    assert repository.status("worktree/review") == {"path": str(tree), "branch": "review", "head": head}

    repository.runy("down")
    repository.write("edited", "trees/review/file").write("A=own", "trees/review/.env")
    passes.up()
    passes.settle()
    repository.write("")
    passes.settle()
    assert runs(repository, "trees/review/web") == ["committed copied", "edited own"]
    assert repository.read("trees/review/file") == "edited"


def test_a_process_in_a_worktree_watches_that_worktrees_files(repository):
    web = server("web", says="$(cat file)", cwd=IN_REVIEW, watch={"include": "**", "exclude": "*.runs"})
    repository.write(REVIEW + web).up("--wait").write("edited", "trees/review/file")
    eventually(lambda: runs(repository, "trees/review/web") == ["committed", "edited"])


def test_a_dirty_worktree_is_switched_only_once_it_is_clean(repository):
    repository.write(REVIEW).up("--wait").write("edited", "trees/review/file")
    repository.edit("branch: review", "branch: next").until("worktree/review", condition="Error")
    assert "file" in repository.row("worktree/review")["error"]
    repository.git("-C", "trees/review", "commit", "-qam", "Edited")
    repository.until("worktree/review", condition="Resolved", branch="next")


def test_a_slow_checkout_delays_nothing_else(repository):
    hook = f"#!/bin/sh\ncd '{repository.root}'; touch began; while [ -e slow ]; do sleep 0.02; done\n"
    repository.write(hook, ".git/hooks/post-checkout").write("", "slow")
    (repository.root / ".git/hooks/post-checkout").chmod(0o755)
    repository.write(REVIEW + server("web", cwd=IN_REVIEW) + server("other", says="one"))
    try:
        repository.up()
        eventually((repository.root / "began").exists)
        assert "it is being applied" in repository.runy("ps", "worktree/review").stdout
        repository.until("other", healthy=True)
        repository.edit("one", "two").until("other", restarts=1, healthy=True)
        repository.runy("signal", "other", "restart")
        assert repository.row("web")["waiting_on"] == ["default/worktree/review.status"]
    finally:
        (repository.root / "slow").unlink()
    repository.until("web", healthy=True)


@either_way
def test_a_watchers_revision_follows_every_batch_and_its_digest_only_the_content(workspace, driver):
    workspace.write("one", "src/a").write(
        document("watcher", "src", include="**", exclude="*.log", cwd="src")
        + server("eager", restart_on="${ watcher.src.status.revision }")
        + server("thrifty", restart_on="${ watcher.src.status.digest }")
    )
    passes = started(driver, workspace)
    first = workspace.status("watcher/src")
    for text in ("one", "two"):
        workspace.write(text, "src/a").write(text, "src/a.log")
        passes.settle()
    last = workspace.status("watcher/src")
    assert (last["revision"], last["changed"]) == (first["revision"] + 2, ["a"])
    assert (len(runs(workspace, "eager")), len(runs(workspace, "thrifty"))) == (3, 2)


def test_applying_a_watcher_again_leaves_its_revision_and_its_readers_alone(workspace):
    workspace.write("", "src/a").write(
        document("watcher", "src", include="src/**", debounce="10ms")
        + server("web", restart_on="${ watcher.src.status.revision }")
    )
    before = generation(workspace.up("--wait"), "web")
    workspace.edit("10ms", "20ms").settle().runy("signal", "workspace", "restart")
    assert len(actions(workspace, "apply", "watcher/src")) == 2
    assert generation(workspace.settle(), "web") == before


@either_way
def test_a_worktree_that_keeps_failing_stays_an_error_through_cron_runs(repository, driver):
    repository.write(document("worktree", "old", path="trees/old", ref="gone"))
    repository.runy("up" if driver is Daemon else "reconcile", code=1)

    def conditions():
        events = map(json.loads, repository.runy("events").stdout.splitlines())
        return [event["condition"] for event in events if event["type"] == "condition"]

    before = conditions()
    for _ in range(2):
        repository.runy("reconcile", code=1)
    assert (conditions(), before[-1]) == (before, "Error")
    repository.git("tag", "gone")
    repository.up("--wait")


def test_folders_that_take_turns_on_a_file_each_rewrite_it_but_two_at_once_do_not(workspace):
    for name in ("dev", "e2e"):
        workspace.write(document("folder", "etc", path="etc", files={"mode": name}), f"{name}.runy.yaml")
    for name in ("dev", "e2e", "dev"):
        workspace.runy("ns", "use", name)
        assert workspace.up().read("etc/mode") == name
    workspace.runy("ns", "on", "e2e")
    workspace.until("e2e/folder/etc", condition="Error")
    assert workspace.read("etc/mode") == "dev"
