"""pm2 in fork mode, with a daemon of its own."""

import json

from tests.bench.tools.interface import NO_CHAIN, Tool

FILE = "ecosystem.json"
KILL_RETRY_MS = 5
CONCURRENT_ACTIONS = 16


class Pm2(Tool):
    name = title = "pm2"
    executables = ("pm2", "node")
    settings = (
        f"`kill_retry_time: {KILL_RETRY_MS}` (default 100 ms), `PM2_CONCURRENT_ACTIONS={CONCURRENT_ACTIONS}` "
        "(default 2), no interpreter, git look-up, version check or agent. Its watch has no debounce. "
        "Logs have no timestamps, which would slow it severalfold. `list -m`, `stop all`, and "
        "`restart FILE --only NAME` (faster than by name alone), also after a save."
    )
    gaps = (NO_CHAIN,)

    def __init__(self, sandbox):
        super().__init__(sandbox)
        sandbox.environment |= {
            "PM2_HOME": str(sandbox.folder / "pm2"),
            "PM2_CONCURRENT_ACTIONS": str(CONCURRENT_ACTIONS),
            "PM2_DISABLE_VERSION_CHECK": "true",
            # Without this the first command checks for an update, whatever the variable above says.
            "PM2_DISCRETE_MODE": "true",
            "PM2_NO_INTERACTION": "true",
        }

    def app(self, program):
        script, *args = self.command(program)
        return {
            "name": program.name,
            "script": script,
            "args": args,
            "interpreter": "none",
            "kill_retry_time": KILL_RETRY_MS,
            "vizion": False,
            "watch": [program.watches] if program.watches else False,
        }

    def files(self, programs):
        return {FILE: json.dumps({"apps": [self.app(program) for program in programs]})}

    def up(self):
        return ["pm2", "start", FILE]

    def status(self):
        return ["pm2", "list", "-m"]

    def restart(self, name):
        return ["pm2", "restart", FILE, "--only", name]

    reload = restart

    def stop(self):
        return ["pm2", "stop", "all"]
