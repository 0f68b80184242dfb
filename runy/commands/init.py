"""Write a starter runy.yaml in this folder."""

import os

from runy.cli.arguments import Call, Parser
from runy.cli.text import say
from runy.documents.model import namespace_problem
from runy.errors import RunyError, UsageError

_STARTER = """\
# `runy up` starts this, and `runy ps` shows it. Save the file, and only what changed restarts.
# `runy help resources` lists every key.
kind: port
name: web
spec:
  preferred: 8000
---
kind: folder
name: site
spec:
  path: public
---
kind: process
name: web
spec:
  cmd: python3 -m http.server --bind 127.0.0.1 ${ port.web.status.value }
  cwd: ${ folder.site.status.path }
  restart: on-failure
  health:
    tcp: ${ port.web.status.value }
"""


def arguments(parser: Parser) -> None:
    """It has none of its own."""


def run(call: Call) -> int:
    if call.namespace and (problem := namespace_problem(call.namespace)):
        raise UsageError(problem)
    name = f"{call.namespace}.runy" if call.namespace else "runy"
    for file in (f"{name}.yaml", f"{name}.yml"):
        if os.path.lexists(file):
            raise RunyError(f"{file} is already here, and is left as it is")
    with open(f"{name}.yaml", "x") as starter:
        starter.write(_STARTER)
    say(f"wrote {name}.yaml; `runy up` starts it")
    for source in ("Procfile.dev", "Procfile", "process-compose.yaml", "process-compose.yml"):
        if os.path.exists(source):
            say(f"`runy import {source} > {name}.yaml` would write your own stack instead")
            break
    return 0
