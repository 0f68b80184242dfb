"""Following files: every way of saving is seen, once, and nothing else counts."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.harness import eventually
from tests.stacks import actions, document, generation, runs, server

WEB = server("web", says="$(cat src/main)", watch={"include": ["src/**"]})


def by_rename(path, text):
    path.with_name(f".{path.name}.swp").write_text(text)
    path.with_name(f".{path.name}.swp").replace(path)


def in_place(path, text):
    path.write_text(text)


def by_delete_and_create(path, text):
    path.unlink()
    path.write_text(text)


def with_a_backup(path, text):
    path.replace(f"{path}~")
    path.write_text(text)
    os.unlink(f"{path}~")


SAVES = [by_rename, in_place, by_delete_and_create, with_a_backup] * 2


def started_on(workspace, text):
    """Without asking runy, since a command would have it look at the files."""
    eventually(lambda: runs(workspace, "web")[-1] == text)


def watched_folders(pid):
    return sum(info.read_text().count("inotify wd:") for info in Path(f"/proc/{pid}/fdinfo").iterdir())


def test_each_way_of_saving_a_watched_file_restarts_once(workspace):
    workspace.write("0", "src/main").write(WEB).up("--wait")
    for version, save in enumerate(SAVES, 1):
        save(workspace.root / "src/main", str(version))
        started_on(workspace, str(version))
    assert workspace.settle().status("web")["restarts"] == len(SAVES)


def test_each_way_of_saving_a_resource_file_is_applied_and_stops_nothing(workspace):
    workspace.write(server("web", says=0) + server("other")).up("--wait")
    for version, save in enumerate(SAVES, 1):
        save(workspace.root / "runy.yaml", server("web", says=version) + server("other"))
        started_on(workspace, str(version))
    assert workspace.settle().status("web")["restarts"] == len(SAVES)
    assert (runs(workspace, "other"), actions(workspace, "stop", "web")) == (["up"], [])


def test_a_checkout_of_5000_files_is_one_restart_after_the_last_of_them(workspace, program):
    program("git")
    count = server("web", says="$(find src -type f | wc -l)", watch={"include": ["src/**"]})
    workspace.write(count + server("other")).write("", "src/main").git("init", "-qb", "small")
    workspace.git("add", ".")
    workspace.git("commit", "-qm", "Small")
    workspace.git("checkout", "-qb", "large")
    blob = workspace.git("rev-parse", "HEAD:runy.yaml")
    index = "".join(f"100644 {blob}\tsrc/{n // 50}/{n}\n" for n in range(5000))
    workspace.shell(["git", "update-index", "--index-info"], input=index)
    workspace.git("commit", "-qm", "Large")
    workspace.git("checkout", "-qf", "small")

    workspace.up("--wait").git("checkout", "-q", "large")
    started_on(workspace, "5001")
    workspace.git("checkout", "-q", "small")
    started_on(workspace, "1")
    assert (runs(workspace.settle(), "web"), runs(workspace, "other")) == (["1", "5001", "1"], ["up"])


def test_reading_chmod_editor_files_and_ignored_folders_restart_nothing_but_touch_does(workspace):
    workspace.write("one", "src/main").write("cache/\n", ".gitignore")
    watch = {"include": ["src/**"], "exclude": ["**/*.md"]}
    workspace.write(server("web", watch=watch)).up("--wait")
    before = generation(workspace, "web")
    workspace.read("src/main")
    (workspace.root / "src/main").chmod(0o755)
    for name in (".main.swp", "main~", "4913", "#main#", ".#main", "cache/entry", "notes.md"):
        workspace.write("noise", f"src/{name}")
    assert generation(workspace.settle(), "web") == before
    (workspace.root / "src/main").touch()
    eventually(lambda: len(runs(workspace, "web")) == 2)


@pytest.mark.parametrize("pattern", ["src/**", "**/main"])
def test_node_modules_is_not_watched(workspace, pattern):
    for n in range(2000):
        (workspace.root / f"node_modules/{n // 100}/{n}").mkdir(parents=True)
    workspace.write("one", "src/main").write(WEB.replace("src/**", repr(pattern))).up("--wait")
    started_on(workspace.write("two", "src/main"), "two")
    assert 0 < eventually(lambda: watched_folders(workspace.daemon())) < 10


def test_a_watched_folder_is_seen_when_it_appears_late_or_is_made_again_or_swapped(workspace):
    workspace.write(WEB.replace("src/", "app/src/")).up("--wait")
    src = workspace.root / "app/src"

    def is_followed(word):
        for text in (f"{word} and saved", f"{word} and saved again"):
            in_place(src / "main", text)
            started_on(workspace, text)

    started_on(workspace.write("late", "app/src/main"), "late")
    is_followed("late")
    shutil.rmtree(src.parent)
    started_on(workspace, "")
    started_on(workspace.write("again", "app/src/main"), "again")
    is_followed("again")
    shutil.rmtree(src)
    started_on(workspace.write("at once", "app/src/main"), "at once")
    is_followed("at once")
    workspace.write("swapped", "next/src/main").shell("mv app old && mv next app")
    started_on(workspace, "swapped")
    is_followed("swapped")


def test_names_that_are_not_utf_8_neither_hide_a_save_nor_end_the_following(workspace):
    workspace.write("one", "src/main").write(WEB).up("--wait")
    for count, name in enumerate(("src/caf\udce9", "src/caf\udce9s/file"), 2):
        workspace.write("", name)
        eventually(lambda count=count: len(runs(workspace, "web")) >= count)
    started_on(workspace.write("two", "src/main"), "two")


def test_a_resource_file_and_an_env_file_are_followed_through_their_links(workspace):
    workspace.write(server("web", says="$A first", env_file=".env"), "real/stack").write("A=1", "private/env")
    workspace.shell("ln -s real/stack runy.yaml; ln -s private/env .env")
    started_on(workspace.up("--wait").edit("first", "second", "real/stack"), "1 second")
    started_on(workspace.write("A=2", "private/env"), "2 second")


def test_a_folder_that_a_pattern_names_is_watched_though_git_ignores_it(workspace):
    workspace.write("src/\n", ".gitignore").write("one", "src/main").write(WEB).up("--wait")
    started_on(workspace.write("two", "src/main"), "two")


CLEAN = "kind: port\nname: a\n---\nkind: process\nname: b\nspec:\n  cmd: |\n    cat <<E\n    ---\n    E\n"


def rendered(workspace, text, code=0):
    (workspace.root / "runy.yaml").write_bytes(text.encode())
    return json.loads(workspace.runy("render", code=code).stdout)


def test_marks_line_ends_titles_and_empty_documents_change_nothing(workspace):
    def specs(text):
        return {each["id"]: each["spec"] for each in rendered(workspace, text)["resources"]}

    clean = specs(CLEAN)
    assert clean["default/process/b"]["cmd"] == "cat <<E\n---\nE\n"
    assert specs("\ufeff" + CLEAN.replace("\n", "\r\n")) == clean
    assert (
        specs("--- # ports\n" + CLEAN.replace("\n---\n", "\n...\n---\n# none\n--- # more\n") + "---\n")
        == clean
    )


@pytest.mark.parametrize(
    ("document", "cause"),
    [("Kind: Process\nname: c\n", "did you mean kind"), ("kind: port\nname: c\nspec:\n\thost: a\n", "tab")],
)
def test_capitals_and_tabs_get_a_diagnostic_that_names_the_cause(workspace, document, cause):
    result = rendered(workspace, f"{document}---\n{CLEAN}", code=1)
    assert cause in result["diagnostics"][0]["message"]
    assert result["active"] == ["default/port/a", "default/process/b"]


def test_an_env_file_gives_the_values_that_dotenv_users_expect(workspace):
    lines = [
        "\ufeffexport A=plain # note",
        "# comment",
        "B='$A #kept'",
        'C="two',
        'lines"',
        'D="a\\nb"',
        "E=",
    ]
    (workspace.root / ".env").write_bytes("\r\n".join([*lines, "F=${A}-on", ""]).encode())
    show = 'printf "%s|" "$A" "$B" "$C" "$D" "$E" "$F" > seen'
    workspace.write(document("process", "show", cmd=show, env_file=".env")).up("--wait")
    assert (workspace.root / "seen").read_bytes() == b"plain|$A #kept|two\nlines|a\nb||plain-on|"


def test_a_refused_watch_is_a_diagnostic_and_saves_are_still_applied(workspace, program):
    # The limit belongs to the new user namespace, and ends with it.
    limited = [
        program("unshare"),
        "-r",
        "sh",
        "-c",
        'echo 2 > /proc/sys/user/max_inotify_watches && "$@"',
        "-",
    ]
    if workspace.shell([*limited, "true"], code=None).returncode:
        pytest.skip("user namespaces are not allowed")
    for name in "abcdef":
        workspace.write("", f"src/{name}/file")
    workspace.write("one", "src/main").write(WEB).shell([*limited, "runy", "up"], code=None)
    (diagnostic,) = eventually(lambda: workspace.json("ns")["diagnostics"])
    assert "inotify" in diagnostic["message"]
    started_on(workspace.write("two", "src/main"), "two")
    workspace.edit("src/**", "src/main")
    eventually(lambda: not workspace.json("ns")["diagnostics"])
