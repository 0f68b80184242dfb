"""Waits until goals are met, or it is clear that they won't be."""

from __future__ import annotations

from runy.control.asking import ask
from runy.control.board import Board
from runy.control.goals import MET, Verdict
from runy.control.settling import blockers
from runy.errors import RunyError, TimedOut
from runy.pacing import Pace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from runy.control.goals import Changed, Goal
    from runy.store.records import Status
    from runy.store.workspace import Store

_OUTPUT_LINES = 20
_BUSY = Verdict("open", message="a stop or an apply is under way")


def current_board(store: Store) -> Board:
    """One that can be followed, after the daemon has taken in the files as they are now."""
    if store.daemon():
        ask(store, {"verb": "sync", "again": True})
    return Board(store, follow=True)


class Wait:
    def __init__(
        self,
        board: Board,
        goals: Sequence[Goal],
        *,
        until_quiet: bool = False,
        run_passes: Callable[[], object] | None = None,
    ) -> None:
        """`until_quiet` also sees out stops and debounces. `run_passes` stands in for a daemon."""
        self._board = board
        self._goals = goals
        self._until_quiet = until_quiet
        self._run_passes = run_passes

    def run(self, timeout: float | None, on_look: Callable[[], object] = lambda: None) -> None:
        """Raises with the root cause and its last output."""
        pace, verdict = Pace(timeout or None), self._look(None)
        while True:
            on_look()
            if verdict.state != "open":
                verdict = self._confirmed(verdict)
            if verdict.state == "met":
                return
            if verdict.state == "lost":
                raise RunyError(self._report(verdict))
            if pace.expired:
                raise TimedOut(f"timed out after {timeout:g}s\n{self._report(verdict)}")
            pace.pause()
            if self._run_passes:
                self._run_passes()
            verdict = self._look(self._board.refresh())

    def _look(self, changed: Changed) -> Verdict:
        verdicts = [goal.look(changed) for goal in self._goals]
        return next((found for state in ("lost", "open") for found in verdicts if found.state == state), MET)

    def _confirmed(self, verdict: Verdict) -> Verdict:
        """No pass may have reacted yet to what was read here, so a verdict must outlast one."""
        board, busy, started = self._board, False, False
        grounds = self._grounds(verdict)
        if self._run_passes:
            self._run_passes()
        elif board.store.daemon():
            reply = ask(board.store, {"verb": "sync"})
            busy, started = reply["busy"], bool(reply["generations"])
        changed = board.refresh()
        # No event tells of a new run until its keeper has reported it.
        if started or verdict.state == "lost":
            board.reload()
            changed = None
        again = self._look(changed)
        if (again.state, again.culprit, self._grounds(again)) != (verdict.state, verdict.culprit, grounds):
            return Verdict("open", culprit=again.culprit, message=again.message or _BUSY.message)
        return _BUSY if busy and self._until_quiet and again.state == "met" else again

    def _grounds(self, verdict: Verdict) -> dict[str, Status | None]:
        """The statuses that a lost verdict's culprit waits for. A task can run anew between two looks."""
        if verdict.state != "lost" or not verdict.culprit:
            return {}
        from runy.render.graph import closure

        board = self._board
        behind = closure([verdict.culprit], lambda id: blockers(board.row(id)) if id in board.ids else ())
        return {id: board.row(id).status for id in behind if id in board.ids and id != verdict.culprit}

    def _report(self, verdict: Verdict) -> str:
        from runy.control.explaining import as_lines, explain

        board, lines = self._board, [verdict.message] if verdict.message else []
        if verdict.culprit:
            lines += as_lines({**explain(board, verdict.culprit, _OUTPUT_LINES), "last_start": None})
            if not self._run_passes and not board.store.daemon():
                lines.append("no daemon follows the workspace; `runy up` starts one")
        return "\n".join(lines)
