"""Input past a limit is refused by name, within a gigabyte, and the rest of the workspace loads."""

import resource

import pytest


def process(spec, rest=""):
    return f"kind: process\nname: big\n{rest}\nspec:\n  cmd: 'true'\n  {spec}\n"


ALIASES = "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
PAST_A_LIMIT = {
    "file size": (lambda: process("cwd: x") + "#" * (9 << 20), "8 MiB"),
    "documents": (lambda: "".join(f"---\nkind: port\nname: p{n}\n" for n in range(20_001)), "20,000"),
    "each": (lambda: "kind: port\nname: p${ each.index }\neach: 1000000000\n", "20,000"),
    "nesting": (lambda: process("args: " + "[" * 100_000 + "]" * 100_000), "64"),
    "aliases": (lambda: process("args: *a11", ALIASES), "1,000,000|million"),
    "expression length": (lambda: process("cwd: ${ " + "1 + " * 5000 + "1 }"), "10,000"),
    "expression nesting": (lambda: process("cwd: ${ " + "(" * 200 + "1" + ")" * 200 + " }"), "64"),
    "rendered value": (lambda: process("cwd: ${ 'x'.repeat(1e9) }"), "1 MiB"),
}


def within_a_gigabyte():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_by_name(workspace, limit):
    text, names = PAST_A_LIMIT[limit]
    workspace.write("kind: port\nname: fine\n", "a.runy.yaml").write(text())
    done = workspace.runy("render", code=1, preexec_fn=within_a_gigabyte)
    assert any(name in done.stderr for name in names.split("|")), done.stderr
    assert done.stderr.startswith("runy.yaml:")
    assert '"id": "a/port/fine"' in done.stdout


def test_vars_that_double_at_each_step_are_refused(workspace):
    doubling = "".join(f"  v{n}: ['${{ vars.v{n - 1} }}', '${{ vars.v{n - 1} }}']\n" for n in range(1, 60))
    workspace.write(f"vars:\n  v0: {'x' * 1000}\n{doubling}", "runy.workspace.yaml")
    workspace.write(
        process("args: ${ vars.v15 }") + "---\n" + process("args: ${ vars.v59 }").replace("big", "deep")
    )
    errors = workspace.runy("check", code=1, preexec_fn=within_a_gigabyte).stdout.splitlines()
    assert "1 MiB" in errors[0]
    assert "limit" in errors[1]
