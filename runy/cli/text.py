"""Text for terminals and pipes: data on stdout, messages on stderr, colour only where it is wanted."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

_CODES = {"good": "32", "busy": "33", "bad": "31", "quiet": "2", "bold": "1"}


def is_fancy(stream: TextIO) -> bool:
    """Whether it takes colour and progress."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def width_of(stream: TextIO) -> int | None:
    """None if it is no terminal."""
    try:
        return os.get_terminal_size(stream.fileno()).columns or 80
    except OSError:
        return None


def paint(text: str, tone: str | None) -> str:
    """`tone` is one of runy's, or the code of a colour."""
    return f"\x1b[{_CODES.get(tone, tone)}m{text}\x1b[0m" if tone and text else text


def harmless(text: str) -> str:
    """Messages quote users' files and children's output, which must not drive the terminal."""
    if text.isprintable():
        return text
    from runy.ansi import plain

    return plain(text)


def say(message: str) -> None:
    sys.stdout.flush()
    print(harmless(message), file=sys.stderr, flush=True)


def say_all(messages: Iterable[str]) -> None:
    for message in messages:
        say(message)


def complain(message: str) -> None:
    """It gets through even if the trouble is with stdout."""
    try:
        sys.stdout.flush()
    finally:
        print(harmless(f"runy: {message}"), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def from_home(path: str) -> str:
    home = os.path.expanduser("~")
    return f"~{path.removeprefix(home)}" if f"{path}/".startswith(f"{home}/") else path
