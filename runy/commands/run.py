"""Run a task or a command, with what it needs.

`runy run ID` runs the task again and streams its output. `runy run [ID...] -- CMD...` brings the resources
up, waits until they have settled, and runs the command. Either exits with the code of what it ran, and then
stops what no `up` and no other `run` wants.
"""

import shlex

from runy.cli.arguments import Call, Parser
from runy.cli.command import run_to_its_end
from runy.cli.interruption import Interruption
from runy.cli.journals import Journals, Printer
from runy.cli.progress import Progress, settle_showing_progress
from runy.cli.text import complain, say_all
from runy.control.actions import hold, release
from runy.control.board import Board
from runy.control.choosing import choose_process
from runy.control.surroundings import surroundings_of
from runy.control.task_run import Begun, TaskRun
from runy.control.waiting import Wait
from runy.errors import RunyError, UsageError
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
    if call.command and call.command[0].startswith("-"):
        like = call.like or (call.ids[0] if call.ids else "ID")
        raise UsageError(
            "a task takes no arguments, and what follows `--` is a whole command: "
            f"runy run --as {like} -- PROGRAM {shlex.join(call.command)}"
        )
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
    id = choose_process(Board(store, fresh=True).record, call.ids[0], call.namespace)
    task = TaskRun(store.resource(id))
    journals = Journals(store, Printer("raw", lambda line: task.covers(line.time)))
    journals.include([id], 0)
    say_all(hold(store, [id], None, again=True)["notes"])
    board = Board(store, follow=True)
    begun = Begun(board, task)
    Progress(begun.needs, lines=True, only_unsettled=True).accompany(Wait(board, [begun]), call.timeout)

    def goes_on() -> bool:
        task.catch_up()
        return not task.ended

    journals.follow(goes_on)
    if task.status["exit_code"] is None:
        raise RunyError(f"{id} was stopped before it had finished")
    if task.status["error"]:
        complain(f"{id}: {task.status['error']}")
    return int(task.status["exit_code"])


def _run_command(store: Store, call: Call, interruption: Interruption) -> int:
    assert call.command
    patterns, like = list(call.ids), None
    if call.like:
        board = Board(store, fresh=True)
        like = choose_process(board.record, call.like, call.namespace)
        patterns += [id for id in board.row(like).render["reads"] if patterns and id in board.ids]
    reply = hold(store, patterns, call.namespace, again=False)
    say_all(reply["notes"])
    settle_showing_progress(Board(store, follow=True), reply["ids"], call.timeout)
    place = surroundings_of(store, like, None) if like else None
    folder, environment = (place.folder, place.environment) if place else (None, None)
    return run_to_its_end(call.command, folder, environment, interruption)
