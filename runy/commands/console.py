"""Watch and steer the workspace in a terminal UI.

`?` lists the keys. Quitting stops nothing.
"""

import os
import sys

from runy.cli.arguments import Call, Parser
from runy.errors import UsageError


def arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="the resource or namespace to select at start")


def run(call: Call) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise UsageError("the console needs a terminal; `runy ps` and `runy logs -f` print the same as text")
    from runy.console.scene import Scene

    scene = Scene(call.store())
    selected = scene.node_named(call.id, call.namespace)
    from runy.console.app import Console

    # The screen then gets its turn sooner while a thread renders a large workspace.
    sys.setswitchinterval(0.001)
    console = Console(scene, selected)
    console.run()
    return console.return_code or 0
