"""The examples that come with the manual."""

import shutil

import pytest

from tests.harness import REPOSITORY, eventually

EXAMPLES = REPOSITORY / "man/examples"


def copy(example, workspace):
    left_by_a_run = shutil.ignore_patterns(".runy", ".data", "dist", "__pycache__")
    shutil.copytree(EXAMPLES / example, workspace.root, ignore=left_by_a_run, dirs_exist_ok=True)
    return workspace


@pytest.mark.parametrize("example", sorted(path.name for path in EXAMPLES.iterdir() if path.is_dir()))
def test_every_example_passes_runy_check(workspace, example):
    copy(example, workspace).runy("check")


def test_the_demo_serves_its_page_and_builds_it_again_after_a_save(workspace, port, program):
    curl = [program("curl"), "-fsS", "--noproxy", "*", f"http://localhost:{port}"]
    copy("demo", workspace).edit("3010", str(port)).write("as it came", "src/index.txt").up("--wait")
    assert "as it came" in workspace.shell(curl).stdout
    workspace.write("as edited", "src/index.txt")
    eventually(lambda: "as edited" in workspace.shell(curl).stdout)
    assert workspace.settle().status("web")["restarts"] == 0
