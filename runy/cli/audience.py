"""Lets a command that follows something notice, even with nothing to print, that nobody reads it any more."""

import os
import select
import stat
import sys


def pause_while_read(seconds: float) -> None:
    """Raises BrokenPipeError as soon as the reader of stdout has gone."""
    reader_gone = select.poll()
    # On macOS, `poll` reports every terminal as gone.
    if not stat.S_ISCHR(os.fstat(sys.stdout.fileno()).st_mode):
        reader_gone.register(sys.stdout, 0)
    if reader_gone.poll(1000 * seconds):
        raise BrokenPipeError
