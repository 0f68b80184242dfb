import subprocess

import pytest


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("npm run dev -- --port 3000 > log 2>&1 && echo 'a: b'",) * 2,
        ('serve "${PORT:-3000}" $HOME $((1 + 2))',) * 2,
        ("echo $$HOME $${USER}", "echo $HOME ${USER}"),
        ("node -e '`$${a.b}`'", "node -e '`$${a.b}`'"),
        ("echo 'v${VERSION}'", """echo 'v${ env.VERSION ?? "" }'"""),
        ('echo "it\'s ${VERSION}"',) * 2,
    ],
)
def test_a_portable_command_stays_a_shell_line(one, command, line):
    assert one(command).spec("app") == {"cmd": line}


@pytest.mark.parametrize(
    "command",
    ["[[ -e a ]] && b", "source venv/bin/activate; b", "a &> log", "echo {1..3}", "echo -e a", "diff <(a) b"],
)
def test_a_command_that_needs_bash_gets_it(one, command):
    assert one(command).spec("app") == {"cmd": "bash", "args": ["-c", command]}


def test_the_shells_braces_are_escaped_in_args(one):
    assert one("echo ${A^^}").spec("app")["args"] == ["-c", "echo $${A^^}"]


def test_a_check_that_needs_bash_runs_it_from_sh(one):
    probe = {"exec": {"command": "[[ 'a b' == a* ]] && echo \"it's\" $${X}"}}
    line = one(readiness_probe=probe).spec("app")["health"]["cmd"]
    assert subprocess.check_output(f"export X=up; {line}", shell=True, text=True) == "it's up\n"


def test_the_files_own_shell_is_used(one):
    top = {"shell": {"shell_command": "python3", "shell_argument": "-m"}}
    assert one("${MODULE:-app}", top=top).spec("app") == {
        "cmd": "python3",
        "args": ["-m", '${ env.MODULE || "app" }'],
    }


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${A}/x", '${ env.A ?? "" }/x'),
        ("${A:-${B:-b}/c}", '${ env.A || (env.B || "b") + "/c" }'),
        ("${A^^}", '${ (env.A ?? "").toUpperCase() }'),
        ("$${A} costs 5$", "$${A} costs 5$"),
        ("$$${A}", '${ "$" + (env.A ?? "") }'),
        ("${A%.txt}", "$${A%.txt}"),
        ("${open", "$${open"),
    ],
)
def test_a_variable_outside_a_command_becomes_an_expression(one, written, value):
    assert one(environment=[f"X={written}"]).spec("app")["env"] == {"X": value}


def test_a_command_does_not_see_its_own_environment_unless_escaped(one):
    assert one("echo ${A} $$A", environment=["A=1"]).spec("app")["cmd"] == 'echo ${ env.A ?? "" } $A'


def test_expansion_can_be_switched_off(one):
    spec = one("echo $$ '${A}'", environment=["X=${A}"], top={"disable_env_expansion": True}).spec("app")
    assert spec == {"cmd": "echo $$ '${A}'", "env": {"X": "$${A}"}}


def test_numbers_and_disabled_may_come_from_variables(one):
    spec = one(disabled="${OFF:-false}", shutdown={"timeout_seconds": "${WAIT:-3}"}).spec("app")
    assert spec["autostart"] == '${ (env.OFF || "false") !== "true" }'
    assert spec["stop"] == {"timeout": '${ Number(env.WAIT || "3") }'}


def test_a_value_from_dotenv_is_read_and_never_copied(one, monkeypatch):
    monkeypatch.setenv("OTHER", "hunter3")
    result = one("serve ${TOKEN} ${OTHER}", environment=["URL=db://${TOKEN}"], dotenv="TOKEN=hunter2\n")
    assert "hunter" not in result.text + str(result.notes)
    assert result.spec("app")["env"] == {"URL": "db://${ env.TOKEN }"}
    assert result.noted("pc.yaml:5: TOKEN comes from .env", "runy.workspace.yaml")


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("run {{.A}} {{ .B }} {{- .A -}} !", "run own sharedown!"),
        ("run {{if .ON}}a{{if .OFF}}b{{else}}c{{end}}{{else}}d{{end}}", "run ac"),
        ('run {{or "${V}" .A}}', "run ${V:-own}"),
        ('inspect -f {{ "{{.State}}" }}', "inspect -f {{.State}}"),
        ("run 404{{.PC_REPLICA_NUM}}", "run 4040"),
    ],
)
def test_templates_are_filled_in(one, command, line):
    top = {"vars": {"A": "shared", "B": "shared", "ON": True, "OFF": False}}
    assert one(command, vars={"A": "own"}, top=top).spec("app")["cmd"] == line


@pytest.mark.parametrize("command", ["run {{.MISSING}}", "run {{range .A}}x{{end}}", "run {{if 1}}"])
def test_a_template_that_cannot_be_filled_in_is_named(one, command):
    result = one(command)
    assert result.spec("app")["cmd"] == command
    assert result.noted("pc.yaml:3: this template is left")


def test_a_replica_number_in_arithmetic_is_put_in_as_text(one):
    spec = one("serve $((80 + {{.PC_REPLICA_NUM}}))", replicas=2).spec("app-${ each.index }")
    assert spec["args"] == ["-c", "serve $((80 + ${ each.index }))"]
