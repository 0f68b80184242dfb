"""Show the namespaces and diagnostics, or switch namespaces."""

from runy.cli.arguments import Call, Parser
from runy.cli.table import print_table
from runy.cli.text import harmless, print_json
from runy.control.actions import switch_namespaces
from runy.control.board import Board, diagnostic_line
from runy.errors import UsageError


def arguments(parser: Parser) -> None:
    parser.add_argument(
        "switch", nargs="?", choices=("on", "off", "use"), help="`use` switches all others off"
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="namespaces")
    parser.add_json()


def run(call: Call) -> int:
    store = call.store()
    if call.switch:
        if not call.names:
            raise UsageError(f"name the namespaces: runy ns {call.switch} NAME...")
        switch_namespaces(store, call.switch, call.names)
        if not call.json:
            return 0
    board = Board(store, fresh=True)
    namespaces, diagnostics = board.record["namespaces"], board.record["diagnostics"]
    if call.json:
        print_json({"root": store.root, "namespaces": namespaces, "diagnostics": diagnostics})
        return 0
    daemon = store.daemon()
    state = "down" if not board.up else f"up, daemon {daemon}" if daemon else "up, no daemon"
    print(harmless(f"{store.root} ({state})"))
    rows = [
        [
            (found["name"], None),
            ("on", "good") if found["active"] else ("off", "quiet"),
            (str(found["resources"]), None),
            (", ".join(found["files"]), None),
        ]
        for found in namespaces
    ]
    print_table(("NAMESPACE", "ACTIVE", "RESOURCES", "FILES"), rows)
    for diagnostic in diagnostics:
        print(harmless(diagnostic_line(diagnostic)))
    return 0
