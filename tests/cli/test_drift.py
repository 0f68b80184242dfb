"""What changes behind runy's back: folders, worktrees and the caller's environment."""

import shutil

from tests.harness import eventually
from tests.stacks import document, process, stack

FOLDER = document("folder", "data", path="data", files={"app.conf": "one"})


def test_a_restart_makes_a_deleted_folder_again_for_the_process_that_runs_in_it(workspace):
    workspace.write(stack(FOLDER, process("db", cwd="${ folder.data.status.path }"))).up("--wait")
    shutil.rmtree(workspace.root / "data")
    workspace.runy("signal", "db", "restart")
    assert workspace.settle().read("data/app.conf") == "one"


def test_wait_tries_a_failed_apply_again_before_it_reports_it(workspace):
    workspace.write("by hand", "data/app.conf").write(stack(FOLDER)).up(code=1)
    (workspace.root / "data/app.conf").unlink()
    assert workspace.settle().read("data/app.conf") == "one"


def test_a_commit_in_a_worktree_restarts_what_reads_its_head(workspace, program):
    program("git")
    worktree = document("worktree", "other", path="../other", branch="other")
    workspace.write(stack(worktree, process("web", restart_on="${ worktree.other.status.head }")))
    workspace.git("init", "-q")
    workspace.git("commit", "--allow-empty", "-qm", "first")
    workspace.up("--wait").git("-C", "../other", "commit", "--allow-empty", "-qm", "second")
    head = workspace.git("rev-parse", "other")
    eventually(lambda: workspace.status("worktree/other")["head"] == head)
    workspace.until("web", restarts=1)


def test_a_later_up_says_that_it_ignores_a_changed_variable_which_an_expression_reads(workspace):
    workspace.write(stack(process("web", env={"LEVEL": "${ env.LEVEL ?? 'info' }"}))).up()
    assert workspace.runy("up", env={"UNREAD": "1"}).stderr == ""
    said = workspace.runy("up", env={"LEVEL": "debug"}).stderr
    assert "LEVEL" in said
    assert "`runy signal workspace restart`" in said
    assert "debug" not in said
