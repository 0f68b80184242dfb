"""Turns a value into the plain JSON data that leaves the language, and refuses what may not arrive."""

from typing import Any

from runy.expressions.coercion import number_flaw
from runy.expressions.errors import ExpressionError, gather
from runy.expressions.limits import Budget, check_size, deeper
from runy.expressions.members import data_entries
from runy.expressions.numerals import to_text
from runy.expressions.values import Absent, FlawedText, Function, Value


class Arrival:
    """One result on its way out. Its size is added up over all its parts."""

    __slots__ = ("budget", "size")

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.size = 0

    def data(self, value: Value, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, (int, float)):
            return self._number(value)
        if isinstance(value, Absent):
            raise value.blame
        if isinstance(value, Function):
            raise value.misuse()
        inner = deeper(depth)
        if isinstance(value, list):
            self.budget.spend(2 * len(value) + 4)
            self._grow(len(value))
            return gather(lambda item: self.data(item, inner), value)
        entries = data_entries(value, self.budget)
        return dict(gather(lambda entry: (self.text(entry[0]), self.data(entry[1], inner)), entries))

    def text(self, text: str) -> str:
        if isinstance(text, FlawedText):
            raise text.flaw.blame
        try:
            self._grow(len(text) if text.isascii() else len(text.encode()))
        except UnicodeEncodeError:
            raise ExpressionError(
                "the text holds half a character (a lone surrogate, or a byte that isn't UTF-8); "
                "check where it is cut and where it comes from"
            ) from None
        if "\0" in text:
            raise ExpressionError("the text holds a NUL character, which no program can be given; remove it")
        return text

    def _number(self, number: float) -> float:
        flaw = number_flaw(number)
        if flaw:
            raise flaw.blame
        text = to_text(number)
        self._grow(len(text))
        return float(text) if "." in text or "e" in text else int(text)

    def _grow(self, size: int) -> None:
        self.size += size
        check_size(self.size)
