"""Show what reads what.

In the tree, each resource stands above those that it reads.
"""

import json
from collections.abc import Iterator

from runy.cli.arguments import Call, Parser
from runy.cli.text import print_json
from runy.control.board import Board
from runy.control.choosing import choose
from runy.render.graph import closure

_DEEPEST = 20
"""A longer chain goes on in a tree of its own, or the indentation would outgrow the output."""


def arguments(parser: Parser) -> None:
    parser.add_ids("only these, and what they read")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--dot", action="store_true", help="print it for Graphviz")
    form.add_argument("--json", action="store_true", help="print JSON")


def run(call: Call) -> int:
    board = Board(call.store(), fresh=True)
    reads = {row.id: row.render["reads"] for row in board.rows()}
    named = choose(board.record, call.ids, call.namespace)
    shown = closure(named, lambda id: reads.get(id, ()))
    reads = {id: others for id, others in reads.items() if id in shown}
    if call.json:
        print_json([{"id": id, "reads": others} for id, others in reads.items()])
    else:
        read = {other for others in reads.values() for other in others}
        tops = sorted(named, key=read.__contains__)
        for line in _dot(reads) if call.dot else _trees(tops, reads):
            print(line)
    return 0


def _dot(reads: dict[str, list[str]]) -> Iterator[str]:
    yield "digraph runy {"
    yield "  rankdir=LR;"
    for id, others in reads.items():
        name = json.dumps(id, ensure_ascii=False)
        yield f"  {name} [shape={'box' if '/process/' in id else 'ellipse'}];"
        yield from (f"  {name} -> {json.dumps(other, ensure_ascii=False)};" for other in others)
    yield "}"


def _trees(tops: list[str], reads: dict[str, list[str]]) -> Iterator[str]:
    drawn: set[str] = set()
    roots = tops[::-1]
    while roots:
        root = roots.pop()
        pending = [] if root in drawn else [(root, "", "")]
        while pending:
            id, branch, indent = pending.pop()
            others = reads.get(id, [])
            if id not in reads:
                yield f"{branch}{id} (missing, or not active)"
            elif others and (id in drawn or len(indent) >= 3 * _DEEPEST):
                yield f"{branch}{id} (see {'above' if id in drawn else 'below'})"
                roots.append(id)
            else:
                yield f"{branch}{id}"
                drawn.add(id)
                for index, other in enumerate(reversed(others)):
                    pending.append(
                        (other, indent + ("├─ " if index else "└─ "), indent + ("│  " if index else "   "))
                    )
