"""The Overview, Spec and Graph tabs, and the workspace's problems."""

from tests.console.driver import console

CHAIN = """
    kind: process
    name: build
    spec: {cmd: echo no compiler; exit 3}
    ---
    kind: process
    name: api
    needs: ${ process.build.status.exit_code === 0 }
    spec: {cmd: exec sleep 1000}
    ---
    kind: process
    name: web
    needs: ${ process.api.status.healthy }
    spec: {cmd: exec sleep 1000}
"""


async def test_the_overview_gives_the_root_cause_and_the_place(workspace):
    workspace.write(CHAIN).up().until("build", state="failed")
    async with console(workspace.root, "web", size=(120, 30)) as ui:
        await ui.sees(
            "Condition +Pending",
            "Waiting on +default/process/api.status",
            "└─ default/process/build failed",
            "no compiler",
            r"Defined +runy.yaml:10\b",
            " 1 problem",
        )
        await ui.press("p")
        await ui.sees("Status +failed · exit code 3")


async def test_cpu_and_memory_are_those_of_the_whole_tree(workspace):
    spin = "while :; do i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done; sleep 0.05; done"
    workspace.write(f"kind: process\nname: tree\nspec:\n  cmd: sleep 1000 & ({spin}) & wait\n").up()
    async with console(workspace.root, "tree") as ui:
        await ui.sees(r"CPU +[1-9]\d*\.\d% +[▁-█]{2}", r"Memory +[1-9][\d.]* MiB +[▁-█]+ +[34] processes")


async def test_the_spec_is_shown_as_written_and_as_rendered_without_the_environments_values(workspace):
    workspace.write("""
        kind: process
        name: web
        needs: ${ env.READY === 'yes' }
        spec:
          cmd: exec sleep ${ 500 * 2 }  # Long enough.
          env: {TOKEN: "Bearer ${ env.TOKEN }"}
    """).up(env={"TOKEN": "hunter2hunter2", "READY": "no"})
    both = (r"5 +cmd: exec sleep \$\{ 500 \* 2 \}  # Long enough", r"│ +cmd: exec sleep '?1000")
    hidden = r"│ +TOKEN: Bearer \$\{ env.TOKEN \}"
    async with console(workspace.root, "web", size=(130, 30)) as ui:
        await ui.press("3")
        await ui.sees(*both, hidden, "As rendered, not applied yet")
        assert "hunter2" not in ui.text
        workspace.runy("signal", "workspace", "restart", env={"TOKEN": "hunter2hunter2", "READY": "yes"})
        await ui.sees(*both, hidden, r"As rendered *\n")
        assert "hunter2" not in ui.text
        workspace.edit("500 * 2", "port.nope.status.value")
        await ui.sees(r"5 +cmd: exec sleep \$\{ port.nope", "As last applied", both[1])


async def test_the_graph_jumps_to_what_is_read_and_to_readers_and_back(workspace):
    workspace.write(CHAIN)
    async with console(workspace.root, "api") as ui:
        await ui.click("Graph")
        await ui.sees(r"Reads\n.*process/build.*\n Read by\n.*process/web")
        await ui.press("enter", "down", "enter")
        await ui.sees(
            "─ default/process/web ─", r"Reads, through those\n.*process/build", r"Read by\n +nothing"
        )
        await ui.click("default/process/build")
        await ui.sees("─ default/process/build ─")
        await ui.press("backspace", "backspace")
        await ui.sees("─ default/process/api ─")


async def test_a_typo_is_one_problem_and_w_shows_it_above_the_workspaces_journal(workspace):
    workspace.write(CHAIN.replace("exit 3", "exit 0")).up().until("web", state="running")
    async with console(workspace.root, "web") as ui:
        workspace.edit("spec: {cmd: echo", "spec: {cdm: echo")
        await ui.sees(r"process/api +Error", " 1 problem")
        await ui.press("w")
        await ui.sees(r"Problems +✗ runy.yaml:3:\d+: .*cdm", r"\d diagnostic: runy.yaml:3")
        assert "\n\n\n" not in ui.text.partition("diagnostic:")[0]
        workspace.edit("cdm", "cmd")
        await ui.sees("no problems")
        await ui.loses("Problems")
        await ui.press("w")
        await ui.sees("─ default/process/web ─", "Condition +Resolved")


async def test_every_tab_survives_its_resource_going_away_and_any_size(workspace):
    workspace.write(CHAIN).write("kind: folder\nname: data\nspec: {path: data}\n", "x.runy.yaml").up()
    async with console(workspace.root, "data") as ui:
        await ui.press("2")
        await ui.sees("apply x/folder/data")
        assert "start default" not in ui.text
        for size in ((200, 50), (20, 6), (80, 24)):
            await ui.pilot.resize_terminal(*size)
            await ui.press("3", "4", "1", "2")
        (workspace.root / "x.runy.yaml").unlink()
        await ui.loses("● folder/data")
        await ui.press("g", "3")
        await ui.sees("This optional file")
        await ui.press("4")
        await ui.sees(r"Read by no other resource\n.*process/web")
