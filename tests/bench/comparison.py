"""Measures runy beside Supervisor, Circus, pm2, Tilt and s6, each doing the same work in turn."""

import contextlib
import itertools
import re
import resource

from tests.bench.children import Program
from tests.bench.results import Failed
from tests.bench.sandbox import Sandbox
from tests.bench.stack import Stack

SIZES = (10, 100)
STATUS_ONLY_SIZE = 1000
WATCHING_PROCESSES = 10
CHAIN_STEPS = 20
OUTPUT_MB = 200
# A supervisor holds several pipes and a log for each of a thousand children.
OPEN_FILES = 16384


@contextlib.contextmanager
def stack_of(tool, programs, sheet, warden):
    with Sandbox(warden, patience=30 + len(programs) / 10) as sandbox:
        yield Stack(tool, sandbox, programs, sheet.plan.seed)


def servers(size):
    return [Program(f"p{number}") for number in range(size)]


def running(tool, rows, sheet, warden):
    with stack_of(tool, servers(sheet.size), sheet, warden) as stack:
        stack.up()
        stack.settle()
        if {"memory", "cpu"} & set(rows):
            stack.idle(sheet, "memory", "cpu")
        names = itertools.cycle(stack.programs)
        samplers = {
            "status": stack.status,
            "kill": lambda: stack.kill(next(names)),
            "restart": lambda: stack.restart(next(names)),
            "save": lambda: stack.save(next(names)),
        }
        for row, sampler in samplers.items():
            if row in rows:
                sheet.repeat(row, sampler)


def watching(tool, rows, sheet, warden):
    """Has a stack of its own, so that the idle figures are those of a tool that watches no source."""
    programs = servers(sheet.size)
    watchers = [Program(each.name, watches=f"src/{each.name}") for each in programs[:WATCHING_PROCESSES]]
    sources = [(program.name, f"{program.watches}/main.ts") for program in watchers]
    with stack_of(tool, watchers + programs[WATCHING_PROCESSES:], sheet, warden) as stack:
        for _, path in sources:
            stack.sandbox.write(path, "")
        stack.up()
        stack.settle()
        turns = itertools.cycle(sources)
        sheet.repeat("watch", lambda: stack.save_watched(*next(turns)))


def up_and_down(tool, rows, sheet, warden):
    for _ in sheet.plan.rounds():
        with stack_of(tool, servers(sheet.size), sheet, warden) as stack:
            elapsed = stack.up()
            sheet.add("first-up", elapsed)
            if "stop" in rows or tool.caches:
                sheet.add("stop", stack.stop())
            if "up" in rows:
                sheet.add("up", stack.up() if tool.caches else elapsed)


def chain(tool, rows, sheet, warden):
    names = [f"step{number}" for number in range(CHAIN_STEPS)]
    steps = [Program(name, "once", after=after) for after, name in itertools.pairwise([None, *names])]
    for _ in sheet.plan.rounds():
        with stack_of(tool, steps, sheet, warden) as stack:
            sheet.add("chain", stack.up())
            times = [stack.child(name).began for name in names]
            if times != sorted(times):
                raise Failed("the steps ran out of order")
            sheet.add("chain-steps", (times[-1] - times[0]) * 1000)


def output(tool, rows, sheet, warden):
    def megabytes_a_second(tty):
        with Sandbox(warden) as sandbox:
            stack = Stack(tool, sandbox, [sandbox.children.flood("flood", OUTPUT_MB, tty)], sheet.plan.seed)
            stack.up()
            return OUTPUT_MB / (stack.child("flood").finished - stack.child("flood").began)

    if tool.gives_terminal:
        sheet.repeat("output-tty", lambda: megabytes_a_second(tty=True))
        sheet.repeat("output-pipe", lambda: megabytes_a_second(tty=False))
        return
    for _ in sheet.plan.rounds():
        rate = megabytes_a_second(tty=False)
        for row in rows:
            sheet.add(row, rate)


def schedule(plan):
    """Each scenario with the rows that it yields and its size."""
    for size in plan.sizes or SIZES:
        yield running, ("memory", "cpu", "status", "kill", "restart", "save"), size
        yield watching, ("watch",), size
        yield up_and_down, ("first-up", "up", "stop"), size
    if not plan.sizes:
        yield running, ("status",), STATUS_ONLY_SIZE
    yield chain, ("chain", "chain-steps"), None
    yield output, ("output-tty", "output-pipe"), None


def warm_up(tool, warden):
    """Fills the page cache and writes bytecode. A failure here shows again in the rows, which report it."""
    with contextlib.suppress(Failed, OSError), Sandbox(warden) as sandbox:
        stack = Stack(tool, sandbox, servers(1), seed=0)
        stack.up()
        stack.status()
        if stack.tool.stop():
            stack.stop()


def measure(tools, results, warden):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))
    for tool in tools:
        warm_up(tool, warden)
    # The tools take turns within a scenario, so that a drift in the machine's speed reaches them all.
    for (scenario, offered, size), tool in itertools.product(schedule(results.plan), tools):
        if rows := [row for row in results.plan.wanted(*offered) if tool.can_do(row)]:
            sheet = results.sheet(tool.name, size)
            with sheet.attempt(*rows):
                scenario(tool, rows, sheet, warden)


def versions(tools, warden):
    found = {}
    for tool in tools:
        found[tool] = ""
        with contextlib.suppress(Failed, OSError), Sandbox(warden) as sandbox:
            if argv := tool(sandbox).version():
                command = sandbox.launch(argv)
                command.finish(sandbox.patience)
                found[tool] = "".join(re.findall(r"\d+(?:\.\d+)+", command.output())[-1:])
    return found
