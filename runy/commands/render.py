"""Print each resource's condition and rendered spec as JSON.

It changes nothing.
The output holds values from the environment. It exits 1 on a diagnostic or an Error.
"""

from runy.cli.arguments import Call, Parser
from runy.cli.listing import say_problems
from runy.cli.text import print_json
from runy.control.choosing import choose
from runy.reconcile.piped import render_output
from runy.reconcile.reconciler import survey


def arguments(parser: Parser) -> None:
    parser.add_ids("only these; `active` still lists all")
    parser.add_json("what it prints in any case")


def run(call: Call) -> int:
    surveyed = survey(call.store())
    output = render_output(surveyed, choose(surveyed.ledger.record, call.ids, call.namespace))
    print_json(output)
    return say_problems(output["diagnostics"], (resource["error"] for resource in output["resources"]))
