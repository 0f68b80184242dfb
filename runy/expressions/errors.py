"""The two ways in which an expression gives no value, and how several of them combine."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class ExpressionError(Exception):
    """The expression is wrong. `offset` is the position in its text, or 0 if that is unknown."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset

    def locate(self, offset: int) -> None:
        """Gives the error a position, unless something closer to the cause already has."""
        self.offset = self.offset or offset


class Unavailable(Exception):
    """The expression read something that isn't published yet, or (`null`) is published as null."""

    def __init__(self, *wants: str, null: bool = False) -> None:
        super().__init__(*wants)
        self.wants = wants
        self.null = null


def merge(waits: list[Unavailable]) -> Unavailable:
    if len(waits) == 1:
        return waits[0]
    wants = dict.fromkeys(want for wait in waits for want in wait.wants)
    return Unavailable(*wants, null=all(wait.null for wait in waits))


def gather(compute: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Goes on past an item that has to wait, so that a later error wins and every wait is reported."""
    results = []
    waits = []
    for item in items:
        try:
            results.append(compute(item))
        except Unavailable as wait:
            waits.append(wait.with_traceback(None))
    if waits:
        raise merge(waits)
    return results


def excerpt(text: str) -> str:
    """Source text or a key, cut to fit in a one-line message."""
    line = " ".join(text[:200].split())
    line = line if len(line) <= 60 else line[:59] + "…"
    return line if line.isprintable() else ascii(line)[1:-1]
