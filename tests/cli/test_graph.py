import re

from tests.stacks import process, stack

DIAMOND = stack(
    process("deps", "true"),
    process("db", "true", after=["deps"]),
    process("a", "true", after=["db"]),
    process("web", after=["a", "db"]),
    process("alone"),
)


def test_the_tree_draws_each_branch_once(workspace):
    assert workspace.write(DIAMOND).runy("graph").stdout.replace("default/process/", "").splitlines() == [
        "web",
        "├─ a",
        "│  └─ db",
        "│     └─ deps",
        "└─ db (see above)",
        "alone",
    ]


def test_an_id_narrows_every_form_to_what_it_reads(workspace):
    assert workspace.write(DIAMOND).json("graph", "db") == [
        {"id": "default/process/deps", "reads": []},
        {"id": "default/process/db", "reads": ["default/process/deps"]},
    ]
    dot = workspace.runy("graph", "db", "--dot").stdout
    assert re.findall(r'"(\S+)" -> "(\S+)"', dot) == [("default/process/db", "default/process/deps")]


def test_a_cycle_and_a_missing_resource_are_drawn_too(workspace):
    tree = (
        workspace.write(stack(process("a", after=["b"]), process("b", after=["a", "c"]))).runy("graph").stdout
    )
    assert "process/a (see above)" in tree
    assert "process/c (missing, or not active)" in tree


def test_a_long_chain_does_not_run_off_the_screen(workspace):
    workspace.write(stack(process("s0"), *(process(f"s{n + 1}", after=[f"s{n}"]) for n in range(100))))
    lines = workspace.runy("graph").stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert lines[-1].endswith("process/s0")
