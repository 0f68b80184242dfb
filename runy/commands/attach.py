"""Connect to a running child's terminal, for a debugger or a REPL.

Ctrl-] detaches and leaves the child running. Every other key goes to the child, Ctrl-C too.
A child with `tty: false` gets whole lines, and Ctrl-C detaches.
"""

import os
import select
import signal
import socket
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from runy.cli.arguments import Call, Parser
from runy.cli.text import say
from runy.control.board import Board
from runy.control.choosing import choose_process
from runy.errors import RunyError
from runy.store.sockets import same_user, socket_path
from runy.supervise.background import Sleeper

_DETACH = b"\x1d"
_STDIN = 0
_QUIET_SECONDS = 0.3
# Leaves the other screen, shows the cursor, and ends colours, mouse reports and bracketed paste.
_PLAIN_TERMINAL = (
    "\x1b7\x1b[?1049l\x1b8\x1b[?25h\x1b[0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l"
)


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a running process")


def run(call: Call) -> int:
    board = Board(call.store())
    row = board.row(choose_process(board.record, call.id, call.namespace))
    keeper = row.files.keeper() if row.status else None
    if keeper is None:
        raise RunyError(f"{row.id} is not a running process; `runy why {row.id}` says why")
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(socket_path(board.store.root, keeper))
            _, (child_input, *_), _, _ = socket.recv_fds(connection, 1, 1)
        except (OSError, ValueError):
            raise RunyError(
                f"the keeper of {row.id} doesn't answer; `runy signal {row.id} stop`, then start it"
            ) from None
        if not same_user(connection):
            raise RunyError(f"another user answers for {row.id}")
        with _keys_passed_on(raw=os.isatty(child_input)):
            say(f"attached to {row.id}; Ctrl-] detaches")
            ended = _relay(connection, child_input)
    say(f"\n{row.id} has ended" if ended else "\ndetached")
    return 0


@contextmanager
def _keys_passed_on(*, raw: bool) -> Iterator[None]:
    """A child on pipes gets whole lines, which this terminal edits and echoes."""
    if not os.isatty(_STDIN):
        yield
        return
    saved = termios.tcgetattr(_STDIN)
    if raw:
        tty.setraw(_STDIN, termios.TCSANOW)
    modes = termios.tcgetattr(_STDIN)
    modes[tty.OFLAG] = saved[tty.OFLAG]  # The child's terminal leaves newlines as they are.
    modes[tty.CC][termios.VEOL] = _DETACH
    termios.tcsetattr(_STDIN, termios.TCSANOW, modes)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(_STDIN, termios.TCSADRAIN, saved)
        if sys.stdout.isatty():
            print(_PLAIN_TERMINAL, end="", flush=True)


def _pass_size_on(child_input: int) -> None:
    with suppress(termios.error):  # One of the two is no terminal.
        if all(size := termios.tcgetwinsize(_STDIN)):
            termios.tcsetwinsize(child_input, size)


def _relay(connection: socket.socket, child_input: int) -> bool:
    """Returns whether the keeper hung up, as opposed to the user."""
    sleeper = Sleeper(signal.SIGWINCH, signal.SIGHUP)
    state = {"ended": False, "typing": True, "heard": True}

    def show() -> None:
        chunk = b""
        with suppress(ConnectionError):
            chunk = connection.recv(65536)
        sys.stdout.buffer.write(chunk)
        sys.stdout.flush()
        state.update(ended=not chunk, heard=True)

    def send() -> None:
        typed = b""
        with suppress(OSError):
            typed = os.read(_STDIN, 1024)
        keys, detach, _ = typed.partition(_DETACH)
        with suppress(OSError):  # The keeper has gone, as `show` is about to learn.
            while keys and select.select([], [child_input], [], 1)[1]:
                keys = keys[os.write(child_input, keys) :]
        sleeper.leaving |= bool(detach)
        if not typed:
            sleeper.drop(_STDIN)
            state["typing"] = False

    sleeper.add(connection.fileno(), show)
    sleeper.add(_STDIN, send)
    signals = bytes([signal.SIGWINCH])
    # When piped input has ended, it stays until the child has answered.
    while not (sleeper.leaving or state["ended"] or signal.SIGHUP in signals) and (
        state["typing"] or state["heard"]
    ):
        if signal.SIGWINCH in signals:
            _pass_size_on(child_input)
        state["heard"] = state["typing"]
        signals = sleeper.sleep(None if state["typing"] else _QUIET_SECONDS)
    return state["ended"]
