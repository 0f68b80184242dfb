"""Which files a workspace loads, what a second load costs, and what survives a broken file."""

import json
import os
import subprocess
import sys

import pytest

from runy.documents import parsing
from runy.documents.loader import Loader, preload
from runy.documents.model import EnvFile

WORKSPACE = "runy.workspace.yaml"


def ports(*names):
    return "---\n".join(f"kind: port\nname: {name}\n" for name in names)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return (tmp_path / "root").resolve()


@pytest.fixture
def write(root):
    def write(name, text):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.fixture
def loader(root):
    return Loader(str(root))


@pytest.fixture
def parsed(monkeypatch):
    """The texts that have been parsed."""
    texts, read = [], parsing.read_resource
    monkeypatch.setattr(parsing, "read_resource", lambda text: texts.append(text) or read(text))
    return texts


def ids(loaded):
    return [f"{document.namespace}/{document.body.name}" for document in loaded.documents]


def said(loaded):
    return [str(diagnostic) for _, diagnostic in loaded.diagnostics]


def restarted(loader, root):
    return Loader(str(root), json.loads(json.dumps(loader.dump())))


def test_files_in_the_root_feed_the_namespaces_that_they_name(loader, write, root):
    for name in ("runy.yaml", "db.runy.yml", "other.yaml", ".#runy.yaml", "sub/runy.yaml", "a.b.runy.yaml"):
        write(name, ports("p"))
    loaded = loader.load()
    assert ids(loaded) == ["db/p", "default/p"]
    assert loaded.namespaces["db"] == ("db", ("db.runy.yml",), True)
    assert set(loaded.digests) == {"runy.yaml", "db.runy.yml"}
    assert loaded.folders == {str(root)}
    assert said(loaded)[0].startswith("a.b.runy.yaml:1:1: the namespace 'a.b' holds '.'")


def test_declared_namespaces_claim_and_share_files(loader, write, root):
    write(
        WORKSPACE,
        "vars: {a: 1, b: 1.10, c: '${ x }', d: }\nenv_file: [.env, {path: b, optional: yes}]\nfollow: off\n"
        "x-any: 1\nnamespaces:\n  web: {files: ['apps/**/*.runy.yaml', '*.yaml']}\n"
        "  e2e: {files: apps/a/x.runy.yaml, active: false}\n  db: {active: false}\n",
    )
    write("apps/a/x.runy.yaml", ports("shared"))
    write("runy.yaml", ports("claimed"))
    write("db.runy.yml", ports("pg"))
    loaded = loader.load()
    assert said(loaded) == []
    assert ids(loaded) == ["db/pg", "e2e/shared", "web/shared", "web/claimed"]
    assert [each.active for each in loaded.namespaces.values()] == [False, False, True]
    files = (EnvFile(".env", False), EnvFile("b", True))
    assert loaded.settings[:3] == ({"a": 1, "b": "1.10", "c": "${ x }", "d": None}, files, False)
    assert str(loaded.settings.locate(("vars", "c"))) == f"{WORKSPACE}:1:26"
    assert {str(root / "apps"), str(root / "apps/a")} <= loaded.folders


def test_a_folder_among_the_files_gives_only_its_resource_files(loader, write):
    write(WORKSPACE, "namespaces: {web: {files: apps}}")
    write("apps/a/runy.yaml", ports("a"))
    write("apps/a/index.js", "{")
    assert (ids(loader.load()), said(loader.load())) == (["web/a"], [])


def test_a_named_file_that_is_missing_is_a_diagnostic_until_it_is_made(loader, write, root):
    write(WORKSPACE, "namespaces:\n  e2e:\n    files: [none/*.yaml, test/runy.yaml]\n")
    ((namespace, diagnostic),) = loader.load().diagnostics
    assert (namespace, diagnostic.line, diagnostic.column) == ("e2e", 3, 26)
    write("test/runy.yaml", ports("a"))
    assert loader.concerns(str(root / "test"))
    assert (ids(loader.load()), said(loader.load())) == (["e2e/a"], [])


