"""What a pass still waits for after another program has changed the workspace."""

from runy.reconcile.reconciler import Reconciler
from runy.store.workspace import Store
from tests.stacks import process, stack


def test_a_start_that_a_down_has_overtaken_is_no_longer_waited_for(workspace):
    workspace.write(stack(process("web"))).runy("reconcile", "--no-start")
    reconciler = Reconciler(Store(str(workspace.root)), lambda id: None)
    reconciler.run_pass()
    assert reconciler.ledger.awaited == {"default/process/web": 1}
    workspace.runy("down")
    workspace.write(stack(process("web", needs=["${ false }"]))).runy("reconcile", "--up")
    reconciler.run_pass()
    assert reconciler.ledger.awaited == {}
