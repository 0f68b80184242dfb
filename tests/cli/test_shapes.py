"""What runy writes and prints fits the schemas that it ships."""

import json
import shutil

import pytest
from jsonschema import Draft202012Validator

from runy import KINDS
from tests.harness import eventually
from tests.shapes import SCHEMAS, check

EVERYTHING = """
kind: port
name: web
spec: {preferred: PORT}
---
kind: folder
name: data
spec: {path: data, files: {a.conf: text}}
---
kind: worktree
name: other
spec: {path: ../other, branch: other}
---
kind: watcher
name: sources
spec: {include: "*.txt"}
---
kind: process
name: web
spec:
  cmd: echo ready; exec sleep 1000
  env: {URL: "${ port.web.status.url }", HOME: null}
  health: {log: ready}
---
kind: process
name: build
spec: {cmd: echo no luck; exit 3}
---
kind: process
name: blocked
needs: ${ process.build.status.exit_code === 0 }
spec: {cmd: sleep 1000}
---
kind: process
name: misspelled
spec: {cmd: "echo ${ port.wbe.status.value }"}
---
kind: proces
name: broken
"""


def test_all_that_a_workspace_stores_and_prints_fits_its_schema(workspaces, port):
    workspace, deleted = workspaces("work"), workspaces("deleted")
    seen = set()

    def fits(name, *values, **how):
        assert values, name
        seen.add(name)
        for value in values:
            check(name, value, **how)

    def lines(*words):
        return [json.loads(line) for line in workspace.runy(*words).stdout.splitlines()]

    deleted.write("kind: port\nname: web").runy("reconcile")
    shutil.rmtree(deleted.root)
    workspace.git("init")
    workspace.git("commit", "--allow-empty", "-m", "first")
    workspace.write(EVERYTHING.replace("PORT", str(port)))
    workspace.write("kind: port\nname: spare", "spare.runy.yaml").up(code=1)
    workspace.until("web", healthy=True)
    workspace.until("build", state="failed")
    workspace.until("worktree/other", branch="other")
    workspace.runy("ns", "off", "spare")

    for command in (
        "render",
        "ps",
        "ns",
        "why blocked",
        "why web",
        "check",
        "graph",
        "ls",
        "prune",
        "env web",
    ):
        printed = workspace.json(*command.split(), code=None)
        assert printed
        fits(f"output/{command.split()[0]}", printed)
    fits("output/logs", *lines("logs", "--json", "web", "workspace"))
    store = workspace.root / ".runy"
    for file in store.rglob("*.json"):
        fits(f"store/{file.stem}", json.loads(file.read_text()), kind=file.parent.parent.name)
    assert {file.parent.parent.name for file in store.rglob("status.json")} == set(KINDS)

    workspace.runy("down")
    fits("store/workspace", json.loads(workspace.read(".runy/workspace.json")))
    fits("output/ps", workspace.json("ps"))
    events = lines("events")
    fits("store/event", *events)
    assert {event["type"] for event in events} == {"condition", "status", "removed"}
    assert seen == {f"{file.parent.name}/{file.stem}" for file in SCHEMAS.glob("*/*.json")}


def test_each_file_of_a_running_process_is_written_again_after_it_was_damaged(workspace):
    workspace.write("kind: process\nname: web\nspec: {cmd: sleep 1000}").up()
    files = [workspace.file("web", f"{name}.json") for name in ("render", "spec", "status", "detail")]
    for file in files:
        file.write_text('"garbage"')

    def mended():
        for file in files:
            check(f"store/{file.stem}", json.loads(file.read_text()))
        return True

    eventually(mended)


def test_each_schema_is_valid_json_schema():
    for file in SCHEMAS.rglob("*.json"):
        Draft202012Validator.check_schema(json.loads(file.read_text()))


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("store/status", {"value": 1, "url": "http://localhost:1"}, "process"),
        ("store/status", {"value": 1}, None),
        ("output/graph", [{"id": "web", "reads": []}], None),
        ("output/graph", [{"id": "default/port/web", "reads": [], "more": 1}], None),
    ],
)
def test_a_wrong_shape_is_refused(name, value, kind):
    with pytest.raises(AssertionError, match=f"not a {name}"):
        check(name, value, kind=kind)
