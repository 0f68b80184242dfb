"""A day's use doesn't grow. `RUNY_GROWTH_ROUNDS=10000 pytest -s --timeout 0` on this file is such a day."""

import os
from pathlib import Path

import psutil

from runy.control.actions import send_signal
from runy.store.workspace import Store
from tests.harness import descendants, eventually

ROUNDS = int(os.environ.get("RUNY_GROWTH_ROUNDS", 80))
MIB = 1 << 20
STACK = """
    kind: port
    name: web
    spec: {{preferred: {port}}}
    ---
    kind: process
    name: build
    spec:
      cmd: echo built
      watch: {{include: [src/**]}}
      journal: {{max_bytes: 20000}}
    ---
    kind: process
    name: web
    needs: ${{ process.build.status.exit_code === 0 }}
    spec:
      cmd: echo serving; exec sleep 999
      env: {{ROUND: "${{ port.web.status.value + {round} }}"}}
      health: {{log: serving}}
      journal: {{max_bytes: 20000}}
"""


def usage(workspace):
    """Memory and descriptors of the daemon, its nursery and the keeper, once they have come to rest."""

    def resting():
        own = {each.cmdline()[0]: each for each in descendants() if each.name().startswith("runy-")}
        assert len(descendants()) == 4
        return [
            (each.memory_info().rss, each.num_fds())
            for each in sorted(own.values(), key=psutil.Process.create_time)
        ]

    workspace.settle()
    folders = workspace.root / ".runy", Path(workspace.env["XDG_STATE_HOME"])
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return eventually(resting), len(files), sum(path.stat().st_size for path in files if path.exists())


def test_restarts_and_saves_leave_memory_descriptors_and_disk_level(workspace, port):
    workspace.write("0", "src/code").write(STACK.format(port=port, round=0)).up()
    store = Store(str(workspace.root))
    build, web = store.resource("default/process/build"), store.resource("default/process/web")

    def use(rounds):
        for round in rounds:
            send_signal(store, [web.id], None, "restart", wait=True)
            restarts, builds = web.status()["restarts"], build.status()["successes"]
            workspace.write(STACK.format(port=port, round=round)).write(str(round), "src/code")
            eventually(lambda: build.status()["successes"] > builds and web.status()["restarts"] > restarts)  # noqa: B023

    workspace.settle()
    use(range(1, ROUNDS // 2))
    processes, files, size = usage(workspace)
    use(range(ROUNDS // 2, ROUNDS + 1))
    later_processes, later_files, later_size = usage(workspace)
    print(
        f"halfway: {processes}, {files} files, {size} bytes; at the end: {later_processes}, "
        f"{later_files} files, {later_size} bytes"
    )
    for (memory, descriptors), (later_memory, later_descriptors) in zip(
        processes, later_processes, strict=True
    ):
        assert later_memory < memory + 2 * MIB
        # A pass or a keeper's look may have a few open at the moment of counting.
        assert later_descriptors <= descriptors + 3
    assert later_files <= files + 6
    assert later_size < 7 * MIB
