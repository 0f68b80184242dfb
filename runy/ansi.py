"""Makes a child's output safe to show: colours may stay, no other escape code or control does."""

import re

RESET = "\x1b[0m"
_CONTROL = (
    r"(\x1b\[[0-9;:]{0,64}m)"
    r"|\x1b\[[0-?]*[ -/]*[@-~]?"
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
_TO_LINE_START = r"\r|\x1b\[[01]?G"
_ERASE = r"\x1b\[[02]?K"


def plain(text: str) -> str:
    return text if text.isprintable() else re.sub(_CONTROL, "", text)


def shown_line(line: str, *, colour: bool) -> str:
    """What a terminal would be left showing: of a line that `\\r` rewrote, its last form."""
    if line.isprintable():
        return line
    forms = re.split(_TO_LINE_START, line)
    if len(forms) > 1:
        line = next((form for form in reversed(forms) if plain(form).strip() or re.match(_ERASE, form)), "")
    if not colour:
        return plain(line)
    line = re.sub(_CONTROL, lambda found: found[1] or "", line)
    return line + RESET if "\x1b" in line else line


def colours_in(shown: str) -> str:
    """The codes that bring a terminal to the colours in force at the end of a shown text."""
    return "".join(re.findall(_CONTROL, shown.rpartition(RESET)[2]))
