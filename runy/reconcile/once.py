"""Passes without a daemon: until nothing more can be resolved now."""

from __future__ import annotations

from collections.abc import Callable

from runy.pacing import Pace
from runy.reconcile.ledger import Action
from runy.reconcile.reconciler import Reconciler

_PATIENCE = 1.0
"""How long it follows statuses that keep causing further starts, as a crash loop's can for ever."""
_LONGEST_KEEPER_WAIT = 120.0


def reconcile_once(reconciler: Reconciler, report: Callable[[Action], None], *, wait: bool = True) -> None:
    """Without `wait`, it doesn't stay to see keepers do what they were given."""
    try:
        _run_passes(reconciler, report, wait=wait)
    finally:
        reconciler.applies.end_jobs()


def _run_passes(reconciler: Reconciler, report: Callable[[Action], None], *, wait: bool) -> None:
    ledger, wrote = reconciler.ledger, False
    seen: set[str] = set()
    since_progress = Pace(_LONGEST_KEEPER_WAIT)
    while True:
        reconciler.run_pass()
        wrote |= ledger.wrote
        for action in ledger.actions:
            report(action)
            if action.id not in seen:
                seen.add(action.id)
                since_progress = Pace(_LONGEST_KEEPER_WAIT)
        looping = bool(ledger.actions) and since_progress.elapsed > _PATIENCE
        ledger.actions.clear()
        awaits = wait and ledger.awaited and not looping and not since_progress.expired
        if ledger.dry:
            return
        if not (reconciler.busy or ledger.debouncing or awaits):
            break
        if since_progress.elapsed > _PATIENCE:
            reconciler.store.urge([*reconciler.departures.leaving, *ledger.awaited])
        since_progress.pause()
    reconciler.finish()
    if wrote:
        reconciler.store.wake_daemon()
