"""Programs that are killed, files that are damaged, and surroundings that can't be trusted."""

import contextlib
import json
import os
import shutil
import signal
import subprocess

import psutil
import pytest

from tests.harness import BIN, alive, descendants, eventually
from tests.stacks import (
    SERVE,
    document,
    journalled,
    kill,
    lines_of,
    living,
    on_both_paths,
    pids_in,
    processes,
    published,
    touch,
    until_file,
)

WEB = processes(web={"cmd": f"echo $$ >> pids; echo I am $$; {SERVE}", "restart": "always"})


def state_folder(workspace):
    return workspace.root.parent / "state"


def read_if_file(path):
    """A draft may be renamed at any moment."""
    with contextlib.suppress(FileNotFoundError, IsADirectoryError):
        return path.read_bytes()


def contents(*folders):
    return {path: read_if_file(path) for folder in folders for path in folder.rglob("*")}


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def power_cut():
    """Nothing gets to clear up."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for victim in descendants():
            with contextlib.suppress(psutil.NoSuchProcess):
                victim.send_signal(number)
    eventually(lambda: not descendants())


def test_children_do_not_notice_that_the_daemon_was_killed(workspace):
    workspace.write(WEB).up()
    [first] = pids_in(workspace, "pids", 1)
    kill(workspace.daemon())
    assert "no daemon" in workspace.runy("ps").stderr
    kill(first)
    second = published(workspace, "web", state="running", restarts=1)["pid"]
    journalled(workspace, "web", f"| I am {second}")
    workspace.up()
    assert "no daemon" not in workspace.runy("ps").stderr
    assert (workspace.status("web")["pid"], pids_in(workspace, "pids", 2)) == (second, [first, second])


@on_both_paths
@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_a_killed_keeper_is_followed_by_exactly_one_child(workspace, path, start, program):
    program("setsid")
    workspace.env |= path
    line = f"trap '' HUP; setsid sleep 600 & echo $! >> pids; echo $$ >> pids; {SERVE}"
    workspace.write(processes(web=line)).runy(start)
    old = pids_in(workspace, "pids", 2)
    kill(workspace.keeper("web"))
    if start == "reconcile":
        assert workspace.status("web")["state"] != "running"
        workspace.runy("reconcile")
    pids = pids_in(workspace, "pids", 4)
    assert living(pids) == pids[2:] != old
    published(workspace, "web", state="running", pid=pids[3], restarts=1)


def test_down_ends_what_a_killed_keeper_left(workspace):
    workspace.write(processes(web=f"trap '' HUP; echo $$ >> pids; {SERVE}")).runy("reconcile")
    pids_in(workspace, "pids", 1)
    kill(workspace.keeper("web"))
    workspace.runy("down")
    [pid] = pids_in(workspace, "pids", 1)
    assert not alive(pid)


@on_both_paths
def test_a_stranger_with_a_recorded_pid_gets_no_signal(workspace, path):
    workspace.env |= path
    workspace.write(WEB).up()
    pids = [workspace.daemon(), workspace.keeper("web"), *pids_in(workspace, "pids", 1)]
    power_cut()

    def block_all():
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())

    code = "import signal; input(); print(signal.sigpending())"
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([BIN / "python", "-c", code], preexec_fn=block_all, **how) as stranger:
        for file, content in contents(workspace.root / ".runy", state_folder(workspace)).items():
            if content and file.name.endswith(("lock", "pid", "status.json")):
                for pid in pids:
                    content = content.replace(b"%d " % pid, b"%d " % stranger.pid)
                    content = content.replace(b"%d\n" % pid, b"%d\n" % stranger.pid)
                    content = content.replace(b": %d," % pid, b": %d," % stranger.pid)
                file.write_bytes(content)
        assert workspace.status("web")["state"] != "running"
        for words in (["signal", "web", "stop"], ["up", "web"], ["down"]):
            workspace.runy(*words)
        assert stranger.communicate("\n")[0] == "set()\n"


@pytest.mark.parametrize("start", ["up", "reconcile"])
@pytest.mark.parametrize("what", [".runy", "."])
def test_deleting_the_state_or_the_checkout_leaves_no_orphan(workspace, start, what):
    workspace.write(WEB).runy(start)
    pids_in(workspace, "pids", 1)
    workspace.keeper("web")
    eventually(
        lambda: (
            shutil.rmtree(workspace.root / what, ignore_errors=True) or not workspace.file("web", "").exists()
        )
    )
    eventually(lambda: not descendants())
    assert not (workspace.root / ".runy").exists()


@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_up_right_after_deleting_the_state_makes_no_duplicate(workspace, start):
    check = "for pid in $(cat pids); do kill -0 $pid && echo >> duplicates; done"
    slow = "trap 'sleep 0.3; exit' TERM; echo $$ >> pids; sleep 600 & wait"
    workspace.write(processes(web=f"{check}; {slow}")).runy(start)
    pids_in(workspace, "pids", 1)
    (workspace.root / ".runy").rename(workspace.root / "trash")
    workspace.up()
    pids = pids_in(workspace, "pids", 2)
    assert (living(pids), workspace.lines("duplicates")) == (pids[1:], [])
    workspace.until("web", state="running", pid=pids[1])


def test_a_copy_of_a_running_checkout_leaves_the_original_alone(workspaces):
    original, copy = workspaces("original").write(WEB).up(), workspaces("copy")
    status = original.settle().status("web")
    original.shell(["cp", "-r", ".", copy.root])
    assert copy.row("web")["status"] is None
    copy.runy("down")
    assert copy.up().status("web")["pid"] != status["pid"]
    copy.runy("down")
    assert original.status("web") == status
    assert alive(status["pid"]) and alive(original.daemon())


def of_other_types(content):
    """A JSON file with all its keys, but for the format no value of the right type."""
    if not content.startswith(b"{"):
        return content
    fields = json.loads(content.splitlines()[0])
    return json.dumps({key: 1 if key == "format" else [0.5] for key in fields}).encode()


DAMAGE = {
    "empty": lambda content: b"",
    "garbage": lambda content: b'\xff{"format": ',
    "list": lambda content: b"[]",
    "deep": lambda content: b"[" * 100_000,
    "types": of_other_types,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("everything", [False, True], ids=["workspace", "state-folder-too"])
def test_damaged_state_is_rebuilt(workspace, damage, everything):
    workspace.write(WEB + document("watcher", "all", include="*.txt")).runy("reconcile")
    pids_in(workspace, "pids", 1)
    workspace.keeper("web")
    folders = [workspace.root / ".runy", *[state_folder(workspace)] * everything]
    for file, content in contents(*folders).items():
        if content is not None:
            file.write_bytes(DAMAGE[damage](content))
    for words in (["ps"], ["logs"], ["why", "web"], ["events"]):
        workspace.runy(*words, code=None)
    workspace.up()
    eventually(lambda: living(pids_in(workspace, "pids", 1)) == [workspace.status("web")["pid"]])


def test_stray_files_in_the_state_are_left_alone(workspace):
    pid = workspace.write(WEB).up().status("web")["pid"]
    folders = [workspace.root / ".runy", state_folder(workspace)]
    strays = [
        folder / name
        for folder in [*folders, *contents(*folders)]
        for name in (".DS_Store", "default.process.web.json~", "notes.json")
        if folder.is_dir() and folder.name != "requests"
    ]
    for stray in strays:
        stray.write_text("{}")
    for words in (["up"], ["ls"], ["prune"], ["supervise", "--all"], ["logs"]):
        workspace.runy(*words)
    assert [(row["name"], row["status"]["pid"]) for row in workspace.json("ps")] == [("web", pid)]
    workspace.runy("down")
    assert all(stray.exists() for stray in strays)


def test_state_from_before_a_reboot_is_void(workspace):
    workspace.write(processes(job="echo >> runs", web=SERVE)).up()
    published(workspace, "job", state="exited")
    eventually(lambda: not workspace.file("job", "keeper.pid").exists())
    boot = json.loads(workspace.read(".runy/workspace.json"))["boot"].encode()
    power_cut()
    for file, content in contents(workspace.root / ".runy", state_folder(workspace)).items():
        if content:
            file.write_bytes(content.replace(boot, b"an-earlier-boot"))
    assert [row["status"] for row in workspace.rows().values()] == [None, None]
    workspace.up()
    lines_of(workspace, "runs", 2)
    published(workspace, "web", state="running", restarts=0)


FULL_DISK = """
mount -t tmpfs -o size=512k none small && cd small && cp ../runy.yaml . || exit
exec unshare --map-user=$1 --map-group=$2 sh -s
"""


@pytest.fixture
def small_disk(workspace, program):
    """Runs shell lines in a workspace on a disk of its own, which only they can see."""
    chatty = (
        f"cd ..; echo before; {until_file('full')}; seq 100000; touch said; {until_file('end')}; echo after"
    )
    crashy = {"cmd": f"echo $$ >> ../pids; {SERVE}", "restart": "always"}
    workspace.write(processes(chatty=chatty, crashy=crashy)).write("", "small/.keep")
    ids = [str(os.geteuid()), str(os.getegid())]
    words = [program("unshare"), "-rm", "sh", "-c", FULL_DISK, "-", *ids]
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    if workspace.shell([*words[:4], "mount -t tmpfs none small"], code=None).returncode:
        pytest.skip("this user may not mount a tmpfs in a namespace")
    with subprocess.Popen(words, cwd=workspace.root, env=workspace.env, **how) as shell:

        def run(line):
            print(f"{{ {line}; }} </dev/null; printf '\\n@\\n'", file=shell.stdin, flush=True)
            said = "".join(iter(lambda: shell.stdout.readline() or "@\n", "@\n"))
            assert "Traceback" not in said, said
            return said

        try:
            yield run
        finally:
            run("rm -f ballast; runy down")


def test_children_run_on_when_the_disk_fills_and_the_journal_says_what_it_dropped(workspace, small_disk):
    def status():
        return json.loads(small_disk("runy ps --json crashy"))[0]["status"] or {}

    small_disk("runy up")
    [first] = pids_in(workspace, "pids", 1)
    small_disk("cat /dev/zero > ballast")
    touch(workspace, "full")
    eventually((workspace.root / "said").exists)
    kill(first)
    second = pids_in(workspace, "pids", 2)[1]
    eventually(lambda: status().get("pid") == second)
    small_disk("rm ballast")
    touch(workspace, "end")
    logs = eventually(lambda: "| after" in (text := small_disk("runy logs chatty")) and text)
    assert "bytes of output: No space left on device" in logs
    assert alive(second)
    assert "internal error" not in small_disk("runy logs workspace")


def test_down_works_on_a_full_disk(workspace, small_disk):
    small_disk("runy up")
    pids = pids_in(workspace, "pids", 1)
    small_disk("cat /dev/zero > ballast; runy down")
    assert not living(pids)
    assert not living(pids_in(workspace, "pids", 1))


@pytest.mark.parametrize("start", ["up", "reconcile"])
def test_cron_runs_with_a_bare_environment_change_and_print_nothing(workspace, start):
    spec = {"cmd": SERVE, "env": {"WHO": "${ env.WHO }"}}
    workspace.write(processes(web=spec)).runy(start, env={"WHO": "me"})
    status = published(workspace, "web", state="running")
    cron = f"env -i HOME={workspace.root}/nowhere PATH=/usr/bin:/bin {BIN}/runy-reconcile || echo failed"
    done = workspace.shell(f"({cron}) & ({cron}) & ({cron}); wait")
    assert done.stdout + done.stderr == ""
    assert workspace.status("web") == status
    assert not (workspace.root / "nowhere").exists()


def test_a_workspace_file_in_a_shared_folder_above_is_not_read(workspaces):
    shared, mine = workspaces("shared"), workspaces("shared/mine")
    shared.write("{}", "runy.workspace.yaml").write(processes(theirs="touch ran"))
    shared.root.chmod(0o1777)
    assert list(mine.write(WEB).up().rows()) == ["default/process/web"]
    assert not (shared.root / ".runy").exists()


def test_a_hostile_value_stays_text_in_every_shell_line_and_in_calls_to_git(workspace, program):
    program("git")
    value = "-n; touch x $(touch x) `touch x` ' \" \\"

    def noting(name):
        return f"""printf '%s\\n' ${{ env.V }} "${{ env.V }}" '${{ env.V }}' > {name}"""

    spec = {"cmd": f"{noting('run')}; {SERVE}", "health": {"cmd": noting("check")}}
    spec["stop"] = {"cmd": f"{noting('stop')}; kill $RUNY_PID"}
    trees = [
        {"kind": "worktree", "name": name, "spec": {"path": name, "branch": f"${{ env.{name} }}"}}
        for name in "BC"
    ]
    workspace.write("---\n".join([processes(web=spec), *(json.dumps(tree) + "\n" for tree in trees)]))
    workspace.git("init")
    workspace.git("commit", "--allow-empty", "-m", "first")
    branch = "a;touch${IFS}x;$(touch${IFS}x)'\""
    workspace.up(env={"V": value, "B": branch, "C": "--detach"}, code=None)
    published(workspace, "web", healthy=True)
    workspace.until("worktree/C", condition="Error")
    eventually(lambda: workspace.row("worktree/B")["status"])
    assert workspace.git("-C", "B", "branch", "--show-current") == branch
    workspace.runy("down")
    assert [workspace.lines(name) for name in ("run", "check", "stop")] == [[value] * 3] * 3
    assert list(workspace.root.rglob("x")) == []


COMMANDS = (["up"], ["down"], ["reconcile"], ["supervise", "--all"], ["signal", "web", "restart"])


@pytest.mark.parametrize("which", [".runy", "state folder"])
def test_the_format_of_a_newer_runy_is_refused_and_left_untouched(workspace, which):
    workspace.write(WEB).runy("reconcile", "--no-start")
    marker = workspace.root / ".runy/workspace.json"
    marker = marker if which == ".runy" else state_folder(workspace) / "runy/format.json"
    change(marker, format=99)
    before = contents(workspace.root, state_folder(workspace))
    for words in (*COMMANDS, ["ps"] if which == ".runy" else ["ls"]):
        assert "newer runy" in workspace.runy(*words, code=1).stderr
    assert contents(workspace.root, state_folder(workspace)) == before


def test_a_state_directory_that_is_a_symlink_is_refused(workspace, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (workspace.write(WEB).root / ".runy").symlink_to(tmp_path / "elsewhere")
    for words in (*COMMANDS, ["ps"], ["logs"]):
        assert ".runy is a symlink" in workspace.runy(*words, code=1).stderr
    assert contents(tmp_path / "elsewhere") == {}


def test_a_keeper_that_is_killed_while_it_ends_what_a_task_left_is_cleared_up_after(workspace):
    workspace.write("""
        kind: process
        name: job
        spec:
          cmd: |
            trap '' TERM HUP
            sleep 999 & echo $! > left
            until [ -e go ]; do sleep 0.01; done
          stop: {timeout: 1s}
    """).up()
    keeper, left = workspace.keeper("job"), int(eventually(lambda: workspace.read("left")))
    workspace.write("", "go")
    eventually(lambda: json.loads(workspace.file("job", "status.json").read_text())["state"] == "exited")
    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(keeper).kill()
    eventually(lambda: not alive(left))
    assert workspace.status("job")["successes"] == 1
