"""Installs runy outside the checkout, as a user would, and drives a workspace with that copy."""

import subprocess
import sys

from tests.harness import REPOSITORY, Workspace

PROGRAMS = ["runy", "runy-reconcile", "runy-render", "runy-signal", "runy-supervise"]


def run(*words):
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def build_wheel(folder):
    """From the source distribution, so that a file missing from either one shows."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, REPOSITORY)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(source, venv, python=sys.executable):
    """Returns the new environment's folder of programs."""
    run(python, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-compile", source)
    return venv / "bin"


class InstalledWorkspace(Workspace):
    """`user` is a password entry, if the programs are to run as somebody else."""

    def __init__(self, root, state_home, programs, user=None):
        super().__init__(root, state_home)
        self.programs, self.user = programs, user
        self.env["PATH"] = f"{programs}:{self.env['PATH'].partition(':')[2]}"

    def _how(self, env, how):
        who = {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []} if self.user else {}
        return super()._how(env, who | how)

    def runy(self, *words, **how):
        return self.shell([str(self.programs / "runy"), *map(str, words)], **how)
