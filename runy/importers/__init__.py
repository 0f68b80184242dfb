"""Turns a Procfile or a process-compose file into runy documents."""

import os
import re
from typing import NamedTuple

from runy.importers.compose.project import read_project
from runy.importers.output import write_documents
from runy.importers.procfile import read_procfile
from runy.importers.source import Source


class Conversion(NamedTuple):
    """The documents to save as `runy.yaml` beside the source, and what is missing or different in them."""

    text: str
    notes: list[str]


def convert(path: str) -> Conversion:
    """Raises RunyError if the file can't be read, or is in neither format."""
    source = Source(path)
    read = read_project if _is_process_compose(source) else read_procfile
    documents = read(source)
    if any(document.kind == "process" and document.spec.get("tty") is None for document in documents):
        source.note(0, "runy gives each process a terminal; set `tty: false` on any that should have pipes")
    return Conversion(write_documents(documents), source.notes())


def _is_process_compose(source: Source) -> bool:
    name = os.path.basename(source.path).lower()
    if name.endswith((".yaml", ".yml", ".json")):
        return True
    return "procfile" not in name and re.search(r"^processes\s*:", source.text, re.MULTILINE) is not None
