"""Tilt with local resources only: no cluster and no Docker."""

from tests.bench.tools.interface import Gap, Tool

HEAD = """\
analytics_settings(enable=False)
version_settings(check_updates=False)
update_settings(max_parallel_updates={count})
"""


class Tilt(Tool):
    name = "tilt"
    title = "Tilt"
    executables = ("tilt",)
    settings = (
        "`local_resource` with no shell, `allow_parallel=True`, no cap on parallel updates, no analytics or "
        "update check. Logs are streamed to a file without timestamps. `get uiresources`, `trigger NAME`; "
        "no command after a save."
    )
    gaps = (
        Gap("doesn't restart a child that died", ("kill",)),
        Gap("is stopped by Ctrl-C, not by a command (`disable --all` takes seconds)", ("stop",)),
    )
    foreground = True

    def __init__(self, sandbox):
        super().__init__(sandbox)
        sandbox.environment |= {
            "TILT_DEV_DIR": str(sandbox.folder / "tilt"),
            "TILT_DISABLE_ANALYTICS": "1",
            "DO_NOT_TRACK": "1",
            # A network namespace doesn't hide the Unix socket of the machine's Docker.
            "DOCKER_HOST": f"unix://{sandbox.folder}/no-docker.sock",
        }

    def resource(self, program):
        arguments = {
            "name": program.name,
            "cmd" if program.once else "serve_cmd": self.command(program),
            "deps": [program.watches] if program.watches else [],
            "resource_deps": [program.after] if program.after else [],
            "allow_parallel": True,
        }
        return f"local_resource({', '.join(f'{key}={value!r}' for key, value in arguments.items())})\n"

    def files(self, programs):
        return {"Tiltfile": HEAD.format(count=len(programs)) + "".join(map(self.resource, programs))}

    def up(self):
        return ["tilt", "up", "--stream"]

    def status(self):
        return ["tilt", "get", "uiresources"]

    def restart(self, name):
        return ["tilt", "trigger", name]

    def version(self):
        return ["tilt", "version"]
