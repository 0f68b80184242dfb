import os
import re
import signal

from tests.harness import eventually
from tests.stacks import SERVE, port_named, process, stack


def why(workspace, name):
    return workspace.runy("why", name).stdout


def test_why_goes_down_to_the_root_cause_and_shows_its_output(workspace):
    workspace.write(
        stack(
            process("deps", "true"),
            process("migrate", "echo no such table; exit 3"),
            process("seed", "true", after=["deps", "migrate"]),
            process("web", after=["seed"]),
        )
    ).up("--wait", code=1).until("deps", state="exited")
    workspace.until("seed", waiting_on=["${ process.migrate.status.exit_code === 0 }"])
    assert why(workspace, "web").splitlines() == [
        "default/process/web is Pending: it waits for default/process/seed.status",
        "└─ default/process/seed is Pending: it waits for process.migrate.status.exit_code === 0",
        "   └─ default/process/migrate failed: it exited with code 3",
        "      last output:",
        "        no such table",
    ]
    assert workspace.json("why", "web")["root_cause"] == "default/process/migrate"


def test_output_is_shown_only_as_evidence_and_only_of_the_current_run(workspace):
    workspace.write(stack(process("web"), process("job", "echo first", task=True))).up("--wait")
    assert workspace.json("why", "web")["output"] == workspace.json("why", "job")["output"] == []
    workspace.edit("echo first", "echo second; exit 1").until("job", state="failed")
    assert workspace.json("why", "job")["output"] == ["second"]


def test_an_unhealthy_process_has_its_last_check_and_output_shown(workspace):
    workspace.write(stack(process("db", f"echo recovering; {SERVE}", health={"cmd": "exit 7"}))).up()
    eventually(lambda: re.search(r"not healthy.*last check: [^\n]*7.*recovering", why(workspace, "db"), re.S))


def test_each_cause_of_a_restart_is_named(workspace):
    web = process(
        "web",
        after=["build"],
        restart="always",
        env={"A": "one"},
        env_file=".env",
        watch={"include": ["src/**"]},
        restart_on=["${ process.build.status.successes }"],
    )
    workspace.write("", "src/app.py").write("B=1\n", ".env").write(stack(process("build", "true"), web)).up(
        "--wait"
    )
    assert workspace.json("why", "web")["last_start"].endswith("ago: first start")
    causes = {
        "restart signal": lambda: workspace.runy("signal", "web", "restart"),
        "spec changed: env.A": lambda: workspace.edit("A: one", "A: two"),
        "src/app.py changed": lambda: workspace.write("new", "src/app.py"),
        "an env file changed: B": lambda: workspace.write("B=2\n", ".env"),
        "restart_on": lambda: workspace.runy("signal", "build", "restart"),
        "killed by SIGKILL": lambda: os.kill(workspace.status("web")["pid"], signal.SIGKILL),
    }
    for restarts, (cause, provoke) in enumerate(causes.items(), 1):
        provoke()
        workspace.until("web", restarts=restarts, healthy=True)
        assert re.fullmatch(rf"restarted \w+ ago: .*{cause}.*", workspace.json("why", "web")["last_start"])


def test_what_does_not_run_says_how_to_start_it(workspace):
    reader = process("reader", needs=["${ ns.db.process.pg.status.healthy }"])
    workspace.write(stack(process("web"), process("extra", autostart=False), reader))
    workspace.write(stack(process("pg")), "db.runy.yaml").runy("ns", "off", "db")
    assert "`runy up` starts the workspace" in why(workspace, "web")
    workspace.up("web").runy("signal", "web", "stop")
    assert "is not wanted; `runy up default/process/extra`" in why(workspace, "extra")
    workspace.up()
    assert "was stopped" in why(workspace, "web")
    assert "autostart is false" in why(workspace, "extra")
    assert "`runy ns on db`" in why(workspace, "reader")


def test_a_killed_keeper_is_not_told_as_an_earlier_exit(workspace):
    workspace.write(
        stack(process("web", f"test -e once && {SERVE}; touch once; exit 9", restart="always"))
    ).runy("reconcile")
    workspace.until("web", restarts=1, state="running")
    os.kill(workspace.keeper("web"), signal.SIGKILL)
    workspace.until("web", state="failed")
    assert why(workspace, "web").startswith("default/process/web failed: its keeper was killed")


def test_behind_a_computed_name_the_stopped_process_is_blamed_and_not_a_ready_port(workspace, port):
    proxy = process(
        "proxy",
        needs=["${ ['a', 'b'].every(name => process[name].status.healthy) }"],
        env={"PORT": "${ port.proxy.status.value }"},
    )
    workspace.write(stack(port_named("proxy", port), process("a"), process("b"), proxy)).up("--wait")
    workspace.runy("signal", "b", "stop")
    workspace.until("proxy", condition="Pending")
    assert workspace.json("why", "proxy")["root_cause"] == "default/process/b"


def test_a_failure_after_a_cached_task_was_skipped_says_how_to_run_that_task(workspace):
    install = process("install", "touch installed", watch={"include": "deps", "cache": True})
    web = process(
        "web", f"cat installed && echo ready && {SERVE}", after=["install"], health={"log": "ready"}
    )
    workspace.write("", "deps").write(stack(install, web)).up("--wait").runy("down")
    (workspace.root / "installed").unlink()
    assert "`runy run default/process/install`" in workspace.runy("up", "--wait", code=1).stderr
    workspace.runy("run", "install")
    workspace.up("--wait").edit("cat installed", "false").until("web", state="failed")
    assert "cached" not in why(workspace, "web")
