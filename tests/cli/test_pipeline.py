from tests.harness import eventually
from tests.stacks import port_named, process, stack, states

PASS = "runy-render | runy-reconcile --no-start - | runy-supervise -"


def apply(workspace, text, code=0):
    return workspace.runy("reconcile", "-", input=text, code=code)


def test_repeating_the_pipeline_brings_a_stack_up_with_no_daemon(workspace, port):
    web = process("web", after=["build"], env={"P": "${ port.web.status.value }"})
    workspace.write(stack(port_named("web", port), process("build", "true"), web))
    eventually(lambda: workspace.shell(PASS) and states(workspace)["web"] == "running")
    assert workspace.shell("runy-render | runy-reconcile -").stdout == ""


def test_input_that_is_cut_short_foreign_or_old_applies_nothing(workspace, workspaces):
    other = workspaces("other").write(stack(process("web")))
    render = workspace.write(stack(process("web"))).runy("render").stdout
    for text in ("", render[:-20], "[]", '{"resources": []}'):
        assert "cut short" in apply(workspace, text, 1).stderr
    assert str(other.root) in apply(workspace, other.runy("render").stdout, 1).stderr
    assert "files have changed" in apply(workspace.edit("1000", "2000"), render, 1).stderr
    assert states(workspace) == {"web": None}


def test_a_render_of_some_ids_stops_none_of_the_others(workspace):
    workspace.write(stack(process("a"), process("b"))).runy("reconcile")
    workspace.edit("1000", "2000")
    assert workspace.shell("runy-render a | runy-reconcile -").stdout == "restart default/process/a\n"
    assert (workspace.status("b")["state"], workspace.status("b")["restarts"]) == ("running", 0)


def test_jq_may_change_a_spec_or_take_an_id_out_of_the_active_set(workspace, program):
    workspace.write(stack(process("a"), process("b"))).runy("reconcile")

    def through(change, code=0):
        return workspace.shell(f"runy-render | {program('jq')} '{change}' | runy-reconcile -", code=code)

    assert through('.active -= ["default/process/b"]').stdout == "stop default/process/b\n"
    through('.resources[0].spec.cmd = "echo changed > out"')
    eventually(lambda: workspace.lines("out") == ["changed"])
    assert "restart" in through(".resources[0].spec.restart = 7", code=1).stderr


def test_a_render_from_before_a_status_changed_starts_nothing_on_it(workspace):
    workspace.write(stack(process("build", "test ! -e broken"), process("web", after=["build"]))).runy(
        "reconcile", "--no-start"
    )
    workspace.runy("supervise", "build")
    workspace.until("build", state="exited")
    render = workspace.runy("render").stdout
    workspace.write("", "broken").runy("signal", "build", "restart")
    workspace.until("build", state="failed")
    assert apply(workspace, render).stdout == ""
