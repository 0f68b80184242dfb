"""Passes without a daemon: until nothing more can be resolved now."""

from __future__ import annotations

import time
from collections.abc import Callable

from runy.reconcile.ledger import Action
from runy.reconcile.reconciler import Reconciler

_PATIENCE = 1.0
"""How long it follows statuses that keep causing further starts, as a crash loop's can for ever."""
_LONGEST_KEEPER_WAIT = 120.0


def reconcile_once(reconciler: Reconciler, report: Callable[[Action], None], *, wait: bool = True) -> None:
    """Without `wait`, it doesn't stay to see keepers do what they were given."""
    ledger, began, wrote = reconciler.ledger, time.monotonic(), False
    seen: set[str] = set()
    progress = began
    while True:
        reconciler.run_pass()
        wrote |= ledger.wrote
        now = time.monotonic()
        for action in ledger.actions:
            report(action)
            if action.id not in seen:
                seen.add(action.id)
                progress = now
        looping = bool(ledger.actions) and now - progress > _PATIENCE
        ledger.actions.clear()
        awaits = wait and ledger.awaited and not looping and now - progress < _LONGEST_KEEPER_WAIT
        if ledger.dry:
            return
        if not (reconciler.busy or ledger.debouncing or awaits):
            break
        time.sleep(min(0.05, 0.001 + (now - progress) / 20))
    reconciler.finish()
    if wrote:
        reconciler.store.wake_daemon()
