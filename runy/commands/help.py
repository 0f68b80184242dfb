"""Show a page of the manual.

On a terminal, it goes through $PAGER, or less.
"""

import os
import sys

from runy.cli.arguments import Call, Parser
from runy.cli.text import is_fancy, width_of
from runy.errors import UsageError

_PIPE_WIDTH, _WIDEST = 80, 110
_NOT_FOUND = 127


def arguments(parser: Parser) -> None:
    help = "a command, or a page's name without `runy-`; the first page lists them"
    parser.add_argument("topic", nargs="?", default="runy", metavar="TOPIC", help=help)


def run(call: Call) -> int:
    from runy.manual.pages import topics
    from runy.manual.text import text_of
    from runy.spelling import did_you_mean

    pages = topics()
    # Pages name each other as runy-up(1).
    topic = call.topic.removeprefix("runy-").partition("(")[0]
    if topic not in pages:
        hint = did_you_mean(topic, pages) or "; `runy help` lists them"
        raise UsageError(f"there is no topic {call.topic}{hint}")
    columns = width_of(sys.stdout)
    text = text_of(pages[topic], min(_WIDEST, (columns or _PIPE_WIDTH) - 1), styled=is_fancy(sys.stdout))
    if not (columns and _paged(text)):
        print(text, end="")
    return 0


def _paged(text: str) -> bool:
    import shutil
    import signal
    import subprocess

    pager = os.environ.get("PAGER", "less" if shutil.which("less") else "")
    if not pager or os.environ.get("TERM") == "dumb":
        return False
    # Ctrl-C is the pager's. Leaving before it does would have it fight the shell for the terminal.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    environment = {**os.environ, "LESS": f"-R {os.environ.get('LESS', '-F -X')}"}
    return subprocess.run(pager, shell=True, input=text.encode(), env=environment).returncode != _NOT_FOUND
