import json
import shutil

import pytest

from runy.store.identity import boot_id
from runy.store.leases import Choice, Holder, Lease, Ledger, leases, prune_leases


@pytest.fixture
def home(tmp_path):
    return str(tmp_path)


def write_record(root, /, **changes):
    (root / ".runy").mkdir(parents=True, exist_ok=True)
    record = {"root": str(root), "epoch": "first", "boot": boot_id(), **changes}
    (root / ".runy/workspace.json").write_text(json.dumps(record))


def lease(home, root, port):
    write_record(root)
    ledger = Ledger(home)
    with ledger.locked():
        ledger.grant(Holder(str(root), "default/port/web", "first", "", ""), Choice(port, None))


def test_a_new_state_folder_has_no_leases_and_is_left_empty(home, tmp_path):
    assert leases(home) == prune_leases(home) == list(tmp_path.iterdir()) == []


def test_a_resource_has_one_lease_at_a_time(home, tmp_path):
    lease(home, tmp_path / "app", 20001)
    lease(home, tmp_path / "app", 20002)
    assert leases(home) == [Lease(20002, str(tmp_path / "app"), "default/port/web", True)]


@pytest.mark.parametrize("key", ["epoch", "root", "boot"])
def test_a_lease_ends_with_its_epoch_its_root_or_its_boot(home, tmp_path, key):
    lease(home, tmp_path / "app", 20001)
    write_record(tmp_path / "app", **{key: "another"})
    assert [each.in_force for each in leases(home)] == [False]


def test_prune_drops_only_the_leases_of_deleted_workspaces(home, tmp_path):
    lease(home, tmp_path / "gone", 20001)
    lease(home, tmp_path / "down", 20001)
    shutil.rmtree(tmp_path / "gone")
    shutil.rmtree(tmp_path / "down/.runy")
    assert prune_leases(home) == [Lease(20001, str(tmp_path / "gone"), "default/port/web", False)]
    assert [each.root for each in leases(home)] == [str(tmp_path / "down")]
    assert len(list((tmp_path / "ports/holders").iterdir())) == 1
