import os
import shutil
import subprocess
import sys

import pytest

from runy.documents.ancestry import checkout_around
from runy.documents.globs import Globs


@pytest.fixture
def base(tmp_path):
    folder = tmp_path / "my [app] {é} $*"
    (folder / ".runy").mkdir(parents=True)
    return folder


def make(base, names, text=""):
    for name in names.split():
        (base / name).parent.mkdir(parents=True, exist_ok=True)
        (base / name).write_text(text)


def relative(base, paths):
    return " ".join(sorted(os.path.relpath(path, base) for path in paths))


def found(base, include, exclude=""):
    """The matching files. Every call also checks that `matches` and `enters` agree with the walk."""
    globs = Globs(str(base), include.split(), exclude.split())
    walk = globs.walk()
    for folder, _, names in os.walk(base.parent):
        assert globs.enters(folder) == (folder in walk.folders), folder
        for path in (os.path.join(folder, name) for name in names):
            assert globs.matches(path) == (path in walk.files), path
    return relative(base, walk.files)


def watched(base, include, exclude=""):
    return relative(base, Globs(str(base), include.split(), exclude.split()).walk().folders)


def git(folder, *arguments):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-C", folder, "-c", "user.name=dev", "-c", "user.email=dev", *arguments]
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        ("*.py", "", "a.py"),
        ("./src/*.py", "", "src/.hidden.py src/b.py"),
        ("**/*.py", "", "a.py src/.hidden.py src/b.py src/deep/c.py"),
        ("src/**/*.{ts,css}", "", "src/[id]/page.ts src/deep/d.css"),
        ("{a.py,src/deep}", "", "a.py src/deep/c.py src/deep/d.css"),
        ("*/deep/", "", "src/deep/c.py src/deep/d.css"),
        ("**/deep", "**/*.py", "src/deep/d.css"),
        ("src/[a-c].p?", "", "src/b.py"),
        ("src/[id]/*", "", "src/[id]/page.ts"),
        (r"src/\[id\]/page.ts", "", "src/[id]/page.ts"),
        (". !src", "", "a.py"),
        ("!src/deep/** src/**/*.py", "src/.*", "src/b.py"),
        ("../shared/**", "**/*.log", "../shared/e.py"),
        ("a.py", "*", ""),
        ("!a.py", "", ""),
    ],
)
def test_patterns_match_what_a_shell_user_expects(base, include, exclude, expected):
    make(base, "a.py src/b.py src/.hidden.py src/deep/c.py src/deep/d.css src/[id]/page.ts")
    make(base, "../shared/e.py ../shared/e.log")
    assert found(base, include, exclude) == expected


def test_a_pattern_may_be_absolute(base, tmp_path):
    make(tmp_path, "etc/app.conf etc/other")
    walk = Globs(str(base), [f"{tmp_path}/etc/*.conf"]).walk()
    assert (relative(tmp_path, walk.files), relative(tmp_path, walk.folders)) == ("etc/app.conf", ". etc")


def test_only_folders_that_could_hold_a_match_are_watched(base):
    make(base, "src/a/b/x.py src/out/c/x.py docs/x.md lib/deep/x.py")
    assert watched(base, "src/** lib/*.py", "src/out/**") == ". lib src src/a src/a/b"


def test_the_folders_between_the_workspace_and_the_base_are_watched(base):
    make(base, "apps/web/src/x")
    assert watched(base / "apps/web", "src/**") == ". .. ../.. src"


def test_a_folder_that_does_not_exist_yet_is_awaited_from_the_nearest_that_does(base, tmp_path):
    make(base, "gen/x")
    assert watched(base, "gen/api/v1/*.ts") == ". gen"
    assert Globs(str(base), [f"{tmp_path}/a/b/c/*"]).walk().folders == {str(tmp_path)}


def test_paths_that_do_not_exist_are_judged_too(base):
    globs = Globs(str(base), ["src/**/*.py"], ["src/old"])
    assert [globs.matches(f"{base}/src/{name}/x.py") for name in ("new", "old")] == [True, False]
    assert [globs.enters(f"{base}/{name}") for name in ("src/new", "src/old", "docs")] == [True, False, False]


def test_a_walk_may_be_limited_to_one_subtree(base):
    make(base, "src/a/x src/b/y docs/z")
    globs = Globs(str(base), ["src/**"])
    assert [relative(base, part) for part in globs.walk(f"{base}/src/a")[:2]] == ["src/a/x", "src/a"]
    assert globs.walk(f"{base}/docs") == ({}, set(), {})


def test_what_editors_and_tools_leave_is_skipped_unless_named(base):
    make(base, "a.py sediments .a.py.swp .a.py.swx 4913 a.py~ .#a.py #a.py# a.py___jb_tmp___ sedX3k9Qa")
    make(base, ".runy/events .git/HEAD node_modules/p/a.py __pycache__/a.pyc")
    assert found(base, "**") == "a.py sediments"
    assert found(base, "**/*.py .*/*") == "a.py"
    assert found(base, "*.swp a.py~") == ".a.py.swp a.py~"
    assert found(base, ".git/HEAD node_modules/** **/__pycache__/*") == (
        ".git/HEAD __pycache__/a.pyc node_modules/p/a.py"
    )


