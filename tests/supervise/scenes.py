"""What the tests of keepers share: resources written from Python, and children that tell what they see."""

import json
import sys

import psutil
import pytest

from tests.harness import alive, eventually

on_both_paths = pytest.mark.parametrize("path", [{}, {"RUNY_PORTABLE": "1"}], ids=["native", "portable"])

FOREVER = "exec sleep 600"


def processes(**specs):
    """A resource file, from each process's spec or shell line. `needs` may stand in a spec."""
    documents = []
    for name, spec in specs.items():
        spec = {"cmd": spec} if isinstance(spec, str) else dict(spec)
        needs = spec.pop("needs", [])
        documents.append(json.dumps({"kind": "process", "name": name, "needs": needs, "spec": spec}))
    return "\n---\n".join(documents) + "\n"


def python(code, *args, **spec):
    return {"cmd": sys.executable, "args": ["-S", "-c", code, *map(str, args)], **spec}


def until_file(name):
    """A shell command that waits for a file."""
    return f"until [ -e {name} ]; do sleep 0.02; done"


def touch(workspace, name):
    (workspace.root / name).touch()


def published(workspace, name, **expected):
    """Waits for these values in `status.json`, which costs no command."""

    def reached():
        status = json.loads(workspace.file(name, "status.json").read_text())
        assert {key: status[key] for key in expected} == expected, status
        return status

    return eventually(reached)


def journalled(workspace, name, text):
    """Waits for a text in the journal's latest segment, and returns the segment."""

    def reached():
        journal = workspace.file(name, "journal").read_text(errors="replace")
        assert text in journal
        return journal

    return eventually(reached)


def lines_of(workspace, name, count):
    """Waits until a file that children append to has so many lines."""
    return eventually(lambda: len(lines := workspace.lines(name)) >= count and lines)


def pids_in(workspace, name, count):
    return [int(line) for line in lines_of(workspace, name, count)]


def living(pids):
    return [pid for pid in pids if alive(pid)]


def kill(pid):
    psutil.Process(pid).kill()
    eventually(lambda: not alive(pid))
