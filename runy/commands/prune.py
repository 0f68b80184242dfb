"""Clear the processes, state and ports of deleted workspaces."""

from runy.cli.arguments import Call, Parser
from runy.cli.text import harmless, print_json
from runy.control.workspaces import prune


def arguments(parser: Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only print which")
    parser.add_json()


def run(call: Call) -> int:
    roots = prune(dry=call.dry_run)
    if call.json:
        print_json(roots)
    else:
        print("".join(harmless(f"prune {root}\n") for root in roots), end="")
    return 0
