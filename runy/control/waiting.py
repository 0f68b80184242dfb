"""Waits until resources have settled and expressions are true, or it is clear that they won't."""

from __future__ import annotations

from runy.control.asking import ask
from runy.control.board import Board, diagnostic_line
from runy.control.pacing import Pace
from runy.control.settling import blockers, may_yet_finish, standing
from runy.errors import RunyError, TimedOut
from runy.store.ids import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from runy.control.board import Row
    from runy.control.evaluating import Question
    from runy.control.settling import Standing
    from runy.store.workspace import Store

_REREAD_SECONDS = 0.5
_DONE, _DIAGNOSTICS = "", "diagnostics"


class Wait:
    """With no ids and no questions, it is for all that is wanted."""

    def __init__(
        self,
        store: Store,
        patterns: Sequence[str] = (),
        namespace: str | None = None,
        questions: Sequence[Question] = (),
        *,
        fresh_look: bool = True,
    ) -> None:
        self._store = store
        self._questions = questions
        self._everything = not patterns and not questions
        self.on_change: Callable[[Wait], None] = lambda wait: None
        self.advance: Callable[[], object] | None = None
        """Runs passes, where no daemon does."""
        self.minds_diagnostics = True
        self.has_arrived: Callable[[Row], bool] | None = None
        """For a wait that ends sooner than at settling."""
        if fresh_look and store.daemon():
            ask(store, {"verb": "sync", "again": True})
        self.board = Board(store, follow=True)
        self._named = select(patterns, self.board.ids, namespace)
        self._namespace = namespace
        self.standings: dict[str, Standing] = {}
        self._open: dict[str, None] = {}
        self._false: Question | None = None
        self._next_reread = 0.0

    @property
    def targets(self) -> list[str]:
        if not self._everything:
            return self._named
        start = f"{self._namespace}/" if self._namespace else ""
        return [id for id in self.board.ids if id.startswith(start) and self.board.row(id).render["wanted"]]

    def run(self, timeout: float | None) -> None:
        """Raises with the root cause and its last output."""
        pace, suspected = Pace(timeout), None
        self._look(None)
        while True:
            verdict = self._verdict()
            if verdict is not None and verdict == suspected:
                break
            # The daemon may not have reacted yet to what was read here, so it must agree first.
            suspected = verdict if verdict is not None and self._let_passes_catch_up() else None
            if suspected is None:
                if pace.expired:
                    raise TimedOut(
                        f"timed out after {timeout:g}s\n{self._report(next(iter(self._open), None))}"
                    )
                pace.pause()
                if self.advance:
                    self.advance()
            self._refresh(pace.elapsed)
        if verdict:
            raise RunyError(self._report(verdict))

    def _let_passes_catch_up(self) -> bool:
        if self.advance:
            self.advance()
        elif self._store.daemon():
            return not ask(self._store, {"verb": "sync"})["busy"] or not self._everything or bool(self._open)
        return True

    def _refresh(self, elapsed: float) -> None:
        changed = self.board.refresh()
        if changed is not None:
            # Time alone settles some, and a killed keeper leaves no event.
            moving = list(self._moving)
            if elapsed >= self._next_reread:
                self._next_reread = elapsed + _REREAD_SECONDS
                self.board.forget(moving)
            changed.update(moving)
        self._look(changed)

    def _look(self, changed: Iterable[str] | None) -> None:
        if changed is None:
            self.standings, self._open, self._moving = {}, {}, set[str]()
            self._targets = set(changed := self.targets)
            self._suspects: dict[str, None] = {}
            self._readers: dict[str, set[str]] = {}
        queue = [id for id in changed if id in self._targets or id in self.standings]
        for id in queue:
            queue += self._judge(id)
        self._ask_questions()
        self.on_change(self)

    def _judge(self, id: str) -> list[str]:
        """Returns the resources that it waits for and that have not been judged yet."""
        board = self.board
        now = standing(board.row(id)) if id in board.ids else "failed"
        if self.has_arrived and id in self._targets and id in board.ids and now != "pending":
            row = board.row(id)
            now = "settled" if self.has_arrived(row) else "failed" if row.render["error"] else "moving"
        if self.standings.get(id) != now or now == "pending":
            self._suspects.update(dict.fromkeys([id, *self._readers.get(id, ())]))
        self.standings[id] = now
        (self._moving.add if now == "moving" else self._moving.discard)(id)
        if now == "settled":
            self._open.pop(id, None)
        elif id in self._targets:
            self._open[id] = None
        waits_for = blockers(board.row(id)) if now == "pending" else []
        for other in waits_for:
            self._readers.setdefault(other, set()).add(id)
        fresh = [other for other in waits_for if other not in self.standings]
        self.standings.update(dict.fromkeys(fresh, "moving"))
        return fresh

    def _ask_questions(self) -> None:
        if self._questions:
            from runy.expressions import ExpressionError, Unavailable

            for question in self._questions:
                self._false = question
                try:
                    if not question.template.truthy(question.scope()):
                        return
                except Unavailable:
                    return
                except ExpressionError as problem:
                    raise RunyError(f"the expression {problem}") from None
            self._false = None

    def _verdict(self) -> str | None:
        """None to go on; else `_DONE`, `_DIAGNOSTICS`, or the resource that won't settle."""
        board = self.board
        if self.minds_diagnostics and board.record["diagnostics"]:
            return _DIAGNOSTICS
        if not self._open and not self._false and (board.up or not self._everything):
            return _DONE
        if not board.up:
            raise RunyError("the workspace is down; `runy up` starts it")
        for id in list(self._suspects):
            if self._is_stuck(id) and (target := self._target_behind(id)):
                return target
            del self._suspects[id]
        reads = self._false.reads if self._false else ()
        return next((id for id in reads if id in board.ids and standing(board.row(id)) == "failed"), None)

    def _is_stuck(self, id: str) -> bool:
        if self.standings[id] != "pending":
            return self.standings[id] == "failed"
        row = self.board.row(id)
        return all(
            self.standings.get(other) == "failed"
            or (self.standings.get(other) == "settled" and not may_yet_finish(self.board.row(other), row))
            for other in blockers(row)
        )

    def _target_behind(self, id: str) -> str | None:
        """A resource that is waited for and that this one holds up, be it this one itself."""
        queue, seen = [id], {id}
        for current in queue:
            if current in self._open:
                return current
            fresh = {r for r in self._readers.get(current, ()) if self.standings[r] == "pending"} - seen
            seen |= fresh
            queue += sorted(fresh)
        return None

    def _report(self, verdict: str | None) -> str:
        from runy.control.explaining import as_lines, explain

        if verdict == _DIAGNOSTICS:
            return "\n".join(map(diagnostic_line, self.board.record["diagnostics"]))
        if verdict is None:
            return (
                f"{self._false.template.text} is not true"
                if self._false
                else "a stop or an apply is under way"
            )
        if verdict not in self.board.ids:
            return f"{verdict} is no longer active"
        lines = as_lines({**explain(self.board, verdict, output_lines=20), "last_start": None})
        if not self.advance and not self._store.daemon():
            lines.append("no daemon follows the workspace; `runy up` starts one")
        return "\n".join(lines)
