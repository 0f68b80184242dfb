"""Two workspaces that load the same resource file."""

import fcntl
import json
import subprocess

import pytest

from tests.harness import eventually
from tests.stacks import SERVE, finish, gated, living, pids_in, processes

NOTED = f"echo $$ >> pids; {SERVE}"
WORKSPACE_FILE = "runy.workspace.yaml"


def loading(file):
    return f"namespaces: {{default: {{files: ['{file}']}}}}"


@pytest.fixture(params=["app", "../app", "link"], ids=["nested", "beside", "linked"])
def pair(request, workspaces):
    """The workspace that holds the file, and one that borrows it."""
    borrower = workspaces("top").write(loading(f"{request.param}/runy.yaml"), WORKSPACE_FILE)
    owner = workspaces("top/app" if request.param == "app" else "app")
    (borrower.root / "link").symlink_to(owner.root)
    return owner.write("{}", WORKSPACE_FILE).write(processes(web=NOTED)), borrower


@pytest.mark.parametrize("order", [1, -1], ids=["owner-first", "borrower-first"])
def test_the_second_is_told_why_and_takes_over_after_the_first(pair, order):
    first, second = pair[::order]
    first.up()
    [pid] = pids_in(pair[0], "pids", 1)
    assert f"{first.root} loads this file too" in second.runy("up", code=1).stderr
    assert first.status("web")["pid"] == pid
    first.runy("down")
    assert living(pids_in(pair[0], "pids", 2)) == [second.until("web", state="running")["pid"]]


def test_two_ups_at_once_start_each_process_once(pair):
    owner = pair[0].write(processes(**{f"web{n}": NOTED for n in range(8)}))
    for running in [workspace.start("up") for workspace in pair]:
        finish(running)
    pids = pids_in(owner, "pids", 8)
    rows = [row for workspace in pair for row in workspace.json("ps") if row["condition"] == "Resolved"]
    assert (len(rows), len(living(pids))) == (8, 8)


def test_the_owner_waits_for_a_pass_that_the_borrower_is_in(pair):
    owner, borrower = pair
    borrower.runy("reconcile")
    with open(borrower.root / ".runy/pass.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        running = owner.write(processes(new=NOTED)).start("up")
        render = owner.root / ".runy/default/process/new/render.json"
        eventually(lambda: render.exists() and "it waits for a pass in" in render.read_text())
        assert not render.with_name("spec.json").exists()
    assert finish(running)[0] == 0
    owner.until("new", state="running")


def test_a_resource_that_is_added_while_both_are_up_joins_what_it_reads(pair):
    owner, borrower = pair
    borrower.up()
    owner.runy("up", code=1)
    owner.write(processes(web=NOTED, new=f": ${{ process.web.status.pid }}; {NOTED}"))
    pids = [borrower.until(name, state="running")["pid"] for name in ("web", "new")]
    assert "loads this file too" in owner.runy("up", "new", code=1).stderr
    assert pids_in(owner, "pids", 2) == pids


def test_each_may_bring_up_its_own_part(pair):
    owner, borrower = pair
    owner.write(processes(db=SERVE, web=SERVE)).runy("up", "db")
    borrower.runy("up", "web")
    assert len(living([owner.status("db")["pid"], borrower.status("web")["pid"]])) == 2


def test_a_resource_that_moves_into_the_shared_file_runs_on_as_it_was(pair):
    owner, borrower = pair
    including = (borrower.root / WORKSPACE_FILE).read_text()
    pid = borrower.write("{}", WORKSPACE_FILE).write(processes(web=SERVE)).up().status("web")["pid"]
    owner.up()
    borrower.write(including, WORKSPACE_FILE).write("")
    eventually(lambda: "loads this file too" in borrower.runy("ps").stdout)
    assert (borrower.status("web")["pid"], pids_in(owner, "pids", 1)) == (pid, [owner.status("web")["pid"]])


@pytest.mark.parametrize(
    "letting_go", ["runy ns off default", f"echo {{}} > {WORKSPACE_FILE}", "until rm -r .runy; do :; done"]
)
def test_the_other_takes_over_only_once_the_old_copy_has_ended(pair, letting_go):
    owner, borrower = pair
    slow = f"trap 'touch asked; {gated('go', 'exit')}' TERM; echo $$ >> pids; {gated('never')}"
    owner.write(processes(web={"cmd": slow, "stop": {"timeout": 60}}))
    borrower.up()
    first = pids_in(owner, "pids", 1)
    leaving = subprocess.Popen(letting_go, shell=True, cwd=borrower.root, env=borrower.env)
    eventually((owner.root / "asked").exists)
    assert "loads this file too" in owner.runy("up", code=1).stderr
    owner.write("", "go")
    owner.until("web", state="running")
    assert (leaving.wait(), living(first)) == (0, [])


def test_the_holder_of_the_file_is_seen_from_another_state_folder(pair, tmp_path):
    owner, borrower = pair
    owner.env = {**owner.env, "XDG_STATE_HOME": str(tmp_path / "apart")}
    owner.up()
    assert "loads this file too" in borrower.runy("up", code=1).stderr


def test_one_that_is_down_is_still_checked_and_read(pair):
    owner, borrower = pair
    borrower.up()
    assert owner.json("check") == {"diagnostics": [], "errors": []}
    assert owner.runy("exec", "web", "--", "pwd").stdout == f"{owner.root}\n"


def test_a_namespace_that_is_off_claims_nothing(pair):
    owner, borrower = pair
    owner.write("namespaces: {default: {active: false}}", WORKSPACE_FILE)
    owner.write(processes(other=SERVE), "other.runy.yaml").up()
    assert borrower.up().status("web")["state"] == "running"


@pytest.mark.parametrize("linked", [False, True], ids=["outside", "linked"])
def test_a_template_runs_in_each(workspaces, linked):
    shared, one, two = workspaces("shared").write(processes(web=SERVE)), workspaces("one"), workspaces("two")
    if linked:
        (two.root / "runy.yaml").symlink_to(shared.root / "runy.yaml")
        both = [shared, two]
    else:
        both = [each.write(loading("../shared/runy.yaml"), WORKSPACE_FILE) for each in (one, two)]
    assert len(living([each.up().status("web")["pid"] for each in both])) == 2


def test_another_workspaces_damaged_record_does_no_harm(workspaces):
    other = workspaces("other").write(processes(web=SERVE)).up()
    other.runy("down")
    record = json.loads((other.root / ".runy/workspace.json").read_text())
    with open(f"{record['state']}/workspace.json", "w") as twin:
        json.dump({**record, "namespaces": [{"files": 1}]}, twin)
    assert workspaces("mine").write(processes(web=SERVE)).up().status("web")["state"] == "running"
