import re

import pytest

from runy.errors import RunyError

STACK = """\
version: "0.5"
environment: [MODE=dev]
x-patient: &patient
  shutdown: {signal: 2, timeout_seconds: 30}
processes:
  db:
    <<: *patient
    description: The database
    command: postgres -D data
    readiness_probe:
      exec: {command: pg_isready}
      period_seconds: 1
      failure_threshold: 3
    availability: {restart: always}
  migrate:
    command: |
      cd api
      ./migrate
    depends_on:
      db: {condition: process_healthy}
  worker:
    entrypoint: [node, worker.js]
    replicas: 2
    environment: ["PORT=404{{.PC_REPLICA_NUM}}"]
    depends_on:
      migrate: {condition: process_completed_successfully}
"""
DOCUMENTS = """\
# The database
kind: process
name: db
spec:
  cmd: postgres -D data
  env:
    MODE: dev
  restart: always
  health:
    cmd: pg_isready
    interval: 1s
    restart: true
  stop:
    signal: INT
    timeout: 30s
---
kind: process
name: migrate
needs:
  - ${ process.db.status.healthy }
spec:
  cmd: |
    cd api
    ./migrate
  env:
    MODE: dev
---
kind: process
name: worker-${ each.index }
each: 2
needs:
  - ${ process.migrate.status.exit_code === 0 }
spec:
  cmd: node
  args: [worker.js]
  env:
    MODE: dev
    PORT: 404${ each.index }
    PC_REPLICA_NUM: ${ each.index }
"""


def waiting_for(other, condition="process_started", name="a"):
    return f"""
        processes:
          {name}: {{command: x, {other}}}
          b: {{command: y, depends_on: {{{name}: {{condition: {condition}}}}}}}
    """


def test_a_stack_reads_as_if_written_by_hand(compose):
    assert compose(STACK).text == DOCUMENTS


def test_a_file_saved_on_windows_gives_the_same(compose):
    assert compose(b"\xef\xbb\xbf" + STACK.replace("\n", "\r\n").encode()) == compose(STACK)


@pytest.mark.parametrize(
    ("condition", "need"),
    [
        ("", "process.a.status.started_at !== null"),
        ("process_started", "process.a.status.started_at !== null"),
        ("process_completed", "process.a.status.exit_code !== null"),
        ("process_log_ready", 'process.a.status.healthy || process.a.status.state === "exited"'),
    ],
)
def test_a_condition_becomes_a_need(compose, condition, need):
    assert compose(waiting_for("ready_log_line: up", condition)).needs("b") == [f"${{ {need} }}"]


def test_a_process_that_is_tried_again_completes_only_after_its_last_try(compose):
    result = compose(waiting_for("availability: {restart: on_failure, max_restarts: 2}", "process_completed"))
    assert result.needs("b") == ['${ ["exited", "failed"].includes(process.a.status.state) }']
    assert result.spec("a") == {"cmd": "x", "task": True, "restart": "on-failure", "max_restarts": 2}


@pytest.mark.parametrize(("name", "read"), [("a.b", 'process["a.b"]'), ("my app", "process.my-app")])
def test_a_need_spells_the_name_as_runy_has_it(compose, name, read):
    assert compose(waiting_for("", "process_healthy", name)).needs("b") == [f"${{ {read}.status.healthy }}"]


def test_a_dependent_waits_for_every_replica(compose):
    result = compose(waiting_for("replicas: 10", "process_healthy"))
    assert result.needs("b") == [f'${{ process["a-0{index}"].status.healthy }}' for index in range(10)]
    assert 'process/a-${ String(each.index).padStart(2, "0") }' in result.documents


def test_a_disabled_process_is_idle_and_holds_nobody_up(compose):
    result = compose(waiting_for("disabled: true"))
    assert result.spec("a")["autostart"] is False
    assert result.needs("b") == []
    assert result.noted("pc.yaml:3: processes.b.depends_on.a is left out")


def test_a_process_inherits_from_the_one_that_it_extends(compose):
    result = compose("""
        processes:
          c: {extends: b, environment: [B=3], shutdown: {signal: 1}}
          b: {extends: a, command: serve}
          a: {environment: [A=1, B=2], shutdown: {signal: 2, timeout_seconds: 4}}
    """)
    assert list(result.documents) == ["process/c", "process/b"]
    assert result.spec("c") == {
        "cmd": "serve",
        "env": {"A": 1, "B": 3},
        "stop": {"signal": "HUP", "timeout": "4s"},
    }
    assert result.noted("pc.yaml:4: processes.a has no command")


def test_both_probes_become_checks(one):
    result = one(
        working_dir="api",
        readiness_probe={"http_get": {"port": 80, "path": "/up"}, "timeout_seconds": 9},
        liveness_probe={"exec": {"command": "test -e pid", "working_dir": "run"}, "failure_threshold": 1},
    )
    assert result.spec("app")["health"] == [
        {"http": "http://127.0.0.1:80/up", "timeout": "9s"},
        {"cmd": 'cd "$RUNY_ROOT/run" || exit; test -e pid', "retries": 1},
    ]


