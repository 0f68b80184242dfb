"""Resolves `extends` between the processes of one file."""

from runy.importers.compose.sections import Section
from runy.spelling import did_you_mean


def process_sections(listed: Section) -> dict[str, Section]:
    """Each process with all that it inherits. A base that has no command is left out."""
    sections = {name: listed.section(name) for name in listed.names()}
    bases = {name: base for name, section in sections.items() if (base := section.word("extends"))}
    done: set[str] = set()
    for name in bases:
        chain = [name]
        while chain[-1] in bases and chain[-1] not in done:
            heir, base = sections[chain[-1]], bases[chain[-1]]
            if base not in sections:
                raise heir.error(
                    "extends", f"names {base}, which is not a process{did_you_mean(base, sections)}"
                )
            if base in chain:
                raise heir.error("extends", f"goes in a circle: {' -> '.join([*chain, base])}")
            chain.append(base)
        for link in reversed(chain[:-1]):
            sections[link].inherit(sections[bases[link]])
            done.add(link)
    for base in dict.fromkeys(bases.values()):
        if not sections[base].has("command") and not sections[base].has("entrypoint"):
            listed.note(base, "has no command, so it appears only in the processes that extend it")
            template = sections.pop(base)
            template.skip(*template.names())
    return sections
