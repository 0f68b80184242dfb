"""Builds the resource files of tests, and reads or waits for what their children leave behind."""

import json
import sys

import psutil
import pytest
import yaml

from tests.harness import BIN, PATIENCE, alive, eventually, full_id

SERVE = "exec sleep 1000"
READY = {"cmd": f"echo ready; {SERVE}", "health": {"log": "ready"}}
"""Settles at once, where a process with no check takes a second."""
SUCCEEDED = "${ process.build.status.exit_code === 0 }"

on_both_paths = pytest.mark.parametrize("path", [{}, {"RUNY_PORTABLE": "1"}], ids=["native", "portable"])


def document(kind, name, needs=None, **spec):
    """Its text, which can be added to another's."""
    fields = {"kind": kind, "name": name, "spec": spec, **({"needs": needs} if needs else {})}
    return yaml.safe_dump(fields, explicit_start=True, sort_keys=False, width=1 << 30)


def stack(*documents):
    return "".join(documents).removeprefix("---\n")


def port_named(name, preferred):
    return document("port", name, preferred=preferred)


def process(name, cmd=None, *, after=(), needs=(), **spec):
    """`after` names tasks that must have succeeded. With no `cmd`, it is a server that is soon healthy."""
    conditions = [*(f"${{ process.{task}.status.exit_code === 0 }}" for task in after), *needs]
    return document("process", name, conditions, **({"cmd": cmd} if cmd else READY) | spec)


def processes(**specs):
    """From each process's spec or shell line. `needs` may stand in a spec."""
    whole = {name: {"cmd": spec} if isinstance(spec, str) else spec for name, spec in specs.items()}
    return stack(*(document("process", name, **spec) for name, spec in whole.items()))


def server(name, needs=None, says="up", **spec):
    """It adds a line to NAME.runs at each start."""
    cmd = f'echo "{says}" >> {name}.runs; {READY["cmd"]}'
    return document("process", name, needs, **READY | {"cmd": cmd} | spec)


def task(name, needs=None, then="true", **spec):
    """It adds a line to NAME.runs, waits while NAME.hold exists, and then does its work."""
    cmd = f"echo run >> {name}.runs; while [ -e {name}.hold ]; do sleep 0.02; done; {then}"
    return document("process", name, needs, cmd=cmd, task=True, **spec)


def python(code, *args, **spec):
    return {"cmd": sys.executable, "args": ["-S", "-c", code, *map(str, args)], **spec}


def until_file(name):
    """A shell command that waits for a file."""
    return f"until [ -e {name} ]; do sleep 0.02; done"


def gated(name, then="true"):
    return f"{until_file(name)}; {then}"


def touch(workspace, name):
    (workspace.root / name).touch()


def hold(workspace, name):
    return workspace.write("", f"{name}.hold")


def release(workspace, name):
    (workspace.root / f"{name}.hold").unlink()
    return workspace


def runs(workspace, name):
    return workspace.lines(f"{name}.runs")


def generation(workspace, name):
    """Of the applied spec, which rises as soon as runy has decided on a new run."""
    return json.loads(workspace.file(name, "spec.json").read_text())["generation"]


def actions(workspace, verb, name):
    """The workspace journal's lines on that action."""
    return [line for line in workspace.lines(".runy/workspace.journal") if f"{verb} {full_id(name)}:" in line]


def states(workspace):
    return {row["name"]: (row["status"] or {}).get("state") for row in workspace.json("ps")}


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


def as_cron(workspace, *words, **how):
    return workspace.shell(["env", "-i", "PATH=/usr/bin:/bin", str(BIN / words[0]), *words[1:]], **how)


def finish(program):
    """The exit code, output and messages of a command that was started."""
    output, messages = program.communicate(timeout=PATIENCE)
    assert "Traceback" not in (messages or "")
    return program.returncode, output, messages
