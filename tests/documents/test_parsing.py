"""What the text of a resource file is read as, and what its mistakes are told."""

import pytest

from runy.documents.model import name_problem, namespace_problem
from tests.documents.loading import load_text

PORT = "kind: port\nname: web\nspec:\n  preferred: 3010\n"
WEB = """\
kind: process
name: web
needs: ['${ process.build.status.exit_code === 0 }']
spec:
  cmd: ./serve
  args: [dev, --port, "${ port.web.status.value }"]
  env:
    PORT: ${ port.web.status.value }
  restart: always
  watch:
    include: ["src/**"]
"""
STACK = f"{PORT}---\n{WEB}"


def bodies(text):
    documents, diagnostics = load_text(text)
    assert diagnostics == []
    return [document.body for document in documents]


def process(*lines):
    return "kind: process\nname: web\nspec:\n  cmd: serve\n" + "".join(f"  {line}\n" for line in lines)


def spec(*lines):
    return bodies(process(*lines))[0].spec


def complaint(text):
    """The one diagnostic that the text gives, which must not keep the document after it from loading."""
    documents, diagnostics = load_text(f"{text}\n---\nkind: port\nname: last\n")
    assert [document.body.name for document in documents] == ["last"]
    (diagnostic,) = diagnostics
    return str(diagnostic)


def test_a_file_gives_its_documents_with_their_places():
    (port, web), diagnostics = load_text(STACK, "api.runy.yaml")
    assert diagnostics == []
    assert (port.namespace, port.body.kind, port.body.spec) == ("api", "port", {"preferred": 3010})
    assert web.body.needs == ("${ process.build.status.exit_code === 0 }",)
    assert (web.body.enabled, web.body.each) == (True, None)
    assert str(web.source) == "api.runy.yaml:6:1"
    assert str(web.locate(("spec", "env", "PORT"))) == "api.runy.yaml:13:11"
    assert str(web.locate(("needs", 0))) == "api.runy.yaml:8:9"
    assert web.locate(("spec", "args", 9, "x")) == web.locate(("spec", "args"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STACK,
        STACK.replace("\n", "\r\n"),
        STACK.replace("\n", "\r"),
        STACK.replace("\n", "  \n"),
        STACK.rstrip(),
        f"---\n{STACK}---\n",
        f"--- # ports\n{PORT}---\t# servers\n{WEB}",
        f"{PORT}...\n---\n{WEB}...\n",
        f"%YAML 1.2\n---\n{PORT}...\n%YAML 1.1\n---\n{WEB}",
        f"# only a comment\n---\n---\n\n---\n{PORT}---\n~\n---\nx-note: hi\n---\n{WEB}",
        f"\ufeff{PORT}\ufeff---\n\ufeff{WEB}",
        f"--- {{name: web, spec: {{preferred: '3010'}}, kind: port}}\n---\n{WEB}",
        STACK.replace("  restart: always\n", "").replace("  cmd:", "  restart: 'always' # why not\n  cmd:"),
    ],
)
def test_the_way_that_a_file_is_saved_or_laid_out_does_not_change_its_meaning(text):
    assert [body.digest for body in bodies(text)] == [body.digest for body in bodies(STACK)]


def test_the_digest_follows_values_and_the_order_of_each():
    texts = [PORT, PORT.replace("3010", "3011"), PORT + "each: {a: 1, b: 2}", PORT + "each: {b: 2, a: 1}"]
    assert len({bodies(text)[0].digest for text in texts}) == 4


def test_an_indented_marker_is_part_of_a_block_of_text():
    text = (
        "kind: folder\nname: conf\nspec:\n  path: c\n  files:\n    a.yaml: |\n      a\n      ---\n      b\n"
    )
    assert bodies(f"{text}---\n{PORT}")[0].spec["files"] == {"a.yaml": "a\n---\nb\n"}


@pytest.mark.parametrize("typed", ["no", "1.10", "010", "22:22", "2024-01-01", "true", "0x1F", "1e3", ".inf"])
def test_a_scalar_is_the_text_as_typed_where_text_is_wanted(typed):
    found = spec(f"args: [{typed}]", f"env: {{A: {typed}}}", f"cwd: {typed}")
    assert found == {"cmd": "serve", "args": [typed], "env": {"A": typed}, "cwd": typed}


def test_a_scalar_is_a_number_or_a_boolean_where_one_is_wanted():
    found = spec("tty: no", "task: On", "max_restarts: 010", "restart: no", "stop: {signal: 2, timeout: 1.5}")
    assert found["stop"] == {"signal": 2, "timeout": 1.5}
    assert [found[key] for key in ("tty", "task", "max_restarts", "restart")] == [False, True, 10, "no"]
    assert bodies("kind: folder\nname: 010\nspec: {path: a, mode: 0755}")[0][1:3] == (
        "010",
        {"path": "a", "mode": "0755"},
    )


