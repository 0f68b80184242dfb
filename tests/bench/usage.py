"""Reads how much memory and CPU time processes use."""

import re
import time
from pathlib import Path

MB = 1_000_000


def pss_megabytes(processes):
    """Shared pages count once, however many of the processes map them."""
    return sum(process.memory_full_info().pss for process in processes) / MB


def peak_rss_megabytes(pid):
    kibibytes = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    if not kibibytes:
        raise ProcessLookupError(f"process {pid} has exited")
    return int(kibibytes[1]) * 1024 / MB


def cpu_seconds(process):
    # /proc counts in 10 ms ticks, too coarse for a hundred idle keepers. This is clock_getcpuclockid(3),
    # which Python lacks, and counts nanoseconds.
    own = time.clock_gettime(~process.pid << 3 | 2)
    times = process.cpu_times()
    return own + times.children_user + times.children_system


def cpu_percent(find_processes, seconds):
    """The share of one core that the processes use while the caller sleeps."""
    before = {process: cpu_seconds(process) for process in find_processes()}
    began = time.monotonic()
    time.sleep(seconds)
    used = sum(cpu_seconds(process) - before.get(process, 0) for process in find_processes())
    return 100 * used / (time.monotonic() - began)
