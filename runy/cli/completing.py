"""What the last word of a command line could become. The commands' own parsers say what goes where."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter

from runy.cli.arguments import Call, parser_of
from runy.cli.dispatch import COMMANDS, command_module, command_names, load_command
from runy.control.board import Board
from runy.control.choosing import implied_namespace, switches_of
from runy.errors import RunyError
from runy.store.ids import in_namespace, kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Action
    from typing import Literal

_ABOUT_PROCESSES = ("attach", "env", "exec", "logs", "signal", "supervise")
_ABOUT_THE_WORKSPACE = ("logs", "signal")
_SHARED_FLAGS = ("-C", "-n", "--namespace", "-h", "--help")


class Offer:
    """Words, each with what it stands for; or paths, which are the shell's to find."""

    def __init__(self, words: dict[str, str], paths: Literal["files", "folders"] | None = None) -> None:
        self.words = words
        self.paths = paths


def words_of(line: str) -> list[str]:
    """The last is the one being typed, which may be empty or have an open quote."""
    for closing in ("", "'", '"'):
        try:
            *words, last = shlex.split(f"{line}\0{closing}")
        except ValueError:
            continue
        return [*words, last[:-1]]
    return [""]


def offer_for(words: list[str]) -> Offer:
    *before, typed = words
    while re.match(r"\w+=", before[0]):
        del before[0]
    program = os.path.basename(before[0])
    line = _Line(program.removeprefix("runy-") if program.startswith("runy-") else None)
    flag, equals, value = typed.partition("=") if typed.startswith("--") else ("", "", "")
    start = flag + equals if equals else ""
    for word in [*before[1:], *[flag] * bool(start)]:
        line.take(word)
    offer = line.offer(value if start else typed)
    found = {start + word: about for word, about in offer.words.items() if (start + word).startswith(typed)}
    return Offer(found, offer.paths)


class _Line:
    """The words that are already there."""

    def __init__(self, command: str | None) -> None:
        self._namespace: str | None = None
        self._awaited: Action | None = None
        self._given = 0
        self._after_dashes = False
        self._name(command)

    def _name(self, command: str | None) -> None:
        self._command = command
        # Before the command is named, any command's parser can speak for the options that all share.
        module = load_command(command or "completion")
        if module is None:
            raise RunyError(f"there is no command {command}")
        self._parser = parser_of(command or "", module)
        flags = self._parser.flags()
        self._flags = flags if command else {flag: flags[flag] for flag in _SHARED_FLAGS}

    def take(self, word: str) -> None:
        if self._awaited:
            self._take_value(self._awaited, word)
        elif self._after_dashes or word == "-" or not word.startswith("-"):
            if self._command:
                self._given += 1
            else:
                self._name(word)
        elif word == "--":
            self._after_dashes = True
        else:
            flag, value = word.partition("=")[::2] if word.startswith("--") else (word[:2], word[2:])
            action = self._flags.get(flag)
            self._awaited = action if action and action.nargs != 0 else None
            if self._awaited and value:
                self._take_value(self._awaited, value)

    def _take_value(self, action: Action, value: str) -> None:
        self._awaited = None
        if action.dest == "folders":
            os.chdir(os.path.expanduser(os.path.expandvars(value)))
        elif action.dest == "namespace":
            self._namespace = value

    def offer(self, typed: str) -> Offer:
        if self._after_dashes and self._parser.takes_command:
            return Offer({}, "files")
        if typed.startswith("-") and not (self._awaited or self._after_dashes):
            flags = {flag: action.help or "" for flag, action in self._flags.items()}
            return Offer(flags if self._command else flags | {"--version": "print the version"})
        if not (self._command or self._awaited):
            return Offer({name: _summary(name) for name in command_names() if name.startswith(typed)})
        words: dict[str, str] = {}
        for action in [self._awaited] if self._awaited else self._next_positionals():
            if action.metavar in ("DIR", "FILE"):
                return Offer({}, "folders" if action.metavar == "DIR" else "files")
            words |= self._values(action, typed)
        return Offer(words)

    def _next_positionals(self) -> list[Action]:
        actions, given = self._parser.positionals(), self._given
        for place, action in enumerate(actions):
            if action.nargs in ("*", "+"):
                return actions[place : place + (2 if given else 1)]
            if not given:
                return [action]
            given -= 1
        return []

    def _values(self, action: Action, typed: str) -> dict[str, str]:
        if action.choices:
            return dict.fromkeys(action.choices, "")
        if action.metavar == "TOPIC":
            from runy.manual.pages import topics

            return dict.fromkeys(topics(), "")
        if action.metavar not in ("NAME", "ID", "EXPR", "ID|EXPR"):
            return {}
        try:
            board = Board(Call().store())
        except RunyError:
            return {}
        if action.metavar == "NAME":
            return {name: "on" if on else "off" for name, on in switches_of(board.record).items()}
        if action.metavar == "EXPR":
            return self._fields(board)
        ids = list(board.ids)
        if self._command in _ABOUT_PROCESSES or action.option_strings:
            ids = [id for id in ids if kind_of(id) == "process"]
        whole = (
            {"workspace": ""} if self._command in _ABOUT_THE_WORKSPACE and not action.option_strings else {}
        )
        return _spellings(ids, self._namespace, typed) | whole

    def _fields(self, board: Board) -> dict[str, str]:
        """The published statuses, as expressions."""
        here = implied_namespace(self._namespace, switches_of(board.record))
        found: dict[str, str] = {}
        for row in board.rows(id for id in board.ids if not re.search("[.:]", id)):
            path = f"ns/{row.id}".removeprefix(f"ns/{here}/").replace("/", ".")
            found |= {f"{path}.status.{field}": "" for field in row.status or ()}
        return found


def _spellings(ids: list[str], namespace: str | None, typed: str) -> dict[str, str]:
    """Each resource by its shortest name that starts as typed and names nothing else."""
    near = set(in_namespace(ids, namespace))
    parts = [id.split("/") for id in near]
    names = Counter(name for _, _, name in parts)
    tails = Counter(f"{kind}/{name}" for _, kind, name in parts)
    found = {}
    for id in ids:
        _, kind, name = id.split("/")
        tail, forms = f"{kind}/{name}", []
        if id in near and tails[tail] == 1:
            forms = [name, tail] if kind == "process" or names[name] == 1 else [tail]
        if id in near or "/" in typed:
            forms.append(id)
        if form := next((form for form in forms if form.startswith(typed)), None):
            found[form] = kind
    # `d` for `db` should not also bring all of `default/`.
    by_name = {form: kind for form, kind in found.items() if form.rpartition("/")[2].startswith(typed)}
    return by_name or found


def _summary(command: str) -> str:
    """The first line of its docstring, read as text: importing every command would take too long."""
    with open(f"{COMMANDS}/{command_module(command)}.py", encoding="utf-8") as source:
        return source.readline().strip('"\n.')
