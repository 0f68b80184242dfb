"""Run a task, or a command, with what it needs; then stop what nobody else wants.

`runy run ID` runs the task again and streams its output. `runy run [ID...] -- CMD...` brings the resources
up, waits until they have settled, and runs the command. Either exits with the code of what it ran.
"""

import os
import signal
import subprocess

from runy.cli.arguments import Call, Parser
from runy.cli.interruption import Interruption
from runy.cli.journals import Journals, Printer
from runy.cli.programs import CannotRun
from runy.cli.progress import wait_showing_progress
from runy.cli.text import complain
from runy.control.actions import hold, release
from runy.control.board import Board
from runy.control.waiting import Wait
from runy.errors import RunyError, UsageError
from runy.store.ids import select_one
from runy.store.resource import kind_of
from runy.store.workspace import Store


def arguments(parser: Parser) -> None:
    parser.takes_command = True
    parser.usage = (
        "%(prog)s [--timeout DURATION] ID\n       %(prog)s [--timeout DURATION] [--as ID] [ID...] -- CMD..."
    )
    parser.add_ids("the task; or before `--`, what to bring up (default: everything)")
    parser.add_argument(
        "--as", dest="like", metavar="ID", help="run the command in this process's environment and folder"
    )
    parser.add_timeout()


def _interrupt(number: int) -> None:
    raise KeyboardInterrupt


def run(call: Call) -> int:
    if not call.command and (call.command is not None or call.like or len(call.ids) != 1):
        raise UsageError("name one task, or give a command after `--`")
    store = call.store()
    interruption = Interruption()
    interruption.on_signal = _interrupt
    try:
        return _run_command(store, call, interruption) if call.command else _run_task(store, call)
    except KeyboardInterrupt:
        return 128 + interruption.signal
    finally:
        interruption.on_signal = lambda number: None
        release(store)


def _run_task(store: Store, call: Call) -> int:
    id = select_one(call.ids[0], Board(store, fresh=True).ids, call.namespace)
    if kind_of(id) != "process":
        raise UsageError(f"{id} is a {kind_of(id)}; only a process can be run")
    files = store.resource(id)
    journals = Journals(store, Printer("raw"))
    journals.include([id], 0)
    hold(store, [id], None, again=True)
    wait = Wait(store, [id], fresh_look=False)
    wait.minds_diagnostics = False
    wait.has_arrived = lambda row: id not in wait.board.record["starts"]
    wait.run(call.timeout or None)
    applied = files.spec()
    generation = applied["generation"] if applied else 0
    outcome: dict[str, int | None] = {}

    def goes_on() -> bool:
        status = files.live_status()
        if status is None:
            return files.spec() is not None
        outcome["code"] = status["exit_code"]
        return status["generation"] < generation or status["state"] in ("running", "stopping")

    journals.follow(goes_on)
    status = files.live_status()
    if status and status["error"]:
        complain(f"{id}: {status['error']}")
    code = outcome.get("code")
    if code is None:
        raise RunyError(f"{id} was stopped before it had finished")
    return code


def _run_command(store: Store, call: Call, interruption: Interruption) -> int:
    assert call.command
    patterns = list(call.ids)
    if call.like:
        board = Board(store, fresh=True)
        like = select_one(call.like, board.ids, call.namespace)
        patterns += board.row(like).render["reads"] if patterns else []
    ids = hold(store, patterns, call.namespace, again=False)["ids"]
    wait_showing_progress(Wait(store, ids, fresh_look=False), call.timeout)
    folder = environment = None
    if call.like:
        from runy.control.surroundings import surroundings_of

        folder, _, environment = surroundings_of(store, like, None)
    try:
        child = subprocess.Popen(call.command, cwd=folder, env=environment, close_fds=False)
    except OSError as error:
        raise CannotRun(call.command[0], error) from None

    def pass_on(number: int) -> None:
        # A terminal sends Ctrl-C to the command itself, and a second one would tell it to hurry.
        if number != signal.SIGINT or not _has_terminal():
            child.send_signal(number)

    interruption.on_signal = pass_on
    code = child.wait()
    return code if code >= 0 else 128 - code


def _has_terminal() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
