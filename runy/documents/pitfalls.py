"""Names the cause and the fix when YAML refuses or misreads what people commonly type."""

import re
import unicodedata
from typing import Any

from runy.documents.chunks import line_and_column
from runy.documents.model import Fault

_QUOTE_IT = 'quote the whole value, as in "${ … }"'

# Besides what YAML forbids, the three characters that it takes for line breaks and editors don't.
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_BLANK = "[\xa0\u1680\u2000-\u200b\u200e\u200f\u202f\u205f\u2060\u3000\ufeff]"
_BLANK_AS_SPACE = re.compile(rf"(?:^ *+-?|:)({_BLANK})|({_BLANK})(?:$|#)", re.MULTILINE)
_CURLY_QUOTED = re.compile("[\u201c\u201e].*[\u201c\u201d]|\u2018.*\u2019")
_QUOTED_OR_EXPRESSION = re.compile(r"""(?:^|[:-] |[\[{,]) *+(?:"(?>(?:\\.|[^"\\]++)*)"|'[^']*+')|(\$\{)""")
_CONFLICT = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)
_BAD_MARKER = re.compile(r"^(?:-{2}|-{4,}+|---[^-\s].*|[\u2013\u2014][-\u2013\u2014]*+) *$", re.MULTILINE)
_TAB_INDENT = re.compile(r" *+-? *+\t")
_TIGHT_COLON = re.compile(r" *+(?:- )?[\w.-]++:\S")

_FIXES = {
    "mapping values are not allowed": "check the indentation, and quote a value that holds ': '",
    "cannot start any token": "quote a value that starts with @, ` or %",
    "scanning an alias": "quote a value that starts with *",
    "scanning an anchor": "quote a value that starts with &",
    "a tag": "quote a value that starts with !",
    "escape": "between double quotes a backslash is written \\\\; single quotes need no escapes",
    "hexdecimal": "between double quotes a backslash is written \\\\; single quotes need no escapes",
    "scanning a quoted scalar": "close the quote that opens here",
    "scanning a block scalar": "start the text on the line below | or >, or quote the value",
    "could not find expected ':'": "write key: value, or indent this line if it continues the one above",
    "flow sequence": "close this [ with ], put commas between the items, and quote items that hold brackets",
    "flow mapping": "close this { with }, put commas between entries, and quote values that hold brackets",
}
_ABOUT_THE_OPENING = ("quoted scalar", "simple key", "flow sequence", "flow mapping")


def forbidden_character(chunk: str) -> Fault | None:
    found = _FORBIDDEN.search(chunk)
    if not found:
        return None
    fix = "save the file as UTF-8" if found[0] == "\0" else f'delete it, or write "\\u{ord(found[0]):04X}"'
    return Fault(*line_and_column(chunk, found.start()), f"YAML can't hold {_named(found[0])}; {fix}")


def misread(text: str, rest_of_line: str) -> str | None:
    """Why an unquoted scalar is probably not what was meant, if it isn't."""
    if "${" in text and text.count("{") > text.count("}"):
        after = rest_of_line.lstrip()
        if after.startswith(":"):
            return f"YAML takes the ': ' in this expression for the end of a key; {_QUOTE_IT}"
        if after.startswith("#") and "}" in after:
            return f"YAML takes the ' #' in this expression for a comment; {_QUOTE_IT}"
    if text.isascii():
        return None
    if blank := _BLANK_AS_SPACE.search(text):
        return _not_a_space(blank)
    if _CURLY_QUOTED.fullmatch(text):
        return 'YAML takes curly quotes for part of the text; type straight ones (")'
    return None


def explain(error: Any, text: str) -> Fault:
    """The fault behind one of PyYAML's marked errors."""
    if found := _CONFLICT.search(text):
        return Fault(
            *line_and_column(text, found.start()), "this is a git conflict marker; resolve the merge"
        )
    if found := _BLANK_AS_SPACE.search(text):
        return Fault(*line_and_column(text, found.start(found.lastindex or 0)), _not_a_space(found))
    lines = text.split("\n")
    said = f"{error.problem} {error.context or ''}".strip()
    mark = error.problem_mark
    if fault := _unquoted_expression(lines[mark.line], mark):
        return fault
    if error.context_mark and "escape" not in said and any(words in said for words in _ABOUT_THE_OPENING):
        mark = error.context_mark
    line = lines[mark.line]
    above = lines[mark.line - 1] if mark.line else ""
    if line.startswith("```"):
        return Fault(mark.line, 1, "this is a Markdown code fence, not YAML; delete the line")
    if _BAD_MARKER.match(line):
        return Fault(mark.line, 1, "documents are separated by a line with exactly three hyphens: ---")
    if "tab character" in said or _TAB_INDENT.match(line) or line[mark.column :].startswith("\t"):
        return Fault(mark.line, mark.column + 1, "YAML doesn't allow a tab here; indent with spaces")
    for number, suspect in ((mark.line, line), (mark.line - 1, above)):
        if ("':'" in said or "mapping values" in said) and (found := _TIGHT_COLON.match(suspect)):
            return Fault(number, found.end(), "YAML needs a space after a key's colon; add one")
    fix = next((fix for words, fix in _FIXES.items() if words in said), "check the indentation")
    if line[: mark.column].rstrip().endswith(("'", '"', "]", "}")):
        fix = "a value ends at its closing quote or bracket, so quote all of it, with the other quotes inside"
    return Fault(mark.line, mark.column + 1, f"invalid YAML: {said}; {fix}")


def _unquoted_expression(line: str, mark: Any) -> Fault | None:
    for found in _QUOTED_OR_EXPRESSION.finditer(line):
        if found[1] and found.start() <= mark.column:
            return Fault(
                mark.line, found.start() + 1, f"YAML can't read this expression as it is; {_QUOTE_IT}"
            )
    return None


def _not_a_space(found: re.Match[str]) -> str:
    return f"YAML doesn't take {_named(found[1] or found[2])} for a space; replace it with a plain one"


def _named(character: str) -> str:
    name = unicodedata.name(character, "control character").lower()
    return f"the {name} U+{ord(character):04X}"
