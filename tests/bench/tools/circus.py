"""Circus, controlled over a Unix socket."""

import shlex

from tests.bench.tools.interface import NO_CHAIN, NO_WATCH, Tool

HEAD = """\
[circus]
check_delay = {tick}
endpoint = {endpoint}
pubsub_endpoint = {endpoint}-events
multicast_endpoint =
"""
WATCHER = """\
[watcher:{name}]
cmd = {command}
copy_env = True
stdout_stream.class = FileStream
stdout_stream.filename = {logs}/{name}.log
"""


class Circus(Tool):
    name = "circus"
    title = "Circus"
    executables = ("circusd", "circusctl")
    tick = 0.5
    settings = (
        f"`check_delay = {tick}` (default 5; a shorter one costs idle CPU), no warm-up delay, Unix sockets, "
        "no multicast or stats. Logs have no timestamps. `status`, `restart NAME`, `stop`; "
        "`reloadconfig` after a save."
    )
    gaps = (NO_WATCH, NO_CHAIN)
    foreground = True

    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.endpoint = f"ipc://{sandbox.folder}/circus"
        sandbox.environment["CIRCUSCTL_ENDPOINT"] = self.endpoint

    def files(self, programs):
        text = HEAD.format(tick=self.tick, endpoint=self.endpoint)
        for program in programs:
            command = shlex.join(self.command(program))
            text += WATCHER.format(name=program.name, command=command, logs=self.sandbox.logs)
        return {"circus.ini": text}

    def up(self):
        return ["circusd", "circus.ini"]

    def status(self):
        return ["circusctl", "status"]

    def restart(self, name):
        return ["circusctl", "restart", name]

    def stop(self):
        return ["circusctl", "stop"]

    def reload(self, name):
        return ["circusctl", "reloadconfig"]
