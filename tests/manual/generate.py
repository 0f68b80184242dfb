"""Writes the manual's reference parts from the code and the schemas: `python -m tests.manual.generate`.

A part stands between `<!-- generated: WRITER ARGUMENT... -->` and `<!-- end -->`.
"""

import argparse
import json
import re
from pathlib import Path

from runy.cli.arguments import parser_of
from runy.cli.dispatch import command_names, load_command
from runy.documents import model
from runy.manual.blocks import outline_of
from runy.manual.pages import all_pages, topics
from runy.store.workspace import FORMAT
from runy.supervise import lifecycle
from tests.shapes import SCHEMAS

PART = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
SHARED_OPTIONS = ("help", "folders", "namespace")


def table(titles, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [titles, *rows]]
    return "\n".join([lines[0], "|---" * len(titles) + "|", *lines[1:]])


def sentence(text):
    return text[:1].upper() + text[1:]


def spelled(action):
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    if action.option_strings:
        return ", ".join(action.option_strings) + ("" if action.nargs == 0 else f" {value}")
    return value + "..." * (action.nargs in ("*", "+"))


def command(name):
    """Not argparse's own usage line, which differs between Python's versions."""
    parser = parser_of(name, load_command(name))
    flags = dict.fromkeys(parser.flags().values())
    flags = [flag for flag in flags if flag.dest not in SHARED_OPTIONS and flag.help != argparse.SUPPRESS]
    words = [f"[{spelled(a)}]" if a.nargs in ("*", "?") else spelled(a) for a in parser.positionals()]
    usage = (parser.usage or " ".join(["%(prog)s", *["[OPTION...]"] * bool(flags), *words])) % vars(parser)
    usage = re.sub(r"\n +", "\n", usage).replace(" [-C DIR] [-n NAME]", "")
    rows = [(f"`{spelled(action)}`", sentence(action.help)) for action in [*parser.positionals(), *flags]]
    parts = [f"```\n{usage}\n```", parser.description.strip()]
    return "\n\n".join(parts + [table(("argument", "meaning"), rows)] * bool(rows))


def commands():
    homes = {topic: page.name for topic, page in topics().items()}

    def row(name):
        summary = load_command(name).__doc__.partition("\n")[0].removesuffix(".")
        return f"[{name}]({homes.get(name, f'runy-{name}')}.1.md)", summary

    return table(("command", "meaning"), map(row, command_names()))


def pages():
    def row(page):
        summary = outline_of(page.markdown).summary
        return f"[{page.name}({page.section})]({Path(page.path).name})", summary

    others = [page for page in all_pages() if page.section != "1"]
    return table(("page", "meaning"), map(row, sorted(others, key=lambda page: page.section)))


def resolved(schema, file):
    """The schema with its reference followed, and the file that it then stands in."""
    if "$ref" not in schema:
        return schema, file
    name, _, pointer = schema["$ref"].partition("#")
    file = file.parent / name if name else file
    target = json.loads(file.read_text())
    for step in pointer.split("/")[1:]:
        target = target[step]
    target, file = resolved(target, file)
    return target | {key: value for key, value in schema.items() if key != "$ref"}, file


def key_rows(schema, file, above=""):
    schema, file = resolved(schema, file)
    for key, inner in schema.get("properties", {}).items():
        described, home = resolved(inner, file)
        meaning = described["description"]
        if "default" in described:
            default = json.dumps(described["default"]).strip('"')
            meaning += f" Default: `{default}`."
        if key in schema.get("required", ()) and schema["required"] != list(schema["properties"]):
            meaning += " Required."
        yield above + key, meaning
        if key != "status":
            yield from key_rows(described, home, f"{above}{key}.")
    for branch in filter(None, [*schema.get("anyOf", ()), schema.get("items")]):
        yield from key_rows(branch, file, above)
    if isinstance(schema.get("additionalProperties"), dict):
        yield from key_rows(schema["additionalProperties"], file, f"{above}NAME.")


def keys(name, part=None):
    rows = dict(key_rows({"$ref": f"{name}.json" + (f"#/$defs/{part}" if part else "")}, SCHEMAS / "any"))
    return table(("key", "meaning"), ((f"`{key}`", meaning) for key, meaning in rows.items()))


def limits():
    return table(
        ("limit", "value"),
        [
            ("A file", f"{model.MAX_FILE_BYTES >> 20} MiB"),
            ("Resources in a workspace", f"{model.MAX_RESOURCES:,}"),
            ("Levels of nesting", f"{model.MAX_DEPTH}"),
            ("Nodes, with aliases expanded", f"{model.MAX_NODES:,}"),
            ("A name", f"{model.MAX_NAME_BYTES} bytes"),
        ],
    )


def version():
    return f"This page describes format {FORMAT}."


def diagram():
    lines = ["```mermaid", "stateDiagram-v2", f"    [*] --> {lifecycle.Phase.IDLE}"]
    for phase, steps in lifecycle.TABLE.items():
        arrows = {}
        for event, (after, effects) in steps.items():
            if after != phase:
                arrows.setdefault((after, effects), []).append(event)
        for (after, effects), events in arrows.items():
            label = " / ".join(filter(None, (", ".join(events), ", ".join(effects))))
            lines.append(f"    {phase} --> {after}: {label}")
    shown = [(f"`{phase}`", f"`{lifecycle.published_state(phase)}`") for phase in lifecycle.Phase]
    renamed = [(phase, state) for phase, state in shown if phase != state]
    return "\n".join([*lines, "```", "", table(("phase", "published as"), renamed)])


WRITERS = {writer.__name__: writer for writer in (command, commands, pages, keys, limits, version, diagram)}


def regenerated(markdown):
    def fill(part):
        writer, *arguments = part[2].split()
        return f"{part[1]}\n{WRITERS[writer](*arguments)}\n\n{part[3]}"

    return PART.sub(fill, markdown)


if __name__ == "__main__":
    for page in all_pages():
        if (text := regenerated(page.markdown)) != page.markdown:
            Path(page.path).write_text(text)
            print("wrote", page.path)
