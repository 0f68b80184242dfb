"""Print the value of an expression, for scripts.

Text is printed as it is, and anything else as JSON. It exits 1 if the value is not published.
"""

import json
import sys

from runy.cli.arguments import Call, Parser
from runy.control.evaluating import Question


def arguments(parser: Parser) -> None:
    parser.add_argument("expression", metavar="EXPR", help="such as port.web.status.url")
    parser.add_json("print text as JSON too")


def run(call: Call) -> int:
    value = Question(call.store(), call.expression, call.namespace).value()
    text = value if isinstance(value, str) and not call.json else json.dumps(value, ensure_ascii=False)
    sys.stdout.buffer.write(text.encode(errors="surrogateescape") + b"\n")
    return 0
