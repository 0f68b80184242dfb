"""A running workspace whose root, or whose state folder, is no longer where it was."""

import shutil

import pytest

from tests.harness import descendants, eventually
from tests.stacks import READY, SERVE, kill, living, pids_in, processes

STUBBORN = {"cmd": "trap '' TERM HUP; echo $$ >> pids; exec sleep 1000", "stop": {"timeout": 1}}
WEB = processes(web=STUBBORN)
MONOREPO = "namespaces: {app: {files: [app/runy.yaml]}}"


def kill_all_but_the_child(workspace):
    keeper = workspace.keeper("web")
    kill(workspace.daemon())
    kill(keeper)


def test_a_stack_stays_its_own_workspace_under_a_new_workspace_file_until_it_is_down(workspaces):
    top, app = workspaces("top"), workspaces("top/app").write(WEB).up()
    [pid] = pids_in(app, "pids", 1)
    top.write(MONOREPO, "runy.workspace.yaml")
    assert app.up().status("web")["pid"] == pid
    assert f"{app.root} loads this file too" in top.runy("up", code=1).stderr
    app.runy("down")
    assert living(pids_in(app, "pids", 2)) == [top.until("app/process/web", state="running")["pid"]]
    assert app.json("ns")["root"] == str(top.root)


@pytest.mark.parametrize("killed", [False, True], ids=["kept", "keeper-killed"])
@pytest.mark.parametrize("command", ["up", "reconcile", "down"])
def test_a_renamed_checkout_first_ends_what_ran_under_its_old_name(workspaces, command, killed):
    old, new = workspaces("old").write(WEB).up(), workspaces("new")
    first = pids_in(old, "pids", 1)
    if killed:
        kill_all_but_the_child(old)
    old.root.rename(new.root)
    new.runy(command)
    assert living(first) == []


@pytest.mark.parametrize("command", ["up", "down"])
def test_a_killed_keepers_child_is_ended_though_the_state_folder_is_gone(workspace, command):
    hangup_proof = processes(web="trap '' HUP; echo $$ >> pids; exec sleep 1000")
    first = pids_in(workspace.write(hangup_proof).up(), "pids", 1)
    kill_all_but_the_child(workspace)
    shutil.rmtree(workspace.env["XDG_STATE_HOME"])
    workspace.runy(command)
    assert living(first) == []


def test_ps_blames_a_deleted_state_folder_and_not_the_keeper(workspace):
    pids_in(workspace.write(WEB).up(), "pids", 1)
    shutil.move(workspace.env["XDG_STATE_HOME"], workspace.root / "aside")
    eventually(lambda: not descendants())
    assert "the state folder was deleted" in workspace.runy("ps").stdout


def test_a_state_that_can_no_longer_be_read_leaves_no_orphan(workspace):
    """A symlink to itself refuses root too, as `chmod 644 .runy` refuses other users."""
    pids_in(workspace.write(WEB).up(), "pids", 1)
    (workspace.root / ".runy").rename(workspace.root / "aside")
    (workspace.root / ".runy").symlink_to(".runy")
    eventually(lambda: not descendants())


def test_a_checkout_that_left_a_symlink_under_its_old_name_is_moved_too(workspaces):
    old, new = workspaces("old").write(WEB).up(), workspaces("new")
    first = pids_in(old, "pids", 1)
    old.root.rename(new.root)
    old.root.symlink_to(new.root)
    new.up()
    assert living(first) == []


def test_a_stack_keeps_its_folders_when_its_workspace_file_goes(workspaces):
    top, app = workspaces("top"), workspaces("top/app").write(WEB)
    pids = pids_in(top.write(f"follow: false\n{MONOREPO}", "runy.workspace.yaml").up(), "app/pids", 1)
    (top.root / "runy.workspace.yaml").unlink()
    assert [row["status"]["pid"] for row in app.json("ps")] == pids
    app.runy("down")
    assert (living(pids), app.json("ns")["root"]) == ([], str(app.root))


@pytest.mark.parametrize("harm", ["mv app moved", "rm -r app"])
@pytest.mark.parametrize("then", ["true", "mkdir app; touch app/anothers"], ids=["gone", "replaced"])
def test_a_stop_command_runs_in_its_processs_own_folder_or_not_at_all(workspace, harm, then):
    stop = {"cmd": 'echo "$PWD" * > "$RUNY_ROOT/seen"; kill $RUNY_PID'}
    workspace.write("", "app/mine").write(processes(web={"cmd": SERVE, "cwd": "app", "stop": stop})).up()
    workspace.shell(f"{harm} && {then} && runy down")
    assert workspace.lines("seen") == [f"{workspace.root}/moved mine"] * harm.startswith("mv")


@pytest.mark.parametrize("start", ["up", "reconcile"])
@pytest.mark.parametrize("harm", ["rm", ": >"], ids=["missing", "empty"])
def test_a_copy_that_has_lost_its_record_leaves_the_original_alone(workspaces, start, harm):
    original, copy = workspaces("original").write(processes(web=READY)), workspaces("copy")
    original.runy(start)
    status = original.until("web", healthy=True)
    original.shell(f"until cp -r . {copy.root}; do :; done")
    copy.shell(f"{harm} .runy/workspace.json && runy up && runy down")
    assert original.status("web") == status
