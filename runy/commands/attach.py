"""Connect to a running child's terminal, for a debugger or a REPL.

Ctrl-] detaches and leaves the child running. Every other key goes to the child, Ctrl-C too.
A child with `tty: false` gets whole lines, and Ctrl-C detaches.
"""

import os
import socket

from runy.cli.arguments import Call, Parser
from runy.cli.relay import Relay, keys_passed_on
from runy.cli.text import say
from runy.control.board import Board
from runy.control.choosing import choose_process
from runy.errors import RunyError
from runy.store.sockets import same_user, socket_path


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a running process")


def run(call: Call) -> int:
    board = Board(call.store())
    row = board.row(choose_process(board.record, call.id, call.namespace))
    keeper = row.files.keeper() if row.status else None
    if keeper is None:
        raise RunyError(f"{row.id} is not a running process; `runy why {row.id}` says why")
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(socket_path(board.store.root, keeper))
            _, (child_input, *_), _, _ = socket.recv_fds(connection, 1, 1)
        except (OSError, ValueError):
            raise RunyError(
                f"the keeper of {row.id} doesn't answer; `runy signal {row.id} stop`, then start it"
            ) from None
        if not same_user(connection):
            raise RunyError(f"another user answers for {row.id}")
        with keys_passed_on(raw=os.isatty(child_input)):
            say(f"attached to {row.id}; Ctrl-] detaches")
            ended = Relay(connection, child_input).run()
    say(f"\n{row.id} has ended" if ended else "\ndetached")
    return 0
