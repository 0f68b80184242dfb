"""Stands in for the reconcile pass: keeps a workspace's statuses and memos, and gives kinds orders."""

import json
import os
import subprocess
import uuid

import pytest

from runy.kinds.interface import Order
from runy.store.identity import boot_id


class Stay:
    """A workspace as a kind sees it."""

    def __init__(self, root, home, environment):
        self.root, self.home, self.environment = root, home, environment
        self.specs, self.memos = {}, {}
        (root / ".runy").mkdir(parents=True, exist_ok=True)
        self.down()

    def down(self, boot=None):
        self.epoch, self.statuses = uuid.uuid4().hex, {}
        record = {"root": str(self.root), "epoch": self.epoch, "boot": boot or boot_id()}
        (self.root / ".runy/workspace.json").write_text(json.dumps(record))

    def order(self, name, spec):
        return Order(
            id=name,
            spec=spec,
            base=str(self.root),
            status=self.statuses.get(name),
            memo=self.memos.get(name, {}),
            root=str(self.root),
            home=str(self.home),
            epoch=self.epoch,
            environment=self.environment,
            siblings=lambda: self.specs,
        )

    def apply(self, kind, name="web", **spec):
        outcome = kind.apply(self.order(name, spec))
        self.statuses[name], self.memos[name] = json.loads(json.dumps(outcome))
        return outcome.status


@pytest.fixture
def environment(tmp_path):
    identity = {f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    return {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1", **identity}


@pytest.fixture
def stay_in(tmp_path, environment):
    (tmp_path / "state").mkdir(0o700)
    return lambda name: Stay(tmp_path / name, tmp_path / "state", dict(environment))


@pytest.fixture
def stay(stay_in):
    return stay_in("app")


@pytest.fixture
def git(environment):
    def run(folder, *arguments):
        command = ["git", "-C", folder, *arguments]
        return subprocess.run(
            command, env=environment, check=True, capture_output=True, text=True
        ).stdout.strip()

    return run


@pytest.fixture
def repo(stay, git):
    """The workspace `stay`, as a repository with one commit on `main`."""
    (stay.root / "app.txt").write_text("first version\n")
    (stay.root / ".gitignore").write_text(".runy/\ntrees/\n")
    git(stay.root, "init", "--initial-branch=main")
    git(stay.root, "add", ".")
    git(stay.root, "commit", "-m", "First")
    return stay.root
