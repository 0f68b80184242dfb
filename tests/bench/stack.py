"""Drives one tool that runs some programs, and times each reaction by the child's own report.

Times are in milliseconds, from just before the command is started, the file written or the signal sent.
"""

import contextlib
import dataclasses
import itertools
import os
import random
import signal
import time

from tests.bench import usage
from tests.bench.results import Failed
from tests.bench.sandbox import readable

# s6 and pm2 hold back the restart of a child that ran for less than a second.
YOUNG_SECONDS = 1.2
# runy backs off from a second crash, until the child has run for ten seconds.
BACKOFF_RESET_SECONDS = 10.5
# Lets a tool finish its bookkeeping for the last sample.
REST_SECONDS = 0.2


class Stack:
    def __init__(self, tool_type, sandbox, programs, seed):
        self.tool = tool_type(sandbox)
        self.sandbox = sandbox
        self.programs = {program.name: program for program in programs}
        self.random = random.Random(seed)
        self.versions = itertools.count(1)
        self.killed = set()
        self.files = {}
        for name, text in self.changed_files().items():
            sandbox.write(name, text)

    def changed_files(self):
        before, self.files = self.files, self.tool.files(list(self.programs.values()))
        return {name: text for name, text in self.files.items() if before.get(name) != text}

    def child(self, name):
        return self.sandbox.children.latest[name]

    def pause(self, age=0, name=None):
        """Lets a child reach an age, then waits for a random point between two of the tool's ticks."""
        growing = self.child(name).began + age - time.time() if name else 0
        time.sleep(max(growing, REST_SECONDS) + self.random.uniform(0, self.tool.tick))

    def settle(self):
        self.pause(YOUNG_SECONDS, max(self.programs, key=lambda name: self.child(name).began))

    def up(self):
        command = self.sandbox.launch(self.tool.up())
        starts = self.sandbox.await_starts(self.programs, command.began, command)
        if not self.tool.foreground:
            command.finish(self.sandbox.patience)
        return (max(start.began for start in starts) - command.began) * 1000

    def stop(self):
        self.pause()
        with contextlib.ExitStack() as cleanup:
            living = {os.pidfd_open(self.child(name).pid) for name in self.programs}
            for descriptor in living:
                cleanup.callback(os.close, descriptor)
            command = self.sandbox.launch(self.tool.stop())
            deadline = command.began + self.sandbox.patience
            running = {command.descriptor}
            while living:
                ended = set(readable(living | running, deadline, f"{len(living)} children still run"))
                if ended & running:
                    command.finish(self.sandbox.patience)
                living, running = living - ended, running - ended
            elapsed = (time.time() - command.began) * 1000
        command.finish(self.sandbox.patience)
        # A daemon that is leaving by itself may still be writing what its next start reads.
        time.sleep(REST_SECONDS)
        self.sandbox.clear()
        return elapsed

    def status(self):
        self.pause()
        command = self.sandbox.launch(self.tool.status())
        elapsed = command.finish(self.sandbox.patience)
        if command.output().count("\n") < len(self.programs):
            raise Failed(f"`{command.title}` didn't list all {len(self.programs)} processes")
        return elapsed

    def reaction(self, name, since, argv=None):
        """Runs the command, if there is one, and returns the time from `since` to the next child."""
        command = argv and self.sandbox.launch(argv)
        (start,) = self.sandbox.await_starts([name], since, command)
        if command:
            command.finish(self.sandbox.patience)
        return (start.began - since) * 1000

    def restart(self, name, observed=None):
        self.pause(YOUNG_SECONDS, name)
        return self.reaction(observed or name, time.time(), self.tool.restart(name))

    def save(self, name):
        version = str(next(self.versions))
        self.programs[name] = dataclasses.replace(self.programs[name], version=version)
        ((path, text),) = self.changed_files().items()
        elapsed = self.write(name, path, text, self.tool.reload(name))
        if self.child(name).version != version:
            raise Failed(f"{name} was started again with its old command line")
        return elapsed

    def save_watched(self, name, path):
        return self.write(name, path, f"{next(self.versions)}\n")

    def write(self, name, path, text, argv=None):
        self.pause(YOUNG_SECONDS, name)
        since = time.time()
        self.sandbox.write(path, text)
        return self.reaction(name, since, argv)

    def kill(self, name):
        self.pause(BACKOFF_RESET_SECONDS if name in self.killed else YOUNG_SECONDS, name)
        self.killed.add(name)
        if self.child(name).pid not in {process.pid for process in self.sandbox.warden.charges()}:
            raise Failed(f"the child of {name} had already gone")
        since = time.time()
        os.kill(self.child(name).pid, signal.SIGKILL)
        return self.reaction(name, since)

    def own_processes(self):
        children = {self.child(name).pid for name in self.programs}
        return [process for process in self.sandbox.warden.charges() if process.pid not in children]

    def idle(self, sheet, memory_row, cpu_row):
        """Memory is read after the idle spell, when a garbage collector has had its chance."""
        if sheet.plan.wanted(memory_row, cpu_row):
            with sheet.attempt(memory_row, cpu_row):
                sheet.add(cpu_row, usage.cpu_percent(self.own_processes, sheet.plan.idle))
                sheet.add(memory_row, usage.pss_megabytes(self.own_processes()))
