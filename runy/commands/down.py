"""Stop everything, the daemon too.

To stop one process, use `runy signal ID stop`.
Readers stop before what they read. It works with broken or deleted files.
"""

import os

from runy.cli.arguments import Call, Parser
from runy.control.actions import take_down
from runy.errors import RunyError
from runy.store.workspace import Store


def arguments(parser: Parser) -> None:
    parser.surplus_hint = "; down stops everything. Did you mean `runy signal {} stop`?"


def run(call: Call) -> int:
    try:
        store = call.store()
    except RunyError:
        # Its files and its `.runy/` may be gone, while the state folder still knows this root.
        store = Store(os.path.realpath("."))
        if not os.path.exists(store.state):
            raise
    take_down(store)
    return 0
