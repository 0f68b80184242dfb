"""Reads a Procfile the way foreman and honcho do, with Heroku's meaning for `release`."""

import re
from typing import NamedTuple

from runy.importers.names import allowed_names, status_of
from runy.importers.output import Document, Spec, optional_env_file
from runy.importers.source import DOTENV, Source
from runy.importers.text import Expression, as_shell_line

_ENTRY = re.compile(r"([A-Za-z0-9_-]+):\s*(\S.*)")
_RELEASE = "release"
_FIRST_PORT = 5000
_PORT_STEP = 100
_LAST_PORT = 65535


class _Entry(NamedTuple):
    line: int
    command: str


def read_procfile(source: Source) -> list[Document]:
    entries = _entries(source)
    names = allowed_names(source, {name: entry.line for name, entry in entries.items()})
    _note_differences(source, entries)
    first_port = _first_port(source)
    env_file = [optional_env_file(DOTENV)] if source.beside(DOTENV) else None
    released = [str(Expression(f"{status_of('process', _RELEASE)}.exit_code === 0"))]

    documents = []
    for index, (written, entry) in enumerate(entries.items()):
        name = names[written]
        spec: Spec = {"cmd": as_shell_line([entry.command]), "env_file": env_file, "env": {}}
        if name == _RELEASE:
            spec["task"] = True if len(entries) == 1 else None
        # A program may read PORT though its command line doesn't show it, so each one gets its port.
        if name != _RELEASE or re.search(r"\$\{?PORT\b", entry.command):
            port = first_port + index * _PORT_STEP
            if port > _LAST_PORT:
                source.note(
                    entry.line, f"{name} would get port {port}, which is too high; it gets a free one"
                )
            documents.append(Document("port", name, {"preferred": port if port <= _LAST_PORT else None}))
            spec["env"] = {"PORT": str(Expression(f"{status_of('port', name)}.value"))}
        needs = released if _RELEASE in entries and name != _RELEASE else []
        documents.append(Document("process", name, spec, needs))
    return documents


def _entries(source: Source) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    for line, text in enumerate(source.text.split("\n"), start=1):
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        match = _ENTRY.fullmatch(text.rstrip())
        if not match:
            source.note(
                line,
                "left out, as foreman and honcho leave it out: a process is NAME: COMMAND on one line, "
                "not indented, with only letters, digits, _ and - in its name",
            )
        elif match[1] in entries:
            raise source.error(line, f"{match[1]} is already on line {entries[match[1]].line}; rename one")
        else:
            entries[match[1]] = _Entry(line, match[2])
    if not entries:
        raise source.error(0, "no process found; a Procfile has lines such as `web: bin/server`")
    return entries


def _first_port(source: Source) -> int:
    written = source.dotenv.get("PORT", "").strip()
    if not written:
        return _FIRST_PORT
    if not re.fullmatch(r"[0-9]{1,5}", written) or not 0 < int(written) <= _LAST_PORT:
        source.note(0, f"PORT in {DOTENV} is not a port number, so the ports count from {_FIRST_PORT}")
        return _FIRST_PORT
    source.note(0, f"the ports count from PORT in {DOTENV} as it is now; to move one, edit its `preferred`")
    return int(written)


def _note_differences(source: Source, entries: dict[str, _Entry]) -> None:
    if len(entries.keys() - {_RELEASE}) > 1:
        source.note(
            0, "foreman and honcho stop everything when one process exits; runy keeps the rest running"
        )
    if source.beside(".foreman"):
        source.note(
            0, "the options in .foreman are not carried over; a formation is `each`, a port `preferred`"
        )
    for name, entry in entries.items():
        if name == _RELEASE and len(entries) > 1:
            source.note(
                entry.line, "release runs first, as on Heroku: the others start once it has succeeded"
            )
        if variable := re.search(r"\$\{?(PS|HONCHO_PROCESS_NAME|DYNO)\b", entry.command):
            source.note(entry.line, f"runy doesn't set {variable[1]}; a process finds its id in RUNY_ID")
