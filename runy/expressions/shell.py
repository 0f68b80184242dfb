"""Follows the quotes and substitutions of a /bin/sh line, to tell what place each expression stands in.

It reads only what dash and bash read alike. At anything else it stops, and every later place is guarded.
"""

import re
from collections.abc import Sequence

from runy.expressions import quoting
from runy.expressions.quoting import DIGITS, NOTHING, PLAIN, Guarded, Place

# Stands for an expression in the line. It can't be mistaken, since a text with a NUL never renders.
_HOLE = "\0"
_BREAKS = " \t\n;&|<>()"
_WORD_END = r"(?=[ \t\n;&|<>()]|\Z)"
_DELIMITER = r"""<<(-?)[ \t]*(?:([\w.-]+)|\\([\w.-]+)|'([\w.-]+)'|"([\w.-]+)")""" + _WORD_END
_PLAIN_AROUND = r"([\w=:/.,@+-]*+)\0([\w:/.,@+-]*+)(?=[ \t\n;&|)]|\Z)"
# bash evaluates what follows these as arithmetic or expands it twice, even in quotes.
_BASH_ONLY = r"\(\(|=\(|\)#|>&(?![ \t]*(?:[0-9]+|-)" + _WORD_END + ")"
_BASH_ONLY_WORD = r"\[\[|\{?\w++\[(?![\w!^.:-]*+\])"
_GUARDS = {
    "`": ("inside backticks", DIGITS),
    "$((": ("inside $((…))", DIGITS),
    "${": ("inside the shell's ${…}", DIGITS),
    "${:-": ("inside the shell's ${…}", PLAIN),
    "<<": ("inside a substitution in a here-document", DIGITS),
}


class _Unsure(Exception):
    """From here on, shells differ on where quotes open and close. The argument is the syntax at fault."""


class _Level:
    """An open quote or substitution; the line itself is the one with no opener."""

    def __init__(self, opener: str, guard: tuple[str, str] | None) -> None:
        self.opener = opener
        self.guard = guard
        self.parentheses = 0


class _Document:
    def __init__(self, found: re.Match[str]) -> None:
        self.strips_tabs = bool(found[1])
        self.expands = bool(found[2])
        self.delimiter = found[2] or found[3] or found[4] or found[5]


def places(pieces: Sequence[str]) -> list[Place]:
    """The place of each expression that stands between two of these literal pieces."""
    reader = _Reader(_HOLE.join(piece.replace(_HOLE, " ") for piece in pieces))
    try:
        reader.read()
    except _Unsure as unsure:
        reader.guard_until(len(reader.line), f"after {unsure}")
    return reader.places


