import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from runy.kinds import worktree
from runy.kinds.interface import ApplyError

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def tree(repo):
    return repo / "trees/one"


@pytest.fixture
def check_out(stay, repo):
    return lambda **spec: stay.apply(worktree, **{"path": "trees/one", **spec})


@pytest.fixture
def commit(git):
    def run(folder, text):
        (folder / "app.txt").write_text(text)
        git(folder, "commit", "-am", text)
        return git(folder, "rev-parse", "HEAD")

    return run


def hook(repo, name, line):
    path = repo / ".git/hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def test_a_missing_worktree_is_added_on_a_new_branch_and_then_left_as_it_is(check_out, repo, tree, git):
    status = check_out(branch="feature/x")
    assert status == {"path": str(tree), "branch": "feature/x", "head": git(repo, "rev-parse", "HEAD")}
    assert git(tree, "status", "--short", "--branch") == "## feature/x"
    assert "locked" not in git(repo, "worktree", "list")
    (tree / "app.txt").unlink()
    assert check_out(branch="feature/x") == status
    assert not (tree / "app.txt").exists()


def test_a_new_branch_starts_at_base_and_an_old_one_is_not_reset_to_it(check_out, repo, tree, commit):
    first = commit(repo, "second")
    commit(repo, "third")
    assert check_out(branch="x", base="main~1")["head"] == first
    mine = commit(tree, "mine")
    assert check_out(branch="x", base="main")["head"] == mine


def test_a_branch_that_only_a_remote_has_is_tracked(check_out, repo, tree, git, commit):
    git(repo, "clone", ".", "../origin")
    git(repo / "../origin", "switch", "-c", "review")
    theirs = commit(repo / "../origin", "theirs")
    git(repo, "remote", "add", "-f", "origin", "../origin")
    assert check_out(branch="review")["head"] == theirs
    assert git(tree, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/review"


def test_a_ref_is_checked_out_detached_and_followed(check_out, repo, tree, commit):
    assert check_out(ref="main")["branch"] is None
    newer = commit(repo, "newer")
    assert check_out(ref="main")["head"] == newer
    assert (tree / "app.txt").read_text() == "newer"


def test_a_worktree_made_by_hand_is_adopted_with_its_changes(check_out, repo, tree, git):
    git(repo, "worktree", "add", "-b", "x", tree)
    (tree / "app.txt").write_text("mine")
    assert check_out(branch="x")["branch"] == "x"
    assert (tree / "app.txt").read_text() == "mine"


def test_a_bare_repository_elsewhere_can_be_the_repo(check_out, repo, tree, git):
    git(repo, "clone", "--bare", ".", "../bare.git")
    check_out(repo="../bare.git", branch="main")
    assert (tree / "app.txt").exists()


@pytest.mark.parametrize("name", ["app.txt", "notes.txt"])
def test_a_worktree_is_switched_only_once_it_is_clean(check_out, tree, git, name):
    check_out(branch="x")
    (tree / name).write_text("mine")
    with pytest.raises(ApplyError, match=f"uncommitted changes in {name}; commit or stash"):
        check_out(branch="y")
    git(tree, "stash", "--include-untracked")
    check_out(branch="y")
    assert git(tree, "branch", "--show-current") == "y"


def test_commits_on_a_detached_head_are_not_left_behind(check_out, tree, commit):
    check_out(ref="main")
    commit(tree, "mine")
    with pytest.raises(ApplyError, match="on no branch"):
        check_out(ref="main")


def test_the_checkout_that_the_workspace_runs_from_is_not_switched(check_out):
    with pytest.raises(ApplyError, match="this workspace runs from it"):
        check_out(path=".", branch="x")


@pytest.mark.parametrize("emptied", [False, True])
def test_a_worktree_deleted_by_hand_is_added_again(check_out, tree, emptied):
    check_out(branch="x")
    shutil.rmtree(tree)
    if emptied:
        tree.mkdir()
    check_out(branch="x")
    assert (tree / "app.txt").exists()


@pytest.mark.parametrize("repository", [False, True])
def test_somebody_elses_folder_is_in_the_way(check_out, tree, git, repository):
    tree.mkdir(parents=True)
    git(tree, "init") if repository else (tree / "mine").touch()
    with pytest.raises(ApplyError, match="exists and is not a worktree of"):
        check_out(branch="x")


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"branch": "main"}, "already (checked out|used)"),
        ({"branch": "--detach"}, "not a name that git allows"),
        ({"branch": "@{-1}"}, "not a name that git allows"),
        ({"branch": "a\0"}, "NUL"),
        ({"ref": "--all"}, "ref '--all' is no commit"),
        ({"branch": "x", "base": "-f"}, "base '-f' is no commit"),
        ({"branch": "x", "repo": "../nowhere"}, "no usable repository"),
    ],
)
def test_what_cannot_be_checked_out_is_named_and_nothing_is_made(check_out, tree, spec, complaint):
    with pytest.raises(ApplyError, match=complaint):
        check_out(**spec)
    assert not tree.exists()


def test_names_stay_text(check_out, repo, git):
    name = "x;touch${IFS}y$(id)'\"é"
    status = check_out(path="-f $(id)", branch=name)
    assert git(status["path"], "branch", "--show-current") == name
    assert not (repo / "y").exists()


def test_the_variables_of_a_hook_that_called_runy_are_not_obeyed(stay, check_out, repo, tree, git):
    stay.environment |= {"GIT_DIR": str(repo / ".git"), "GIT_INDEX_FILE": str(repo / ".git/index")}
    check_out(branch="x")
    assert (git(repo, "branch", "--show-current"), git(tree, "status", "--short")) == ("main", "")


