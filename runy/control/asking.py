"""Leaves a request and gets its reply: from the daemon, from a new one, or from a pass of its own."""

from __future__ import annotations

from runy.control import passes
from runy.control.ending import prepare
from runy.errors import RunyError, TimedOut, UsageError
from runy.pacing import Pace
from runy.store.identity import wake
from runy.store.requests import is_open, leave_request, take_reply
from runy.store.workspace import is_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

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
        prepare(store)  # A copied `.runy/` names the original's daemon until it is emptied.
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
        unattended = not daemon and not (newcomer and passes.is_starting(store, newcomer))
        if unattended:
            prepare(store)
        if not reply and not (ticket and is_open(ticket)):
            ticket, daemon = leave_request(store, request), store.daemon()
        if daemon and pace.elapsed >= next_wake:
            next_wake = pace.elapsed + _WAKE_AGAIN
            wake(daemon, resume=True)
        elif unattended and without_daemon == "start one":
            newcomer = passes.start_daemon(store)
        elif unattended:
            passes.run_passes(store, wait=without_daemon == "pass")
            continue
        pace.pause("the daemon's reply; `runy logs workspace` may say why")
