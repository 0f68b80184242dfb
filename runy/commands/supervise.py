"""Start a keeper for each process that is due to run and has none.

It returns once they have started. What is due is decided by runy-reconcile.
"""

import os
import sys
from contextlib import suppress

from runy.cli.arguments import Call, Parser
from runy.cli.text import say
from runy.errors import RunyError, UsageError
from runy.pacing import Pace
from runy.store.ids import select
from runy.store.resource import ResourceFiles
from runy.store.workspace import refuse_newer
from runy.supervise.background import exit_code_of
from runy.supervise.nursery import start_keepers

_START_TIMEOUT = 30.0


def arguments(parser: Parser) -> None:
    parser.add_ids("processes; `-` reads lines that end in an id, as runy-reconcile prints them")
    parser.add_argument("--all", action="store_true", help="every process that is due")
    parser.add_argument(
        "--foreground", action="store_true", help="keep one process here, with its output and exit code"
    )


def run(call: Call) -> int:
    if call.all == bool(call.ids):
        raise UsageError("name the processes, or give `-` or --all")
    lines = map(os.fsdecode, sys.stdin.buffer) if "-" in call.ids else ()
    piped = [words[-1] for line in lines if (words := line.split())]
    named = [pattern for pattern in call.ids if pattern != "-"]
    store = call.store()
    record = store.current()
    refuse_newer(f"{store.home}/format.json")
    if record is None:
        if named:
            raise RunyError("nothing has been applied here yet; run runy-reconcile first")
        return 0
    applied = set(store.ids_in("applied"))
    known = dict.fromkeys([*record["resources"], *applied])
    # A piped line may well be about a resource that has just been removed.
    patterns = [*named, *(word for word in piped if word.count("/") != 2 or word in known)]
    ids = known if call.all else select(patterns, known, call.namespace)
    processes = [files for files in map(store.resource, ids) if files.is_process and files.id in applied]
    if call.foreground:
        if len(ids) != 1 or not store.resource(next(iter(ids))).is_process:
            raise UsageError("--foreground takes one process")
        return _keep_here(store.resource(next(iter(ids))), record["epoch"])
    before = {files: files.status() for files in processes}
    keepers = start_keepers(processes, record["epoch"])
    pace = Pace(_START_TIMEOUT)
    for pid, files in keepers.items():
        while files.status() == before[files] and exit_code_of(pid) is None:
            pace.pause(f"the keeper of {files.id}")
    return 0


def _keep_here(files: ResourceFiles, epoch: str) -> int:
    """The keeper is a child even so, because it has to lead a session of its own."""
    from signal import SIGTERM

    from runy.cli.interruption import Interruption
    from runy.cli.journals import Journals, Printer

    journals = Journals(files.store, Printer("raw"))
    journals.include([files.id], 0)
    interruption = Interruption()
    if keeper := files.keeper():
        raise RunyError(f"{files.id} already has a keeper (pid {keeper})")
    pid = next(iter(start_keepers([files], epoch)), None)
    if pid is None:
        say(f"{files.id} is not due to run")
        return 0
    interruption.on_signal = lambda number: os.kill(pid, SIGTERM)
    if interruption.signal:
        os.kill(pid, SIGTERM)
    try:
        journals.follow(lambda: exit_code_of(pid) is None)
    finally:
        interruption.on_signal = lambda number: None
        if exit_code_of(pid) is None:
            os.kill(pid, SIGTERM)
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)
    return int((files.status() or {}).get("exit_code") or 0)
