"""Lays resources out as YAML the way a person would: keys in reading order, quotes only where needed."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import yaml

Spec = dict[str, Any]

_LONGEST_LIST_ON_ONE_LINE = 70


class Document(NamedTuple):
    """One resource. A key whose value is None or an empty mapping is left out, at any depth."""

    kind: str
    name: str
    spec: Spec
    needs: Sequence[str] = ()
    each: int | str | None = None
    comment: str = ""


def optional_env_file(path: str) -> Spec:
    """Both formats run without their `.env`, as they must in a checkout that git gave none."""
    return _OnOneLine(path=path, optional=True)


def write_documents(documents: Iterable[Document]) -> str:
    return "---\n".join(map(_write, documents))


def _write(document: Document) -> str:
    keys = {
        "kind": document.kind,
        "name": document.name,
        "each": document.each,
        "needs": list(document.needs) or None,
        "spec": document.spec,
    }
    comment = "".join(f"# {line}".rstrip() + "\n" for line in _printable_lines(document.comment))
    return comment + yaml.dump(keys, Dumper=_Dumper, allow_unicode=True, width=sys.maxsize)


def _printable_lines(text: str) -> list[str]:
    return ["".join(c if c.isprintable() else " " for c in line) for line in text.strip().splitlines()]


class _OnOneLine(Spec):
    pass


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def _is_unset(value: object) -> bool:
    return all(map(_is_unset, value.values())) if isinstance(value, dict) else value is None


def _mapping(dumper: _Dumper, mapping: Spec) -> yaml.Node:
    pairs = [pair for pair in mapping.items() if not _is_unset(pair[1])]
    return dumper.represent_mapping("tag:yaml.org,2002:map", pairs, isinstance(mapping, _OnOneLine))


def _list(dumper: _Dumper, items: list[object]) -> yaml.Node:
    words = all(
        isinstance(item, _OnOneLine) or (isinstance(item, str) and not re.search(r"\$\{|\n", item))
        for item in items
    )
    short = len(str(items)) <= _LONGEST_LIST_ON_ONE_LINE
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=words and short)


def _string(dumper: _Dumper, text: str) -> yaml.Node:
    style = None
    if "\n" in text:
        style = "|"
    elif "'" in text and not re.search(r'["\\]', text) and not dumper.analyze_scalar(text).allow_block_plain:
        style = '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(dict, _mapping)
_Dumper.add_representer(_OnOneLine, _mapping)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(str, _string)
