"""Wait until resources have settled and expressions are true.

With no argument, it waits for all that is wanted. It exits 1, with the root cause, once that can't happen.
"""

import re

from runy.cli.arguments import Call, Parser
from runy.control.waiting import Wait

_EXPRESSION = r"[!($]|(process|port|folder|worktree|watcher|ns|vars|env|workspace)[.\[]|.*[ =<>(&|]"


def arguments(parser: Parser) -> None:
    parser.add_argument(
        "goals", nargs="*", metavar="ID|EXPR", help="such as web, or 'process.db.status.healthy'"
    )
    parser.add_timeout()


def run(call: Call) -> int:
    store = call.store()
    texts = [goal for goal in call.goals if re.match(_EXPRESSION, goal) or goal in ("true", "false")]
    questions = []
    if texts:
        from runy.control.evaluating import Question

        questions = [Question(store, text, call.namespace) for text in texts]
    patterns = [goal for goal in call.goals if goal not in texts]
    Wait(store, patterns, call.namespace, questions).run(call.timeout or None)
    return 0
