"""Writes a value so that it stays one piece of text at its place in a shell line."""

import re

from runy.expressions.errors import ExpressionError

# Nothing in these means anything to a shell, outside the few places that `Guarded` and `Word` know.
PLAIN = r"[A-Za-z0-9_./:@+-]+"
DIGITS = r"[0-9]+"
NOTHING = r"(?!)"
_RESERVED = "case coproc do done elif else esac fi for function if in select then time until while"


def _unsafe(where: str) -> ExpressionError:
    return ExpressionError(
        f"this value can't be quoted safely {where} in a shell line; pass it by `env` and read it as $NAME"
    )


class Place:
    def quote(self, text: str) -> str:
        raise NotImplementedError


class SingleQuoted(Place):
    def quote(self, text: str) -> str:
        return text.replace("'", "'\\''")


class Word(Place):
    """Outside quotes. `around` is the rest of the word, if a plain value can't change what that is."""

    def __init__(self, around: tuple[str, str] | None) -> None:
        self.around = around

    def quote(self, text: str) -> str:
        if self.around and re.fullmatch(PLAIN, text) and text.join(self.around) not in _RESERVED.split():
            return text
        return f"'{SingleQuoted().quote(text)}'"


def _escape(text: str, special: str) -> str:
    return text.translate({ord(letter): "\\" + letter for letter in special})


class DoubleQuoted(Place):
    def __init__(self, after_name: bool) -> None:
        # Without the break, the value would lengthen the `$NAME` before it.
        self.lead = '""' if after_name else ""

    def quote(self, text: str) -> str:
        return self.lead + _escape(text, '\\$`"')


class Comment(Place):
    def quote(self, text: str) -> str:
        return text.replace("\n", " ")


class HereDocument(Place):
    """In the body of a here-document, between the literal texts `before` and `after` on its line."""

    def __init__(self, delimiter: str, expands: bool, before: str, after: str) -> None:
        self.delimiter = delimiter
        self.expands = expands
        self.before = before.lstrip("\t")
        self.after = after

    def quote(self, text: str) -> str:
        could_start = self.before in self.delimiter
        could_end = could_start and text in self.delimiter and self.after.lstrip("\t") in self.delimiter
        # dash drops a byte where a line starts like the delimiter and goes on with a non-ASCII character.
        trips_dash = could_start and not text.isascii() and re.split(r"[^ -~]", text)[0] in self.delimiter
        if could_end or trips_dash or re.search(r"[\x00-\x1f\x7f]", text):
            raise _unsafe("in a here-document")
        return _escape(text, "\\$`") if self.expands else text


class Guarded(Place):
    """Where no quoting is sure to hold in every shell, so only a value that needs none may stand."""

    def __init__(self, where: str, harmless: str) -> None:
        self.where = where
        self.harmless = harmless

    def quote(self, text: str) -> str:
        if not re.fullmatch(self.harmless, text):
            raise _unsafe(self.where)
        return text