def test_a_ready_log_line_is_matched_as_plain_text(one):
    pattern = one(ready_log_line="[ok] v1.2 (a+b)").spec("app")["health"]["log"]
    assert re.search(pattern, "is [ok] v1.2 (a+b)!")
    assert not re.search(pattern, "[ok] v1x2 (a+b)")


def test_a_signal_for_the_child_alone_reaches_the_program_and_not_sh(one):
    spec = one(shutdown={"parent_only": "yes", "signal": 15, "timeout_seconds": 10}).spec("app")
    assert spec == {"cmd": "bash", "args": ["-c", "serve"], "stop": {"group": False}}


@pytest.mark.parametrize(
    ("folder", "path"), [("./", ".env"), ("apps/api", "../../.env"), ("/srv", "${ workspace.root }/.env")]
)
def test_dotenv_is_found_from_the_working_dir(one, folder, path):
    spec = one(working_dir=folder, env_file="own.env", dotenv="A=1\n").spec("app")
    assert spec["env_file"] == [{"path": path, "optional": True}, "own.env"]


@pytest.mark.parametrize(
    ("keys", "spec"),
    [
        ({"is_dotenv_disabled": True, "dotenv": "A=1\n"}, {}),
        ({"is_tty": True}, {}),
        ({"is_tty": False}, {"tty": False}),
        ({"is_daemon": True, "shutdown": {"command": "halt"}}, {"daemon": True, "stop": {"cmd": "halt"}}),
        ({"is_foreground": True}, {"autostart": False}),
        ({"schedule": {"cron": "0 * * * *"}}, {"autostart": False}),
        ({"is_elevated": True}, {"cmd": "sudo serve"}),
        ({"top": {"log_length": 50}}, {"journal": {"max_lines": 50}}),
        ({"top": {"environment": ["A=1", "B=2"]}, "environment": ["A=010"]}, {"env": {"A": "010", "B": 2}}),
        (
            {"watch": {"paths": [{"path": "./src", "include": ["*.go"], "exclude": ["gen/**"]}]}},
            {"watch": {"include": ["src/**/*.go"], "exclude": ["src/gen/**"]}},
        ),
    ],
)
def test_a_setting_is_carried_over(one, keys, spec):
    assert one(**keys).spec("app") == {"cmd": "serve", **spec}


def test_all_that_is_left_out_is_named_with_its_line(compose):
    result = compose("""
        colour: blue
        env_cmds: {NOW: date}
        processes:
          app:
            command: serve
            workingdir: api
            log_location: {{.LOG}}
            availability: {backoff_seconds: 2, exit_on_end: true}
            readiness_probe:
              initial_delay_seconds: 5
              http_get: {port: 1, verb: HEAD}
            environment: [ALONE]
            namespace: debug
            x-mine: 1
    """)
    for line, words in [
        (1, "colour is unknown"),
        (2, "env_cmds is not carried over"),
        (6, "did you mean working_dir?"),
        (7, "log_location"),
        (8, "backoff_seconds"),
        (8, "exit_on_end"),
        (10, "initial_delay_seconds"),
        (11, "processes.app.readiness_probe.http_get.verb"),
        (12, "not NAME=VALUE"),
    ]:
        assert result.noted(f"pc.yaml:{line}:", words)
    assert result.noted("pc.yaml:", "debug.runy.yaml")
    assert not result.noted("", "x-mine")


def test_an_override_file_is_named(one, tmp_path):
    (tmp_path / "pc.override.yml").touch()
    assert one().noted("pc.yaml: pc.override.yml is not merged")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no process found"),
        ("- a\n", "must be a mapping"),
        ("services: {db: {image: x}}\n", "Docker Compose"),
        ("processes:\n  a: b: c\n", ":2: this is not valid YAML"),
        ("processes:\n  a: {command: x}\n  a: {command: y}\n", ":3: a is already on line 2"),
        ("processes:\n  a: {comand: x}\n", ":2: processes.a has no command"),
        ("processes:\n  a: {command: [x]}\n", ":2: processes.a.command must be text"),
        ("processes:\n  a: {command: x, environment: {A: b}}\n", "environment must be a list"),
        ("processes:\n  a: {command: x, replicas: many}\n", "must be a whole number"),
        ("processes:\n  a: {command: x, disabled: maybe}\n", "must be true or false"),
        ("processes:\n  a: {command: x, availability: {restart: alway}}\n", "mean always?"),
        ("processes:\n  a: {extends: b}\n  b: {extends: a}\n", ":3: processes.b.extends goes in a circle"),
        ("processes:\n  a: {extends: b}\n", "names b, which is not a process"),
        ("processes:\n  web: {command: x, depends_on: {wbe: {}}}\n", "did you mean web?"),
        (waiting_for("", "process_helthy"), "did you mean process_healthy?"),
        (waiting_for("depends_on: {b: {}}"), ":2: processes.a.depends_on goes in a circle: a -> b -> a"),
    ],
)
def test_bad_input_is_refused_with_its_place(compose, content, message):
    with pytest.raises(RunyError, match=f"^pc.yaml.*{re.escape(message)}"):
        compose(content)
