"""Ports, and several checkouts of one project side by side."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import eventually
from tests.stacks import document, generation, runs, server

VALUE = "${ port.web.status.value }"


def web_on(preferred, **spec):
    return document("port", "web", preferred=preferred) + server("web", says=VALUE, **spec)


def value(workspace, name="web"):
    return int(workspace.runy("get", f"port.{name}.status.value").stdout)


@pytest.fixture
def worktrees(workspace, workspaces, program):
    """Commits the workspace, and checks it out in more folders."""
    program("git")

    def add(*names):
        workspace.git("init", "-q")
        workspace.git("add", ".")
        workspace.git("commit", "-qm", "The stack")
        others = [workspaces(name) for name in names]
        for other in others:
            workspace.git("worktree", "add", "-q", other.root)
        return others

    return add


def test_ten_checkouts_that_come_up_at_once_get_ten_ports(workspace, worktrees, port):
    workspace.write(web_on(port))
    checkouts = [workspace, *worktrees(*(f"branch{n}" for n in range(9)))]
    with ThreadPoolExecutor(10) as pool:
        values = list(pool.map(lambda checkout: value(checkout.up("--wait")), checkouts))
    assert len(set(values)) == 10
    assert port in values
    assert [runs(checkout, "web") for checkout in checkouts] == [[str(each)] for each in values]


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "::1"])
def test_a_port_that_is_held_on_one_address_only_is_taken(workspace, port, address):
    try:
        holder = socket.create_server(
            (address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET
        )
    except OSError:
        pytest.skip(f"this system has no {address}")
    with holder:
        assert value(workspace.write(document("port", "web", preferred=port)).up()) == port + 1


def test_two_checkouts_get_their_own_ports_back_in_whichever_order_they_come_up(workspace, worktrees, port):
    workspace.write(document("port", "web", preferred=port) + document("port", "db"))
    (branch,) = worktrees("branch")
    had = {each: (value(each.up()), value(each, "db")) for each in (workspace, branch)}
    for each in had:
        each.runy("down")
    assert {each: (value(each.up()), value(each, "db")) for each in (branch, workspace)} == had


def test_connections_in_time_wait_cost_no_port_at_a_restart_or_after_down(workspace, port):
    args = ["-m", "http.server", "--bind", "127.0.0.1", VALUE]
    workspace.write(web_on(port, cmd=sys.executable, args=args, health={"tcp": VALUE})).up("--wait")
    # The side that closes first is the one that lingers.
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b"GET / HTTP/1.0\r\n\r\n")
        assert b"200 OK" in client.makefile("rb").read()
    workspace.runy("signal", "web", "restart")
    assert value(workspace.settle()) == port
    workspace.runy("down")
    assert value(workspace.up("--wait")) == port


def test_a_worktree_inside_the_main_checkout_is_a_workspace_of_its_own(workspace, worktrees, port):
    workspace.write("namespaces: {apps: {files: ['**/*.app.yaml']}}", "runy.workspace.yaml")
    workspace.write(web_on(port, watch={"include": ["**/*.js"]})).write("", "main.js")
    workspace.write(document("port", "extra"), "apps/extra.app.yaml")
    (inner,) = worktrees("work/trees/inner")
    for checkout in (workspace, inner):
        listed = checkout.up("--wait").json("ns")
        assert (listed["root"], listed["diagnostics"]) == (str(checkout.root), [])
        assert listed["namespaces"][0]["files"] == ["apps/extra.app.yaml"]
    assert value(workspace) != value(inner)

    for saved, other in ((inner, workspace), (workspace, inner)):
        before, restarts = generation(other, "web"), saved.status("web")["restarts"]
        saved.write("changed", "main.js").until("web", restarts=restarts + 1)
        assert generation(other.settle(), "web") == before


def test_a_long_root_with_odd_characters_is_one_workspace_by_any_path(workspaces, tmp_path, port):
    odd = workspaces('it\'s "$HOME" [é*] {a,b} `x`/' + "long name " * 20)
    odd.write("namespaces: {apps: {files: ['apps/*.yaml']}}\nenv_file: .env", "runy.workspace.yaml")
    odd.write("A=1", ".env").write("", "src/main").write(
        document("folder", "data", path="data"), "apps/a.yaml"
    )
    odd.write(
        document("port", "web", preferred=port)
        + server("web", says="${ ns.apps.folder.data.status.path }", watch={"include": ["src/**"]})
    )
    link = tmp_path / "link"
    link.symlink_to(odd.root)
    odd.up("--wait", cwd=link, env={"PWD": str(link)})
    daemon = odd.daemon()
    assert odd.up("--wait").daemon() == daemon
    assert odd.json("-C", link / "src", "ns", cwd="/")["root"] == str(odd.root)
    odd.write("changed", "src/main")
    eventually(lambda: runs(odd, "web") == [str(odd.root / "apps/data")] * 2)


def test_the_slug_is_a_dns_label_that_differs_between_folders_of_one_name(workspaces):
    checkouts = [workspaces(f"{parent}/My App_é").write(document("port", "web")) for parent in "ab"]
    first, second = (checkout.runy("get", "workspace.slug").stdout.strip() for checkout in checkouts)
    assert first != second
    assert first.strip("abcdefghijklmnopqrstuvwxyz0123456789-") == "" and first[0] != "-" and len(first) < 64
