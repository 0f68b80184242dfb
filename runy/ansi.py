"""Makes a child's output safe to show: colours may stay, no other escape code or control does."""

import re

_CONTROL = (
    r"(\x1b\[[0-9;:]{0,64}m)"
    r"|\x1b\[[0-?]*[ -/]*[@-~]?"
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)


def plain(text: str) -> str:
    return text if text.isprintable() else re.sub(_CONTROL, "", text)


def shown_line(line: str, *, colour: bool) -> str:
    """What a terminal would be left showing: of a line that `\\r` rewrote, its last form."""
    if line.isprintable():
        return line
    if "\r" in line:
        line = next((part for part in reversed(line.split("\r")) if plain(part).strip()), "")
    if not colour:
        return plain(line)
    line = re.sub(_CONTROL, lambda found: found[1] or "", line)
    return f"{line}\x1b[0m" if "\x1b" in line else line
