"""List the resources: condition, status, what each waits for."""

import sys

from runy.cli.arguments import Call, Parser
from runy.cli.listing import listing_lines, say_problems
from runy.cli.text import print_json, say
from runy.control.board import Board
from runy.control.choosing import choose
from runy.control.glance import IS_DOWN, NO_DAEMON


def arguments(parser: Parser) -> None:
    parser.add_ids("only these")
    parser.add_json()


def run(call: Call) -> int:
    board = Board(call.store())
    ids = choose(board.record, call.ids, call.namespace)
    if call.json:
        print_json([row.listing() for row in board.rows(ids)])
    else:
        print("\n".join(listing_lines(sys.stdout, board, ids)))
    say_problems(board.record["diagnostics"], ())
    if board.up and not board.store.daemon():
        say(NO_DAEMON)
    elif not board.up and not call.json:
        say(IS_DOWN)
    return 0
