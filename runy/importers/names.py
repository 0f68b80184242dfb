"""Gives imported processes names that runy allows, and spells them in expressions."""

import re
from collections.abc import Mapping

from runy.documents.model import MAX_NAME_BYTES, name_problem
from runy.importers.source import Source

# A character takes up to four bytes, and a number may follow.
_LONGEST_STEM = MAX_NAME_BYTES // 4 - 2


def allowed_names(source: Source, lines: Mapping[str, int]) -> dict[str, str]:
    """The resource name for each name in `lines`, which also says where that name stands."""
    names = {name: name for name in lines if not name_problem(name)}
    for name in lines:
        if name in names:
            continue
        cleaned = re.sub(r"[^\w.:-]+", "-", name)
        stem = cleaned.strip("-.:")[:_LONGEST_STEM] or "process"
        free, number = stem, 1
        while free in names.values():
            number += 1
            free = f"{stem}_{number}"
        names[name] = free
        source.note(lines[name], f"runy doesn't allow the name {name!r}; the process is called {free}")
    return names


def status_of(kind: str, name: str) -> str:
    """The expression that reads a resource's status."""
    dotted = re.fullmatch(r"[A-Za-z_]\w*(-[A-Za-z_]\w*)*", name, re.ASCII)
    return f"{kind}.{name}.status" if dotted else f'{kind}["{name}"].status'
