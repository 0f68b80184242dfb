"""Print the script that makes a shell complete runy's commands, options and ids.

The script only passes the line to `runy completion SHELL --line TEXT`, so it never goes out of date.
"""

import re

from runy.cli.arguments import Call, Parser
from runy.cli.completing import Offer, offer_for, words_of

_PROGRAMS = "runy runy-reconcile runy-render runy-signal runy-supervise"
_EXIT_CODES = {None: 0, "files": 3, "folders": 4}
"""Each shell completes paths better than a list of words could."""

_SCRIPTS = {
    "bash": r"""_runy() {
  local found IFS=$'\n'
  found=$(command runy completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  case $? in
    3) compopt -o default ;;
    4) compopt -o dirnames ;;
  esac
  COMPREPLY=($found)
}
complete -F _runy PROGRAMS""",
    "zsh": r"""#compdef PROGRAMS
_runy() {
  local -a found
  found=(${(f)"$(command runy completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  case $? in
    3) _files ;;
    4) _files -/ ;;
    *) _describe runy found ;;
  esac
}
if [[ $funcstack[1] == _runy ]]; then _runy; else compdef _runy PROGRAMS; fi""",
    "fish": r"""function __runy_complete
    command runy completion fish --line=(commandline -cp | string collect) 2>/dev/null
    switch $status
        case 3
            __fish_complete_path (commandline -ct)
        case 4
            __fish_complete_directories (commandline -ct)
    end
end
for program in PROGRAMS
    complete -c $program -f -a '(__runy_complete)'
end""",
}


def arguments(parser: Parser) -> None:
    parser.add_argument("shell", choices=tuple(_SCRIPTS), help="the shell")
    parser.add_argument("--line", metavar="TEXT", help="print the endings of this command line's last word")


def run(call: Call) -> int:
    if call.line is None:
        print(_SCRIPTS[call.shell].replace("PROGRAMS", _PROGRAMS))
        return 0
    words = words_of(call.line)
    try:
        offer = offer_for(words)
    except Exception:  # A message would land in the middle of what is being typed.
        offer = Offer({})
    for word, about in offer.words.items():
        print(_entry(call.shell, word, about, words[-1]))
    return _EXIT_CODES[offer.paths]


def _entry(shell: str, word: str, about: str, typed: str) -> str:
    if shell == "bash":
        # Readline replaces only what follows the last of these.
        return word[len(re.sub("[^:=]*$", "", typed)) :]
    if shell == "zsh":
        word = word.replace(":", r"\:")
        return f"{word}:{about}" if about else word
    return f"{word}\t{about}"