@pytest.mark.parametrize(
    "rules",
    [
        "dist",
        "/dist/",
        "di?t\r\n# src\r\n",
        "\ufeffdist",
        "dist/*\n!dist/keep",
        "dist/**\n!dist/keep/\n!dist/keep/**",
        "**/keep\n[r-t]rc/d*",
        "dist\n!src",
        "/*\n!/src",
        "*\n!*/\n!x\nkeep",
        "\\!odd\n[\n!\nbad\\",
    ],
)
def test_the_folders_that_git_ignores_are_skipped(base, rules):
    folders = ["dist", "dist/keep", "dist/sub", "src", "src/dist", "src/dist/keep", "src/lib", "!odd"]
    make(base, " ".join(f"{folder}/x" for folder in folders))
    make(base, ".gitignore", rules)
    git(base, "init")
    command = ["git", "-C", base, "check-ignore", "--", *folders]
    ignored = subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True).stdout
    assert set(watched(base, "**").split()) == {".", *folders} - set(ignored.split())


def test_ignore_rules_come_from_above_below_and_the_repository(base):
    git(base, "init")
    make(base, "web/a/x web/b/x web/src/c/x web/src/a/x web/c/x web/x.log web/.venv/x")
    make(base, ".gitignore", "a\n*.log")
    make(base, ".git/info/exclude", "b")
    make(base, "web/src/.gitignore", "c\n!a")
    make(base, "web/.venv/.gitignore", "# made by a tool\n*\n")
    make(base, "../.gitignore", "src")
    assert found(base / "web", "**", "**/.gitignore") == "c/x src/a/x x.log"


@pytest.mark.parametrize("rule", ["dist", "dist/", "dist/*", "dist/**", "*"])
def test_an_ignored_folder_that_is_named_is_walked_whole(base, rule):
    make(base, "dist/js/app.js dist/node_modules/x")
    make(base, ".gitignore", rule)
    assert found(base, "dist/**") == "dist/js/app.js"


def test_a_base_inside_an_ignored_folder_is_walked(base):
    git(base, "init")
    make(base, "tmp/try/src/x tmp/try/out/x")
    make(base, ".gitignore", "tmp\nout")
    assert found(base / "tmp/try", "**") == "src/x"


def test_a_nested_worktree_is_entered_only_by_a_pattern_that_starts_in_it(base):
    make(base, "a.py")
    git(base, "init")
    git(base, "add", "a.py")
    git(base, "commit", "-m", "First")
    git(base, "worktree", "add", "trees/one")
    assert found(base, "** trees/*/a.py **/one/**") == "a.py"
    assert found(base, "trees/one/**") == "trees/one/a.py"
    assert checkout_around(f"{base}/trees/one/deeper") == (f"{base}/trees/one", f"{base}/.git")


def test_a_symlinked_folder_is_followed_only_when_named_so_loops_end(base):
    make(base, "src/a real/b")
    (base / "src/loop").symlink_to(".")
    (base / "src/self").symlink_to("self")
    (base / "src/lib").symlink_to("../real")
    assert relative(base, Globs(str(base), ["src/**"]).walk().files) == "src/a"
    assert relative(base, Globs(str(base), ["src/lib", "**/loop/**"]).walk().files) == "src/lib/b src/loop/a"


def test_a_symlinked_file_counts_by_its_target_whose_folder_is_watched(base):
    make(base, "real/b", "text")
    (base / "link").symlink_to("real/b")
    os.mkfifo(base / "pipe")
    walk = Globs(str(base), ["*"]).walk()
    assert {path: info.st_size for path, info in walk.files.items()} == {f"{base}/link": 4}
    assert relative(base, walk.folders) == ". real"


def test_a_deleted_base_is_awaited_from_above(base):
    globs = Globs(str(base), ["**"])
    shutil.rmtree(base)
    assert globs.walk() == ({}, {str(base.parent)}, {})


@pytest.mark.parametrize(
    ("include", "exclude", "complaint"),
    [
        (["{a,b}" * 40], [], "too many"),
        (["{1..99999999999}"], [], "too many"),
        (["{a," * 1000 + "}" * 1000], [], "too many"),
        (["a/" * 1000], [], "longer than any path"),
        ([""], [], "empty"),
        (["a\0"], [], "NUL"),
        (["*/../a"], [], "after a wildcard"),
        (["a"], ["!b"], "can't start with !"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_fault(base, include, exclude, complaint):
    with pytest.raises(ValueError, match=complaint):
        Globs(str(base), include, exclude)


def test_plain_patterns_load_no_library(base):
    make(base, "src/lib/a dist/app.js")
    make(base, ".gitignore", "dist\n*.pyc\n")
    script = (
        "import sys; from runy.documents.globs import Globs;"
        "print(len(Globs(sys.argv[1], ['src/**', 'dist/app.js']).walk().files),"
        " *{'wcmatch', 'bracex', 'pathspec'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, base], text=True) == "2\n"
