"""Print a process's own variables, for `eval` or direnv.

These are the ones from its `env` and from env files. Its `needs` don't have to hold.
"""

import shlex
import sys

from runy.cli.arguments import Call, Parser
from runy.cli.text import print_json, say
from runy.control.surroundings import surroundings_of


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a process")
    parser.add_json()


def run(call: Call) -> int:
    own = surroundings_of(call.store(), call.id, call.namespace).own
    if call.json:
        print_json(own)
        return 0
    for name, value in own.items():
        if name.isascii() and name.isidentifier():
            line = f"unset {name}\n" if value is None else f"export {name}={shlex.quote(value)}\n"
            sys.stdout.buffer.write(line.encode(errors="surrogateescape"))
        else:
            say(f"left out {name!r}, which no shell takes as a name; --json has it")
    return 0
