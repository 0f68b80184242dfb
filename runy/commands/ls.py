"""List this user's workspaces, with their ports."""

from __future__ import annotations

import sys

from runy.cli.arguments import Call, Parser
from runy.cli.table import print_table
from runy.cli.text import from_home, harmless, print_json, say
from runy.control.workspaces import list_workspaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.cli.table import Cell
    from runy.store.records import WorkspaceListing

_TONES = {"up": "good", "down": "quiet", "gone": "bad"}


def arguments(parser: Parser) -> None:
    parser.add_json()


def run(call: Call) -> int:
    found = list_workspaces()
    if call.json:
        print_json(found)
    else:
        print_table(("ROOT", "STATE", "RUNNING", "PORTS"), [_cells(workspace) for workspace in found])
        if any(workspace["state"] == "gone" for workspace in found):
            say("`runy prune` clears what is left of those that are gone")
    return 0


def _cells(workspace: WorkspaceListing) -> list[Cell]:
    root = from_home(workspace["root"]) if sys.stdout.isatty() else workspace["root"]
    ports = (
        f"{id.replace('/port/', '/').removeprefix('default/')} {port}"
        for id, port in workspace["ports"].items()
    )
    return [
        (harmless(root), None),
        (workspace["state"], _TONES[workspace["state"]]),
        (str(workspace["running"]), None),
        (", ".join(ports), None),
    ]
