"""A value stays one piece of text in a shell line, as real shells read it."""

import random
import shutil
import subprocess

import pytest

from runy.expressions import ExpressionError, parse_template
from tests.expressions.host import SCOPE, Fields

AWKWARD = [
    *(
        "",
        " ",
        "a  b",
        "'",
        '"',
        "\\",
        "a\\",
        "\\\n",
        "\n",
        "\t",
        "*",
        "~",
        "#",
        "-n",
        "é😀",
        "Eé",
        "\x01\x7f",
    ),
    *(
        "; touch x",
        "$(touch x)",
        "`touch x`",
        "'; touch x; '",
        '"; touch x; "',
        "\ntouch x\n",
        "\nEOF\ntouch x",
    ),
    *("$HOME", "${X}", "{a,b}", "a=b", "if", "EOF", "OF", ")", "}", "!!", "a[$(touch x)]", "3010", "/a/b.c"),
]
# `show` prints each of its arguments in brackets; @ is the expression in a line, and the value in its output.
PRELUDE = "X=x; show() { printf '[%s]' \"$@\"; }\n"
QUOTABLE = {
    "show @": "[@]",
    "show a@b @@ --port=@": "[a@b][@@][--port=@]",
    "show '@' 'a @ \"b'": '[@][a @ "b]',
    'show "@" "a \'@\' \\" @"': "[@][a '@' \" @]",
    'show $X@ "$X@" "${X}@"': "[x@][x@][x@]",
    'show "$(show @ "@" \'@\')" @': "[[@][@][@]][@]",
    'show "$( (show "$(show @)") )@"': "[[[@]]@]",
    'show "$(show @)"$X@': "[[@]x@]",
    "show a # it's @\nshow @": "[a][@]",
    "show a#@ \\'@ \\\\@": "[a#@]['@][\\@]",
    "show a \\\n  @ 2>&1": "[a][@]",
    "show \"${U:-a}\" ${U:-'}'} $((1 + (2))) `echo a` @": "[a][}][3][a][@]",
    'A=@; show "$A"': "[@]",
    "show @>&1": "[@]",
    "case a in a) show @;; esac": "[@]",
    "cat <<EOF; show @\nit's\nEOF\nshow @": "it's\n[@][@]",
    "cat <<A <<-'B'\n\"\nA\n\t$(\n\tB\nshow @": "$(\n[@]",
}
GUARDED = {
    "show \\@": "[@]",
    'show "`show @`"': "[[@]]",
    "show $((@ + 0))": "[@]",
    'show "${U:-@}" ${U:-@}': "[@][@]",
    "cat <<EOF\na=@\nEOF": "a=@\n",
    "cat <<EOF\n@\nE@\nEOF": "@\nE@\n",
    "cat <<'EOF'\n$a @\n@\nEOF": "$a @\n@\n",
    "cat <<-EOF\n\t@\n\tEOF": "@\n",
    "cat <<EOF\n$(show @)\nEOF": "[@]\n",
    'show "$(case a in a) show @;; esac)"': "[[@]]",
}


def line_for(pattern, value):
    return parse_template(pattern.replace("@", "${ v }"), shell=True).render(Fields(v=value))


@pytest.fixture(params=["dash", "bash", "bash --posix"])
def output_of(request, tmp_path):
    shell = request.param.split()
    if not shutil.which(shell[0]):
        pytest.skip(f"{shell[0]} isn't installed")

    def run(script):
        done = subprocess.run(
            [*shell, "-c", PRELUDE + script], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True
        )
        assert not (tmp_path / "x").exists(), script
        return done.stdout.decode(errors="replace")

    return run


@pytest.mark.parametrize(("pattern", "output"), QUOTABLE.items())
def test_any_value_stays_one_piece_of_text(output_of, pattern, output):
    script = "\n".join(line_for(pattern, value) for value in AWKWARD)
    assert output_of(script) == "".join(output.replace("@", value) for value in AWKWARD)


@pytest.mark.parametrize(("pattern", "output"), GUARDED.items())
def test_where_quoting_is_unsure_a_value_is_intact_or_refused(output_of, pattern, output):
    lines = {}
    for value in AWKWARD:
        try:
            lines[value] = line_for(pattern, value)
        except ExpressionError as error:
            assert "pass it by `env`" in str(error)
    assert "3010" in lines
    assert output_of("\n".join(lines.values())) == "".join(output.replace("@", value) for value in lines)


SYNTAX = r"""@ @ @ @ ' " ` \ $( ) ( $(( )) ${U:- ${X# } # $X $' $$ ; <<E <<'E' a[ ] = >&2 case in esac { !"""


def random_lines(source, count):
    words = [*SYNTAX.split(), " ", " ", " show ", "\n", "\nE\n", "\\\n"]
    while count:
        pattern = "show " + "".join(source.choices(words, k=source.randint(2, 9)))
        value = source.choice(
            ["$(touch x)", "`touch x`", "';touch x;'", '";touch x;"', ";touch x;", "\ntouch x\n"]
        )
        try:
            line = line_for(pattern, value)
        except ExpressionError:
            continue
        if "touch" in line:
            count -= 1
            yield line


def test_no_arrangement_of_shell_syntax_lets_a_value_run(output_of):
    for line in random_lines(random.Random(1), 150):
        output_of(line)


@pytest.mark.parametrize(
    "pattern",
    ["[[ @ -eq 1 ]]", "(( @ ))", "a[@]=1", "a=([@]=1)", "echo $[@]", "echo >&@", "echo $'\\'' @", "cat <<@"],
)
def test_a_place_that_bash_would_evaluate_takes_only_digits(pattern):
    with pytest.raises(ExpressionError, match="pass it by `env`"):
        line_for(pattern, "a b")
    assert line_for(pattern, 1) == pattern.replace("@", "1")


def test_a_plain_value_is_left_unquoted():
    assert line_for("serve --port=@ localhost:@/x", 3010) == "serve --port=3010 localhost:3010/x"


def test_a_value_is_never_a_keyword_an_assignment_or_a_descriptor():
    assert line_for("@ a", "if") == "'if' a"
    assert line_for("@=1 a", "A") == "'A'=1 a"
    assert line_for("echo @>f", 2) == "echo '2'>f"


def test_the_shell_keeps_its_own_variables():
    line = "echo ${HOME} ${PORT:-${port.web.status.value}} ${vars['a']} $${ a } ${#X}"
    assert parse_template(line, shell=True).render(SCOPE) == "echo ${HOME} ${PORT:-3010} 7 ${ a } ${#X}"


def test_a_line_that_is_one_expression_is_the_line_itself():
    assert line_for("@\n", "echo 'a' | cat") == "echo 'a' | cat"


def test_quoting_does_not_hide_an_unset_variable():
    with pytest.raises(ExpressionError, match=r"env\.UNSET"):
        parse_template("echo \"${ 'a' + env.UNSET }\"", shell=True).render(SCOPE)
