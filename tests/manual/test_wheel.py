"""An installed wheel has the whole manual."""

import sys
import sysconfig
import venv
from pathlib import Path

from runy.cli.dispatch import command_names
from tests.harness import REPOSITORY


def test_man_and_runy_help_work_after_installing_a_wheel_built_from_the_sdist(workspace, program):
    man, home = program("man"), workspace.root / "venv"
    workspace.shell([sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", REPOSITORY])
    venv.create(home, symlinks=True)
    (wheel,) = workspace.root.glob("dist/*.whl")
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    workspace.shell([*pip, "install", "--no-index", "--no-deps", "--no-compile", wheel])
    # The dependencies are borrowed, so that the test needs no network.
    (site,) = home.glob("lib/python*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    workspace.env.pop("MANPATH", None)
    workspace.env["PATH"] = f"{home}/bin:/usr/bin:/bin"

    found = workspace.shell([man, "-w", "runy", *(f"runy-{name}" for name in command_names())]).stdout
    assert all(Path(path).is_relative_to(home) for path in found.splitlines())
    assert "Run a local development stack" in workspace.shell([man, "runy"]).stdout
    assert "RUNY WHY" in workspace.shell([man, "runy-why"]).stdout
    assert "DIAGNOSTICS" in workspace.shell("runy help resources").stdout
    assert (site / "runy/data/man/runy.1.md").exists()
    assert (site / "runy/data/schemas/output/ps.json").exists()
