"""Render and apply until nothing more can be resolved now.

It prints `VERB ID` for each action, and nothing when there was none. It is safe beside a daemon or another
run, and it never undoes `runy down` unless it is given --up.
"""

from __future__ import annotations

import sys

from runy.cli.arguments import Call, Parser
from runy.cli.listing import say_problems
from runy.cli.text import say
from runy.control.ending import prepare
from runy.control.passes import serve_as_daemon
from runy.errors import RunyError, UsageError
from runy.store.workspace import Store, is_up
from runy.supervise.nursery import nursery_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from runy.reconcile.ledger import Action
    from runy.reconcile.reconciler import WantAll


def arguments(parser: Parser) -> None:
    parser.add_argument("input", nargs="?", choices=("-",), metavar="-", help="apply the one render on stdin")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="print the next actions, and change nothing")
    mode.add_argument("--no-start", action="store_true", help="start no keeper; runy-supervise can")
    mode.add_argument("--wait", action="store_true", help="go on until all has settled, or won't")
    mode.add_argument("--watch", action="store_true", help="be the daemon, until `runy down`, TERM or Ctrl-C")
    parser.add_argument("--up", action="store_true", help="want everything again, also after `runy down`")
    parser.add_timeout()


def _report(action: Action) -> None:
    try:
        print(action.verb, action.id, flush=True)
    except BrokenPipeError:
        return  # The work goes on without an audience.


def run(call: Call) -> int:
    store = call.store()
    want_all: WantAll = "now" if call.up else "at first"
    if call.input and (call.watch or call.wait):
        raise UsageError("`-` applies one render, so it goes with neither --watch nor --wait")
    if call.watch:
        prepare(store)
        if not serve_as_daemon(store, _report, want_all):
            raise RunyError(f"a daemon already follows this workspace (pid {store.daemon()})")
        return 0
    if call.dry_run:
        return _apply(store, call, want_all, None)
    prepare(store)
    with nursery_for(store, wanted=not call.no_start) as start_keeper:
        return _apply(store, call, want_all, start_keeper)


def _apply(store: Store, call: Call, want_all: WantAll, start_keeper: Callable[[str], None] | None) -> int:
    from runy.reconcile.once import reconcile_once
    from runy.reconcile.piped import PipedRender
    from runy.reconcile.reconciler import Reconciler

    # All of the input comes first: the program that writes it may still be reading the caches.
    piped = PipedRender(sys.stdin.buffer.read(), store.root) if call.input else None
    reconciler = Reconciler(store, start_keeper, dry=call.dry_run)
    reconciler.want_all, reconciler.piped = want_all, piped
    reconcile_once(reconciler, _report, wait=start_keeper is not None)
    ledger = reconciler.ledger
    if not is_up(ledger.record):
        if sys.stderr.isatty():
            say("the workspace is down, so nothing is started; `runy up` or --up wants everything again")
        return 0
    if call.wait:
        _wait(store, call, lambda: reconcile_once(reconciler, _report))
        return 0
    renders = (entry.render for entry in ledger.entries.values())
    return say_problems(ledger.record["diagnostics"], (r["error"] for r in renders if r and r["wanted"]))


def _wait(store: Store, call: Call, run_passes: Callable[[], None]) -> None:
    from runy.control.board import Board
    from runy.control.goals import NoDiagnostics, Settled
    from runy.control.waiting import Wait

    board = Board(store, follow=True)
    goals = [NoDiagnostics(board), Settled(board, [])]
    Wait(board, goals, until_quiet=True, run_passes=None if store.daemon() else run_passes).run(call.timeout)
