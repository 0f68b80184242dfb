"""Leaves a request and gets its reply: from the daemon, from a new one, or from a pass of its own."""

from __future__ import annotations

import os

from runy.control.pacing import Pace
from runy.errors import RunyError, TimedOut, UsageError
from runy.store.identity import wake
from runy.store.requests import is_open, leave_request, take_reply
from runy.store.workspace import is_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from runy.reconcile.ledger import Action
    from runy.store.records import Reply, Request
    from runy.store.workspace import Store

    Fallback = Literal["start one", "pass", "pass and leave"]

_TIMEOUT = 300.0
_WAKE_AGAIN = 0.5


def ask(store: Store, request: Request, without_daemon: Fallback = "pass") -> Reply:
    """Raises what the pass refused it with."""
    reply = ask_leniently(store, request, without_daemon)
    raise_refusal(reply)
    return reply


def raise_refusal(reply: Reply) -> None:
    if reply["error"]:
        raise {2: UsageError, 124: TimedOut}.get(reply["exit_code"], RunyError)(reply["error"])


def ask_leniently(store: Store, request: Request, without_daemon: Fallback) -> Reply:
    """Whoever was to answer may be killed, or leave, at any moment; then it turns to `without_daemon`."""
    if store.stored() is None:
        store.create()  # A copied `.runy/` names the original's daemon until it is emptied.
    pace = Pace(_TIMEOUT)
    ticket = reply = newcomer = None
    next_wake = 0.0
    while True:
        daemon = store.daemon()
        reply = reply or (take_reply(ticket) if ticket else None)
        if reply and (
            daemon or without_daemon != "start one" or reply["error"] or not is_up(store.current())
        ):
            return reply
        unattended = not daemon and not _still_starting(store, newcomer)
        if unattended:
            store.create()
        if not reply and not (ticket and is_open(ticket)):
            ticket, daemon = leave_request(store, request), store.daemon()
        if daemon and pace.elapsed >= next_wake:
            next_wake = pace.elapsed + _WAKE_AGAIN
            wake(daemon)
        elif unattended and without_daemon == "start one":
            newcomer = _start_daemon(store)
        elif unattended:
            _run_passes(store, wait=without_daemon == "pass")
            continue
        pace.pause("the daemon's reply; `runy logs workspace` may say why")


def _still_starting(store: Store, newcomer: int | None) -> bool:
    if newcomer is None:
        return False
    try:
        pid, status = os.waitpid(newcomer, os.WNOHANG)
    except ChildProcessError:
        return False
    if pid and os.waitstatus_to_exitcode(status) > 0:
        raise RunyError(f"the daemon could not start; {store.journal} may say why")
    return not pid


def _start_daemon(store: Store) -> int:
    from runy.supervise.background import fork_detached

    return fork_detached(lambda: serve_as_daemon(store))


def serve_as_daemon(
    store: Store, report: Callable[[Action], None] = lambda action: None, want_all: str | None = None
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


def _run_passes(store: Store, *, wait: bool) -> None:
    from runy.supervise.nursery import nursery_for

    with nursery_for(store) as start_keeper:
        from runy.reconcile.once import reconcile_once
        from runy.reconcile.reconciler import Reconciler

        reconcile_once(Reconciler(store, start_keeper), lambda action: None, wait=wait)
