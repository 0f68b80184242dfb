"""A pass renders and applies only what a change concerns."""

import pytest

from runy.reconcile.reconciler import Reconciler
from runy.store.workspace import Store


@pytest.fixture
def passes(workspace):
    """Each call runs a pass of one reconciler, and returns what it rendered and what it did."""
    store = Store(str(workspace.root), f"{workspace.env['XDG_STATE_HOME']}/runy/workspaces/work")
    store.create()
    reconciler, rendered = Reconciler(store, lambda id: workspace.runy("supervise", id)), []
    reconciler.want_all = "at first"
    reconciler.renderer.on_render = lambda id: rendered.append(id.removeprefix("default/"))

    def run():
        rendered.clear()
        reconciler.ledger.actions.clear()
        reconciler.files_changed = True
        reconciler.run_pass()
        return rendered, [
            f"{act.verb} {act.id.removeprefix('default/')}" for act in reconciler.ledger.actions
        ]

    return run


@pytest.fixture
def applied(workspace, passes, port):
    workspace.write(f"""
        kind: port
        name: web
        spec: {{preferred: {port}}}
        ---
        kind: process
        name: by-value
        spec: {{cmd: "sleep 999; echo ${{ port.web.status.value }}"}}
        ---
        kind: process
        name: by-url
        spec: {{cmd: "sleep 999; echo ${{ port.web.status.url }}"}}
        ---
        kind: process
        name: alone
        spec: {{cmd: sleep 999, env: {{A: 1, B: 2}}}}
    """)
    assert passes()[1] == [
        "apply port/web",
        "start process/by-value",
        "start process/by-url",
        "start process/alone",
    ]


pytestmark = pytest.mark.usefixtures("applied")


def test_a_pass_over_unchanged_files_renders_nothing(passes):
    assert passes()[0] == []


def test_a_port_that_republishes_the_same_value_reaches_no_reader(workspace, passes, port):
    workspace.edit(f"preferred: {port}", f"preferred: {port}, range: [{port}, {port + 9}]")
    assert passes() == (["port/web"], ["apply port/web"])


def test_a_reader_whose_spec_comes_out_equal_is_rendered_but_not_applied(workspace, passes, port):
    workspace.edit(f"preferred: {port}", f"preferred: {port}, scheme: https")
    assert passes() == (
        ["port/web", "process/by-value", "process/by-url"],
        ["apply port/web", "restart process/by-url"],
    )


@pytest.mark.parametrize(
    "spelling", ["{B: '2', A: '${ 1 }'}", "[{A: 1}, {B: 2}]", "{A: 1, B: 2}, restart: no"]
)
def test_another_spelling_of_the_same_spec_applies_nothing(workspace, passes, spelling):
    workspace.edit("{A: 1, B: 2}", spelling)
    assert passes() == (["process/alone"], [])


def test_a_journal_limit_is_applied_without_a_new_run(workspace, passes):
    workspace.edit("B: 2}", "B: 2}, journal: {max_lines: 5}")
    assert passes() == (["process/alone"], ["update process/alone"])
