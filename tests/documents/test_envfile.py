import os

import pytest

from runy.documents.envfile import EnvFileError, read_env_file

SAMPLE = """\
# The database
export HOST=localhost
PORT = 5432 # the default
EMPTY=
COLOUR=#fff
GREETING="héllo\\nworld"
KEY='-----BEGIN
abc
-----END'
export HOST
"""


@pytest.fixture
def read(tmp_path):
    def run(content, **environment):
        (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_env_file(str(tmp_path / ".env"), environment)

    return run


@pytest.mark.parametrize(
    "text",
    [SAMPLE, "\ufeff" + SAMPLE, SAMPLE.replace("\n", "\r\n"), SAMPLE.replace("\n", "\r"), SAMPLE.strip()],
)
def test_the_values_are_those_that_dotenv_users_expect_however_the_file_was_saved(read, text):
    assert read(text) == {
        "HOST": "localhost",
        "PORT": "5432",
        "EMPTY": "",
        "COLOUR": "#fff",
        "GREETING": "héllo\nworld",
        "KEY": "-----BEGIN\nabc\n-----END",
    }


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${EARLIER}/${OUTER}", "file/outer"),
        ('"${EARLIER} ${LATER}"', "file "),
        ("'${EARLIER}'", "${EARLIER}"),
        ("${X}:more", "own:more"),
        ("${UNSET:-a b}${BLANK:-c}${OUTER:-d}", "a bcouter"),
        ("${UNSET:-${OUTER:-${EARLIER}x}y}z", "outeryz"),
        ("${PATH}", ""),
        ("${TRICKY}", "${OUTER}"),
        (r"\${OUTER} $OUTER pa$$word} a\b", r"${OUTER} $OUTER pa$$word} a\b"),
    ],
)
def test_variables_expand_from_earlier_lines_and_the_given_environment(read, written, value):
    environment = {"EARLIER": "outer", "OUTER": "outer", "BLANK": "", "X": "own", "TRICKY": "${OUTER}"}
    assert read(f"EARLIER=file\nX={written}\nLATER=1", **environment)["X"] == value


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b'B="hunter2', "isn't closed"),
        (b"B='hunter2' more", "follows its closing quote"),
        (b"hunter2", "not NAME=value"),
        (b"B: hunter2", "not NAME=value"),
        (b"=hunter2", "not NAME=value"),
        (b"set B=hunter2", "has a space"),
        (b"\xef\xbb\xbfB=hunter2", "no variable's name"),
        (b"B=${hunter2", "only"),
        (b"B=${A:-hunter2", "only"),
        (b"B=${A:?hunter2}", "only"),
        (b"B=hunter2\xe9", "not UTF-8"),
        (b"B=hunter2\0", "NUL"),
    ],
)
def test_a_bad_line_is_an_error_with_its_number_and_without_its_text(read, line, complaint):
    with pytest.raises(EnvFileError, match=complaint) as caught:
        read(b"A=1\r\n\r\n\r\n" + line + b"\r\nC=3\r\n")
    assert (caught.value.line, caught.value.missing) == (4, False)
    assert "hunter2" not in str(caught.value)


def test_a_missing_file_is_told_from_one_that_is_no_regular_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, missing in [("absent", True), ("pipe/below", True), ("pipe", False), (".", False)]:
        with pytest.raises(EnvFileError) as caught:
            read_env_file(str(tmp_path / name), {})
        assert caught.value.missing is missing


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("#" * (8 * 2**20 + 1), "8 MiB"),
        ('A="' + "x" * 2**22 + '"', "closed within the limit"),
        ("A=x\n" + "A=${A}${A}\n" * 40, "1 MiB"),
        ("A=x\n" + "A=${A}${A}\n" * 19 + "B=${A}\n" * 40, "16 MiB"),
    ],
    ids=["file", "quoted", "value", "total"],
)
def test_size_and_expansion_are_bounded(read, text, complaint):
    with pytest.raises(EnvFileError, match=complaint):
        read(text)
