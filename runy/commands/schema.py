"""Print the JSON Schema of resource files, for an editor."""

import json

from runy.cli.arguments import Call, Parser
from runy.documents.editor import editor_schema


def arguments(parser: Parser) -> None:
    """It has none of its own."""


def run(call: Call) -> int:
    print(json.dumps(editor_schema(), indent=2))
    return 0
