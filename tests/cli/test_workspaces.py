import shutil

from tests.harness import alive, eventually
from tests.stacks import port_named, process, stack, states


def test_ls_lists_workspaces_with_their_ports_from_anywhere(workspaces, port):
    one, two = (
        workspaces(name).write(stack(port_named("web", port), process("web"))) for name in ("one", "two")
    )
    assert one.json("ls") == []
    one.up()
    two.up().runy("down")
    assert [line.split() for line in one.runy("ls", cwd="/").stdout.splitlines()[1:]] == [
        [str(one.root), "up", "1", "web", str(port)],
        [str(two.root), "down", "0"],
    ]


def test_prune_clears_only_what_deleted_workspaces_left(workspaces):
    kept, gone = (workspaces(name).write(stack(process("web"))).up() for name in ("kept", "gone"))
    pid = gone.status("web")["pid"]
    eventually(lambda: shutil.rmtree(gone.root, ignore_errors=True) or not gone.root.exists())
    assert kept.json("prune", "--dry-run") == [str(gone.root)]
    assert "runy prune" in kept.runy("ls").stderr
    assert kept.runy("prune").stdout == f"prune {gone.root}\n"
    assert not alive(pid)
    assert [(found["root"], found["running"]) for found in kept.json("ls")] == [(str(kept.root), 1)]


def test_ns_shows_the_namespaces_and_diagnostics_and_switches_them(workspace):
    workspace.write(stack(process("a"))).write(stack(process("b")), "db.runy.yaml").up().runy(
        "ns", "use", "db"
    )
    assert states(workspace) == {"b": "running"}
    assert "did you mean default?" in workspace.runy("ns", "on", "defualt", code=2).stderr
    workspace.runy("down")
    shown = workspace.edit("cmd:", "comand: x\n  cmd:", "db.runy.yaml").json("ns")
    assert {found["name"]: found["active"] for found in shown["namespaces"]} == {"default": False, "db": True}
    assert (shown["root"], shown["diagnostics"][0]["file"]) == (str(workspace.root), "db.runy.yaml")
    assert "comand" in workspace.runy("ns").stdout
