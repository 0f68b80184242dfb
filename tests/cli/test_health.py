"""The four kinds of health check, against real servers."""

import json
import socket
import subprocess
import sys

import pytest

from tests.harness import eventually
from tests.stacks import (
    SERVE,
    journalled,
    lines_of,
    living,
    pids_in,
    processes,
    published,
    python,
    touch,
    until_file,
)

# It answers each path with the file of that name, byte for byte.
SERVER = """
import os, socket, sys
host, port, *certificate = sys.argv[1:]
server = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
if certificate:
    import ssl
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    server = context.wrap_socket(server, server_side=True)
print("listening", flush=True)
kept = []
while True:
    try:
        client = server.accept()[0]
        kept = [client, *kept[:20]]
        if request := client.recv(4096):
            open("requests", "ab").write(request)
            client.sendall(open(request.split()[1][1:].partition(b"?")[0], "rb").read())
    except OSError:
        continue
"""


def answer(code):
    return f"HTTP/1.1 {code} X\r\nContent-Length: 2\r\n\r\nok"


def checked(workspace, name, text):
    def reached():
        check = json.loads(workspace.file(name, "detail.json").read_text())["check"]
        assert text in check
        return check

    return eventually(reached)


def test_an_http_check_passes_on_2xx_and_3xx_only(workspace, port):
    answers = {
        "ok": (answer(200), "passed"),
        "moved": (answer(302), "passed"),
        "empty": ("HTTP/1.1 204\r\n\r\n", "passed"),
        "stream": ("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "passed"),
        "hints": ("HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n" + answer(200), "passed"),
        "missing": (answer(404), "answered 404"),
        "broken": (answer(503), "answered 503"),
        "redis": ("-ERR unknown command\r\n", "gave no HTTP answer"),
        "silent": ("", "no answer within 0.2s"),
    }
    specs = {}
    for offset, (name, (text, _)) in enumerate(answers.items()):
        (workspace.root / name).write_bytes(text.encode())
        check = {"http": f"http://me:pw@localhost:{port + offset}/{name}?a=é", "timeout": "200ms"}
        specs[name] = python(SERVER, "127.0.0.1", port + offset, health=check)
    workspace.write(processes(**specs)).up()
    for name, (_, result) in answers.items():
        checked(workspace, name, result)
        published(workspace, name, healthy=result == "passed")
    request = workspace.read("requests")
    assert f"GET /ok?a=%C3%A9 HTTP/1.1\nHost: localhost:{port}\n" in request
    assert "Authorization: Basic bWU6cHc=\n" in request


def test_an_https_check_takes_a_development_certificate(workspace, port, program):
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout key -out cert"
    workspace.shell([program("openssl"), *making.split()])
    workspace.write(answer(200), "up")
    check = {"http": f"https://localhost:{port}/up"}
    workspace.write(processes(web=python(SERVER, "127.0.0.1", port, "cert", "key", health=check))).up()
    published(workspace, "web", healthy=True)


def test_a_server_on_ipv6_alone_is_healthy_whatever_the_proxy_variables(workspace, port):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 loopback")
    workspace.write(answer(200), "up")
    checks = [{"http": f"http://localhost:{port}/up"}, {"tcp": port}, {"tcp": f"[::1]:{port}"}]
    proxies = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), f"http://127.0.0.1:{port + 1}")
    workspace.write(processes(web=python(SERVER, "::1", port, health=checks))).up(
        env=proxies | {"no_proxy": ""}
    )
    published(workspace, "web", healthy=True)


def test_a_stranger_that_already_had_the_port_does_not_count(workspace, port):
    workspace.write(answer(200), "up").write(SERVER, "server.py")
    serve = [sys.executable, "server.py", "127.0.0.1", str(port)]
    late = {
        "cmd": f"{until_file('go')}; exec {' '.join(serve)}",
        "health": {"http": f"http://localhost:{port}/up"},
    }
    with subprocess.Popen(serve, cwd=workspace.root, stdout=subprocess.PIPE) as stranger:
        try:
            stranger.stdout.readline()
            workspace.write(processes(web=late, raw={"cmd": SERVE, "health": {"tcp": port}})).up()
            for name in ("web", "raw"):
                checked(workspace, name, "there before the process started")
                published(workspace, name, healthy=False)
            assert "there before the process started" in workspace.runy("why", "web", code=None).stdout
        finally:
            stranger.kill()
    touch(workspace, "go")
    published(workspace, "web", healthy=True)


