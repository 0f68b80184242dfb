"""What other systems would run. The tests of process trees take that path too."""

import re

import psutil

from tests.harness import REPOSITORY
from tests.stacks import SERVE, pids_in, processes

LINUX_ONLY = re.compile(
    r"""["']/(proc|sys)/|prctl|SO_PEERCRED|F_SETPIPE_SZ|\bepoll\b|sigtimedwait|sigwaitinfo|pidfd_"""
    r"|\bos\.(waitid|pipe2|memfd_create|eventfd|sched_\w+|O_PATH|O_TMPFILE|[gs]etxattr|posix_fallocate)\b"
)


def test_only_one_module_uses_what_only_linux_has():
    sources = [path for path in (REPOSITORY / "runy").rglob("*.py") if LINUX_ONLY.search(path.read_text())]
    assert sources == [REPOSITORY / "runy/linux.py"]


def test_the_portable_path_does_without_inheriting_orphans(workspace):
    workspace.env["RUNY_PORTABLE"] = "1"
    line = f"(sleep 600 & echo $! > orphan); cat orphan > pids; {SERVE}"
    workspace.write(processes(web=line)).up()
    [orphan] = pids_in(workspace, "pids", 1)
    assert psutil.Process(orphan).ppid() != workspace.keeper("web")


def test_no_pattern_repeats_a_group_possessively_which_python_before_3_11_5_gets_wrong():
    sources = {path: path.read_text() for path in (REPOSITORY / "runy").rglob("*.py")}
    assert [path for path, text in sources.items() if re.search(r"(?<!\\)\)[*+?]\+", text)] == []
