"""What the benchmark needs to know of a tool: its files and its command lines. An adapter times nothing."""

import shutil
from abc import ABC, abstractmethod
from typing import NamedTuple


class Gap(NamedTuple):
    """Something that a tool doesn't do, and the rows that need it."""

    reason: str
    rows: tuple


NO_WATCH = Gap("watches no files", ("watch",))
NO_CHAIN = Gap("can't start one process when another has succeeded", ("chain", "chain-steps"))


class Tool(ABC):
    name = ""
    title = ""
    executables = ()
    settings = ""
    gaps = ()
    # Seconds between two looks of its main loop. Samples are spread evenly over one.
    tick = 0.1
    # Whether `up` stays for as long as the processes run.
    foreground = False
    # Whether a second `up` can use what the first left on disk. If not, one sample serves both rows.
    caches = False
    gives_terminal = False
    # Whether runy's targets are set against it.
    is_peer = True

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.command = sandbox.children.command

    @classmethod
    def missing(cls):
        return [executable for executable in cls.executables if not shutil.which(executable)]

    @classmethod
    def can_do(cls, row):
        return not any(row in gap.rows for gap in cls.gaps)

    @classmethod
    def notes(cls):
        gaps = [gap.reason for gap in cls.gaps]
        return cls.settings + (f" Left out: it {'; it '.join(gaps)}." if gaps else "")

    @abstractmethod
    def files(self, programs):
        """The text of each file that declares the programs, by its path in the project."""

    @abstractmethod
    def up(self):
        """The command that starts the tool and every program."""

    @abstractmethod
    def status(self):
        """The command that prints a line for each program."""

    @abstractmethod
    def restart(self, name):
        """The command that replaces one child."""

    def stop(self):
        """The command that ends every child, or None if that is one of its gaps."""
        return

    def reload(self, name):
        """The command that applies a saved change to this program, or None if saving is enough."""
        return

    def version(self):
        return [self.executables[0], "--version"]
