import pytest
from honcho import environ

from runy.errors import RunyError
from runy.importers import convert

RAILS = "web: bin/rails server -p $PORT\n# assets\n\ncss-watch: yarn build:css --watch\nworker:bin/jobs\n"


def test_a_process_becomes_a_port_and_a_shell_line(imported):
    assert imported("Procfile", "web: gunicorn app -b :$PORT\n", dotenv="A=1\n").text == (
        "kind: port\nname: web\nspec:\n  preferred: 5000\n---\n"
        "kind: process\nname: web\nspec:\n  cmd: gunicorn app -b :$PORT\n"
        "  env_file: [{path: .env, optional: true}]\n  env:\n    PORT: ${ port.web.status.value }\n"
    )


@pytest.mark.parametrize("dotenv", ["", "PORT=3000\n", 'PORT="8000"\n'])
def test_commands_and_ports_are_those_that_honcho_finds(imported, dotenv):
    result = imported("Procfile.dev", RAILS, dotenv)
    processes = environ.parse_procfile(RAILS).processes
    for expected in environ.expand_processes(processes, env=environ.parse(dotenv), port=5000):
        name = expected.name.removesuffix(".1")
        assert result.spec(name)["cmd"] == expected.cmd
        assert result.spec(name, "port")["preferred"] == int(expected.env["PORT"])


def test_no_other_value_is_taken_from_dotenv_or_the_environment(imported, monkeypatch):
    monkeypatch.setenv("PORT", "7123")
    result = imported("Procfile", "web: serve $TOKEN\n", dotenv="TOKEN=hunter2\nPORT=hunter3\n")
    assert "hunter" not in result.text + str(result.notes)
    assert result.spec("web", "port") == {"preferred": 5000}
    assert result.noted("Procfile: PORT in .env is not a port number")


def test_a_broken_dotenv_is_named_with_its_line(imported):
    assert imported("Procfile", "web: serve\n", dotenv="A=1\nnonsense here\n").noted(".env:2:")


def test_a_port_past_the_last_one_is_left_to_runy(imported):
    result = imported("Procfile", "a: x\nb: y\n", dotenv="PORT=65500\n")
    assert result.spec("b", "port") == {}
    assert result.noted("Procfile:2:", "too high")


def test_the_others_wait_for_release(imported):
    result = imported("Procfile", "release: migrate\nweb: serve\n")
    assert result.needs("web") == ["${ process.release.status.exit_code === 0 }"]
    assert "port/release" not in result.documents
    assert result.spec("web", "port") == {"preferred": 5100}


def test_only_braces_that_runy_would_take_are_escaped(imported):
    result = imported("Procfile", "web: echo ${PORT:-1} '${a.b}' '${ c }' ${d[0]}\n")
    assert result.spec("web")["cmd"] == "echo ${PORT:-1} '$${a.b}' '$${ c }' $${d[0]}"


def test_names_are_made_fit_for_runy_and_for_expressions(imported):
    result = imported("Procfile", "-web: a\nweb: b\n2fa: c\n")
    assert result.spec("web_2")["cmd"] == "a"
    assert result.noted("Procfile:1:", "web_2")
    assert result.spec("2fa")["env"] == {"PORT": '${ port["2fa"].status.value }'}


@pytest.mark.parametrize("line", ["  worker: jobs", "just words", "a.b: c", "empty:"])
def test_a_line_that_is_no_process_is_named(imported, line):
    assert imported("Procfile", f"web: serve\n{line}\n").noted("Procfile:2: left out")


def test_a_file_saved_on_windows_gives_the_same(imported):
    saved = b"\xef\xbb\xbf" + RAILS.replace("\n", "\r\n").encode()
    assert imported("Procfile", saved) == imported("Procfile", RAILS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"web: a\nweb: b\n", "Procfile:2: web is already on line 1"),
        (b"# nothing\n", "Procfile: no process found"),
        (b"a: b\nweb: caf\xe9\n", "Procfile:2: this is not UTF-8"),
        ("web: a\n".encode("utf-16-le"), "Procfile: this is not UTF-8"),
    ],
)
def test_bad_input_is_refused_with_its_place(imported, content, message):
    with pytest.raises(RunyError, match=message):
        imported("Procfile", content)


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(RunyError, match="Procfile: can't be read"):
        convert(str(tmp_path / "Procfile"))


def test_a_file_with_another_name_is_told_by_its_content(imported):
    assert imported("stack", "web: serve\n").spec("web")["cmd"] == "serve"
    assert imported("stack", "processes:\n  web: {command: serve}\n").spec("web") == {"cmd": "serve"}
