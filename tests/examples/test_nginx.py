"""The nginx example: replicas behind a rendered config."""

from tests.examples.test_examples import copy


def answering(workspace, curl):
    url = workspace.status("port/nginx")["url"]
    return set(workspace.shell([curl, "-fsS", "--noproxy", "*", *[url] * 8]).stdout.split())


def test_nginx_follows_the_list_of_replicas_and_the_others_keep_running(workspace, port, program):
    curl, nginx = program("curl"), program("nginx", "/usr/sbin")
    workspace.env["PATH"] += f":{nginx.rpartition('/')[0]}"
    copy("nginx", workspace).edit("8030", str(port))
    replicas = "each: ${ vars.replicas }\n"
    workspace.edit(f"{replicas}---", f"{replicas}spec: {{range: [{port + 1}, {port + 19}]}}\n---").up(
        "--wait"
    )
    assert answering(workspace, curl) == {"a", "b", "c"}

    workspace.edit("[a, b, c]", "[b, c, d]", "runy.workspace.yaml").settle()
    assert answering(workspace, curl) == {"b", "c", "d"}
    assert [workspace.status(name)["restarts"] for name in ("app-b", "app-c", "nginx")] == [0, 0, 1]

    workspace.edit("events {}", "evnets {}")
    assert 'unknown directive "evnets"' in workspace.runy("wait", code=1).stderr
    workspace.edit("evnets {}", "events {}").settle()
    assert answering(workspace, curl) == {"b", "c", "d"}
