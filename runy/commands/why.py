"""Say what a resource waits for, down to the root cause, and why it last started."""

from runy.cli.arguments import Call, Parser
from runy.cli.text import harmless, print_json
from runy.control.board import Board
from runy.control.explaining import as_lines, explain
from runy.store.ids import select_one


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a resource")
    parser.add_json()


def run(call: Call) -> int:
    board = Board(call.store())
    explanation = explain(board, select_one(call.id, board.ids, call.namespace))
    if call.json:
        print_json(explanation)
    else:
        print(harmless("\n".join(as_lines(explanation))))
    return 0
