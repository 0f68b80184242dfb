"""Whether a process has work for a keeper."""

from __future__ import annotations

from runy.store.resource import LIVE_STATES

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


def needs_keeper(files: ResourceFiles, applied: Applied | None, status: Status | None) -> bool:
    """For a process that has no live keeper: is there a run to start, or a dead keeper's to clear up?"""
    if applied and should_start(applied, status):
        return True
    return bool(status and status["state"] in LIVE_STATES) or files.abandoned()
