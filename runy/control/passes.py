"""Has passes run where no daemon does: by a new daemon, or in this program.

The nursery is forked before the reconciler is imported, so that keepers stay small.
"""

from __future__ import annotations

from runy.errors import RunyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from runy.reconcile.ledger import Action
    from runy.reconcile.reconciler import WantAll
    from runy.store.workspace import Store


def is_starting(store: Store, pid: int) -> bool:
    """Of a daemon from `start_daemon` that has not yet shown itself. Raises if it has failed."""
    from runy.supervise.background import exit_code_of

    code = exit_code_of(pid)
    if code is not None and code > 0:
        raise RunyError(f"the daemon could not start; {store.journal} may say why")
    return code is None


def start_daemon(store: Store) -> int:
    from runy.supervise.background import fork_detached

    return fork_detached(lambda: serve_as_daemon(store))


def serve_as_daemon(
    store: Store, report: Callable[[Action], None] = lambda action: None, want_all: WantAll | None = None
) -> bool:
    """Returns when the daemon's work has ended; False at once if there is one already."""
    from runy.store.locks import Lock
    from runy.supervise.nursery import nursery_for

    with Lock(store.daemon_lock) as lock:
        if not lock.take(wait=False):
            return False
        with nursery_for(store) as start_keeper:
            from runy.reconcile.daemon import Daemon

            daemon = Daemon(store, lock, start_keeper, report)
            daemon.reconciler.want_all = want_all
            daemon.serve()
    return True


def run_passes(store: Store, *, wait: bool) -> None:
    from runy.supervise.nursery import nursery_for

    with nursery_for(store) as start_keeper:
        from runy.reconcile.once import reconcile_once
        from runy.reconcile.reconciler import Reconciler

        reconcile_once(Reconciler(store, start_keeper), lambda action: None, wait=wait)
