"""Times each of runy's commands on large workspaces, `logs` on full journals, and `watch` on a large tree."""

import contextlib
import functools
import os
import re
import termios
import time

from tests.bench import shapes, usage
from tests.bench.children import BLOCK_MB, Program
from tests.bench.comparison import warm_up
from tests.bench.results import Failed
from tests.bench.sandbox import Sandbox, readable
from tests.bench.shapes import EDITED, HUB, READER, SOURCE
from tests.bench.stack import Stack
from tests.bench.targets import Row
from tests.bench.tools.runy import Runy

SIZES = (10, 1000, 10000)
JOURNALS = 10
SOURCE_FOLDERS, FILES_A_FOLDER = 1000, 50
PACKAGES, FOLDERS_A_PACKAGE = 2000, 10

# LAST stands for the id of the workspace's last resource.
COMMANDS = {
    "render": "render",
    "reconcile": "reconcile",
    "check": "check",
    "graph": "graph",
    "ps": "ps",
    "ps-json": "ps --json",
    "ns": "ns",
    "get": f"get port.{HUB}.status.value",
    "why": "why LAST",
    "wait": "wait",
    "env": f"env {READER}",
    "logs": "logs",
    "events": "events",
    "up-running": "up",
    "signal": f"signal {EDITED} restart",
}
JOURNAL_COMMANDS = {
    "logs-all": "logs",
    "logs-one": "logs flood0",
    "logs-tail": "logs --tail 10",
    "logs-grep": "logs --grep absent",
    "logs-json": "logs --json",
}


def command_rows(commands):
    return {name: Row(f"`{line.replace(shapes.PREFIX, '')}`", "ms", {}) for name, line in commands.items()}


CYCLE_ROWS = {
    "first-up": Row("the very first `up`", "ms", {}),
    "up": Row("`up` after `down`", "ms", {}),
    "down": Row("`down`", "ms", {}),
}
RUNNING_ROWS = command_rows(COMMANDS) | {
    "console": Row("`console`, to its first row", "ms", {}),
    "status-change": Row("restart command to the reader's new child", "ms", {}),
    "save": Row("one document saved to new child", "ms", {}),
    "peak-rss": Row("peak RSS of the daemon", "MB", {}),
}
TREE_ROWS = {
    "tree-up": Row("`up` to child", "ms", {}),
    "tree-save": Row("watched file saved to new child", "ms", {}),
    "tree-cpu": Row("idle CPU", "% of a core", {}),
    "tree-memory": Row("idle memory, PSS", "MB", {}),
}
ROWS = CYCLE_ROWS | RUNNING_ROWS | command_rows(JOURNAL_COMMANDS) | TREE_ROWS


def console_start(sandbox):
    with contextlib.ExitStack() as cleanup:
        screen, terminal = os.openpty()
        cleanup.callback(os.close, screen)
        cleanup.callback(os.close, terminal)
        termios.tcsetwinsize(terminal, (40, 120))
        command = sandbox.launch(["runy", "console"], preexec_fn=lambda: os.login_tty(terminal))
        cleanup.callback(command.end)
        drawn = b""
        deadline = command.began + sandbox.patience
        while shapes.PREFIX.encode() not in drawn:
            if screen not in readable([screen, command.descriptor], deadline, "the console showed no row"):
                last_line = drawn.decode(errors="replace").strip().rpartition("\n")[2]
                raise Failed(f"the console exited before it showed a row: {last_line[-200:]!r}")
            drawn += os.read(screen, 65536)
        return (time.time() - command.began) * 1000


def time_commands(commands, sandbox, sheet, last_id=""):
    for row, line in commands.items():
        sheet.repeat(row, functools.partial(sandbox.run, ["runy", *line.replace("LAST", last_id).split()]))


def daemon_peak(sandbox):
    pid = re.search(r"\d+", (sandbox.project / ".runy/reconcile.pid").read_text())
    if not pid:
        raise Failed("reconcile.pid names no daemon")
    return usage.peak_rss_megabytes(pid[0])


