"""`~/` in each key that takes a path or a glob."""

import pytest

from tests.harness import eventually
from tests.stacks import as_cron, document, lines_of, process, runs, server, stack


@pytest.fixture
def home(workspaces):
    """Its name would be a pattern, if it were not taken as text."""
    return workspaces("h[o]m{e,s}*")


@pytest.fixture
def workspace(workspace, home):
    workspace.env["HOME"] = str(home.root)
    return workspace


def test_a_process_finds_its_program_folder_and_env_files_at_home(workspace, home):
    home.write('#!/bin/sh\necho "$PWD $A $B $1" >> ran\n', "bin/tool").write("", "app/.keep")
    (home.write("A=own", ".own").write("B=shared", ".shared").root / "bin/tool").chmod(0o700)
    workspace.write("env_file: [{path: ~/.shared, optional: true}]", "runy.workspace.yaml")
    tool = process("tool", "~/bin/tool", args=["~/x"], cwd="~/app", env_file="~/.own", task=True)
    workspace.write(stack(tool)).up("--wait")
    assert home.lines("app/ran") == [f"{home.root}/app own shared ~/x"]
    assert as_cron(workspace, "runy-reconcile").stdout == ""
    home.write("A=saved", ".own")
    assert lines_of(home, "app/ran", 2)[1].endswith(" saved shared ~/x")


def test_globs_and_folders_may_start_at_home(workspace, home):
    globs = {"include": ["~/lib/**", "!~/lib/*.tmp.py"], "exclude": "~/lib/*.log"}
    others = document("watcher", "lib", **globs), document("folder", "cache", path="~/cache")
    workspace.write(stack(server("web", watch=globs), *others)).up("--wait")
    assert workspace.status("folder/cache")["path"] == str(home.root / "cache")
    home.write("", "lib/a.log").write("", "lib/a.tmp.py").write("", "lib/a.py")
    assert workspace.until("watcher/lib", revision=1)["changed"] == [f"../{home.root.name}/lib/a.py"]
    eventually(lambda: len(runs(workspace, "web")) == 2)


def test_a_worktree_follows_its_branch_in_the_home_of_a_new_snapshot(workspaces, home, program):
    program("git")
    home.git("init", "-qb", "main", "repo")
    home.git("-C", "repo", "commit", "--allow-empty", "-m", "First")
    workspace = workspaces("elsewhere").write(stack(process("web"))).up(env={"HOME": "/nowhere"})
    workspace.runy("signal", "workspace", "restart", env={"HOME": str(home.root)})
    workspace.write(stack(document("worktree", "review", repo="~/repo", path="~/review", branch="review")))
    workspace.settle().until("worktree/review", path=str(home.root / "review"))
    home.git("-C", "review", "commit", "--allow-empty", "-m", "Second")
    workspace.until("worktree/review", head=home.git("-C", "review", "rev-parse", "HEAD"))


def test_resource_files_at_home_are_a_diagnostic(workspace):
    workspace.write('namespaces: {mine: {files: ["~/mine.yaml"]}}', "runy.workspace.yaml")
    done = workspace.runy("check", code=1)
    assert "runy.workspace.yaml:1:29: " in done.stdout + done.stderr
    assert "can't start with ~" in done.stdout + done.stderr
