"""When a process is started again."""

import re

from tests.harness import eventually
from tests.stacks import SERVE, journalled, kill, lines_of, processes, published, python, touch, until_file


def test_the_policy_decides_which_exits_are_followed_by_a_restart(workspace):
    def twice(name, code, **spec):
        return {"cmd": f"[ -e {name} ] && {SERVE}; touch {name}; exit {code}", **spec}

    again = {"a": twice("a", 0, restart="always"), "b": twice("b", 1, restart="always")}
    again["c"] = twice("c", 1, restart="on-failure")
    once = {"d": twice("d", 1), "e": twice("e", 1, restart="no"), "f": twice("f", 1, restart=False)}
    workspace.write(processes(**again, **once, g=twice("g", 0, restart="on-failure"))).up(code=None)
    for name in again:
        published(workspace, name, state="running", restarts=1, exit_code=None, successes=name == "a")
    for name in once:
        published(workspace, name, state="failed", restarts=0)
    published(workspace, "g", state="exited", restarts=0)


def test_the_pause_doubles_until_max_restarts_ends_it_and_up_tries_again(workspace):
    spec = {"cmd": "echo >> runs; exit 1", "restart": "always", "max_restarts": 3}
    workspace.write(processes(web=spec)).up(code=None)
    status = published(workspace, "web", state="failed", restarts=3, exit_code=1)
    assert status["error"] == "gave up after 3 restarts in a row"
    assert len(workspace.lines("runs")) == 4
    assert re.findall(r"restarting in (\S+)", journalled(workspace, "web", "gave up")) == ["0.1s", "0.2s"]
    workspace.up(code=None)
    published(workspace, "web", state="failed", restarts=7)


def test_a_backoff_can_be_stopped(workspace):
    workspace.write(processes(web={"cmd": "no-such-thing", "restart": "always"})).up(code=None)
    published(workspace, "web", state="backoff", pid=None, exit_code=127, healthy=False)
    workspace.runy("signal", "web", "stop")
    published(workspace, "web", state="stopped", exit_code=None, error=None)


def test_ten_seconds_of_running_end_a_run_of_crashes(workspace):
    line = f"echo >> runs; case $(wc -l < runs) in *3) sleep 10.5;; *5) {SERVE};; esac; exit 1"
    workspace.write(processes(web={"cmd": line, "restart": "always", "max_restarts": 2})).up(code=None)
    published(workspace, "web", state="running", restarts=4)


def test_needs_that_are_met_again_end_a_run_of_crashes(workspace):
    needs = ["${ process.db.status.healthy }"]
    web = {"cmd": f"echo >> runs; {until_file('crash')}; exit 1", "restart": "always", "needs": needs}
    workspace.write(processes(db=SERVE, web=web)).up()
    lines_of(workspace, "runs", 1)
    workspace.runy("signal", "db", "stop")
    workspace.until("web", condition="Pending")
    touch(workspace, "crash")
    journalled(workspace, "web", "restarting in 0.4s")
    workspace.up("db", code=None)
    eventually(lambda: workspace.file("web", "journal").read_text().count("restarting in 0.1s") == 2)


def test_a_killed_child_is_restarted_and_the_journal_says_why(workspace):
    workspace.write(processes(web={"cmd": SERVE, "restart": "on-failure"})).up()
    kill(workspace.status("web")["pid"])
    pid = published(workspace, "web", state="running", restarts=1, generation=1, signal=None)["pid"]
    journalled(workspace, "web", f"started, pid {pid}: it was killed by SIGKILL")


def test_twenty_restarts_at_once_never_make_two_children(workspace):
    code = (
        "import fcntl, time\n"
        "held = open('one', 'w')\n"
        "try: fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)\n"
        "except OSError: print('two', file=open('clashes', 'a'), flush=True)\n"
        "time.sleep(600)"
    )
    workspace.write(processes(web=python(code))).up()
    calls = [workspace.start("signal", "web", "restart") for _ in range(20)]
    assert [(call.communicate()[1], call.returncode) for call in calls if call.wait()] == []
    assert published(workspace, "web", state="running")["restarts"] >= 1
    assert workspace.lines("clashes") == []
