"""Run a command in a process's environment and folder.

The process's `needs` don't have to hold, and nothing is started for it.
"""

import os

from runy.cli.arguments import Call, Parser
from runy.cli.programs import CannotRun, become
from runy.control.surroundings import surroundings_of
from runy.errors import UsageError


def arguments(parser: Parser) -> None:
    parser.takes_command = True
    parser.usage = "%(prog)s [-C DIR] [-n NAME] ID -- CMD..."
    parser.add_argument("id", metavar="ID", help="a process")


def run(call: Call) -> int:
    if not call.command:
        raise UsageError(f"name the command after `--`: runy exec {call.id} -- CMD...")
    surroundings = surroundings_of(call.store(), call.id, call.namespace)
    os.chdir(surroundings.folder)
    try:
        become(call.command, surroundings.environment)
    except OSError as error:
        raise CannotRun(call.command[0], error) from None
