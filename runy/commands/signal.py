"""Restart or stop processes, or have the workspace read its files and the environment again.

A stop lasts until a restart, a changed spec, `runy up ID` or `runy down`. Other kinds ignore signals.
"""

from runy.cli.arguments import Call, Parser
from runy.cli.text import say
from runy.control.actions import restart_workspace, send_signal
from runy.errors import UsageError
from runy.store.workspace import is_up


def arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="processes, or `workspace`")
    parser.add_argument("signal", choices=("restart", "stop"), help="the workspace takes only restart")
    parser.add_argument("--no-wait", action="store_true", help="return before it has happened")


def run(call: Call) -> int:
    store = call.store()
    if call.ids != ["workspace"]:
        notes = send_signal(store, call.ids, call.namespace, call.signal, wait=not call.no_wait)["notes"]
    elif call.signal == "stop":
        raise UsageError("the workspace takes only restart; `runy down` stops it")
    else:
        notes = restart_workspace(store, wait=not call.no_wait)["notes"]
        notes += [] if is_up(store.current()) else ["the workspace is down; `runy up` starts it"]
    for note in notes:
        say(note)
    if call.ids != ["workspace"]:
        return 0
    from runy.cli.listing import say_problems

    record = store.current()
    return say_problems(record["diagnostics"] if record else (), ())
