import os
from urllib.request import ProxyHandler, build_opener


def test_the_starter_stack_comes_up_and_serves_a_page(workspace, port):
    workspace.runy("init")
    workspace.edit("8000", str(port)).runy("check")
    url = workspace.up("--wait").runy("get", "port.web.status.url").stdout.strip()
    with build_opener(ProxyHandler({})).open(url) as page:
        assert page.status == 200


def test_init_overwrites_nothing(workspace):
    assert "already here" in workspace.write("mine", "runy.yml").runy("init", code=1).stderr
    assert os.listdir(workspace.root) == ["runy.yml"]


def test_init_points_to_import_and_takes_only_a_valid_namespace(workspace):
    workspace.write("web: serve\n", "Procfile").runy("init", "-n", "a.b", code=2)
    assert "runy import Procfile > api.runy.yaml" in workspace.runy("init", "-n", "api").stderr
    assert "api/process/web" in workspace.rows()