def test_a_missing_git_is_named(stay, check_out, tmp_path):
    stay.environment["PATH"] = str(tmp_path)
    with pytest.raises(ApplyError, match="git is not on PATH"):
        check_out(branch="x")


def test_untracked_files_are_copied_once_and_do_not_make_it_dirty(check_out, repo, tree):
    (repo / ".env").write_text("A=1")
    (repo / ".env").chmod(0o600)
    check_out(branch="x", copy=".env")
    assert ((tree / ".env").read_text(), (tree / ".env").stat().st_mode & 0o777) == ("A=1", 0o600)
    check_out(branch="y", copy=".env")
    (tree / ".env").unlink()
    check_out(branch="y", copy=".env")
    assert not (tree / ".env").exists()


def test_copy_takes_folders_and_patterns_and_overwrites_nothing(check_out, repo, tree):
    check_out(branch="x")
    (repo / "certs").mkdir()
    for name in ("certs/dev.pem", ".env.local", ".env.test"):
        (repo / name).write_text("theirs")
    (repo / ".env.link").symlink_to("../state")
    (tree / ".env.test").write_text("mine")
    check_out(branch="x", copy=["certs", ".env.*", "absent", "trees", ".runy"])
    texts = [(tree / name).read_text() for name in ("certs/dev.pem", ".env.local", ".env.test")]
    assert texts == ["theirs", "theirs", "mine"]
    assert (tree / ".env.link").is_dir()
    assert not (tree / "trees").exists()
    assert not (tree / ".runy").exists()


def test_copy_stays_inside_the_repository(check_out):
    with pytest.raises(ApplyError, match=r"can't copy '\.\./state'"):
        check_out(branch="x", copy="../state")


def test_the_post_checkout_hook_runs_once_as_for_any_new_worktree(check_out, repo, tree):
    hook(repo, "post-checkout", 'echo "$@" >> hooked')
    head = check_out(branch="x")["head"]
    check_out(branch="x")
    assert (tree / "hooked").read_text() == f"{'0' * len(head)} {head} 1\n"


def test_edits_made_after_a_hook_failed_are_kept(check_out, repo, tree, git):
    failing = hook(repo, "post-checkout", "exit 2")
    with pytest.raises(ApplyError, match="git hook failed"):
        check_out(branch="x")
    (tree / "app.txt").write_text("")
    git(tree, "add", "app.txt")
    failing.unlink()
    check_out(branch="x")
    assert git(tree, "status", "--short") == "M  app.txt"
    assert "locked" not in git(repo, "worktree", "list")


@pytest.mark.parametrize("work", ["commits", "staged changes"])
def test_a_worktree_that_was_moved_keeps_its_work(check_out, repo, tree, git, work):
    check_out(ref="main")
    (tree / "app.txt").write_text("mine")
    git(tree, *(("commit", "-am", "Mine") if work == "commits" else ("add", "app.txt")))
    moved = tree.rename(repo / "trees/moved")
    with pytest.raises(ApplyError, match=f"git still has its {work}; .* `git worktree repair`"):
        check_out(ref="main")
    git(moved, "worktree", "repair")
    check_out(ref="main")
    assert git(moved, "show", ":app.txt") == "mine" != (tree / "app.txt").read_text()


def test_applies_at_the_same_moment_all_succeed(stay, repo, git):
    def add(number):
        return worktree.apply(
            stay.order("w", {"path": f"trees/{number % 4}/app", "branch": f"b{number % 4}"})
        )

    with ThreadPoolExecutor(8) as pool:
        paths = {outcome.status["path"] for outcome in pool.map(add, range(8))}
    assert [git(path, "status", "--short") for path in paths] == [""] * 4


def test_a_slow_checkout_delays_no_other(stay, check_out, repo):
    gate = repo / "gate"
    hook(repo, "post-checkout", f"[ ! -p '{gate}' ] || cat '{gate}'")
    os.mkfifo(gate)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(stay.apply, worktree, "slow", path="trees/slow", branch="slow")
        with gate.open("w"):
            gate.unlink()
            check_out(branch="x")
            assert not slow.done()
        assert slow.result()["branch"] == "slow"


def test_an_add_cut_off_before_git_had_written_its_record_starts_over(check_out, repo, tree, git):
    failing = hook(repo, "post-checkout", "echo not today >&2; exit 1")
    with pytest.raises(ApplyError, match="not today"):
        check_out(branch="x")
    record = repo / ".git/worktrees/one"
    for path in (failing, tree / "app.txt", tree / ".gitignore", record / "HEAD", record / "commondir"):
        path.unlink()
    check_out(branch="x")
    assert (git(tree, "status", "--short"), (tree / "app.txt").exists()) == ("", True)
    assert len(git(repo, "worktree", "list").splitlines()) == 2


def test_a_checkout_killed_halfway_is_finished_and_edits_made_since_are_kept(check_out, repo, tree, git):
    for name in ("b.txt", "z.slow"):
        (repo / name).write_text("whole\n")
    (repo / ".gitattributes").write_text("*.slow filter=killer\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "More")
    git(repo, "config", "filter.killer.smudge", "kill -9 $PPID")
    with pytest.raises(ApplyError):
        check_out(branch="x")
    git(repo, "config", "--unset", "filter.killer.smudge")
    (tree / "b.txt").write_text("wh")
    (tree / "app.txt").write_text("mine")
    check_out(branch="x")
    assert git(tree, "status", "--short") == "M app.txt"
    assert "locked" not in git(repo, "worktree", "list")
