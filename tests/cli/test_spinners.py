"""Lines that a child rewrites by moving the cursor, as npm does."""

from tests.stacks import process, stack


def test_a_spinner_that_was_erased_is_in_neither_logs_nor_why(workspace):
    erase = r"\033[1G\033[0K"
    install = process("install", rf"printf '/{erase}-{erase}no such package\n|{erase}'; exit 1")
    workspace.write(stack(install)).up().until("install", state="failed")
    assert [line for line in workspace.json("why", "install")["output"] if line] == ["no such package"]
    assert "| no such package\n" in workspace.runy("logs", "install").stdout