def test_only_what_could_alter_the_load_is_of_concern(loader, write, root):
    write(WORKSPACE, "namespaces: {web: {files: ['apps/*/runy.yaml']}}")
    write("apps/a/runy.yaml", ports("a"))
    write("src/main.py", "")
    loader.load()
    (root / "apps/new").mkdir()
    for name in (WORKSPACE, "runy.workspace.yml", "new.runy.yaml", "apps", "apps/new", "apps/b/runy.yaml"):
        assert loader.concerns(str(root / name)), name
    for name in ("README.md", "src", ".runy", ".runy.yaml.swp", "src/runy.yaml", "apps/a/index.js", "apps/x"):
        assert not loader.concerns(str(root / name)), name


def test_a_linked_file_is_followed_where_it_really_is(loader, write, root):
    write("../far/stack.yaml", ports("a"))
    (root / "runy.yaml").symlink_to("../far/stack.yaml")
    assert str(root.parent / "far") in loader.load().folders
    assert loader.concerns(str(root.parent / "far/stack.yaml"))


def test_a_load_is_the_same_object_until_content_changes_whatever_the_times_say(loader, write, root):
    write("runy.yaml", ports("a"))
    first, times = loader.load(), os.stat(root / "runy.yaml")
    write("runy.yaml", ports("a"))
    assert loader.load() is first
    write("runy.yaml", ports("b"))
    os.utime(root / "runy.yaml", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert ids(loader.load()) == ["default/b"]


def test_an_edit_parses_only_the_document_that_changed(loader, write, parsed):
    write("runy.yaml", ports("a", "b"))
    a, b = loader.load().documents
    write("runy.yaml", "")
    loader.load()
    parsed.clear()
    write("runy.yaml", ports("b", "new", "a"))
    moved_b, _, moved_a = loader.load().documents
    assert [text.split() for text in parsed] == [ports("new").split()]
    assert moved_a.body is a.body and moved_b.body is b.body
    assert str(moved_a.locate(("name",))) == "runy.yaml:8:7"


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("kind: port\nname: a\nspec: {prefered: 1}", ("port", "a")),
        ("{kind: port, name: a, spec: {prefered: 1}}", ("port", "a")),
        ("kind: 'port' # why\nname: \"a:b\"\nspec: [", ("port", "a:b")),
        ("kind: prot\nname: a", (None, None)),
        ("kind: port\nname: a-${ each.key }\nspec: [", (None, None)),
        ("kind: port\nname: a-${ each.key }\nspec: 1", (None, None)),
        ("kind: port\nname: a\nkind: port\nname: b", (None, None)),
        ("kind: port\nname: a\n--\n kind: port\n name: b", (None, None)),
    ],
)
def test_a_broken_document_has_an_owner_only_if_that_is_sure(loader, write, text, owner):
    write("runy.yaml", f"{text}\n---\n{ports('fine')}")
    loaded = loader.load()
    assert ids(loaded) == ["default/fine"]
    assert loaded.broken == [("default", "runy.yaml", *owner, loaded.diagnostics[0][1])]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (os.mkfifo, "1:1: this is a pipe"),
        (os.mkdir, "1:1: this is a folder"),
        (lambda path: path.symlink_to("nowhere"), "1:1: this link leads to no file"),
        (lambda path: path.symlink_to(path), "1:1: can't read this file"),
        (
            lambda path: path.write_bytes(b"#" * (8 * 2**20 + 1)),
            "1:1: this file is larger than the limit of 8 MiB",
        ),
        (lambda path: path.write_bytes(b"kind: port\n# caf\xe9"), "2:6: this file isn't UTF-8 text"),
        (lambda path: path.write_text(ports("a"), "utf-16"), "1:1: this file isn't UTF-8 text"),
    ],
)
def test_a_file_that_can_not_be_read_is_broken_as_a_whole(loader, write, root, make, words):
    write("db.runy.yaml", ports("pg"))
    make(root / "runy.yaml")
    loaded = loader.load()
    (broken,) = loaded.broken
    assert ids(loaded) == ["db/pg"]
    assert broken[:4] == ("default", "runy.yaml", None, None)
    assert str(broken.diagnostic).startswith(f"runy.yaml:{words}")
    assert loader.load() is loaded


