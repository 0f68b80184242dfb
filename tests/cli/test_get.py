import json

from tests.stacks import as_cron, port_named, process, stack


def get(workspace, *words, **how):
    return workspace.runy("get", *words, **how)


def test_text_is_printed_bare_and_the_rest_as_json(workspace, port):
    workspace.write("vars: {name: café}", "runy.workspace.yaml").write(stack(port_named("web", port))).up()
    url = f"http://localhost:{port}"
    for expression, printed in {
        "port.web.status.url": url,
        "port.web.status.value + 1": str(port + 1),
        "${ port.web.status.url }/health": f"{url}/health",
        "port.web.status": json.dumps({"value": port, "url": url}),
        "[vars.name, port.web.spec.preferred > 0]": '["café", true]',
    }.items():
        assert as_cron(workspace, "runy", "get", expression).stdout == f"{printed}\n"
    assert workspace.json("get", "port.web.status.url") == url


def test_what_is_not_published_is_exit_1_and_prints_nothing(workspace):
    done = get(workspace.write(stack(process("web"))), "process.web.status.pid", code=1)
    assert (done.stdout, "`runy up` starts it" in done.stderr) == ("", True)
    workspace.runy("reconcile")
    assert int(get(workspace, "process.web.status.pid").stdout) == workspace.status("web")["pid"]
    assert (
        "is null; `runy why default/process/web`"
        in get(workspace, "process.web.status.exit_code", code=1).stderr
    )
    workspace.runy("down")
    get(workspace, "process.web.status.pid", code=1)


def test_a_misspelling_gets_the_nearest_name_and_bad_syntax_is_a_wrong_call(workspace, port):
    workspace.write(stack(port_named("web", port))).up()
    assert "did you mean port.web?" in get(workspace, "port.wbe.status.url", code=1).stderr
    assert "value" in get(workspace, "port.web.status.vaule", code=1).stderr
    get(workspace, "1 +", code=2)


def test_n_sets_the_namespace_of_the_expression(workspace, port):
    workspace.write(stack(port_named("p", port))).write(stack(port_named("p", port + 1)), "db.runy.yaml").up()
    assert get(workspace, "port.p.status.value").stdout == f"{port}\n"
    assert get(workspace, "-n", "db", "port.p.status.value").stdout == f"{port + 1}\n"
    assert get(workspace, "ns.db.port.p.status.value").stdout == f"{port + 1}\n"
    get(workspace, "-n", "bd", "1", code=2)
