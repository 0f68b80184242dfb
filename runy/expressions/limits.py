"""The bounds on an expression's size, depth, time and memory."""

from runy.expressions.errors import ExpressionError

MAX_LENGTH = 10_000
MAX_DEPTH = 64
MAX_SIZE = 1 << 20
MAX_STEPS = 500_000
CHARACTERS_PER_STEP = 32


def too_deep(offset: int = 0) -> ExpressionError:
    return ExpressionError(f"this passes the limit of {MAX_DEPTH} levels of nesting; flatten it", offset)


def deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise too_deep()
    return depth + 1


def check_size(size: float) -> None:
    if size > MAX_SIZE:
        raise ExpressionError("the value passes the limit of 1 MiB; keep large data in a file")


class Budget:
    """The work that one render may still do. Whatever is allocated is paid for, so it bounds memory too."""

    __slots__ = ("steps",)

    def __init__(self) -> None:
        self.steps = MAX_STEPS

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise ExpressionError(f"evaluation passes the limit of {MAX_STEPS:,} steps; work on less data")

    def read(self, characters: int) -> None:
        self.spend(characters // CHARACTERS_PER_STEP)

    def write(self, characters: int) -> None:
        """Pays for a string before it is built."""
        check_size(characters)
        self.read(characters)
