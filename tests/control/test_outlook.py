"""The cost of waiting, on a store that a real pass wrote."""

from runy.control.board import Board
from runy.control.outlook import Outlook
from runy.control.settling import blockers
from runy.store.workspace import Store
from tests.stacks import gated, process, stack

LENGTH = 1000
CHAIN = f"""
kind: process
name: s${{ each.index + 1 }}
each: {LENGTH}
needs: ['${{ process["s" + each.index].status.exit_code === 0 }}']
spec: {{cmd: "true"}}
"""


class CountingBoard(Board):
    looks = 0

    def row(self, id):
        self.looks += 1
        return super().row(id)


def test_a_long_chain_is_read_once_and_then_costs_only_what_changes(workspace):
    workspace.write(f"{stack(process('s0', gated('go', 'false')))}---{CHAIN}").runy("reconcile")
    board, last = CountingBoard(Store(str(workspace.root)), follow=True), f"default/process/s{LENGTH}"
    outlook = Outlook(board, [last])
    assert outlook.dead_end() is None
    assert LENGTH < board.looks < 3 * LENGTH

    workspace.write("", "go").until("s0", state="failed")
    board.looks = 0
    outlook.update(board.refresh())
    assert outlook.dead_end() == last
    assert board.looks < 10


def test_only_the_resources_in_a_falsy_need_are_blamed(workspace):
    names = ("db", "db-2", "css:watch")
    needs = [
        "${ process.db.status.healthy }",
        '${ !process.db-2.status.pid || !process["css:watch"].status.pid }',
    ]
    workspace.write(stack(*map(process, names), process("web", needs=needs))).up("--wait", *names).up()
    workspace.until("web", waiting_on=needs[1:])
    row = Board(Store(str(workspace.root))).row("default/process/web")
    assert blockers(row) == ["default/process/db-2", "default/process/css:watch"]
