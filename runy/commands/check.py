"""Report every problem that shows with nothing started.

It looks at namespaces that are off too.
"""

from runy.cli.arguments import Call, Parser
from runy.cli.text import harmless, print_json, say
from runy.control.board import diagnostic_line
from runy.reconcile.reconciler import survey


def arguments(parser: Parser) -> None:
    parser.add_json()


def run(call: Call) -> int:
    ledger = survey(call.store(), every_namespace=True).ledger
    diagnostics = ledger.record["diagnostics"]
    renders = {id: ledger.entry(id).render for id in ledger.record["resources"]}
    errors = {id: render["error"] for id, render in renders.items() if render and render["error"]}
    if call.json:
        print_json(
            {"diagnostics": diagnostics, "errors": [{"id": id, "error": text} for id, text in errors.items()]}
        )
    elif diagnostics or errors:
        own = (text for text in errors.values() if not text.startswith("its document"))
        print(harmless("\n".join([*map(diagnostic_line, diagnostics), *own])))
    else:
        say(f"{len(renders)} resource{'s' * (len(renders) != 1)}, no problems")
    return 1 if diagnostics or errors else 0
