"""Print the changes of conditions and statuses as JSON lines."""

import json
import select as polling
import sys

from runy.cli.arguments import Call, Parser
from runy.cli.text import say
from runy.control.board import Board
from runy.store.events import EventReader
from runy.store.ids import select

_POLL_MS = 20


def arguments(parser: Parser) -> None:
    parser.add_ids("only of these")
    parser.add_argument("-f", "--follow", action="store_true", help="go on printing what is added")
    parser.add_json("what it prints in any case")


def run(call: Call) -> int:
    store = call.store()
    ids = set(select(call.ids, Board(store).ids, call.namespace)) if call.ids else None
    start = f"{call.namespace}/" if call.namespace and not call.ids else ""
    reader = EventReader(store, from_now=False)
    reader_gone = polling.poll()
    reader_gone.register(sys.stdout, 0)
    while True:
        events = [e for e in reader.read() if e["id"].startswith(start) and (ids is None or e["id"] in ids)]
        if reader.skipped:
            say("skipped events that came faster than they were read")
        print("".join(json.dumps(event) + "\n" for event in events), end="", flush=True)
        if not call.follow or reader_gone.poll(_POLL_MS):
            return 0