@contextlib.contextmanager
def workspace(sheet, warden):
    with Sandbox(warden, patience=30 + sheet.size / 100) as sandbox:
        yield Stack(shapes.shaped(sheet.subject, sheet.size), sandbox, shapes.LIVE, sheet.plan.seed)


def up_and_down(sheet, warden):
    for _ in sheet.plan.rounds():
        with workspace(sheet, warden) as stack:
            sheet.add("first-up", stack.sandbox.run(stack.tool.up()))
            stack.pause()
            sheet.add("down", stack.sandbox.run(stack.tool.stop()))
            stack.pause()
            if sheet.plan.wanted("up"):
                sheet.add("up", stack.sandbox.run(stack.tool.up()))


def running(sheet, warden):
    with workspace(sheet, warden) as stack:
        stack.up()
        stack.settle()
        sheet.repeat("status-change", lambda: stack.restart(SOURCE, observed=READER))
        sheet.repeat("save", lambda: stack.save(EDITED))
        stack.settle()
        time_commands(COMMANDS, stack.sandbox, sheet, shapes.last_id(sheet.subject, sheet.size))
        sheet.repeat("console", lambda: console_start(stack.sandbox))
        with sheet.attempt("peak-rss"):
            sheet.add("peak-rss", daemon_peak(stack.sandbox))


def full_journals(sheet, warden):
    with Sandbox(warden) as sandbox:
        floods = [sandbox.children.flood(f"flood{number}", 2 * BLOCK_MB) for number in range(JOURNALS)]
        stack = Stack(Runy, sandbox, floods, sheet.plan.seed)
        stack.up()
        stack.pause()
        time_commands(JOURNAL_COMMANDS, sandbox, sheet)


def plant_tree(sandbox):
    for number in range(SOURCE_FOLDERS * FILES_A_FOLDER):
        folder = number // FILES_A_FOLDER
        sandbox.write(f"src/{folder // 25}/{folder}/{number}.ts", f"export const n = {number};\n")
    for number in range(PACKAGES * FOLDERS_A_PACKAGE):
        package, part = divmod(number, FOLDERS_A_PACKAGE)
        sandbox.write(f"node_modules/{package}/{part or '.'}/index.ts", "")
    sandbox.write(".gitignore", "node_modules/\n")
    sandbox.run(["git", "init", "--quiet"])


def large_tree(sheet, warden):
    with Sandbox(warden, patience=60) as sandbox:
        plant_tree(sandbox)
        # The pattern covers node_modules too, so it is runy that has to leave it out.
        stack = Stack(Runy, sandbox, [Program("web", watches=".")], sheet.plan.seed)

        def up_then_down():
            elapsed = stack.up()
            stack.stop()
            return elapsed

        sheet.repeat("tree-up", up_then_down)
        stack.up()
        stack.settle()
        sheet.repeat("tree-save", lambda: stack.save_watched("web", "src/0/0/0.ts"))
        stack.settle()
        stack.idle(sheet, "tree-memory", "tree-cpu")


def schedule(shape_names, plan):
    """Each scenario with the rows that it yields, its subject and its size."""
    for shape in shape_names:
        for size in plan.sizes or SIZES:
            yield up_and_down, CYCLE_ROWS, shape, size
            yield running, RUNNING_ROWS, shape, size
    yield full_journals, JOURNAL_COMMANDS, f"{JOURNALS} full journals", None
    tree = (
        f"{SOURCE_FOLDERS * FILES_A_FOLDER:,} files beside {PACKAGES * FOLDERS_A_PACKAGE:,} ignored folders"
    )
    yield large_tree, TREE_ROWS, tree, None


def measure(shape_names, results, warden):
    warm_up(Runy, warden)
    for scenario, rows, subject, size in schedule(shape_names, results.plan):
        if results.plan.wanted(*rows):
            sheet = results.sheet(subject, size)
            with sheet.attempt(*rows):
                scenario(sheet, warden)
