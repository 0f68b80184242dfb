"""Print the value of an expression, for scripts.

Text is printed as it is, and anything else as JSON. It exits 1 if the value is not published.
"""

import json
import sys

from runy.cli.arguments import Call, Parser
from runy.control.evaluating import Question
from runy.errors import RunyError
from runy.expressions import ExpressionError, Unavailable


def arguments(parser: Parser) -> None:
    parser.add_argument("expression", metavar="EXPR", help="such as port.web.status.url")
    parser.add_json("print text as JSON too")


def run(call: Call) -> int:
    question = Question(call.store(), call.expression, call.namespace)
    try:
        value = question.template.render(question.scope())
    except Unavailable as gap:
        what = f"{call.expression} is null" if gap.null else f"{', '.join(gap.wants)} is not published"
        raise RunyError(f"{what}; `runy why {gap.wants[0].rpartition('.')[0]}` says why") from None
    except ExpressionError as problem:
        raise RunyError(
            f"the expression {problem}" if str(problem).startswith("reads") else str(problem)
        ) from None
    text = value if isinstance(value, str) and not call.json else json.dumps(value)
    sys.stdout.buffer.write(text.encode(errors="surrogateescape") + b"\n")
    return 0
