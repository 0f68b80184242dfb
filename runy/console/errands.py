"""The programs that the console runs for its user: runy itself, an editor and a browser.

An action may start a daemon or run a pass, and both fork, which a program with threads must not.
"""

import os
import signal
import subprocess
import sys
import tempfile
from typing import NamedTuple

from runy.documents.model import Source

_RUNY = "import sys; from runy.cli.dispatch import main; main(sys.argv[1:])"
_BROWSE = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"
_TAKE_FILE_AND_LINE = {
    **dict.fromkeys(("code", "codium", "cursor"), ("--goto",)),
    **dict.fromkeys(("hx", "subl", "zed"), ()),
}
_TAKE_PLUS_LINE = ("vi", "vim", "nvim", "view", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe")


class Outcome(NamedTuple):
    succeeded: bool
    message: str


def runy_command(root: str, *words: str) -> list[str]:
    """-P keeps a `runy` folder in the workspace from being imported."""
    return [sys.executable, "-P", "-c", _RUNY, "-C", root, *words]


def browser_command(url: str) -> list[str]:
    return [sys.executable, "-P", "-c", _BROWSE, url]


def editor_command(root: str, place: Source) -> list[str]:
    """As in git, the variable is a piece of a shell line."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    name, path = os.path.basename(editor.split()[0]), os.path.join(root, place.file)
    words = [f"+{place.line}", path] if name in _TAKE_PLUS_LINE else [path]
    if name in _TAKE_FILE_AND_LINE:
        words = [*_TAKE_FILE_AND_LINE[name], f"{path}:{place.line}"]
    return ["/bin/sh", "-c", f'{editor} "$@"', name, *words]


def run_unseen(command: list[str]) -> Outcome:
    """It has a session of its own, and so is finished even if the console is closed."""
    nothing = subprocess.DEVNULL
    try:
        # A pipe would stay open for as long as the browser does.
        with tempfile.TemporaryFile() as said:
            code = subprocess.call(
                command, stdin=nothing, stdout=nothing, stderr=said, start_new_session=True
            )
            said.seek(0)
            return Outcome(code == 0, said.read(2000).decode(errors="replace").strip().removeprefix("runy: "))
    except OSError as error:
        return Outcome(False, str(error))


def run_on_terminal(command: list[str]) -> Outcome:
    """Ctrl-C and Ctrl-\\ are for the program alone, and Ctrl-Z stops both."""
    handlers = {
        number: signal.signal(number, signal.SIG_DFL if number == signal.SIGTSTP else lambda *_: None)
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
    }
    try:
        code = subprocess.call(command, stdin=sys.__stdin__, stdout=sys.__stdout__, stderr=sys.__stderr__)
        return Outcome(code in (0, 128 + signal.SIGINT, -signal.SIGINT), f"exit code {code}")
    except OSError as error:
        return Outcome(False, str(error))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
