"""The tree, and what can be done from it."""

import os
import signal

from tests.console.driver import console
from tests.harness import alive

WEB = """
    kind: port
    name: web
    spec: {preferred: %d}
    ---
    kind: process
    name: web
    spec:
      cmd: exec sleep 1000
      env: {PORT: "${ port.web.status.value }"}
"""
JOB = "kind: process\nname: job\nspec: {cmd: exec sleep 1000}\n"


async def test_r_restarts_and_s_stops_the_selected_process_and_quitting_stops_nothing(workspace, port):
    first = workspace.write(WEB % port).up().status("web")["pid"]
    async with console(workspace.root, "web", size=(80, 24)) as ui:
        await ui.sees(rf"port/web +Resolved +ready +http://localhost:{port}", f"pid {first}", "no problems")
        await ui.press("s")
        await ui.sees(r"process/web +Resolved +stopped")
        assert not alive(first)
        await ui.press("r")
        await ui.sees(r"process/web +Resolved +running .*↻1", "✓ runy signal default/process/web restart")
        second = workspace.status("web")["pid"]
        await ui.press("k", "r")
        await ui.sees("default/port/web takes no signals")
        await ui.press("q")
        assert ui.app.return_code == 0
    assert alive(second)
    assert alive(workspace.daemon())


async def test_each_rows_menu_has_the_signals_that_it_takes(workspace, port):
    workspace.write(WEB % port).write(JOB, "jobs.runy.yaml").up()
    job = workspace.status("jobs/process/job")["pid"]
    async with console(workspace.root) as ui:
        await ui.click("…", row="process/web")
        await ui.sees("│ restart +r", "│ stop +s")
        await ui.click("stop", row="│ stop")
        await ui.sees(r"process/web +Resolved +stopped")
        await ui.click("jobs", row="▾")
        await ui.press("m")
        await ui.sees("│ turn off")
        await ui.press("enter")
        await ui.sees(r"jobs +off", "✓ runy ns off jobs")
        assert not alive(job)
        await ui.press("m")
        await ui.sees("│ turn on")
        await ui.press("enter")
        await ui.sees(r"process/job +Resolved +running", "✓ runy ns on jobs")
        await ui.press("g", "m")
        await ui.click("down", row="│ down")
        await ui.sees("The workspace is down", "✓ runy down")


async def test_restarting_the_workspace_reads_files_that_are_not_followed(workspace):
    workspace.write("follow: false\n", "runy.workspace.yaml").write(JOB).up().edit("job", "chore")
    async with console(workspace.root) as ui:
        await ui.sees("process/job")
        await ui.press("r")
        await ui.sees(r"process/chore +Resolved +running", "✓ runy signal workspace restart")
        await ui.loses("process/job")


async def test_a_workspace_that_is_down_follows_its_files_and_comes_up_on_u(workspace):
    workspace.write(JOB)
    async with console(workspace.root, "job") as ui:
        await ui.sees("The workspace is down. Press +u +to bring it up", r"process/job +Resolved +down")
        workspace.edit("job", "chore")
        await ui.sees(r"process/chore +Resolved +down")
        assert not (workspace.root / ".runy").exists()
        await ui.press("u")
        await ui.sees(r"process/chore +Resolved +running", "✓ runy up")
        await ui.loses("is down")


async def test_a_killed_daemon_and_keeper_are_shown_and_so_is_their_return(workspace):
    workspace.write(JOB).up()
    async with console(workspace.root, "job") as ui:
        await ui.sees(f"daemon {workspace.daemon()}")
        os.kill(workspace.daemon(), signal.SIGKILL)
        await ui.sees("No daemon follows the files", r"process/job +\w+ +running")
        os.kill(workspace.keeper("job"), signal.SIGKILL)
        await ui.sees(r"process/job +\w+ +failed", "1 problem")
        await ui.click("start one")
        await ui.sees("✓ runy up", r"process/job +Resolved +running", "no problems")
        await ui.sees(f"daemon {workspace.daemon()}")


async def test_a_refused_signal_shows_runys_own_message(workspace):
    workspace.write(JOB + "needs: ['${ [1][0] === 2 }']\n").up()
    async with console(workspace.root, "job", size=(170, 30)) as ui:
        await ui.press("r")
        refusal = workspace.runy("signal", "job", "restart", code=1).stderr.removeprefix("runy: ")
        await ui.sees("✗ runy signal")
        await ui.until(lambda: f"│ {refusal[:40]}" in ui.text)


async def test_o_opens_the_url_of_a_processs_own_port(workspace, port, monkeypatch):
    reader = JOB + "needs: ['${ port.web.status.value }']\n"
    workspace.write(WEB % port).write(workspace.read("runy.yaml") + f"---\n{reader}").up()
    workspace.write('#!/bin/sh\necho "$1" >> "$0.opened"\n', "browser")
    (workspace.root / "browser").chmod(0o700)
    monkeypatch.setenv("BROWSER", str(workspace.root / "browser"))
    async with console(workspace.root, "job") as ui:
        await ui.press("o")
        await ui.sees("default/process/job has no URL")
        await ui.press("k", "o")
        await ui.until(lambda: workspace.lines("browser.opened") == [f"http://localhost:{port}"])


async def test_a_long_tree_starts_at_the_id_and_filters_and_folds(workspace):
    workspace.write("kind: process\nname: n${ each.index }\neach: 300\nspec: {cmd: 'true'}\n")
    async with console(workspace.root, "n250") as ui:
        await ui.sees("○ process/n250", "─ default/process/n250 ─")
        await ui.press("slash", "n", "7", "7", "enter")
        await ui.sees("○ process/n77", "─ default/process/n77 ─")
        assert ui.text.count("○ process/") == 1
        await ui.press("escape")
        await ui.sees("○ process/n76", "─ default/process/n77 ─")
        await ui.press("left", "left")
        await ui.sees(r"▸ default +300 down")
        assert "○ process/" not in ui.text
        await ui.press("right", "G")
        await ui.sees("─ default/process/n299 ─")


async def test_help_lists_the_keys_and_takes_none_of_them(workspace):
    pid = workspace.write(JOB).up().status("job")["pid"]
    async with console(workspace.root, "job", size=(80, 24)) as ui:
        await ui.press("question_mark")
        await ui.sees("quit; it stops nothing", "attach; ctrl-] detaches")
        await ui.press("s", "slash", "q")
        await ui.loses("it stops nothing")
        await ui.press("z")
        await ui.loses("● process/job")
        assert "runy signal" not in ui.text
    assert alive(pid)


async def test_a_store_that_cannot_be_read_is_reported_until_it_can(workspace):
    workspace.write(JOB).up().runy("down")
    record = workspace.read(".runy/workspace.json")
    async with console(workspace.root, "job") as ui:
        await ui.sees("The workspace is down")
        workspace.write('{"format": 99}', ".runy/workspace.json")
        await ui.loses("The workspace is down")
        workspace.write(record, ".runy/workspace.json")
        await ui.sees("The workspace is down")
