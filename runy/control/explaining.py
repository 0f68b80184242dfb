"""Why a resource is as it is: the chain down to the root cause, with the evidence."""

from __future__ import annotations

import time

from runy.ansi import shown_line
from runy.control.choosing import switches_of
from runy.control.glance import Glance
from runy.control.settling import blockers, standing
from runy.durations import brief
from runy.phrases import is_not_wanted, waits_for
from runy.store.clock import moment_of
from runy.store.ids import namespace_in
from runy.store.journal_reader import JournalReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.control.board import Board, Row
    from runy.store.records import Explanation, Step

_BLAME_ORDER = ("failed", "pending", "moving", "settled")
_BLAME_AMONG_EQUALS = {"stopped": 0, "idle": 0, None: 2}
_LONGEST_CHAIN_SHOWN = 12
_LONGEST_LINE = 300


def explain(board: Board, id: str, output_lines: int = 5) -> Explanation:
    chain: dict[str, Step] = {}
    current: str | None = id
    while current is not None and current not in chain:
        chain[current] = {"id": current, "says": _says(board, current)}
        current = _blamed(board, current)
    root = next(reversed(chain))
    row = board.row(root) if root in board.ids else None
    detail = row.files.detail() if row and row.status and row.status.get("pid") else None
    return {
        "id": id,
        "chain": list(chain.values()),
        "root_cause": root,
        "check": detail["check"] if detail else None,
        "output": _evidence(row, output_lines) if row else [],
        "last_start": _last_start(board.row(id)) if id in board.ids else None,
    }


def _evidence(row: Row, count: int) -> list[str]:
    """The last output of the current run, if that went wrong or hasn't got where it should."""
    status = row.status
    if not (status and row.files.is_process and status["started_at"]) or status["healthy"]:
        return []
    if row.render["error"] or standing(row) == "settled":
        return []
    lines = JournalReader(row.files.store, row.id).last(count, notes=False)
    own = (line.text for line in lines if line.time >= status["started_at"])
    return [shown_line(text, colour=False)[:_LONGEST_LINE] for text in own]


def _blamed(board: Board, id: str) -> str | None:
    if id not in board.ids or not board.up or standing(board.row(id)) != "pending":
        return None

    def rank(other: str) -> tuple[int, int]:
        if other not in board.ids:
            return 0, 0
        row = board.row(other)
        # Behind a computed name, all that it reads is suspect. A process that doesn't run is the likeliest.
        state = (row.status or {}).get("state")
        return _BLAME_ORDER.index(standing(row)), _BLAME_AMONG_EQUALS.get(state, 1)

    return min(blockers(board.row(id)), key=rank, default=None)


def _says(board: Board, id: str) -> str:
    if id not in board.ids:
        namespace = namespace_in(id)
        if switches_of(board.record).get(namespace, True):
            return "is not active: it is not enabled, or no longer in the files"
        return f"is in a namespace that is off; `runy ns on {namespace}` turns it on"
    row = board.row(id)
    render, state = row.render, _state(row)
    meanwhile = f"; meanwhile it {state}" if row.status and row.files.is_process else ""
    if render["error"]:
        return f"is in Error: {render['error']}{meanwhile}"
    if not board.up:
        return "is down; `runy up` starts the workspace"
    if not render["wanted"]:
        return is_not_wanted(id)
    due = f" ({render['due']})" if render["due"] else ""
    if render["waiting_on"]:
        return f"is Pending: it {waits_for(render)}{due}{meanwhile}"
    return state + due + _cache_hint(board, row)


def _cache_hint(board: Board, row: Row) -> str:
    """A cache knows a task's inputs only, so it also skips one whose output was deleted."""
    if not (row.status and row.status.get("state") in ("failed", "backoff")):
        return ""
    for other in board.rows(id for id in row.render["reads"] if id in board.ids):
        if other.status and other.status.get("state") == "exited" and not other.status["started_at"]:
            return f"; {other.id} was skipped as cached, so if what it made is gone: `runy run {other.id}`"
    return ""


def _state(row: Row) -> str:
    status, glance, applied = row.status, Glance(row, up=True), row.files.spec()
    if status is None:
        return "has not been applied yet"
    if not row.files.is_process:
        return f"is ready: {glance.detail}"
    detail, again = row.files.detail(), f"`runy signal {row.id} restart` starts it"
    ending = "; ".join(
        filter(None, (detail and detail["last_exit"] and f"it {detail['last_exit']}", status["error"]))
    )
    match status["state"]:
        case "running" if applied and applied["task"]:
            return f"has been running for {glance.uptime} (pid {status['pid']}), and has not finished"
        case "running":
            checked = detail and detail["check"]
            health = (" and healthy" if status["healthy"] else " but not healthy") if checked else ""
            return f"is running{health} (pid {status['pid']}, for {glance.uptime})"
        case "backoff":
            return f"keeps ending ({detail['crashes'] if detail else 1} times in a row): {ending}"
        case "failed":
            return f"failed: {ending if status['exit_code'] is not None else status['error']}"
        case "exited" if applied and applied["spec"].get("health") and not applied["task"]:
            return "exited with code 0, so its checks can't pass; a command that forks needs `daemon: true`"
        case "exited":
            return "exited with code 0"
        case "stopped":
            return f"was stopped; {again}"
        case "idle":
            return f"is idle, because its autostart is false; {again}"
    return ": ".join(filter(None, ("is stopping", row.files.obstacle())))


def _last_start(row: Row) -> str | None:
    status, applied, detail = row.status, row.files.spec(), row.files.detail()
    if not (status and applied and row.files.is_process):
        return None
    if status["started_at"] is None:
        return f"skipped: {applied['cause']}" if status["state"] == "exited" else None
    verb = "restarted" if status["restarts"] else "started"
    cause = detail["cause"] if detail else applied["cause"]
    return f"{verb} {brief(time.time() - moment_of(status['started_at']))} ago: {cause}"


def as_lines(explanation: Explanation) -> list[str]:
    steps = [f"{step['id']} {step['says']}" for step in explanation["chain"]]
    if len(steps) > _LONGEST_CHAIN_SHOWN:
        steps[3:-3] = [f"… {len(steps) - 6} more, each waiting for the next"]
    lines = [f"{'   ' * (depth - 1)}└─ {step}" if depth else step for depth, step in enumerate(steps)]
    indent = "   " * max(1, len(steps) - 1)
    if explanation["check"]:
        lines.append(f"{indent}last check: {explanation['check']}")
    if explanation["output"]:
        lines += [f"{indent}last output:", *(f"{indent}  {line}" for line in explanation["output"])]
    if explanation["last_start"]:
        lines.append(f"{explanation['id']} {explanation['last_start']}")
    return lines
