"""Times the console on a pseudo-terminal: `python -m tests.console.measure [SCENARIO...]`."""

import os
import random
import select
import signal
import statistics
import sys
import tempfile
import termios
import time
from contextlib import contextmanager

import psutil

from tests.harness import Workspace

BASE = """
kind: process
name: echo
spec: {cmd: 'test -p in || mkfifo in; exec cat <> in'}
---
kind: process
name: first
spec: {cmd: exec sleep 10000}
"""
IDLE = "---\nkind: process\nname: n${ each.index }\neach: %d\nspec: {cmd: 'true', autostart: false}\n"
FLOOD = """---
kind: process
name: flood
spec:
  cmd: python3
  args:
    - -c
    - |
      import os, time
      began = time.monotonic()
      chunks = [b"".join(b"\\x1b[32mINFO\\x1b[0m %02d %04d %s\\n" % (c, n, b"x" * 77) for n in range(5000)) for c in range(50)]
      for n in range(10**9):
          os.write(1, chunks[n % 50])
          time.sleep(max(0, began + n / 100 - time.monotonic()))
"""  # noqa: E501
SCENARIOS = {
    "10": BASE + IDLE % 8,
    "1000": BASE + IDLE % 998,
    "10000": BASE + IDLE % 9998,
    "flood": BASE + FLOOD,
}


class Screen:
    def __init__(self, fd, process):
        self.fd = fd
        self.process = psutil.Process(process.pid)

    def drain(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.fd], [], [], left)[0]:
                os.read(self.fd, 1 << 16)

    def until(self, text, began):
        """The milliseconds until that is drawn."""
        seen = b""
        while text.encode() not in seen:
            assert time.monotonic() - began < 120, f"{text} was never drawn"
            if select.select([self.fd], [], [], 1)[0]:
                seen = seen[-100:] + os.read(self.fd, 1 << 16)
        return 1000 * (time.monotonic() - began)

    def timed(self, act, text):
        self.drain(random.uniform(0.15, 0.25))
        began = time.monotonic()
        act()
        return self.until(text, began)

    def key(self, key, text):
        return self.timed(lambda: os.write(self.fd, key.encode()), text)

    def cpu(self, seconds):
        before = sum(self.process.cpu_times()[:2])
        self.drain(seconds)
        return f"{100 * (sum(self.process.cpu_times()[:2]) - before) / seconds:.1f}% of a core"


@contextmanager
def opened(workspace, id):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(ours, (40, 120))
    began, env = time.monotonic(), {"TERM": "xterm-256color"}
    process = workspace.start("console", id, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
    screen = Screen(ours, process)
    try:
        print(f"  start: {screen.until('Condition', began):.0f} ms")
        yield screen
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def report(what, times):
    print(f"  {what}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def steps(screen):
    return [screen.key(*step) for step in [("j", "process/first"), ("k", "process/echo")] * 8]


def measure(workspace, scenario):
    print(f"{scenario}, down")
    with opened(workspace, "echo") as screen:
        report("key to screen, just after the start", steps(screen))
    print(f"{scenario}, up")
    workspace.up()
    with opened(workspace, "echo") as screen:
        report("key to screen, just after the start", steps(screen))
        while not screen.cpu(1).startswith(tuple(f"{digit}." for digit in range(5))):
            pass
        print(f"  idle on Overview: {screen.cpu(10)}, {screen.process.memory_info().rss >> 20} MiB")
        report("key to screen", steps(screen))
        screen.key("2", "started")
        print(f"  idle on Journal: {screen.cpu(10)}")
        say = (workspace.root / "in").write_text
        report("output to screen", [screen.timed(lambda n=n: say(f"w{n}w\n"), f"w{n}w") for n in range(15)])
        if scenario == "flood":
            screen.key("G", "INFO")
            print(f"  following the flood: {screen.cpu(5)}")
            keys = [("/", " filter "), ("\r", "restart")] * 8
            report("key to screen in the flood", [screen.key(*step) for step in keys])
        times = []
        for _ in range(6):
            pid = int(workspace.file("first", "pid").read_text())
            times.append(screen.timed(lambda pid=pid: os.kill(pid, signal.SIGKILL), "killed by"))
            workspace.runy("signal", "first", "restart")
        report("crash to screen", times)


if __name__ == "__main__":
    for name in sys.argv[1:] or SCENARIOS:
        with tempfile.TemporaryDirectory() as folder:
            place = Workspace(f"{folder}/work", f"{folder}/state").write(SCENARIOS[name])
            try:
                measure(place, name)
            finally:
                place.runy("down")
