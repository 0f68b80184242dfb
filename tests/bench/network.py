"""Moves the benchmark into a network namespace that has only loopback, so that no tool can call home."""

import fcntl
import os
import socket
import struct
import subprocess
import sys

OUTER_NAMESPACE = "RUNY_BENCH_OUTER_NAMESPACE"
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def isolate():
    """Runs this program again under `unshare`. Returns None once inside, or else what stands in the way."""
    namespace = os.readlink("/proc/self/ns/net")
    if os.environ.get(OUTER_NAMESPACE, namespace) != namespace:
        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        return None
    unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-r", "-n"]
    try:
        trial = subprocess.run([*unshare, "true"], capture_output=True, text=True)
    except OSError as error:
        return str(error)
    if trial.returncode:
        return trial.stderr.strip() or f"unshare exited with {trial.returncode}"
    command = [*unshare, sys.executable, *sys.orig_argv[1:]]
    return os.execvpe(command[0], command, {**os.environ, OUTER_NAMESPACE: namespace})
