"""Requests that commands leave for the next pass, and the replies that it leaves for them.

They may carry the caller's environment, so they are in the state folder.
"""

from __future__ import annotations

import os
import time

from runy.store.files import names_in, read_json, remove, write_json
from runy.store.identity import live_pid, own_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import Reply, Request
    from runy.store.workspace import Store


def leave_request(store: Store, request: Request) -> str:
    """Returns the ticket that `take_reply` wants."""
    ticket = f"{store.state}/requests/{time.monotonic_ns():020}-{os.getpid()}"
    write_json(f"{ticket}.request", {**request, "sender": own_identity()})
    return ticket


def is_open(ticket: str) -> bool:
    """False once the request is gone with no reply, as when the state folder was deleted."""
    return os.path.exists(f"{ticket}.request") or os.path.exists(f"{ticket}.reply")


def take_reply(ticket: str) -> Reply | None:
    reply: Reply | None = read_json(f"{ticket}.reply", {"error": str | None})
    if reply:
        remove(f"{ticket}.reply")
    return reply


def waiting_requests(store: Store) -> dict[str, Request]:
    """By ticket, oldest first. What a caller that has died left behind is dropped."""
    found = {}
    folder = f"{store.state}/requests"
    for name in names_in(folder):
        ticket, ending = os.path.splitext(f"{folder}/{name}")
        if ending == ".tmp":
            continue
        message = read_json(ticket + ending, {"sender": str})
        if message is None or live_pid(message["sender"]) is None:
            remove(ticket + ending)
        elif ending == ".request":
            found[ticket] = message
    return found


def answer(ticket: str, request: Request, reply: Reply) -> None:
    write_json(f"{ticket}.reply", {**reply, "sender": request["sender"]})
    remove(f"{ticket}.request")
