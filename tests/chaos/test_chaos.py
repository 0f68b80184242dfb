import os

from tests.chaos.monkey import Monkey
from tests.harness import descendants, eventually, reap_orphans

OPERATIONS = int(os.environ.get("RUNY_CHAOS_OPERATIONS", 150))
SEED = int(os.environ.get("RUNY_CHAOS_SEED", 1))
ROUND = 250


def test_whatever_is_saved_signalled_or_killed_the_stack_ends_as_a_fresh_one_would(workspace, port, program):
    program("flock")
    monkey = Monkey(workspace, port, SEED)
    workspace.up()
    for done in range(0, OPERATIONS, ROUND):
        monkey.run(min(ROUND, OPERATIONS - done))
        monkey.mend()
        survived = monkey.state()
        workspace.runy("down")
        eventually(lambda: not descendants(), timeout=5)
        assert "internal error" not in workspace.read(".runy/workspace.journal")
        reap_orphans()
        monkey.wipe()
        workspace.up("--wait")
        assert survived == monkey.state()
        assert not workspace.lines("violations")
    print(
        f"{sum(monkey.done.values())} operations, {monkey.files_checked} files checked: {dict(monkey.done)}"
    )
