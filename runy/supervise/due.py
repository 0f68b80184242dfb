"""Whether a process has work for a keeper."""

from __future__ import annotations

from runy.store.resource import LIVE_STATES
from runy.supervise.lifecycle import FINAL, Event, Phase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import Applied, Status
    from runy.store.resource import ResourceFiles


def should_start(applied: Applied, status: Status | None) -> bool:
    """Whether its generation should run and has no final status."""
    if applied["hold"]:
        return False
    return (
        not status
        or status["generation"] != applied["generation"]
        or status["state"] not in ("exited", "failed")
    )


def order_for(before: Applied | None, applied: Applied, phase: Phase, status: Status) -> Event | None:
    """What a keeper that last read `before` is asked to do."""
    if applied["hold"]:
        return None if applied["hold"] == "idle" and phase in FINAL else Event.STOP
    if before is None:
        return Event.START if should_start(applied, status) else None
    if applied["generation"] != before["generation"]:
        return Event.START
    return Event.RESUME if applied["resumed"] != before["resumed"] else None


def needs_keeper(files: ResourceFiles, applied: Applied | None, status: Status | None) -> bool:
    """For a process that has no live keeper: is there a run to start, or a dead keeper's to clear up?"""
    if applied and should_start(applied, status):
        return True
    return bool(status and status["state"] in LIVE_STATES) or files.abandoned()