def test_an_untyped_scalar_is_typed_only_if_it_prints_back_the_same():
    (body,) = bodies(PORT + "each: [1, -2.5, False, null, '1', !!str 2, 1.10, 010, no, 99999999999999999999]")
    assert body.each == [1, -2.5, False, None, "1", "2", "1.10", "010", "no", "99999999999999999999"]


def test_an_empty_key_counts_as_left_out_except_in_env():
    assert spec("cwd:", "watch: null", "env:", "  A:", "  B: ''", "args: [null]") == {
        "cmd": "serve",
        "env": {"A": None, "B": ""},
        "args": ["null"],
    }
    assert bodies("kind: port\nname: a\nspec:\nneeds:\n")[0][2:4] == ({}, ())


def test_any_value_may_be_an_expression_and_its_syntax_is_left_to_rendering():
    assert (
        spec("tty: ${ a }", "health: ${ b }", "restart: ${ c +", "env: ['${ d }', {A: 1}]")["tty"] == "${ a }"
    )
    (body,) = bodies("kind: port\nname: p-${ each.key }\nspec: ${ a }\neach: ${ b }\nneeds: |\n  ${ c + }\n")
    assert (body.spec, body.each, body.needs) == ("${ a }", "${ b }", ("${ c + }",))


def test_anchors_and_merge_keys_work_and_own_keys_win():
    text = "x-a: &a {A: 1, B: 1}\nx-b: &b {B: 2, C: 2}\n" + process("env: {A: 0, <<: [*a, *b]}")
    (document,), _ = load_text(text)
    assert document.body.spec["env"] == {"A": "0", "B": "1", "C": "2"}
    assert str(document.locate(("spec", "env", "C"))) == "runy.yaml:2:19"


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("kind: proces\nname: a", "1:7", "did you mean process?"),
        ("kind: Port\nname: a", "1:7", "did you mean port?"),
        ("Kind: Process\nname: a", "1:1", "did you mean kind?"),
        ("kind: ${ vars.kind }\nname: a", "1:7", "kind can't be an expression"),
        ("name: a", "1:1", "needs the key kind"),
        ("kind: port", "1:1", "needs the key name"),
        ("kind: port\nname: ../a", "2:7", "holds '/'"),
        ("kind: port\nname: a\nstatus: {}", "3:1", "never written"),
        ("kind: process\nname: a", "1:1", "process/a: spec needs the key cmd"),
        ("kind: process\nname: a\ncmd: x", "3:1", "indent it under spec"),
        ("kind: process\nname: a\nspec:\n  command: x", "4:3", "did you mean cmd?"),
        ("kind: process\nname: a\nspec:\n  cmd: [a, b]", "4:8", "the rest as args"),
        ("kind: worktree\nname: a\nspec: {path: a}", "3:1", "exactly one of branch or ref"),
        ("kind: folder\nname: a\nspec: {path: a, mode: 999}", "3:23", "octal"),
        ("kind: port\nname: a\nspec: {preferred: 70000}", "3:19", "from 1 to 65535"),
        ("kind: port\nname: a\nspec: {range: [9, 1]}", "3:15", "write [1, 9]"),
        ("kind: port\nname: a\neach: -1", "3:7", "0 or more"),
        ("- kind: port", "1:1", "not a list"),
        ("  the rest of a block", "1:3", "even inside a block of text"),
        (process("needs: ${ a }"), "5:3", "belongs beside spec"),
        (process("stop: {timeot: 1}"), "5:10", "spec.stop has no key 'timeot'; did you mean timeout?"),
        (process("stop: {timeout: soon}"), "5:19", "must be a duration"),
        (process("restart: allways"), "5:12", "did you mean always?"),
        (process("tty: maybe"), "5:8", "must be true or false"),
        (process("args: a b"), "5:9", "must be a list"),
        (process("args:", "  - #fff"), "6:6", "this item is empty"),
        (process("env: [A=1]"), "5:9", "name: value"),
        (process("health: [{tcp: 80}, {tcp: 80, cmd: x}]"), "5:23", "but has tcp and cmd"),
        (process("restart_on: [build]"), "5:16", "can never change"),
        (process("env: {'${ a }': 1}"), "5:9", "an expression in a key"),
        ("```yaml\n" + PORT, "1:1", "Markdown code fence"),
        (process("cwd: ~"), "5:8", "env.HOME"),
        (process("cmd: again"), "5:3", "'cmd' is repeated; keep one of them (see line 4)"),
        (PORT + PORT, "5:1", "--- between two resources"),
        (PORT + "----\n" + PORT, "5:1", "exactly three hyphens"),
        (PORT + "needs: [build]", "5:9", "${ process.build.status.healthy }"),
        (PORT + "needs: ${ a } === 0", "5:8", "one whole expression"),
        (PORT + "needs: [true]", "5:9", "one whole expression"),
        (process("cwd: ${ x ? y : z }"), "5:8", "quote"),
        (process('cwd: echo "${ x ? y : z }"'), "5:8", "quote"),
        (process("args: [${ x }]"), "5:10", "quote"),
        (process("args: ['${ ok }', ${ x }]"), "5:21", "quote"),
        (process("env: {A: ${ x }}"), "5:12", "quote"),
        (process("args:", "  - ${ x ? y : z }"), "6:7", "quote"),
        (process("env:", "  - ${ x ? y : z }"), "6:7", "quote"),
        (process("env: {É: é}", "cwd: ${ x + ' #1' }"), "6:8", "for a comment"),
        (process('cwd: "${ a["b"] }"'), "5:15", "the other quotes"),
        (process("cwd: 'open", "tty: false"), "5:8", "close the quote"),
        (process("args: [a, b", "tty: false"), "5:9", "close this ["),
        (process('cwd: "C:\\dir"'), "5:11", "backslash"),
        (process("cwd: a: b"), "5:9", "quote a value that holds ': '"),
        (process("cwd:a", "tty: no"), "5:7", "space after"),
        (process("cwd: *.py"), "5:9", "starts with *"),
        (process("cwd: @scope"), "5:8", "starts with @"),
        (process("cwd: ! grep"), "5:8", "as a tag"),
        (process("cwd: !!python/name:os.system ''"), "5:8", "as a tag"),
        (process("env: *shared"), "5:8", "another document"),
        (process("env: &e {A: *e}"), "5:15", "inside its own anchor"),
        (process("<<: ${ vars.base }"), "5:3", "merges only mappings"),
        (process("cwd: {{ x }}"), "5:9", "a key must be text"),
        (process() + "\ttty: no", "5:1", "indent with spaces"),
        (process() + "\xa0\xa0tty: no", "5:1", "no-break space"),
        (process("cwd:\xa0a"), "5:7", "no-break space"),
        (process("cwd: a\u200b"), "5:8", "zero width space"),
        (process("cwd: \u201ca\u201d"), "5:8", "curly quotes"),
        (process("cwd: a\x1b"), "5:9", "U+001B"),
        (process('cwd: "a\\0"'), "5:8", "NUL"),
        (process() + "<<<<<<< HEAD\n  tty: no\n=======\n>>>>>>> main", "5:1", "git conflict"),
    ],
)
def test_a_mistake_is_told_where_it_is_and_what_to_do(text, place, words):
    said = complaint(text)
    assert said.startswith(f"runy.yaml:{place}: ")
    assert words in said


