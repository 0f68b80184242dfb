"""The PostgreSQL example, in two worktrees of one repository at once."""

import json
import os
import pwd
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.examples.installing import InstalledWorkspace, build_wheel, install
from tests.harness import BIN, REPOSITORY, eventually

EXAMPLE = REPOSITORY / "man/examples/postgres"
READERS = ["api", "worker-0", "worker-1"]


@pytest.fixture
def checkouts(workspaces, program):
    """Two worktrees. `workspaces` is here for its check that no process is left."""
    for name in ("git", "curl", "pg_config", "psql", "redis-server"):
        program(name)
    # Not under tmp_path, which only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="runy-postgres-") as folder:
        home, programs, user = Path(folder).resolve(), BIN, None
        shutil.copytree(EXAMPLE, home / "main", ignore=shutil.ignore_patterns(".*", "__pycache__"))
        if os.geteuid() == 0:
            # PostgreSQL refuses root, and root's interpreter and checkout may be closed to everyone else.
            user, python = pwd.getpwnam("nobody"), program("/usr/bin/python3")
            programs = install(build_wheel(home / "dist"), home / "venv", python)
            for path in [home, *home.rglob("*")]:
                os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
        main, branch = (
            InstalledWorkspace(home / n, home / "state", programs, user) for n in ("main", "branch")
        )
        branch.root.rmdir()
        for checkout in (main, branch):
            checkout.env["HOME"] = str(home)
        try:
            yield main, branch
        finally:
            for checkout in (main, branch):
                if (checkout.root / ".runy").is_dir():
                    checkout.runy("down", code=None)


def curl(checkout, *words):
    url = checkout.status("port/api")["url"]
    return json.loads(checkout.shell(["curl", "-fsS", "--noproxy", "*", *words, url]).stdout)


def results(checkout):
    return [job["result"] for job in curl(checkout)]


def runs(checkout):
    rows = checkout.rows().values()
    return {row["name"]: row["status"]["restarts"] + 1 for row in rows if row["kind"] == "process"}


def test_two_worktrees_each_run_their_own_database_queue_api_and_workers(checkouts, port):
    main, branch = checkouts
    for offset, preferred in enumerate((5440, 6390, 8010)):
        main.edit(f"preferred: {preferred}", f"preferred: {port + 4 * offset}")
    main.git("init", "-q")
    main.git("add", ".")
    main.git("commit", "-qm", "The stack")
    main.git("worktree", "add", "-q", branch.root)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda checkout: checkout.up("--wait", "--timeout", 100), checkouts))
    ports = [c.status(f"port/{name}")["value"] for c in checkouts for name in ("postgres", "redis", "api")]
    assert len(set(ports)) == 6
    once = dict.fromkeys(["initdb", "postgres", "redis", "migrate", *READERS], 1)
    assert runs(main) == runs(branch) == once
    curl(main, "--data", "it's main")
    curl(branch, "--data", "branch")
    eventually(lambda: (results(main), results(branch)) == (["IT'S MAIN"], ["BRANCH"]))

    main.edit(f"preferred: {port}", f"preferred: {port + 15}").settle()
    moved = once | dict.fromkeys(["postgres", "migrate", *READERS], 2)
    assert runs(main) == moved
    assert main.runy("exec", "api", "--", "psql", "-XAtc", "show port").stdout == f"{port + 15}\n"
    assert results(main) == ["IT'S MAIN"]

    main.write("alter table jobs add note text default 'new';", "migrations/002-note.sql")
    eventually(lambda: curl(main)[0].get("note") == "new")
    assert runs(main.settle()) == moved | {"migrate": 3}
    assert main.logs("migrate").splitlines() == ["applied 001-jobs.sql", "applied 002-note.sql"]
    assert runs(branch) == once

    before = len(main.runy("events").stdout.splitlines())
    main.runy("down")
    events = map(json.loads, main.runy("events").stdout.splitlines()[before:])
    states = [(e["id"].rpartition("/")[2], (e.get("status") or {}).get("state")) for e in events]
    for reader in READERS:
        assert states.index((reader, "stopped")) < states.index(("postgres", "stopping"))
    control = main.shell('LC_ALL=C "$(pg_config --bindir)/pg_controldata" .data/postgres').stdout
    assert "shut down\n" in control
    assert results(branch) == ["BRANCH"]

    assert results(main.up("--wait")) == ["IT'S MAIN"]
    assert main.logs("initdb").count("The files belonging") == 1