class _Reader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.position = 0
        self.places: list[Place] = []
        self.levels = [_Level("", None)]
        self.word_start = 0
        self.name_end = -1
        self.documents: list[_Document] = []

    def match(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.line, self.position)

    def open(self, opener: str, length: int) -> None:
        guard = self.levels[-1].guard
        if not guard or guard[1] == PLAIN:
            guard = _GUARDS.get(opener, guard)
        self.levels.append(_Level(opener, guard))
        self.position += length

    def close(self, length: int = 1) -> None:
        self.levels.pop()
        self.position += length

    def read(self) -> None:
        while self.position < len(self.line):
            letter = self.line[self.position]
            opener = self.levels[-1].opener
            if letter == "\n" and self.documents and len(self.levels) > 1 + (opener == "<<"):
                raise _Unsure("a quote or substitution that runs over a line of a here-document")
            if letter == _HOLE:
                self.places.append(self.place())
                self.position += 1
            elif opener in ("", "$("):
                self.in_command(letter)
            elif opener == "<<":
                self.in_document(letter)
            elif opener == "$((":
                self.in_arithmetic(letter)
            elif letter == {"${": "}", "${:-": "}"}.get(opener, opener):
                self.close()
            elif opener == "'":
                self.position += 1
            elif opener == "`":
                self.position += 2 if self.match(r"\\[^\0]") else 1
            elif opener != '"' and letter in "'\"":
                self.quote_in_braces(letter)
            else:
                self.in_text(letter)

    def place(self) -> Place:
        level = self.levels[-1]
        after_name = self.position == self.name_end
        if level.opener == "<<":
            document = self.documents[0]
            if after_name:
                return Guarded("right after a $NAME", NOTHING)
            before = self.line[max(self.position - 200, 0) : self.position]
            after = self.line[self.position + 1 : self.position + 200]
            before, after = re.split("[\n\0]", before)[-1], re.split("[\n\0]", after)[0]
            return quoting.HereDocument(document.delimiter, document.expands, before, after)
        if level.guard:
            return self.guarded(*level.guard)
        if level.opener == "'":
            return quoting.SingleQuoted()
        if level.opener == '"':
            return quoting.DoubleQuoted(after_name)
        near = self.position - self.word_start < 200
        word = re.compile(_PLAIN_AROUND).match(self.line, self.word_start) if near else None
        return quoting.Word((word[1], word[2]) if word and word.end(1) == self.position else None)

    def guarded(self, where: str, harmless: str) -> Place:
        """Even digits would lengthen a `$NAME` before them, or be the descriptor of a `>` after them."""
        before = self.line[max(self.position - 200, 0) : self.position]
        joins = re.search(r"\$\{?\w*\Z", before) or (
            self.match(r"\0[<>]") and self.levels[-1].opener != "$(("
        )
        return Guarded(where, NOTHING if joins else harmless)

    def guard_until(self, end: int, where: str) -> None:
        while (hole := self.line.find(_HOLE, self.position, end)) >= 0:
            self.position = hole
            self.places.append(self.guarded(where, DIGITS))
            self.position += 1
        self.position = end

    def in_text(self, letter: str) -> None:
        """Reads what is special both outside quotes and inside double quotes."""
        if letter == "\\":
            if self.match(r"\\\n") and self.line[self.position - 1] not in " \t":
                raise _Unsure("a \\ that continues a word on the next line")
            self.guard_until(self.position + 2, "after a backslash")
        elif letter == "`":
            self.open("`", 1)
        elif letter != "$":
            self.position += 1
        elif self.match(r"\$\["):
            raise _Unsure("$[")
        elif default := self.match(r"\$\{\w+:?[-=+?]"):
            self.open("${:-", len(default[0]))
        elif opening := self.match(r"\$(?:\(\(?|\{)"):
            self.open(opening[0], len(opening[0]))
            if opening[0] == "$(":
                self.word_start = self.position
        else:
            name = self.match(r"\$(?:\$|\w*)")
            assert name
            self.position = self.name_end = name.end()

    def quote_in_braces(self, letter: str) -> None:
        # In "${X:-'}" the shells disagree on whether the ' opens a quote.
        if letter == "'" and (
            self.levels[-2].opener not in ("", "$(") or self.line[self.position - 1] == "$"
        ):
            raise _Unsure("a ' inside ${…}")
        self.open(letter, 1)

    def in_arithmetic(self, letter: str) -> None:
        level = self.levels[-1]
        if letter == ")" and not level.parentheses and self.match(r"\)\)"):
            self.close(2)
            return
        level.parentheses += (letter == "(") - (letter == ")")
        if letter in "'\"#" or level.parentheses < 0:
            raise _Unsure("a $(( that isn't plain arithmetic")
        self.in_text(letter)

    def in_command(self, letter: str) -> None:
        level = self.levels[-1]
        starts_word = self.position == self.word_start
        if odd := self.match(_BASH_ONLY) or (starts_word and self.match(_BASH_ONLY_WORD)):
            raise _Unsure(odd[0][-2:])
        if starts_word and level.opener and self.match("case" + _WORD_END):
            raise _Unsure("a case inside $(…)")
        if starts_word and letter == "#":
            comment = self.match(r"[^\n]*")
            assert comment
            self.places += [quoting.Comment()] * comment[0].count(_HOLE)
            self.position = comment.end()
        elif letter in "'\"":
            self.open(letter, 1)
        elif self.match(r"\$'"):
            # dash ends this at the first ', and bash at the first that no backslash escapes.
            string = self.match(r"\$'(?>(?:[^'\\]++|\\[^'\0])*)'")
            if not string:
                raise _Unsure("$'…'")
            self.guard_until(string.end(), "inside $'…'")
        elif letter == ")" and level.opener and not level.parentheses:
            self.close()
        elif letter in _BREAKS:
            level.parentheses += (letter == "(") - (letter == ")")
            self.word_break(letter)
        else:
            continues = starts_word and self.match(r"\\\n")
            self.in_text(letter)
            if continues:
                self.word_start = self.position

    def word_break(self, letter: str) -> None:
        if self.match("<<<"):
            self.position += 3
        elif self.match("<<"):
            found = self.match(_DELIMITER)
            if not found or len(self.levels) > 1:
                raise _Unsure("a here-document that is nested or has an unusual delimiter")
            self.documents.append(_Document(found))
            self.position = found.end()
        elif letter == "\n" and self.documents:
            self.open("<<", 0)
        else:
            self.position += 1
        self.word_start = self.position

    def in_document(self, letter: str) -> None:
        document = self.documents[0]
        tabs = r"\t*" if document.strips_tabs else ""
        if letter == "\n" and (last := self.match(rf"\n{tabs}{re.escape(document.delimiter)}(?=\n|\Z)")):
            del self.documents[0]
            self.close(len(last[0]))
        elif not document.expands:
            self.position += 1
        elif self.match(r"\\\n") and self.line[self.position - 1] != " ":
            raise _Unsure("a \\ that continues a line of a here-document")
        else:
            self.in_text(letter)
