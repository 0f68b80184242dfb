from tests.stacks import port_named, process, stack

HEAVY = {"yaml", "jsonschema", "filelock", "watchfiles", "psutil", "textual", "runy.reconcile"}


def test_beside_a_daemon_the_daily_commands_load_nothing_heavy(workspace, port):
    workspace.write(
        stack(port_named("web", port), process("web", env={"P": "${ port.web.status.value }"}))
    ).up("--wait")
    reading = ("ps", "why web", "get port.web.status.url", "env web", "exec web -- true", "ns", "graph", "ls")
    for words in (*reading, "events", "signal web restart", "wait web", "up", "down"):
        profile = workspace.runy(*words.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        loaded = {line.rpartition("|")[2].strip() for line in profile.splitlines()}
        assert "runy.cli.dispatch" in loaded
        assert not loaded & HEAVY, words
