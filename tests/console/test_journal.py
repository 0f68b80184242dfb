"""The Journal tab."""

import re

from tests.console.driver import console
from tests.harness import eventually

ECHO = "kind: process\nname: %s\nspec: {cmd: 'mkfifo %s.in; exec cat <> %s.in'}\n"


def echoing(workspace, *names):
    workspace.write("---\n".join(ECHO % (name, name, name) for name in names)).up()


def say(workspace, name, text):
    """Has that child print the text, and waits until its journal has it."""
    fifo, journal = workspace.root / f"{name}.in", workspace.file(name, "journal")
    eventually(fifo.exists)
    fifo.write_bytes(text.encode())
    eventually(lambda: text.splitlines()[-1].encode() in journal.read_bytes())


async def test_output_keeps_its_colours_and_nothing_else_takes_effect(workspace):
    echoing(workspace, "web")
    async with console(workspace.root, "web") as ui:
        await ui.press("2")
        say(workspace, "web", "\x1b[31;8mred\x1b[0m [bold]markup[/] [@click=app.quit]x[/]\n")
        say(workspace, "web", "\x1b[2J\x1b]0;title\x07\x1b]8;;http://localhost\x1b\\linked\x9b\x08\n")
        say(workspace, "web", "10%\r100%\nhalf")
        await ui.sees(re.escape("red [bold]markup[/] [@click=app.quit]x[/]"), r"\d linked\n.*\d 100%\n.*half")
        assert ui.style_of("red").color.number == 1
        assert not ui.style_of("red").conceal
        assert not ui.style_of("markup").bold
        assert not ui.style_of("linked").link
        assert ui.text.replace("\n", "").isprintable()
        say(workspace, "web", " and whole\n")
        await ui.sees(r"\d half and whole")


async def test_a_namespace_merges_its_journals_by_time(workspace):
    echoing(workspace, "api", "web")
    say(workspace, "web", "earliest\n")
    say(workspace, "api", "second\n")
    async with console(workspace.root, "default") as ui:
        await ui.press("2")
        say(workspace, "web", "third\n")
        await ui.sees(r"(?s)web earliest\n.*api second\n.*web third")


async def test_scrolling_back_and_searching_reach_old_lines_and_hold_them_still(workspace):
    echoing(workspace, "web")
    say(workspace, "web", "".join(f"line {n}{' Needle' * (n in (5, 700))}\n" for n in range(3000)))
    async with console(workspace.root, "web", size=(80, 24)) as ui:
        await ui.press("2", "enter")
        await ui.sees("line 2999", "following")
        await ui.press("up")
        await ui.sees("paused")
        assert "line 2999" not in ui.text
        await ui.press("g")
        await ui.sees(r"line 0\n")
        await ui.press("slash", *"needle", "enter")
        await ui.sees("line 700 Needle", "match 2/2")
        assert ui.style_of("Needle").reverse
        say(workspace, "web", "news\n")
        await ui.press("n")
        await ui.sees("line 5 Needle", "match 1/2")
        await ui.press("N")
        await ui.sees("line 700 Needle")
        await ui.press("f")
        await ui.sees(r"line 2999\n.*news", "following")


async def test_long_lines_wrap_or_pan(workspace):
    echoing(workspace, "web")
    say(workspace, "web", f"start {'界' * 36} finish\n")
    async with console(workspace.root, "web", size=(80, 24)) as ui:
        await ui.sees("Output +start")
        await ui.press("2")
        await ui.sees(r"(?s)\d start.*\n {10}界+ finish")
        assert ui.text.count("界") == 36
        await ui.press("W")
        await ui.loses("finish")
        await ui.press("tab", "right", "right")
        await ui.sees(r"\d 界+ finish")


async def test_what_a_burst_skipped_is_filled_in_afterwards(workspace):
    echoing(workspace, "web")
    async with console(workspace.root, "web") as ui:
        await ui.press("2")
        await ui.sees("started")
        say(workspace, "web", "".join(f"line {n} {'x' * 50}\n" for n in range(5000)))
        await ui.sees("line 4999")
        await ui.press("enter", "g")
        await ui.sees(r"line 0 x+\n.*line 1 x")
        assert "skipped output" not in ui.text
