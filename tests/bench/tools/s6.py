"""s6, the floor that C reaches: a service folder and a logger for each program."""

import shlex

from tests.bench.tools.interface import NO_CHAIN, NO_WATCH, Tool

SERVICES = 4096
# s6 waits a second before it restarts a service that never said that it was ready.
RUN = "#!/bin/sh\necho >&3\nexec {command} 2>&1 3>&-\n"
LOG_RUN = "#!/bin/sh\nexec s6-log -b n2 s16000000 T {folder}\n"


class S6(Tool):
    name = title = "s6"
    executables = ("s6-svscan", "s6-svscanctl", "s6-supervise", "s6-svc", "s6-svstat", "s6-log")
    settings = (
        "the floor, not a peer. `run` scripts that report readiness, each with an `s6-log` that stamps. "
        "`s6-svstat` in a shell loop, `s6-svc -r`, `s6-svscanctl -t`; `s6-svc -r` after a save."
    )
    gaps = (NO_WATCH, NO_CHAIN)
    foreground = True
    is_peer = False

    def files(self, programs):
        files = {}
        for program in programs:
            log = shlex.quote(str(self.sandbox.logs / program.name))
            files[f"{program.name}/run"] = RUN.format(command=shlex.join(self.command(program)))
            files[f"{program.name}/notification-fd"] = "3\n"
            files[f"{program.name}/log/run"] = LOG_RUN.format(folder=log)
        return files

    def up(self):
        return ["s6-svscan", "-c", str(SERVICES), "."]

    def status(self):
        return ["sh", "-ec", 'for service in *; do s6-svstat "$service"; done']

    def restart(self, name):
        return ["s6-svc", "-r", name]

    reload = restart

    def stop(self):
        return ["s6-svscanctl", "-t", "."]

    def version(self):
        """None of its programs prints one."""
