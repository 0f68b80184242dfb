"""Print the changes of conditions and statuses as JSON lines."""

import json

from runy.cli.arguments import Call, Parser
from runy.cli.audience import pause_while_read
from runy.cli.text import say
from runy.control.board import Board
from runy.control.choosing import choose
from runy.store.events import EventReader

_POLL_SECONDS = 0.02


def arguments(parser: Parser) -> None:
    parser.add_ids("only of these")
    parser.add_argument("-f", "--follow", action="store_true", help="go on printing what is added")
    parser.add_json("what it prints in any case")


def run(call: Call) -> int:
    store = call.store()
    chosen = set(choose(Board(store).record, call.ids, call.namespace)) if call.ids or call.namespace else ()
    start = f"{call.namespace}/" if call.namespace and not call.ids else ""
    reader = EventReader(store, from_now=False)
    while True:
        events = [
            e for e in reader.read() if e["id"].startswith(start) and (not call.ids or e["id"] in chosen)
        ]
        if reader.skipped:
            say("skipped events that were dropped before they were read")
        print("".join(json.dumps(event) + "\n" for event in events), end="", flush=True)
        if not call.follow:
            return 0
        pause_while_read(_POLL_SECONDS)
