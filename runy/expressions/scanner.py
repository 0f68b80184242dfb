"""Cuts an expression into tokens, one at a time, since only the parser knows where the expression ends."""

import re

from runy.expressions.errors import ExpressionError, excerpt
from runy.expressions.limits import MAX_LENGTH, Budget
from runy.expressions.numerals import parse_number
from runy.expressions.utf16 import from_units

_TOKEN = re.compile(
    r"\s*(?:(?P<name>(?!\d)[\w$]+)"
    r"|(?P<number>0[xXoObB]\w*|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?)"
    r"|(?P<sign>\.\.\.|[=!]==?|[<>]=|=>|&&|\|\||\?\?|\?\.(?!\d)|\*\*|\+\+|--|<<|>>|/[/*]|\S)"
    r"|(?P<end>))"
)
_RESOURCE_NAME = r"(\??\.)\s*(\w[\w-]*)"
_PLAIN_RUN = {"'": r"[^'\\\n\r]*", '"': r'[^"\\\n\r]*', "`": r"(?:[^`\\$]++|\$(?!\{))*"}
_ESCAPE = r"(?s)\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]+)\}|(0(?![0-9])|\r\n|[^xu0-9]))"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_LINE_ENDS = ("\n", "\r", "\r\n", "\u2028", "\u2029")


class Scanner:
    """Stands on one token: `kind` is name, number, sign or end, and `token` is `text[start:end]`."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.taken = 0
        self.look(position)
        self._limit = self.start + MAX_LENGTH

    def look(self, position: int) -> None:
        found = _TOKEN.match(self.text, position)
        assert found and found.lastgroup
        self.taken_to = position
        self.kind = found.lastgroup
        self.start, self.end = found.span(self.kind)
        self.token = found[self.kind]

    def move_to(self, position: int) -> None:
        self._check_length(position)
        self.taken += 1
        self.look(position)

    def _check_length(self, position: int) -> None:
        if position > self._limit:
            raise ExpressionError(
                f"the expression passes the limit of {MAX_LENGTH:,} characters; move parts of it to vars",
                self._limit - MAX_LENGTH,
            )

    def take(self) -> str:
        token = self.token
        self.move_to(self.end)
        return token

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.move_to(self.end)
        return True

    def match(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.start, self._limit + 1)

    def resource_name(self) -> re.Match[str] | None:
        """`.my-api` or `?.2nd` from here, if it is there; elsewhere those would be several tokens."""
        return self.match(_RESOURCE_NAME)

    def number(self) -> float:
        token, start = self.token, self.start
        number = parse_number(token.replace("_", ""))
        misplaced = r"^0[\d_]|(?<![\da-fA-F])_|_(?![\da-fA-F])"
        if number != number or re.search(misplaced, token):
            raise ExpressionError(
                f"{excerpt(token)} isn't a valid number; put it in quotes if it is text", start
            )
        self.take()
        return number

    def characters(self, quote: str, position: int) -> tuple[str, int]:
        """A string's text from `position`, and where it stops: at its quote, or at a `${` in backticks."""
        plain_run = re.compile(_PLAIN_RUN[quote])
        pieces = []
        while True:
            self._check_length(position)
            plain = plain_run.match(self.text, position, self._limit + 2)
            assert plain
            pieces.append(plain[0].replace("\r\n", "\n").replace("\r", "\n"))
            position = plain.end()
            self._check_length(position)
            if self.text.startswith((quote, "${"), position):
                return from_units("".join(pieces), Budget()), position
            if not self.text.startswith("\\", position):
                raise ExpressionError(f"this string is never closed; add the closing {quote}", self.start)
            piece, position = self._escape(position)
            pieces.append(piece)

    def _escape(self, position: int) -> tuple[str, int]:
        found = re.compile(_ESCAPE).match(self.text, position)
        if found and found[4]:
            return "" if found[4] in _LINE_ENDS else _ESCAPED.get(found[4], found[4]), found.end()
        if found and (code := int(found[1] or found[2] or found[3], 16)) <= 0x10FFFF:
            return chr(code), found.end()
        shown = excerpt(self.text[position : position + 2])
        raise ExpressionError(f"{shown} doesn't start a valid escape; write \\\\ for a backslash", position)