def test_the_file_that_passes_the_limit_of_resources_is_not_parsed(loader, write, parsed):
    write("a.runy.yaml", ports("a", "b"))
    write("b.runy.yaml", ports(*range(19_999)))
    assert "20,000 resources" in said(loader.load())[0]
    assert len(parsed) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# note\n---\nfolow: false", "3:1: this document has no key 'folow'; did you mean follow?"),
        ("vars: {a: 1", "1:7: invalid YAML"),
        ("vars: [1]", "1:7: vars must be a mapping"),
        ("vars: {}\n---\nvars: {}", "2:1: the workspace file holds one document"),
        ("kind: port\nname: a", "1:1: the workspace file holds no resources"),
        ("follow: ${ env.X }", "1:9: follow can't hold an expression"),
        ("namespaces: {a.b: {}}", "1:14: namespaces has a bad key"),
        (b"\xff", "1:1: this file isn't UTF-8"),
    ],
)
def test_a_broken_workspace_file_leaves_the_last_good_one_in_force(loader, write, root, text, words):
    write(WORKSPACE, "vars: {a: 1}\nnamespaces: {web: {files: [web.yaml]}}")
    write("web.yaml", ports("a"))
    good = loader.load().settings
    write(WORKSPACE, text)
    for loaded in (loader.load(), restarted(loader, root).load()):
        assert (loaded.settings, loaded.settings_ok, ids(loaded)) == (good, True, ["web/a"])
        assert said(loaded)[0].startswith(f"{WORKSPACE}:{words}")
    assert not Loader(str(root)).load().settings_ok
    (root / WORKSPACE).unlink()
    assert (loader.load().settings.vars, said(loader.load())) == ({}, [])


def test_of_two_workspace_files_one_is_read_and_the_other_is_a_diagnostic(loader, write):
    write(WORKSPACE, "vars: {a: 1}")
    write("runy.workspace.yml", "vars: {a: 2}")
    assert loader.load().settings.vars == {"a": 1}
    assert said(loader.load())[0].startswith("runy.workspace.yml:1:1: only runy.workspace.yaml is read")


def test_a_warm_cache_gives_the_same_load_without_the_slow_imports(loader, write, root):
    write(WORKSPACE, "vars: {a: 1}\nnamespaces: {web: {files: [missing.yaml]}}")
    write("runy.yaml", ports("a", "b c") + "---\nkind: port\nkind: port\n---\n")
    script = (
        "import json, sys; from runy.documents.loader import Loader;"
        "loader = Loader(sys.argv[1], json.load(sys.stdin)); print(ascii(loader.load()[:6]), loader.dirty);"
        "print({'yaml', 'jsonschema', 'wcmatch', 'dataclasses', 'inspect'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, str(root)]
    done = subprocess.run(
        command, input=json.dumps(loader.dump()), text=True, capture_output=True, check=True
    )
    assert done.stdout == f"{loader.load()[:6]!a} False\nset()\n"


def test_the_cache_is_dirty_when_it_lacks_a_document_or_holds_an_old_one(loader, write, root):
    write("runy.yaml", ports("a", "b"))
    loader.load()
    assert loader.dirty
    later = restarted(loader, root)
    assert not loader.dirty
    write("runy.yaml", ports("b", "a"))
    loader.load()
    assert not loader.dirty
    write("runy.yaml", ports("a"))
    for each in (loader, later):
        each.load()
        assert each.dirty
        assert len(each.dump()["documents"]) == 1
        assert not each.dirty


@pytest.mark.parametrize("garbage", [None, 7, "text", [], [1, 2, 3, 4], {"a": 1}, [None, None, [[]], 0]])
def test_a_stale_or_garbage_cache_is_ignored(loader, write, root, garbage):
    write("runy.yaml", ports("a"))
    cache = loader.dump()
    entries = {"documents": dict.fromkeys(cache["documents"], garbage)}
    for spoiled in (garbage, cache | entries, *(cache | {key: garbage} for key in cache)):
        assert Loader(str(root), spoiled).load() == loader.load()


def test_preloading_brings_in_the_parser_and_the_validator():
    preload()
    assert {"yaml", "jsonschema"} <= set(sys.modules)
