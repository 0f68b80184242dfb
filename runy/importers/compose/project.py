"""Reads the top of a process-compose file, and puts its processes together as documents."""

import os

from runy.documents.model import MAX_RESOURCES
from runy.importers.compose.dependencies import read_dependencies, resource_name
from runy.importers.compose.expansion import Expansion
from runy.importers.compose.inheritance import process_sections
from runy.importers.compose.process import LOG_ADVICE, Shared, read_environment, read_process, read_variables
from runy.importers.compose.sections import Section, top_section
from runy.importers.compose.shell import Shell
from runy.importers.names import allowed_names
from runy.importers.output import Document
from runy.importers.source import DOTENV, Source
from runy.store.journal import MAX_LINES

_ADVICE = {
    **LOG_ADVICE,
    **dict.fromkeys(("log_level", "log_format"), "runy's own messages are in `runy logs workspace`"),
    "extends": "import that file too, and merge the results by hand",
    "env_cmds": 'set each variable in the command that reads it: export NAME="$(command)"',
    "mcp_server": "runy has no such server",
}


def read_project(source: Source) -> list[Document]:
    top = top_section(source)
    listed = top.section("processes")
    if not listed.names():
        hint = (
            "; `services` belongs to Docker Compose, which can't be imported" if top.has("services") else ""
        )
        raise source.error(listed.line, f"no process found under `processes`{hint}")
    top.skip("version", "name", "is_strict", "is_tui_disabled", "ordered_shutdown")
    top.leave_out(_ADVICE)
    _note_override_file(source)

    shared = _shared(top)
    sections = process_sections(listed)
    names = allowed_names(source, {name: section.line for name, section in sections.items()})
    processes = {name: read_process(section, name, names[name], shared) for name, section in sections.items()}
    for process in processes.values():
        if isinstance(process.replicas, int) and process.replicas > MAX_RESOURCES:
            raise process.section.error("replicas", f"is more than runy's {MAX_RESOURCES:,} resources")
    dependencies = read_dependencies(processes, extends=top.has("extends"))
    documents = [
        Document(
            kind="process",
            name=resource_name(process),
            spec={**process.spec, "task": process.name in dependencies.tasks or None},
            needs=dependencies.needs[process.name],
            each=process.replicas,
            comment=_comment(process.section),
        )
        for process in processes.values()
    ]
    top.note_unread()
    if source.dotenv:
        source.note(
            0, f"a variable that is set both in {DOTENV} and in your shell now gets the value in {DOTENV}"
        )
    return documents


def _shared(top: Section) -> Shared:
    expansion = Expansion(top.source, reads_environment=not top.flag("disable_env_expansion"))
    shell, default = top.section("shell"), Shell()
    shell.leave_out(dict.fromkeys(("elevated_shell_command", "elevated_shell_argument"), "sudo is used"))
    max_lines = expansion.number(top, "log_length")
    return Shared(
        shell=Shell(
            shell.word("shell_command") or default.program, shell.word("shell_argument") or default.argument
        ),
        expansion=expansion,
        variables=read_variables(top),
        environment=read_environment(top),
        max_lines=None if max_lines == MAX_LINES else max_lines,
    )


def _note_override_file(source: Source) -> None:
    stem = os.path.splitext(os.path.basename(source.path))[0]
    for name in (f"{stem}.override.yml", f"{stem}.override.yaml"):
        if source.beside(name):
            source.note(0, f"{name} is not merged in; carry its changes over by hand")


def _comment(process: Section) -> str:
    description = process.scalar("description")
    lines = [description.text.strip()] if description else []
    for namespace in process.scalars("namespace"):
        if namespace.text not in ("", "default"):
            lines.append(f"Namespace in process-compose: {namespace.text}")
            process.source.note(
                0,
                f"the namespace {namespace.text} is kept only as a comment; to switch its processes "
                f"together, move them to {namespace.text}.runy.yaml and read across files through `ns`",
            )
    return "\n".join(lines)
