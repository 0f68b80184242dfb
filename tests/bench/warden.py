"""Keeps hold of every process that the benchmark starts, and ends them all however the run ends.

The warden is a subreaper that forks the measuring process. A daemon that detaches stays the warden's
descendant, so no tool has to be asked for its pids, and no process is ever picked by name.
"""

import contextlib
import ctypes
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import defaultdict
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Warden:
    def __init__(self):
        self.process = psutil.Process()
        # A shell's `> >(tee log)` hands over a child that the benchmark didn't start.
        self.inherited = {child.pid for child in self.process.children()}
        self.scratch = Path(tempfile.mkdtemp(prefix="runy-bench-"))

    def charges(self):
        """The living processes that the benchmark started, parents first, without the caller."""
        if not self.process.is_running():
            raise SystemExit("the benchmark's first process was killed")
        children = defaultdict(list)
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                if pid not in self.inherited and process.status() != psutil.STATUS_ZOMBIE:
                    children[process.ppid()].append(process)
        found = list(children[self.process.pid])
        for process in found:
            found.extend(children[process.pid])
        return [process for process in found if process.pid != os.getpid()]

    def end_all(self):
        # One scan can miss a process that changes parents meanwhile, so it takes two empty ones.
        while charges := self.charges() or self.charges():
            for process in charges:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.02)


def guarded(work):
    """Calls `work(warden)` in a forked process, clears up after it, and returns its exit code."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "can't become a subreaper")
    awaited = {signal.SIGCHLD, *ENDING_SIGNALS}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    warden = Warden()
    worker = os.fork()
    if worker == 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        work_and_exit(work, warden)
    try:
        while (number := signal.sigwait(awaited)) == signal.SIGCHLD:
            if (code := reap().get(worker)) is not None:
                return code if code >= 0 else 128 - code
        return 128 + number
    finally:
        warden.end_all()
        reap()
        shutil.rmtree(warden.scratch, ignore_errors=True)


def work_and_exit(work, warden):
    code = 1
    try:
        code = work(warden)
        sys.stdout.flush()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(code)


def reap():
    """Collects the dead at once, as init would: a tool that waits for a pid to go takes a zombie as alive."""
    codes = {}
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    return codes
