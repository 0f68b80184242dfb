"""Chooses how a command runs: as a `/bin/sh` line if that does the same, else by the file's shell."""

import os
import re
import shlex
from dataclasses import dataclass
from typing import NamedTuple

from runy.importers.compose.expansion import Expansion, Variable
from runy.importers.compose.sections import Scalar
from runy.importers.output import Spec
from runy.importers.text import Expression, Text, as_shell_line, as_value

# A false match only costs a `bash -c`, so quotes are not taken into account.
_NEEDS_BASH = re.compile(
    r"""
      \[\[ | (?<!\$)\(\( | <<< | [<>=]\( | \$\(< | &> | \|& | ;& | >&\s*[^\s\d-] | \$[\['] | (?:^|[\s=])\$"
    | \+= | \s==\s | \{[^\s{}]*(?:,|\.\.)[^\s{}]*\} | \$\(\(.*(?:\*\*|\+\+|--) | /dev/(?:tcp|udp)/
    | \$\{(?:!|\w+(?:[/^,@\[]|:[^-=?+]))
    | \b(?:BASH\w*|S?RANDOM|SECONDS|E?UID|HOSTNAME|OSTYPE|PIPESTATUS|EPOCH\w+|pipefail)\b
    | \becho\s+-[nE]*[eE] | \becho\b.*\\. | \bprintf\b.*(?:\s-v|%q|%\(|\\[exu])
    | \b(?:read|wait|exec|export|type|jobs)\s+- | \bkill\s+-(?:s\s+)?SIG | \bset\s+-\w*[ET]
    | (?:^|[;&|({!]|\b(?:then|do|else|if|while|until)\s)\s*
      (?:\.|source|eval|function|declare|typeset|local|let|select|time|trap|shopt|pushd|popd|disown|mapfile
        |readarray|coproc|builtin)(?:\s|;|$)
    """,
    re.VERBOSE | re.MULTILINE,
)
# runy puts a value into a shell line only where it is sure of the quoting.
_UNSURE_QUOTING = re.compile(r"\$[({]|`|<<|#|[$\\]\0")
_INSIDE_SINGLE_QUOTES = re.compile(r"""(?>(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|[^'"\\])*)'[^']*""", re.DOTALL)
_SHELLS = ("sh", "bash", "dash", "ksh", "zsh")


class Shell(NamedTuple):
    program: str = "bash"
    argument: str = "-c"


@dataclass(frozen=True)
class Commands:
    """Writes the commands of one process. `own_variables` are those that its `environment` sets."""

    shell: Shell
    expansion: Expansion
    own_variables: frozenset[str]

    def main(self, command: Scalar, *, keep_shell: bool) -> Spec:
        """`cmd`, with `args` if the command needs the file's shell."""
        text = self.expansion.text(command, self._left_to_shell)
        if not keep_shell and self._runs_in_sh(text):
            return {"cmd": as_shell_line(text)}
        return {"cmd": self.shell.program, "args": [self.shell.argument, as_value(text)]}

    def line(self, command: Scalar) -> str:
        """For a check or a stop command, which can only be a line."""
        text = self.expansion.text(command, self._left_to_shell)
        if self._runs_in_sh(text):
            return as_shell_line(text)
        quoted = [piece.replace("'", r"'\''") if isinstance(piece, str) else piece for piece in text]
        return as_shell_line([f"{shlex.join(self.shell)} '", *quoted, "'"])

    def _runs_in_sh(self, text: Text) -> bool:
        line = _outline(text)
        if any(isinstance(piece, Expression) for piece in text) and _UNSURE_QUOTING.search(line):
            return False
        program = os.path.basename(self.shell.program)
        return self.shell.argument == "-c" and (
            program == "sh" or (program == "bash" and not _NEEDS_BASH.search(line))
        )

    def _left_to_shell(self, before: Text, variable: Variable) -> bool:
        if not variable.written.startswith("${"):
            return True
        line = _outline(before)
        return (
            os.path.basename(self.shell.program) in _SHELLS
            and variable.name not in self.own_variables
            and not _INSIDE_SINGLE_QUOTES.fullmatch(line)
            and not re.search(r"""<<-?\s*['"\\]""", line)
        )


def _outline(text: Text) -> str:
    return "".join(piece if isinstance(piece, str) else "\0" for piece in text)