def test_all_of_a_documents_mistakes_are_told_at_once_in_order():
    _, diagnostics = load_text(PORT + "---\n" + process("tty: 3", "evn: {}") + "needs: x\n")
    assert [diagnostic.line for diagnostic in diagnostics] == [10, 11, 12]


def doubling(first, levels):
    lines = (f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, levels + 1))
    return f"x-0: &a0 {first}\n{''.join(lines)}"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        pytest.param(doubling("x", 40), "1,000,000 nodes", id="alias bomb"),
        pytest.param(doubling("x" * 100_000, 10), "8 MiB of text", id="text bomb"),
        pytest.param("each: [" + "1," * 1_000_001 + "]", "1,000,000 nodes", id="long list"),
        pytest.param("each: " + "[" * 64 + "]" * 64, "64 levels", id="just too deep"),
        pytest.param("each: " + "[" * 2_000_000, "64 levels", id="brackets"),
        pytest.param("each:\n" + "- " * 100_000, "64 levels", id="dashes"),
        pytest.param(
            f"x-a: &a {'[' * 40}{']' * 40}\neach: {'[' * 40}*a{']' * 40}", "64 levels", id="aliases"
        ),
    ],
)
def test_a_document_past_a_limit_is_refused_by_the_limits_name(text, limit):
    assert limit in complaint(PORT + text)


def test_a_document_may_be_nested_up_to_the_limit():
    assert bodies(PORT + "each: " + "[" * 63 + "]" * 63)


@pytest.mark.parametrize(
    ("part", "count", "limit"),
    [
        (PORT, 20_001, "20,000 resources"),
        ("", 200_000, "20,000 resources"),
        (PORT + doubling("x", 16), 9, "nodes"),
    ],
    ids=["documents", "markers", "alias bombs"],
)
def test_a_file_past_a_limit_is_refused_whole(part, count, limit):
    documents, (diagnostic,) = load_text(f"{part}---\n" * count)
    assert documents == []
    assert limit in diagnostic.message


def test_a_name_is_safe_as_part_of_a_path():
    assert not any(map(name_problem, ["web", "css:watch", "_a.b-c", "1", "café", "a" * 120]))
    assert all(map(name_problem, ["", ".", "..", "-a", "a b", "a/b", "a\n", "a" * 121, "é" * 61, "\udcff"]))
    assert namespace_problem("my-app_2") is None
    assert all(map(namespace_problem, ["a.b", "a:b", "-a", ""]))
