"""`runy`: finds the command that was named, runs it, and turns what went wrong into a message and a code."""

from __future__ import annotations

import gc
import os
import sys

from runy import __version__
from runy.cli.text import complain
from runy.errors import RunyError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import NoReturn

COMMANDS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "commands")
_VALUED = ("-C", "-n", "--namespace")
_INTERRUPTED, _BROKEN_PIPE = 130, 0
_OTHER_TOOLS_WORDS = {"start": "up", "status": "ps", "list": "ps"}


def command_names() -> list[str]:
    files = os.listdir(COMMANDS)
    return sorted(
        name.removesuffix(".py").rstrip("_") for name in files if name.endswith(".py") and name[0] != "_"
    )


def command_module(name: str) -> str | None:
    # A module can't be named after a keyword, such as `import`.
    modules = (name, f"{name}_") if name.isalpha() else ()
    return next((module for module in modules if os.path.exists(f"{COMMANDS}/{module}.py")), None)


def load_command(name: str) -> ModuleType | None:
    module = command_module(name)
    return __import__(f"runy.commands.{module}", fromlist=["run"]) if module else None


def main(words: list[str]) -> NoReturn:
    # At the usual threshold, imports and large workspaces spend much of their time in collections.
    gc.set_threshold(20_000, 20, 100)
    _prepare_streams()
    try:
        try:
            code = _dispatch(words)
        except SystemExit as leaving:
            code = leaving.code if isinstance(leaving.code, int) else 0
        sys.stdout.flush()
    except BrokenPipeError:
        code = _BROKEN_PIPE
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except RunyError as error:
        code = _fail(str(error), error.exit_code)
    except OSError as error:
        code = _fail(
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 1
        )
    # The interpreter's own shutdown takes longer than many commands do.
    os._exit(code)


def _fail(message: str, code: int) -> int:
    try:
        complain(message)
    except OSError:
        return code
    return code


def _prepare_streams() -> None:
    """A closed one gets /dev/null, so that no other file lands there. Output is UTF-8 even under cron."""
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
            setattr(sys, name, open(fd, "w" if fd else "r"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def _dispatch(words: list[str]) -> int:
    place = 0
    while place < len(words) and words[place].startswith(_VALUED):
        place += 2 if words[place] in _VALUED else 1
    if place > len(words):
        raise UsageError(f"{words[-1]} needs a value")
    shared, name, rest = words[:place], "".join(words[place : place + 1]), words[place + 1 :]
    if name in ("--version", "-V"):
        print(f"runy {__version__}")
        return 0
    if name in ("", "-h", "--help"):
        print(overview(), file=sys.stdout if name else sys.stderr)
        return 0 if name else UsageError.exit_code
    command = load_command(name)
    if command is None:
        _run_external(name, shared, rest)
    from runy.cli.arguments import parse

    return int(command.run(parse(name, command, [*shared, *rest])))


def _run_external(name: str, shared: list[str], rest: list[str]) -> NoReturn:
    from runy.cli.arguments import enter_folders
    from runy.cli.programs import become
    from runy.spelling import did_you_mean

    if name.startswith("-"):
        raise UsageError(
            f"there is no option {name}{did_you_mean(name, ('--help', '--version', '--namespace'))}"
        )
    try:
        if "/" not in name:
            become([f"runy-{name}", *enter_folders(shared), *rest], os.environ)
    except FileNotFoundError:
        pass
    hint = did_you_mean(name, command_names()) or "; `runy --help` lists them"
    if name in ("restart", "stop"):
        hint = f"; did you mean `runy signal {' '.join(rest) or 'ID'} {name}`?"
    elif name in _OTHER_TOOLS_WORDS:
        hint = f"; did you mean {_OTHER_TOOLS_WORDS[name]}?"
    raise UsageError(f"there is no command {name}{hint}")


def overview() -> str:
    commands = {name: (load_command(name).__doc__ or "").partition("\n")[0] for name in command_names()}
    return "\n".join(
        [
            "usage: runy [-C DIR] [-n NAME] COMMAND [ARGUMENT...]",
            "",
            *(f"  {name:<11} {summary}" for name, summary in commands.items()),
            "",
            "`runy COMMAND -h` lists a command's options, and `runy help` opens the manual.",
        ]
    )
