"""Say what blocks a resource, and why it last started."""

from runy.cli.arguments import Call, Parser
from runy.cli.text import harmless, print_json, say
from runy.control.board import Board
from runy.control.choosing import choose_one
from runy.control.explaining import as_lines, explain
from runy.control.glance import NO_DAEMON


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a resource")
    parser.add_json()


def run(call: Call) -> int:
    board = Board(call.store())
    explanation = explain(board, choose_one(board.record, call.id, call.namespace))
    if call.json:
        print_json(explanation)
    else:
        print(harmless("\n".join(as_lines(explanation))))
    if board.up and not board.store.daemon():
        say(NO_DAEMON)
    return 0
