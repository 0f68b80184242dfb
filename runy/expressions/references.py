"""Finds what an expression reads from the scope, without evaluating it."""

from collections.abc import Iterator

from runy.expressions import tree
from runy.expressions.tree import Link, Node


def chains(top: Node) -> Iterator[tuple[tree.Root, list[Link]]]:
    """Each root in the order written, with the members that are read from it before any method call."""
    ahead: list[tuple[Node, list[Link]]] = [(top, [])]
    while ahead:
        node, links = ahead.pop()
        if isinstance(node, tree.Root):
            calls = (index for index, link in enumerate(links) if link.arguments is not None)
            yield node, links[: next(calls, None)]
            continue
        children: list[tuple[Node, list[Link]]] = [(child, []) for child in node.children()]
        if isinstance(node, tree.Chain):
            # In `(port.web).status` the chain goes on outside the parentheses.
            children[0] = (node.head, node.links + links)
        ahead += reversed(children)


def stands_alone(top: Node) -> bool:
    """Whether the node uses no parameter of an arrow function around it."""
    ahead: list[tuple[Node, frozenset[str]]] = [(top, frozenset())]
    while ahead:
        node, bound = ahead.pop()
        if isinstance(node, tree.Parameter) and node.name not in bound:
            return False
        if isinstance(node, tree.Arrow):
            bound = bound.union(*([names] if isinstance(names, str) else names for names in node.patterns))
        ahead += ((child, bound) for child in node.children())
    return True
