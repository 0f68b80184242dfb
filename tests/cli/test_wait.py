import pytest

from tests.harness import PATIENCE
from tests.stacks import SERVE, finish, gated, port_named, process, stack
from tests.terminal import Terminal


def test_each_way_of_being_settled_ends_the_wait(workspace, port):
    workspace.write(
        stack(
            port_named("p", port),
            process("task", "true", task=True),
            process("checked"),
            process("plain", SERVE),
            process("brief", "true"),
            process("idle", autostart=False),
            process("stopped", SERVE, health={"cmd": "false"}),
        )
    ).up().runy("signal", "stopped", "stop")
    done = workspace.runy("wait")
    assert done.stdout + done.stderr == ""


def test_a_process_that_ends_within_its_first_second_has_not_settled(workspace):
    assert (
        "code 4"
        in workspace.write(stack(process("web", "sleep 0.1; exit 4"))).runy("up", "-w", code=1).stderr
    )


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (process("dep", "echo oops; exit 3"), "failed: it exited with code 3\n   last output:\n     oops"),
        (process("dep", "echo oops; exit 3", restart="always"), "times in a row): it exited with code 3"),
        (process("dep", "nosuchprogram", args=[]), "nosuchprogram"),
        (process("dep", "echo ${ port.no.status.value }"), "is in Error"),
        (process("dep", comand="x"), "comand"),
        (process("dep", needs=["${ false }"]), "dep is Pending: it waits for false"),
        (process("dep", autostart=False), "autostart is false"),
        (process("dep", "true", health={"cmd": "false"}), "daemon: true"),
    ],
    ids=["failed", "crashes", "missing", "error", "diagnostic", "pending", "idle", "forked"],
)
def test_waiting_ends_at_once_with_the_root_cause(workspace, cause, words):
    web = process("web", needs=["${ process.dep.status.healthy && process.dep.status.restarts > 99 }"])
    workspace.write(stack(cause, web)).up(code=None)
    done = workspace.runy("wait", "web", code=1)
    assert (done.stdout, words in done.stderr) == ("", True), done.stderr


def test_a_failure_that_nothing_named_reads_does_not_end_the_wait(workspace):
    workspace.write(
        stack(process("step-1", "false"), process("step-10", gated("go")), process("web", after=["step-10"]))
    ).up()
    workspace.until("step-1", state="failed")
    assert "step-10 has been running" in workspace.runy("wait", "web", "--timeout", "0.2", code=124).stderr
    workspace.write("", "go").runy("wait", "web")
    workspace.runy("wait", code=1)


def test_a_job_that_retries_is_waited_for_by_what_needs_its_exit(workspace):
    workspace.write(
        stack(process("job", "sleep 1.3", restart="on-failure"), process("web", after=["job"]))
    ).up("--wait")
    assert workspace.status("web")["healthy"]


def test_an_expression_is_waited_for_until_it_is_true(workspace):
    workspace.write(stack(process("web"))).up()
    assert (
        "is not true"
        in workspace.runy("wait", "process.web.status.restarts > 0", "--timeout", "0.1", code=124).stderr
    )
    waiting = workspace.start("wait", "web", "process.web.status.restarts > 0")
    workspace.runy("signal", "web", "restart")
    assert finish(waiting) == (0, "", "")
    assert "did you mean process.web?" in workspace.runy("wait", "process.wbe.status.healthy", code=1).stderr


def test_an_expression_is_given_up_when_what_it_reads_is_held_up_by_a_failure(workspace):
    workspace.write(stack(process("build", "exit 5"), process("web", after=["build"]))).up()
    assert "build failed" in workspace.runy("wait", "process.web.status.healthy", code=1).stderr
    workspace.runy("wait", "process.build.status.exit_code === 5")


def test_a_name_that_looks_like_an_expression_is_still_an_id(workspace):
    workspace.write(stack(process("env.setup", "true", task=True))).up().runy(
        "wait", "env.setup", "--timeout", 20
    )


def test_wait_goes_by_the_files_as_they_are_now(workspace):
    workspace.write(stack(process("web"))).up("--wait").edit("1000", "2000").runy("wait")
    assert (workspace.status("web")["restarts"], workspace.status("web")["healthy"]) == (1, True)


def test_down_ends_a_wait(workspace):
    workspace.write(stack(process("job", SERVE, task=True)))
    assert "is down" in workspace.runy("wait", code=1).stderr
    screen = Terminal(workspace.up(), "wait")
    screen.read_until("0 of 1 settled")
    workspace.runy("down")
    assert (screen.finish().code, "is down" in screen.text) == (1, True)


def test_with_no_daemon_it_says_that_nobody_will_start_the_rest(workspace):
    workspace.write(stack(process("build", gated("go")), process("web", after=["build"]))).runy("reconcile")
    assert "no daemon" in workspace.write("", "go").runy("wait", code=1).stderr


@pytest.mark.parametrize("start", [["up"], ["reconcile", "--up"]], ids=["daemon", "cron"])
@pytest.mark.parametrize("last_work", ["true", "sleep 0.02", "sleep 0.05"])
def test_a_wait_sees_out_the_second_run_of_installs_that_make_a_file_which_they_watch(
    workspace, start, last_work
):
    names = [f"install{number}" for number in range(6)]
    installs = [
        process(name, f"echo made > {name}.lock; {last_work}", watch={"include": f"{name}.lock"})
        for name in names
    ]
    workspace.write(stack(*installs, *(process(f"after-{name}", after=[name]) for name in names)))
    workspace.runy(*start, "--wait", "--timeout", PATIENCE)
    rows = workspace.rows()
    assert {rows[f"default/process/{name}"]["status"]["successes"] for name in names} == {2}
