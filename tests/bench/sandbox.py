"""A private folder and environment in which a tool's commands are run, and waited for without polling."""

import contextlib
import os
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.children import Children
from tests.bench.results import Failed

# Nothing else is passed on: the caller's PYTHONDONTWRITEBYTECODE or KUBECONFIG would change what is measured.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH")
PRIVATE_FOLDERS = {"HOME": "home", "XDG_STATE_HOME": "state", "XDG_RUNTIME_DIR": "run", "TMPDIR": "tmp"}


def readable(descriptors, deadline, complaint):
    """Sleeps until some of the descriptors can be read, and returns those."""
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    left = deadline - time.time()
    if left <= 0 or not (events := poll.poll(left * 1000)):
        raise Failed(f"timed out: {complaint}")
    return [descriptor for descriptor, _ in events]


class Command:
    """A started command. Its output goes to a file, which can't fill up and stall it as a pipe would."""

    def __init__(self, argv, log, **options):
        self.title = " ".join([Path(argv[0]).name, *argv[1:3]])
        self.log = log
        with log.open("wb") as output:
            self.began = time.time()
            self.process = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
            )
        self.descriptor = os.pidfd_open(self.process.pid)

    def finish(self, patience):
        """Waits for it to succeed, and returns the milliseconds since it was started."""
        try:
            readable([self.descriptor], time.time() + patience, f"`{self.title}` didn't return")
        except Failed:
            self.end()
            raise
        elapsed = (time.time() - self.began) * 1000
        if code := self.process.wait():
            last_line = self.output().strip().rpartition("\n")[2]
            raise Failed(f"`{self.title}` exited with {code}: {last_line[:200]}")
        return elapsed

    def output(self):
        return self.log.read_text(errors="replace")

    def end(self):
        self.process.kill()
        self.process.wait()


class Sandbox(contextlib.AbstractContextManager):
    """`project` is the folder that a tool is pointed at; logs and state lie beside it, out of any watch."""

    def __init__(self, warden, patience=30):
        self.warden = warden
        self.patience = patience
        self.folder = Path(tempfile.mkdtemp(prefix="", dir=warden.scratch))
        self.project = self.make("project")
        self.logs = self.make("logs")
        self.environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.environment |= {name: str(self.make(folder)) for name, folder in PRIVATE_FOLDERS.items()}
        self.environment |= {"LANG": "C.UTF-8", "TERM": "xterm-256color"}
        self.children = Children(self.folder)
        self.commands = []

    def __exit__(self, *_):
        self.clear()
        self.children.close()
        shutil.rmtree(self.folder)

    def make(self, name):
        (self.folder / name).mkdir(mode=0o700)
        return self.folder / name

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)

    def launch(self, argv, **options):
        log = self.logs / f"command-{len(self.commands)}"
        options = {"cwd": self.project, "env": self.environment, "start_new_session": True} | options
        self.commands.append(Command(argv, log, **options))
        return self.commands[-1]

    def run(self, argv):
        return self.launch(argv).finish(self.patience)

    def await_starts(self, names, since, command=None):
        """The first child of each name that began after `since`. Gives up as soon as `command` fails."""
        deadline = time.time() + self.patience
        descriptors = [self.children.descriptor, *([command.descriptor] if command else [])]
        latest = self.children.latest
        starts = []
        for name in names:
            while name not in latest or latest[name].began < since:
                for descriptor in readable(descriptors, deadline, f"no new child for {name}"):
                    if descriptor == self.children.descriptor:
                        self.children.read()
                    else:
                        command.finish(self.patience)
                        descriptors.remove(descriptor)
            starts.append(latest[name])
        return starts

    def clear(self):
        """Ends every process, and keeps the files."""
        self.warden.end_all()
        while self.commands:
            command = self.commands.pop()
            command.end()
            os.close(command.descriptor)
