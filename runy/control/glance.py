"""A row in a few words, as `runy ps` and the console show it."""

from __future__ import annotations

import re
import time

from runy.durations import brief
from runy.lists import as_list
from runy.phrases import waits_for
from runy.store.clock import moment_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from runy.control.board import Row
    from runy.store.records import Status

    Tone = Literal["good", "busy", "bad", "quiet"]

IS_DOWN = "the workspace is down; `runy up` starts it"
NO_DAEMON = "no daemon follows the files; `runy up` starts one"
CONDITION_TONES: dict[str, Tone] = {"Resolved": "good", "Pending": "busy", "Error": "bad"}
_STATE_TONES: dict[str, Tone] = {"running": "good", "stopping": "busy", "backoff": "bad", "failed": "bad"}


class Glance:
    __slots__ = ("detail", "pid", "restarts", "state", "tone", "uptime")

    def __init__(self, row: Row, *, up: bool) -> None:
        self.state = "-" if up and row.render["wanted"] else "down"
        self.tone: Tone = "quiet"
        self.pid = self.uptime = self.restarts = self.detail = ""
        if row.status and row.files.is_process:
            self._process(row, row.status)
        elif row.status:
            self.state, self.tone, self.detail = "ready", "good", _summary(row.status)
        render = row.render
        if render["error"] or render["waiting_on"]:
            blocker = render["error"] or waits_for(render)
            keeps_on = self.pid and (render["error"] or render["due"])
            self.detail = (
                f"{blocker} ({render['due'] or 'runs its last applied spec'})" if keeps_on else blocker
            )
        elif render["due"] and up:
            self.detail = render["due"]

    def _process(self, row: Row, status: Status) -> None:
        state = self.state = status["state"]
        self.tone = _STATE_TONES.get(state, "quiet")
        self.restarts = str(status["restarts"])
        if status["pid"]:
            self.pid = str(status["pid"])
            self.uptime = brief(time.time() - moment_of(status["started_at"]))
        if state == "running":
            self._health(row, status)
        elif state in ("failed", "backoff", "exited"):
            ending = (
                f"killed by {status['signal']}" if status["signal"] else f"exit code {status['exit_code']}"
            )
            self.detail = status["error"] or ending
        elif state == "stopping":
            self.detail = row.files.obstacle() or ""

    def _health(self, row: Row, status: Status) -> None:
        detail = row.files.detail()
        if detail and detail["check"]:
            self.detail = "healthy" if status["healthy"] else f"not healthy: {detail['check']}"
            self.tone = "good" if status["healthy"] else "busy"


def url_of(row: Row) -> str | None:
    """For a process, that of a port that it reads and is named like, is checked on, or gets as PORT."""
    if not row.files.is_process:
        return (row.status or {}).get("url")
    ports = [id for id in row.render["reads"] if "/port/" in id]
    applied = row.files.spec() if ports else None
    spec = applied["spec"] if applied else {}
    given = [layer.get("PORT") for layer in as_list(spec.get("env")) if isinstance(layer, dict)]
    numbers = re.findall(r"\d+", f"{spec.get('health')} {given}")
    namesake = row.id.replace("/process/", "/port/")
    for id in sorted(ports, key=namesake.__ne__):
        status = row.files.store.resource(id).status()
        if status and (id == namesake or str(status["value"]) in numbers):
            return str(status["url"])
    return None


def _summary(status: Status) -> str:
    if "url" in status:
        return str(status["url"])
    if "revision" in status:
        return f"revision {status['revision']}"
    if "head" in status:
        return f"{status['path']} on {status['branch'] or status['head'][:10]}"
    return str(status.get("path", ""))
