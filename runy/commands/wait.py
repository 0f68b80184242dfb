"""Wait until resources have settled and expressions are true.

With no argument, it waits for all that is wanted. It exits 1, with the root cause, once that can't happen.
"""

import re

from runy import KINDS
from runy.cli.arguments import Call, Parser
from runy.cli.progress import Progress
from runy.control.choosing import choose
from runy.control.goals import Goal, NoDiagnostics, Settled, Truth
from runy.control.waiting import Wait, current_board

_ROOTS = "|".join((*KINDS, "ns", "vars", "env", "workspace"))
_EXPRESSION = rf"(true|false)$|[!($]|({_ROOTS})[.\[]|.*[ =<>(&|]"


def arguments(parser: Parser) -> None:
    parser.add_argument(
        "goals", nargs="*", metavar="ID|EXPR", help="such as web, or 'process.db.status.healthy'"
    )
    parser.add_timeout()


def run(call: Call) -> int:
    board = current_board(call.store())
    texts = [goal for goal in call.goals if _is_expression(goal, board.ids)]
    patterns = [goal for goal in call.goals if goal not in texts]
    ids = choose(board.record, patterns, call.namespace)
    settled = Settled(board, ids if patterns else [], call.namespace)
    goals: list[Goal] = [NoDiagnostics(board)]
    if patterns or not texts:
        goals.append(settled)
    if texts:
        from runy.control.evaluating import Question

        goals += [Truth(board, Question(board.store, text, call.namespace)) for text in texts]
    Progress(settled, lines=False).accompany(Wait(board, goals, until_quiet=not call.goals), call.timeout)
    return 0


def _is_expression(goal: str, ids: dict[str, None]) -> bool:
    """A name may hold dots, so `env.setup` is an id if there is such a resource."""
    return bool(re.match(_EXPRESSION, goal)) and not any(id.endswith(f"/{goal}") for id in ids)