def test_a_list_is_healthy_once_all_pass_and_first_checks_do_not_wait_for_the_interval(workspace):
    line = f"{until_file('say')}; printf '\\033[32mre'; sleep 0.05; echo 'ady\\033[0m on 80'; {SERVE}"
    checks = [
        {"log": r"^ready on \d+$"},
        {"cmd": "test -e ok && echo $RUNY_PID $WHO > asked", "interval": "1h"},
    ]
    workspace.write("", "app/.keep")
    workspace.write(processes(web={"cmd": line, "cwd": "app", "env": {"WHO": "me"}, "health": checks})).up()
    checked(workspace, "web", "no line has matched yet")
    touch(workspace, "app/say")
    checked(workspace, "web", "exited 1")
    published(workspace, "web", healthy=False)
    touch(workspace, "app/ok")
    pid = published(workspace, "web", healthy=True)["pid"]
    assert workspace.lines("app/asked") == [f"{pid} me"]


def test_a_log_check_ignores_the_last_runs_output(workspace):
    line = "trap 'echo ready; exit' TERM; [ -e second ] && echo again || echo ready; sleep 600 & wait"
    workspace.write(processes(web={"cmd": line, "health": {"log": "ready"}})).up("--wait")
    touch(workspace, "second")
    workspace.runy("signal", "web", "restart")
    journalled(workspace, "web", "| again")
    assert workspace.status("web")["healthy"] is False


def test_a_slow_check_is_killed_and_attempts_never_overlap(workspace):
    line = (
        "for pid in $(cat pids); do kill -0 $pid && echo >> overlaps; done; echo $$ >> pids; exec sleep 600"
    )
    workspace.write(processes(web={"cmd": SERVE, "health": {"cmd": line, "timeout": "200ms"}})).up()
    pids_in(workspace, "pids", 3)
    checked(workspace, "web", "took longer than 0.2s")
    workspace.runy("signal", "web", "stop")
    assert workspace.lines("overlaps") == living(pids_in(workspace, "pids", 3)) == []
    checked(workspace, "web", "took longer than 0.2s")


def scripted(name, results):
    """A check that gives these exit codes in turn, noting whether the process was healthy before each."""
    status = "$RUNY_ROOT/.runy/$RUNY_ID/status.json"
    note = f"grep -c '\"healthy\": true' {status} >> {name}"
    return f"{note}; set -- {results}; shift $(($(wc -l < {name}) - 1)) 2>/dev/null; exit $1"


def test_it_takes_so_many_failures_in_a_row_to_turn_unhealthy(workspace):
    often = {"interval": "200ms", "timeout": 30}
    usual = {"cmd": scripted("usual", "0 1 1 0 1 1 1 0 0"), **often}
    strict = {"cmd": scripted("strict", "0 1 0 0"), "retries": 1, **often}
    workspace.write(processes(a={"cmd": SERVE, "health": usual}, b={"cmd": SERVE, "health": strict})).up()
    assert "".join(lines_of(workspace, "usual", 9)[:9]) == "011111101"
    assert "".join(lines_of(workspace, "strict", 4)[:4]) == "0101"
    published(workspace, "a", restarts=0)


def test_restart_true_restarts_only_one_that_was_healthy(workspace, port):
    how = {"restart": True, "retries": 1, "interval": "50ms"}
    code = (
        "import os, socket, sys, time\n"
        "server = socket.create_server(('127.0.0.1', int(sys.argv[1])), backlog=999)\n"
        "while not os.path.exists('hang'): time.sleep(0.02)\n"
        "os.remove('hang'); server.close(); time.sleep(600)"
    )
    never = {"cmd": SERVE, "health": {"cmd": "echo >> tries; false", **how}}
    workspace.write(processes(web=python(code, port, health={"tcp": port, **how}), never=never)).up()
    published(workspace, "web", healthy=True)
    touch(workspace, "hang")
    published(workspace, "web", healthy=True, restarts=1, generation=1)
    journalled(workspace, "web", f"it turned unhealthy (tcp {port}: connection refused)")
    lines_of(workspace, "tries", 3)
    published(workspace, "never", restarts=0, healthy=False)
