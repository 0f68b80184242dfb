"""The programs that every tool is given to run, and the pipe on which they report their own times."""

import os
import shlex
import shutil
from dataclasses import dataclass
from typing import NamedTuple

LINE = "x" * 99 + "\n"
BLOCK_MB = 10
# Bash reads the clock without a fork, and `exec` leaves one small process with the pid that was reported.
SCRIPT = """\
name=$1 version=$2 began=$EPOCHREALTIME
case $version in flood-*)
    for ((left = ${{version#flood-}}; left > 0; left -= {block_mb})); do blocks+=({block}); done
    cat "${{blocks[@]}}" || exit
esac
echo "$name $version $$ $began $EPOCHREALTIME" > {pipe}
[[ $version == once ]] || exec {sleep} 86400
"""


@dataclass(frozen=True)
class Program:
    """One process as every adapter is told of it. A change of `version` changes its command line."""

    name: str
    version: str = "0"
    watches: str | None = None
    after: str | None = None
    tty: bool = True

    @property
    def once(self):
        return self.version == "once"


class Start(NamedTuple):
    """A child's report. `finished` is when it had written its output, if it has any."""

    name: str
    version: str
    pid: int
    began: float
    finished: float


class Children:
    def __init__(self, folder):
        self.script = folder / "child"
        self.block = folder / "block"
        pipe = folder / "reports"
        paths = {"pipe": pipe, "block": self.block, "sleep": shutil.which("sleep")}
        quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
        self.script.write_text(SCRIPT.format(block_mb=BLOCK_MB, **quoted))
        self.bash = shutil.which("bash")
        os.mkfifo(pipe)
        # Open for writing too, or the pipe would read as ended between two children.
        self.descriptor = os.open(pipe, os.O_RDWR)
        self.unread = b""
        self.latest = {}

    def command(self, program):
        return [self.bash, "--norc", str(self.script), program.name, program.version]

    def flood(self, name, megabytes, tty=True):
        """A program that first writes this much in 100-byte lines."""
        if not self.block.exists():
            self.block.write_text(LINE * (BLOCK_MB * 1_000_000 // len(LINE)))
        return Program(name, f"flood-{megabytes}", tty=tty)

    def read(self):
        *lines, self.unread = (self.unread + os.read(self.descriptor, 65536)).split(b"\n")
        for line in lines:
            name, version, pid, began, finished = line.decode().split()
            self.latest[name] = Start(name, version, int(pid), float(began), float(finished))

    def close(self):
        os.close(self.descriptor)
