"""What can be waited for. A goal looks at the board, and says whether it is met, open or lost."""

from __future__ import annotations

from runy.control.board import diagnostic_line
from runy.control.glance import IS_DOWN
from runy.control.outlook import Outlook
from runy.store.ids import in_namespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from runy.control.board import Board
    from runy.control.evaluating import Question

    Changed = set[str] | None
    """The rows that have changed since the last look. None at the first, and if it may be any."""


class Verdict:
    __slots__ = ("culprit", "message", "state")

    def __init__(
        self, state: Literal["met", "open", "lost"], *, culprit: str | None = None, message: str = ""
    ) -> None:
        self.state = state
        self.culprit = culprit
        """The resource to ask `why` about."""
        self.message = message


MET = Verdict("met")
DOWN = Verdict("lost", message=IS_DOWN)


class Goal:
    def look(self, changed: Changed) -> Verdict:
        raise NotImplementedError


class NoDiagnostics(Goal):
    def __init__(self, board: Board) -> None:
        self._board = board

    def look(self, changed: Changed) -> Verdict:
        found = self._board.record["diagnostics"]
        return Verdict("lost", message="\n".join(map(diagnostic_line, found))) if found else MET


class Settled(Goal):
    """With no ids, of all that is wanted."""

    def __init__(self, board: Board, ids: list[str], namespace: str | None = None) -> None:
        self.board = board
        self._ids = ids
        self._namespace = namespace
        self.outlook = Outlook(board, ())

    def look(self, changed: Changed) -> Verdict:
        if not self.board.up:
            return DOWN
        if changed is None:
            self.outlook = Outlook(self.board, self._targets())
        else:
            self.outlook.update(changed)
        if culprit := self.outlook.dead_end():
            return Verdict("lost", culprit=culprit)
        first = next(iter(self.outlook.unsettled), None)
        return Verdict("open", culprit=first) if first else MET

    def _targets(self) -> list[str]:
        if self._ids:
            return self._ids
        rows = self.board.rows(in_namespace(self.board.ids, self._namespace))
        return [row.id for row in rows if row.render["wanted"]]


class Truth(Goal):
    """An expression is true. That is given up when something that it reads won't settle."""

    def __init__(self, board: Board, question: Question) -> None:
        self._board = board
        self._question = question
        self._holds = False
        self._reads: Settled | None = None

    def look(self, changed: Changed) -> Verdict:
        if changed is None or changed:
            self._holds = self._question.holds()
        if self._holds:
            self._reads = None
            return MET
        if changed is None or self._reads is None:
            reads = self._question.reads
            self._reads, changed = Settled(self._board, reads) if reads else None, None
        verdict = self._reads.look(changed) if self._reads else MET if self._board.up else DOWN
        if verdict is DOWN:
            return DOWN
        return Verdict(
            "lost" if verdict.state == "lost" else "open",
            culprit=verdict.culprit,
            message=f"{self._question.text} is not true",
        )
