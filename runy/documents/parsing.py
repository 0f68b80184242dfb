"""Reads the text of one document as a resource or as the workspace's settings, or says what is wrong."""

import json
import re
from typing import Any

from runy import KINDS
from runy.documents import tree
from runy.documents.chunks import Chunks, Refused, has_content
from runy.documents.model import (
    Body,
    Fault,
    Namespace,
    Rejected,
    Settings,
    digest_of,
    env_files,
    excerpt,
    name_problem,
)
from runy.documents.placement import strings_with_expressions, written_problems
from runy.documents.scalars import value_of
from runy.documents.shapes import shape_of
from runy.documents.tree import Node
from runy.documents.validation import MAX_PROBLEMS, Check, dotted
from runy.lists import as_list

_OWNER_KEY = re.compile(r"^[ \t-]*+(?i:(kind|name))\s*+:", re.MULTILINE)
_OWNER_LINE = re.compile(r"""^(kind|name): ++(["']?)([\w.:-]++)\2 *+(?: *+(?<= )#.*)?$""", re.MULTILINE)


def read_resource(chunk: str) -> Body | Rejected:
    """A document that says nothing is rejected without a fault."""
    if not has_content(chunk):
        return Rejected(None, None, ())
    aliased = 0
    try:
        top, aliased = tree.parse(chunk)
        if not _without_extensions(top, "kind, name and spec"):
            return Rejected(None, None, (), aliased)
        values, faults = _resource(top)
    except Refused as refusal:
        return _rejected(*_owner_by_lines(chunk), [refusal.fault], aliased)
    if faults:
        return _rejected(values.get("kind"), values.get("name"), faults, aliased)
    each, enabled = values.get("each"), values.get("enabled", True)
    needs = tuple(map(str.strip, as_list(values.get("needs"))))
    meaning = (values["kind"], values["name"], values["spec"], needs, enabled)
    # The order of the keys in `each` decides each.index.
    digest = digest_of(
        json.dumps([meaning, each, isinstance(each, dict) and [*each]], sort_keys=True).encode()
    )
    return Body(*meaning, each, digest, top.mark.line, top.mark.column + 1, aliased, chunk)


def _without_extensions(top: Node, example: str) -> bool:
    """Drops the `x-` keys, and tells whether any other is left."""
    if top.is_null:
        return False
    if not isinstance(top.value, dict):
        hint = (
            "; a --- at the start of a line ends a document even inside a block of text, so indent it there"
        )
        if isinstance(top.value, list):
            hint = ", not a list; put --- between documents"
        raise Refused(top.fault(f"a document must be a mapping with keys such as {example}{hint}"))
    top.value = {key: node for key, node in top.value.items() if not key.startswith("x-")}
    return bool(top.value)


def _resource(top: Node) -> tuple[dict[str, Any], list[Fault]]:
    spec_node = top.value.pop("spec", None)
    document = shape_of("document")
    values = value_of(top, document)
    if spec_node:
        top.value["spec"] = spec_node
    kind = values.get("kind")
    spec = shape_of(kind, "spec") if kind in KINDS else None
    misplaced = [key for key in values if spec and key in spec.properties]
    faults = [
        top.keys[key].fault(f"the key {key} belongs in spec; indent it under spec:") for key in misplaced
    ]
    check = Check(rendered=False).run(
        document, {key: values[key] for key in values if key not in misplaced}, ()
    )
    if spec:
        values["spec"] = {} if spec_node is None or spec_node.is_null else value_of(spec_node, spec)
        if values["spec"] or not (faults or check.problems):
            check.run(spec, values["spec"], ("spec",))
    faults += _faults(top, check)
    for path, message in written_problems(values):
        faults.append(top.find(path).fault(message))
        if len(faults) >= MAX_PROBLEMS:
            break
    return values, faults


def _faults(top: Node, check: Check) -> list[Fault]:
    return [top.find(path, path in check.about_keys).fault(message) for path, message in check.problems]


def _rejected(kind: Any, name: Any, faults: list[Fault], aliased: int) -> Rejected:
    faults.sort(key=lambda fault: (fault.line, fault.column))
    if kind not in KINDS or not isinstance(name, str) or name_problem(name):
        return Rejected(None, None, tuple(faults), aliased)
    named = (fault._replace(message=f"{kind}/{name}: {fault.message}") for fault in faults)
    return Rejected(kind, name, tuple(named), aliased)


def _owner_by_lines(chunk: str) -> tuple[str | None, str | None]:
    """The kind and name of a document that YAML can't read, unless it may hold a second resource."""
    found = {key: value for key, _, value in _OWNER_LINE.findall(chunk)}
    if len(_OWNER_KEY.findall(chunk)) != 2:
        return None, None
    return found.get("kind"), found.get("name")


def read_settings(chunks: Chunks, file: str) -> tuple[Settings | None, list[Fault]]:
    """The settings in a workspace file, or its faults, whose lines count from the top of the file."""
    filled = [(line, text) for text, line in zip(*chunks, strict=True) if has_content(text)]
    if len(filled) > 1:
        message = "the workspace file holds one document; remove this ---, and keep resources in runy.yaml"
        return None, [Fault(filled[1][0], 1, message)]
    line, text = filled[0] if filled else (0, "")
    try:
        values, faults = _settings(tree.parse(text)[0])
    except Refused as refusal:
        values, faults = {}, [refusal.fault]
    if faults:
        return None, [Fault(*fault.placed(file, line)[1:]) for fault in sorted(faults, key=lambda f: f[:2])]
    namespaces = {
        name: Namespace(name, tuple(as_list(each.get("files"))), each.get("active", True))
        for name, each in values.get("namespaces", {}).items()
    }
    files = env_files(values.get("env_file"))
    return Settings(
        values.get("vars", {}), files, values.get("follow", True), namespaces, file, line, text
    ), []


def _settings(top: Node) -> tuple[dict[str, Any], list[Fault]]:
    if not _without_extensions(top, "vars and namespaces"):
        return {}, []
    if "kind" in top.value:
        raise Refused(top.keys["kind"].fault("the workspace file holds no resources; move this to runy.yaml"))
    shape = shape_of("workspace")
    values = value_of(top, shape)
    faults = _faults(top, Check().run(shape, values, ()))
    for path, text in strings_with_expressions(values | {"vars": None}, ()):
        message = f"{dotted(path)} can't hold an expression, as only vars can here; write out {excerpt(text)}"
        faults = [top.find(path).fault(message)]
    return values, faults
