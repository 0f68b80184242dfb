"""Print a Procfile or a process-compose file as runy documents.

What can't be carried over is named on stderr.
"""

from runy.cli.arguments import Call, Parser
from runy.cli.text import say
from runy.importers import convert


def arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="save the output beside it, as runy.yaml")


def run(call: Call) -> int:
    conversion = convert(call.file)
    print(conversion.text, end="")
    for note in conversion.notes:
        say(note)
    return 0
