from tests.stacks import port_named, process, stack


def test_eval_gets_the_own_variables_whatever_they_hold(workspace):
    odd = 'it\'s "$(touch x)"\n`two` é'
    workspace.write("FILED=1\n", ".env").write(
        stack(process("web", env_file=".env", env={"ODD": odd, "GONE": None, "a-b": "c"}))
    )
    assert workspace.json("env", "web") == {"FILED": "1", "ODD": odd, "GONE": None, "a-b": "c"}
    done = workspace.shell('eval "$(runy env web)"; printf %s "$ODD $FILED ${GONE-unset}"', env={"GONE": "1"})
    assert (done.stdout, "a-b" in done.stderr) == (f"{odd} 1 unset", True)


def test_beside_a_daemon_it_gives_what_was_saved_a_moment_ago(workspace):
    workspace.write("env_file: .env", "runy.workspace.yaml").write("A=1\n", ".env")
    workspace.write(stack(process("web", env={"B": "old"}), process("idle", autostart=False))).up()
    workspace.shell("echo A=2 > .env; sed -i s/old/new/ runy.yaml; runy env web > out")
    assert workspace.lines("out") == ["export A=2", "export B=new"]
    assert workspace.json("env", "idle") == {"A": "2"}


def test_a_value_that_is_not_published_is_exit_1_and_a_broken_edit_gives_the_last_applied(workspace, port):
    workspace.write(stack(port_named("web", port), process("web", env={"P": "${ port.web.status.value }"})))
    assert "waits for default/port/web.status" in workspace.runy("env", "web", code=1).stderr
    workspace.up().edit("port.web", "port.wbe")
    assert workspace.json("env", "web") == {"P": str(port)}
