"""Supervisor, controlled over a Unix socket."""

import shlex

from tests.bench.tools.interface import NO_CHAIN, NO_WATCH, Tool

HEAD = """\
[supervisord]
logfile={folder}/logs/supervisord.log
pidfile={folder}/supervisord.pid
[unix_http_server]
file={folder}/supervisor.sock
[rpcinterface:supervisor]
supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
"""
PROGRAM = """\
[program:{name}]
command={command}
startsecs=0
autorestart=true
redirect_stderr=true
stdout_logfile={logs}/{name}.log
"""


class Supervisor(Tool):
    name = "supervisor"
    title = "Supervisor"
    executables = ("supervisord", "supervisorctl")
    settings = (
        "`startsecs=0`, `autorestart=true`, a Unix socket, and a client that reads no program sections. "
        "Logs have no timestamps. `status`, `restart NAME`, `stop all`; "
        "`stop NAME` and `update NAME` after a save."
    )
    gaps = (NO_WATCH, NO_CHAIN)
    tick = 1

    def files(self, programs):
        folder = self.sandbox.folder
        sections = [
            PROGRAM.format(name=each.name, command=shlex.join(self.command(each)), logs=self.sandbox.logs)
            for each in programs
        ]
        return {
            "supervisord.conf": HEAD.format(folder=folder) + "".join(sections),
            "client.conf": f"[supervisorctl]\nserverurl=unix://{folder}/supervisor.sock\n",
        }

    def control(self, *words):
        return ["supervisorctl", "--configuration=client.conf", *words]

    def up(self):
        return ["supervisord", "-c", str(self.sandbox.project / "supervisord.conf")]

    def status(self):
        return self.control("status")

    def restart(self, name):
        return self.control("restart", name)

    def stop(self):
        return self.control("stop", "all")

    def reload(self, name):
        # `update` takes a whole tick to notice that a child which it stopped itself has gone.
        return ["sh", "-c", " && ".join(shlex.join(self.control(verb, name)) for verb in ("stop", "update"))]
