"""List this user's workspaces, with their ports."""

from runy.cli.arguments import Call, Parser
from runy.cli.table import print_table
from runy.cli.text import harmless, print_json
from runy.control.workspaces import list_workspaces

_TONES = {"up": "good", "down": "quiet", "gone": "bad"}


def arguments(parser: Parser) -> None:
    parser.add_json()


def run(call: Call) -> int:
    found = list_workspaces()
    if call.json:
        print_json(found)
        return 0
    rows = [
        [
            (harmless(each["root"]), None),
            (each["state"], _TONES[each["state"]]),
            (str(each["running"]), None),
            (
                ", ".join(
                    f"{id.replace('/port/', '/').removeprefix('default/')} {port}"
                    for id, port in each["ports"].items()
                ),
                None,
            ),
        ]
        for each in found
    ]
    print_table(("ROOT", "STATE", "RUNNING", "PORTS"), rows)
    return 0
