"""Parses a command's arguments, with the options that every command takes."""

from __future__ import annotations

import argparse
import os

from runy.errors import UsageError
from runy.store.root import find_root
from runy.store.workspace import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import NoReturn

# runy speaks only English, and argparse's search for translations is a tenth of a quick command's time.
vars(argparse)["_"] = lambda message: message


class Call(argparse.Namespace):
    """A command's arguments."""

    namespace: str | None
    command: list[str] | None
    """The words after `--`, for a command that runs a program."""

    def store(self) -> Store:
        return Store(find_root(os.getcwd()))


class Parser(argparse.ArgumentParser):
    takes_command = False
    """Whether the words after `--` are a program's, as opposed to more arguments."""

    hints: dict[str, str] = {}
    """What to add when it is given an option that other tools have."""
    surplus_hint = ""
    """What to add when it is given too many arguments, which take the place of `{}`."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")

    def flags(self) -> dict[str, argparse.Action]:
        return {flag: action for action in self._actions for flag in action.option_strings}

    def positionals(self) -> list[argparse.Action]:
        return [action for action in self._actions if not action.option_strings]

    def add_ids(self, help: str) -> None:
        self.add_argument("ids", nargs="*", metavar="ID", help=help)

    def add_json(self, help: str = "print JSON") -> None:
        self.add_argument("--json", action="store_true", help=help)

    def add_timeout(self) -> None:
        help = "give up with exit code 124 after this long; 0 for never (default: 5m)"
        self.add_argument("--timeout", type=duration, default=300.0, metavar="DURATION", help=help)

    def _check_value(self, action: argparse.Action, value: str) -> None:
        if action.choices is not None and value not in action.choices:
            raise UsageError(wrong_choice(value, list(action.choices)))


def wrong_choice(word: str, choices: list[str]) -> str:
    from runy.spelling import did_you_mean

    return f"{word} is not one of {', '.join(choices)}{did_you_mean(word, choices)}"


def duration(text: str) -> float:
    from runy.durations import seconds

    try:
        return seconds(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _formatter(prog: str) -> argparse.HelpFormatter:
    # Without a width, argparse imports shutil to ask for one, for every argument that is added.
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=26, width=100)


def _bare_parser(prog: str, description: str | None) -> Parser:
    parser = Parser(prog, description=description, formatter_class=_formatter, allow_abbrev=False)
    parser.add_argument("-C", action="append", dest="folders", metavar="DIR", help="run as if started in DIR")
    parser.add_argument(
        "-n", "--namespace", metavar="NAME", help="the namespace of bare names and expressions"
    )
    return parser


def parser_of(name: str, command: ModuleType) -> Parser:
    parser = _bare_parser(f"runy {name}", command.__doc__)
    command.arguments(parser)
    return parser


def parse(name: str, command: ModuleType, words: list[str]) -> Call:
    parser, call = parser_of(name, command), Call(command=None)
    if parser.takes_command and "--" in words:
        words, call.command = words[: words.index("--")], words[words.index("--") + 1 :]
    has_flags = any(word.startswith("-") and word != "-" for word in words) and "--" not in words
    # Only the second lets flags stand between ids, but it formats the usage, which costs milliseconds.
    call, unknown = parser.parse_known_args(words, call)
    if unknown and has_flags:
        call, unknown = parser.parse_known_intermixed_args(words, Call(command=call.command))
    if unknown:
        from runy.spelling import did_you_mean

        flag = next((word.partition("=")[0] for word in unknown if word.startswith("-")), None)
        if flag is None:
            from shlex import join

            hint = parser.surplus_hint.format(join(unknown))
            parser.error(f"{unknown[0]} is one argument too many{hint}")
        hint = parser.hints.get(flag) or did_you_mean(flag, parser.flags())
        parser.error(f"there is no option {flag}{hint}")
    _enter(call.folders)
    call.namespace = call.namespace or None
    return call


def enter_folders(shared: list[str]) -> list[str]:
    """Obeys `-C` for an external command, and returns the options that are left for it."""
    call = _bare_parser("runy", None).parse_args(shared)
    _enter(call.folders)
    return ["-n", call.namespace] if call.namespace else []


def _enter(folders: list[str] | None) -> None:
    for folder in folders or ():
        try:
            os.chdir(folder or ".")
        except OSError as error:
            raise UsageError(f"-C {folder}: {error.strerror}") from None
