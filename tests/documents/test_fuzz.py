"""Whatever a file holds, only documents and located diagnostics come out.

RUNY_FUZZ_SECONDS keeps each test going for that long, on further seeds.
"""

import json
import os
import re
import time
from itertools import count

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from runy import KINDS
from runy.documents.chunks import split
from runy.documents.parsing import read_settings
from runy.documents.schema import spec_fields
from tests.documents.loading import load_text

RESOURCES = """\
x-shared: &shared {A: 1}
kind: process
name: web
needs: ['${ port.web.status.value }']
each: [a, {b: 1.5}]
spec:
  cmd: |
    serve ${ each.key }
  env: [{<<: *shared}]
  health: {log: ready, interval: 5s}
  stop:
    signal: INT
--- # next
kind: port
name: web
spec: {range: [1, 2]}
"""
SETTINGS = "vars: {a: '${ b }'}\nenv_file: [a, {path: b}]\nnamespaces:\n  web: {files: [a], active: no}\n"
SIGNS = [
    *"\n\r\t :-#[]{},'\"|>&*!%?~\\\0\xa0\ufeff\u2028",
    "\n---",
    "\n...",
    "\n%YAML 1.2\n",
    "${",
    ": ",
    "<<: ",
]
KEYS = sorted({"http", "tcp", "log", "signal", "timeout", "include"}.union(*map(spec_fields, KINDS)))

pieces = st.sampled_from(SIGNS) | st.sampled_from(KEYS) | st.text(max_size=3)
edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 12), st.lists(pieces, max_size=3)), max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | pieces,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


def edited(text, changes):
    for place, removed, added in changes:
        start = place % (len(text) + 1)
        text = text[:start] + "".join(added) + text[start + removed :]
    return text


def fuzz(strategy, check):
    deadline = time.monotonic() + float(os.environ.get("RUNY_FUZZ_SECONDS", 0))
    options = settings(
        max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    for number in count():
        seed(number)(options(given(strategy)(lambda text: check(text))))()
        if time.monotonic() > deadline:
            return


def assert_located(place, text):
    assert 1 <= place.line <= len(re.findall("\r\n|\r|\n", text)) + 2
    assert place.column >= 1


def check_resources(text):
    documents, diagnostics = load_text(text)
    for document in documents:
        json.dumps(document.body, allow_nan=False)
        assert_located(document.source, text)
        assert_located(document.locate(("spec", "env", 0)), text)
    for diagnostic in diagnostics:
        assert_located(diagnostic, text)
        assert diagnostic.message.isprintable()


def check_settings(text):
    found, faults = read_settings(split(text), "runy.workspace.yaml")
    assert (found is None) == bool(faults)
    for fault in faults:
        assert_located(fault, text)


def test_a_mangled_resource_file_gives_documents_or_located_diagnostics():
    fuzz(
        edits.map(lambda changes: edited(RESOURCES, changes)) | st.lists(pieces).map("".join), check_resources
    )


def test_a_spec_of_any_shape_gives_a_document_or_located_diagnostics():
    def documents(kind):
        spec = st.dictionaries(st.sampled_from(spec_fields(kind)), values, max_size=3) | values
        others = dict.fromkeys(("needs", "each", "enabled", "name"), values)
        rest = st.fixed_dictionaries({"spec": spec}, optional=others)
        return rest.map(lambda keys: json.dumps({"kind": kind, "name": "a", **keys}))

    fuzz(st.one_of(*map(documents, KINDS)), check_resources)


def test_a_mangled_workspace_file_gives_settings_or_located_faults():
    fuzz(edits.map(lambda changes: edited(SETTINGS, changes)), check_settings)
