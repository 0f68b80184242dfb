"""The one run of a process that `runy run ID` asked for, from its start to its exit code."""

from __future__ import annotations

from runy.control.goals import MET, Goal, Settled, Verdict
from runy.control.settling import CRASHES
from runy.render.graph import closure
from runy.store.clock import stamp
from runy.store.events import EventReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.control.board import Board
    from runy.control.goals import Changed
    from runy.store.records import Status
    from runy.store.resource import ResourceFiles


class TaskRun:
    """Make it before asking. It reads events, because a restart can replace a status at once."""

    def __init__(self, files: ResourceFiles) -> None:
        self.files = files
        self._events = EventReader(files.store, from_now=True)
        applied = files.spec()
        self._earlier = applied["generation"] if applied else 0
        self._failures: set[int] = set()
        self._looked = ""
        self.began: str | None = None
        self.ended: str | None = None
        self.status: Status = {}
        """The last of this run."""

    def covers(self, time: str) -> bool:
        """Whether a journal line of that time is this run's."""
        if time >= self._looked and not self.ended:
            self.catch_up()
        return self.began is not None and self.began <= time <= (self.ended or time)

    def catch_up(self) -> None:
        self._looked = stamp()
        unattended = self.began and not self.files.keeper()
        for event in self._events.read(b"/process/"):
            if event["id"] == self.files.id and event["type"] == "status" and not self.ended:
                self._take(event["status"], event["time"])
        if (unattended or self._events.skipped) and not self.ended:
            self._take(self.files.live_status(), stamp())

    def _take(self, status: Status | None, time: str) -> None:
        if status is None:
            self._earlier, self.ended = 0, self.began and time
        elif self.began or (status["generation"] > self._earlier and _has_run(status)):
            self.began, self.status = self.began or status["started_at"], status
            self.ended = time if self._is_final(status) else None

    def _is_final(self, status: Status) -> bool:
        """`restart: on-failure` gets its retries: all of `max_restarts`, or else as many as a wait allows."""
        if status["state"] != "backoff":
            return status["state"] not in ("running", "stopping")
        applied = self.files.spec()
        spec = applied["spec"] if applied else {}
        self._failures.add(status["restarts"])
        return spec.get("restart") != "on-failure" or (
            "max_restarts" not in spec and len(self._failures) >= CRASHES
        )


def _has_run(status: Status) -> bool:
    return status["started_at"] is not None and status["state"] not in ("idle", "stopped")


class _Needs(Settled):
    """Of all that some resources read, directly or not, without themselves."""

    def _targets(self) -> list[str]:
        board = self.board
        read = closure(self._ids, lambda id: board.row(id).render["reads"] if id in board.ids else ())
        return [id for id in board.ids if id in read and id not in self._ids]


class Begun(Goal):
    """The run has begun. What an earlier one came to is no obstacle."""

    def __init__(self, board: Board, run: TaskRun) -> None:
        self._board = board
        self._run = run
        self._task = Settled(board, [run.files.id])
        self.needs: Settled = _Needs(board, [run.files.id])
        """Only to be shown: a task may begin before all of them have settled."""

    def look(self, changed: Changed) -> Verdict:
        board, files = self._board, self._run.files
        verdict = self._task.look(changed)
        self._run.catch_up()
        if self._run.began:
            return MET
        self.needs.look(changed)
        if not board.up or files.id not in board.ids or board.row(files.id).render["condition"] != "Resolved":
            return verdict
        applied = files.spec()
        called_off = applied and not applied["run"] and files.id not in board.record["starts"]
        return Verdict("lost" if called_off else "open", culprit=files.id)
