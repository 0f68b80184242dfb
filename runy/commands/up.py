"""Start the workspace, or some resources with all that they read.

It starts the daemon if none runs, tries failed processes again, and returns once what can start has.
A slow checkout goes on in the background after three seconds.
"""

import sys

from runy.cli.arguments import Call, Parser
from runy.cli.text import say, say_all
from runy.control.actions import await_effects, bring_up, take_down
from runy.store.workspace import Store, is_up

_WORTH_SHOWING = ("diagnostic:", "error:", "fixed:")


def arguments(parser: Parser) -> None:
    parser.add_ids("only these, and what they read; also starts a stopped or idle process")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("-w", "--wait", action="store_true", help="return when all has settled, or won't")
    how.add_argument(
        "-f", "--foreground", action="store_true", help="stream the journals; go down on Ctrl-C or TERM"
    )
    parser.add_timeout()
    parser.hints = dict.fromkeys(("-d", "--detach"), "; the stack runs in the background by default")


def run(call: Call) -> int:
    store = call.store()
    if call.foreground:
        return _in_foreground(store, call)
    reply = bring_up(store, call.ids, call.namespace)
    say_all(reply["notes"])
    from runy.cli.listing import listing_lines, say_problems
    from runy.control.board import Board

    if call.wait:
        from runy.cli.progress import settle_showing_progress

        settle_showing_progress(Board(store, follow=True), reply["ids"], call.timeout)
    else:
        await_effects(store, reply)
    board = Board(store)
    wanted = [row for row in board.rows() if row.render["wanted"]]
    errors = [row.render["error"] for row in wanted]
    if not sys.stderr.isatty():
        return say_problems(board.record["diagnostics"], errors)
    print("\n".join(listing_lines(sys.stderr, board, (row.id for row in wanted))), file=sys.stderr)
    return say_problems(board.record["diagnostics"], ()) or int(any(errors))


def _in_foreground(store: Store, call: Call) -> int:
    from runy.cli.interruption import Interruption
    from runy.cli.journals import Journals, Printer
    from runy.control.board import Board
    from runy.store.journal_reader import WORKSPACE

    printer = Printer("text", lambda line: line.id != WORKSPACE or line.text.startswith(_WORTH_SHOWING))
    journals = Journals(store, printer)
    journals.include([WORKSPACE, *(id for id in store.ids_with_folders() if "/process/" in id)], 0)
    interruption = Interruption()
    say_all(bring_up(store, call.ids, call.namespace)["notes"])
    try:
        board = Board(store, follow=True)
        urls: dict[str, str] = {}

        def goes_on() -> bool:
            board.refresh()
            printer.print(journals.include((id for id in board.ids if "/process/" in id), None))
            for row in board.rows(id for id in board.ids if "/port/" in id):
                if row.status and urls.get(row.id) != row.status["url"]:
                    urls[row.id] = row.status["url"]
                    say(f"{row.id}: {urls[row.id]}")
            return board.up and not interruption.signal

        journals.follow(goes_on)
    finally:
        if is_up(store.current()):
            take_down(store)
    journals.print_more()
    return 0
