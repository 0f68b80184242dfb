"""What a new user does first: install runy, and run a real dev server with it."""

import json
import os
import signal

import pytest

from tests.examples.installing import PROGRAMS, InstalledWorkspace, build_wheel, install
from tests.harness import REPOSITORY, descendants, eventually

PACKAGE = {"private": True, "devDependencies": {"@rsbuild/core": "1.3.22"}}
PORT_AND_WEB = """\
kind: port
name: web
spec:
  preferred: 3010
---
kind: process
name: web
needs: ['${ process.build.status.exit_code === 0 }']
spec:
  cmd: ./node_modules/.bin/rsbuild
  args: [dev, --port, "${ port.web.status.value }"]
  env:
    PORT: ${ port.web.status.value }
  restart: always
  watch:
    include: ["src/**"]
"""
BUILD = """\
---
kind: process
name: build
spec:
  cmd: until [ -e go ]; do sleep 0.05; done; ./node_modules/.bin/rsbuild build
"""
ONE_PASS = "runy-render | runy-reconcile --no-start - | runy-supervise -"


@pytest.fixture
def installed(workspace, tmp_path):
    """Installs runy from a source, and gives the test's workspace as driven by that copy."""

    def using(source):
        programs = install(source, tmp_path / "venv")
        return InstalledWorkspace(workspace.root, workspace.env["XDG_STATE_HOME"], programs)

    return using


def serves(site, text):
    def fetch(path):
        url = site.status("port/web")["url"] + path
        return site.shell(["curl", "-fsS", "--noproxy", "*", url]).stdout

    return eventually(lambda: '<div id="root">' in fetch("/") and text in fetch("/static/js/index.js"))


def test_an_installed_wheel_runs_an_rsbuild_dev_server_with_a_daemon_and_without(
    installed, tmp_path, program
):
    npm, _ = program("npm"), program("curl")
    site = installed(build_wheel(tmp_path / "dist"))
    site.write(json.dumps(PACKAGE), "package.json").write("document.title = 'first';", "src/index.js")
    site.shell([npm, "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"])

    site.write(PORT_AND_WEB + BUILD).up().until("build", state="running")
    waiting = site.row("web")
    assert (waiting["condition"], waiting["status"]) == ("Pending", None)
    assert waiting["waiting_on"] == ["${ process.build.status.exit_code === 0 }"]
    site.write("", "go").until("build", exit_code=0)
    assert (site.root / "dist/index.html").exists()
    serves(site, "first")
    port = site.status("port/web")

    disturbances = [
        lambda: site.write("document.title = 'second';", "src/index.js"),
        lambda: os.kill(site.status("web")["pid"], signal.SIGKILL),
        lambda: site.runy("signal", "default/process/web", "restart"),
    ]
    for restarts, disturb in enumerate(disturbances, 1):
        disturb()
        running = site.until("web", state="running", restarts=restarts)
        serves(site, "second")
        assert (site.status("web"), site.status("port/web")) == (running, port)

    site.edit("  restart: always", "  restart: always\n  journal: {max_lines: 77}")
    eventually(lambda: '"max_lines": 77' in json.dumps(json.loads(site.file("web", "spec.json").read_text())))
    assert site.settle().status("web") == running

    site.edit("PORT: ${ port.web.status.value }", "PORT: ${ port.wbe.status.value }")
    assert site.until("web", condition="Error") == running
    assert "Error" in site.runy("ps", "web").stdout
    serves(site, "second")

    site.runy("down")
    eventually(lambda: not descendants())

    site.edit("wbe", "web").shell("rm -r .runy dist")
    eventually(lambda: site.shell(ONE_PASS) and site.status("web")["state"] == "running")
    serves(site, "second")
    assert (site.root / "dist/index.html").exists()
    assert not (site.root / ".runy/reconcile.pid").exists()
    assert site.shell(ONE_PASS).stdout == ""
    assert site.status("web")["restarts"] == site.status("build")["restarts"] == 0


def test_installing_from_a_git_url_gives_all_five_programs_and_the_schemas(installed, workspaces, program):
    program("git")
    # A commit of the files as they are now, so that this tests what the other tests do.
    origin = workspaces("origin")
    origin.git("init", "-q")
    origin.git(f"--work-tree={REPOSITORY}", "add", ":/")
    origin.git("commit", "-qm", "runy")
    user = installed(f"git+{origin.root.as_uri()}")

    assert sorted(path.name for path in user.programs.glob("runy*")) == PROGRAMS
    for name in PROGRAMS:
        assert "usage" in user.shell([user.programs / name, "--help"]).stdout.lower()
    where = "from runy.shipped import shipped; print(shipped('schemas'), end='')"
    schemas = user.shell([user.programs / "python", "-c", where]).stdout
    assert schemas.startswith(str(user.programs.parent))
    assert sorted(os.listdir(schemas)) == sorted(os.listdir(REPOSITORY / "schemas"))
    user.write("{kind: port, name: web, spec: {prefered: 1}}")
    checked = user.runy("check", code=1)
    assert "did you mean preferred" in checked.stdout + checked.stderr
