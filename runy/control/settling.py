"""Whether a resource has settled, is on its way there, or won't get there by itself."""

from __future__ import annotations

import re
import time

from runy.store.clock import moment_of
from runy.store.ids import without_namespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from runy.control.board import Row
    from runy.store.records import SpecRecord, Status

    Standing = Literal["settled", "moving", "pending", "failed"]

CRASHES = 3
"""So many in a row end a wait."""
_NAMED = r"""\b(?=(\w+)(?:\??\.([\w-]+)|\[\s*["']([^"']+)["']\s*\]))"""
_STEADY_SECONDS = 1.0


def standing(row: Row) -> Standing:
    render = row.render
    if render["condition"] == "Error" or not render["wanted"]:
        return "failed"
    if render["waiting_on"]:
        return "pending"
    applied, status = row.files.spec(), row.status
    if status and status.get("state") == "stopping" and row.files.obstacle():
        return "failed"
    if render["due"] or applied is None or status is None:
        return "moving"
    if not row.files.is_process:
        return "settled"
    return _process(row, applied, status) if status["generation"] == applied["generation"] else "moving"


def _process(row: Row, applied: SpecRecord, status: Status) -> Standing:
    state = status["state"]
    if not applied["run"]:
        return "moving" if status["pid"] or state == "backoff" else "settled"
    if state == "failed":
        # A killed keeper leaves no exit code, and a daemon replaces it.
        return "moving" if status["exit_code"] is None and row.files.store.daemon() else "failed"
    checked = bool(applied["spec"].get("health")) and not applied["task"]
    if status["exit_code"] == 0 and not checked:
        return "settled"
    if state == "exited":
        return "failed"
    if state == "backoff":
        detail = row.files.detail()
        return "failed" if detail and detail["crashes"] >= CRASHES else "moving"
    if state != "running" or applied["task"] or not status["healthy"]:
        return "moving"
    steady = checked or time.time() - moment_of(status["started_at"]) >= _STEADY_SECONDS
    return "settled" if steady else "moving"


def blockers(row: Row) -> list[str]:
    """The resources that a Pending row's `waiting_on` is about."""
    waits = row.render["waiting_on"]
    exact = [entry.rpartition(".")[0] for entry in waits if "${" not in entry]
    expressions = " ".join(entry for entry in waits if "${" in entry)
    if not expressions:
        return list(dict.fromkeys(exact))
    names = {f"{kind}/{plain or quoted}" for kind, plain, quoted in re.findall(_NAMED, expressions)}
    reads = row.render["reads"]
    named = [id for id in reads if without_namespace(id) in names]
    # An expression may reach a resource through vars, or by a computed name.
    indirect = not named or re.search(r"""\bvars\b|\[\s*[^\s"']""", expressions)
    return list(dict.fromkeys([*exact, *named, *(reads if indirect else ())]))


def may_yet_finish(row: Row, reader: Row) -> bool:
    """A job with `restart: on-failure` is no task, but one whose reader waits for its exit is not done."""
    applied = row.files.spec()
    return (
        any("exit_code" in entry or "successes" in entry for entry in reader.render["waiting_on"])
        and bool(
            applied and applied["spec"].get("restart") == "on-failure" and not applied["spec"].get("health")
        )
        and bool(row.status and row.status["state"] == "running")
    )
