"""No value from the environment or an env file is written to the workspace, or shown."""

from tests.harness import eventually
from tests.stacks import SERVE, document, lines_of, processes, published


def assert_hidden(workspace, *names):
    commands = ["ps", "ps --json", "events", "logs", "logs workspace", *(f"why {name}" for name in names)]
    shown = workspace.shell("; ".join(f"runy {command}" for command in commands), code=None)
    assert "s3cr3t" not in (shown.stdout + shown.stderr).lower()
    assert workspace.shell("grep -ri s3cr3t .runy", code=None).stdout == ""


def test_no_secret_is_written_to_the_workspace_or_shown(workspace):
    shell, file = "s3cr3t-of-the-shell", "s3cr3t-of-the-file"
    workspace.write(f"FROM_FILE={file}\n", ".env").write("env_file: [.env]\n", "runy.workspace.yaml")
    reads = {"A": "${ env.TOKEN }", "B": "x${ env.FROM_FILE }"}
    checks = [{"cmd": "false ${ env.TOKEN }"}, {"http": "http://u:${ env.TOKEN }@localhost:1/"}]
    specs = {
        "web": {"cmd": f'echo "$A $B" > seen; {SERVE}', "env": reads, "env_file": ".env", "health": checks},
        "absent": {"cmd": "${ env.TOKEN }", "args": ["${ env.FROM_FILE }"]},
        "lost": {"cmd": "true", "cwd": "${ env.TOKEN }"},
    }
    workspace.write(processes(**specs)).up(env={"TOKEN": shell}, code=None)
    assert lines_of(workspace, "seen", 1) == [f"{shell} x{file}"]
    published(workspace, "absent", state="failed")
    published(workspace, "lost", state="failed")
    workspace.write(f"FROM_FILE={file}2\n", ".env")
    published(workspace, "web", restarts=1)
    assert_hidden(workspace, "web", "absent", "lost")


def test_the_end_of_a_wrapped_secret_is_not_shown_as_a_variables_name(workspace):
    workspace.write("A=1\n", ".env").write(processes(web={"cmd": SERVE, "env_file": ".env"})).up()
    published(workspace.write("A=2\nKEY=first/half\ns3cr3tHalf==\n", ".env"), "web", restarts=1)
    assert "an env file changed: A, KEY\n" in workspace.runy("why", "web").stdout
    assert_hidden(workspace, "web")


def test_a_secret_that_became_part_of_a_path_or_a_key_is_hidden(workspace, program):
    program("git")
    globs = {"include": "${ env.FOLDER }/**"}
    specs = {
        "web": {"cmd": SERVE, "watch": globs},
        "wrong": {"cmd": SERVE, "env": "${ JSON.parse(env.NESTED) }"},
    }
    others = (
        document("watcher", "files", **globs),
        document("worktree", "tree", path="tree", branch="x", repo="../${ env.FOLDER }//b/"),
        document("folder", "near", path="${ env.NEAR }/../runy.yaml/x"),
        document("folder", "data", path="of_${ env.LOUD.toLowerCase() }/data"),
    )
    env = {
        "FOLDER": "s3cr3t-a//src/",
        "LOUD": "S3CR3T-B",
        "NEAR": str(workspace.root / "sub"),
        "NESTED": '{"s3cr3t_c": {"a": 1}}',
    }
    workspace.write("", "of_s3cr3t-b").write(processes(**specs) + "".join(others)).up(env=env, code=1)
    published(workspace.write("", "s3cr3t-a/src/main"), "web", restarts=1)
    assert eventually(lambda: workspace.status("watcher/files")["changed"]) == ["…/src/main"]
    for name in ("wrong", "worktree/tree", "folder/data"):
        workspace.until(name, condition="Error")
    assert f"{workspace.root}/runy.yaml is a file" in workspace.row("folder/near")["error"]
    assert_hidden(workspace, "web", "wrong", "worktree/tree", "folder/data")
