"""Restart or stop processes, or restart the workspace.

`workspace restart` reads the files again, and takes the environment from the caller.
A stop lasts until a restart, a changed spec, `runy up ID` or `runy down`. Other kinds ignore signals.
"""

from runy.cli.arguments import Call, Parser
from runy.cli.text import say, say_all
from runy.control.actions import restart_workspace, send_signal
from runy.errors import UsageError
from runy.store.workspace import Store, is_up

_SIGNALS = ("restart", "stop")


def _signal(word: str) -> str:
    if word in _SIGNALS:
        return word
    from runy.spelling import did_you_mean

    hint = did_you_mean(word, _SIGNALS) or "; the signal comes last: runy signal ID... restart|stop"
    raise UsageError(f"there is no signal {word}{hint}")


def arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="processes, or `workspace`")
    parser.add_argument("signal", type=_signal, choices=_SIGNALS, help="the workspace takes only restart")
    parser.add_argument("--no-wait", action="store_true", help="return before it has happened")


def run(call: Call) -> int:
    store = call.store()
    if call.ids == ["workspace"]:
        return _signal_workspace(store, call)
    say_all(send_signal(store, call.ids, call.namespace, call.signal, wait=not call.no_wait)["notes"])
    return 0


def _signal_workspace(store: Store, call: Call) -> int:
    from runy.cli.listing import say_problems
    from runy.control.glance import IS_DOWN

    if call.signal == "stop":
        raise UsageError("the workspace takes only restart; `runy down` stops it")
    say_all(restart_workspace(store, wait=not call.no_wait)["notes"])
    record = store.current()
    if not is_up(record):
        say(IS_DOWN)
    return say_problems(record["diagnostics"] if record else (), ())
