import json

from tests.stacks import process, stack


def test_events_are_json_lines_in_order_and_can_be_narrowed(workspace):
    workspace.write(stack(process("build", "true"), process("web", after=["build"])))
    assert workspace.runy("events").stdout == ""
    events = [json.loads(line) for line in workspace.up("--wait").runy("events", "web").stdout.splitlines()]
    assert {event["id"] for event in events} == {"default/process/web"}
    conditions = [event["condition"] for event in events if event["type"] == "condition"]
    assert (conditions[0], conditions[-1]) == ("Pending", "Resolved")
    assert events[-1]["status"]["healthy"]
    workspace.runy("events", "-n", "nope", code=2)


def test_following_starts_before_up_and_ends_quietly_with_its_reader(workspace):
    follower = workspace.write(stack(process("web"))).start("events", "-f")
    workspace.up()
    assert any(json.loads(line).get("status", {}).get("healthy") for line in follower.stdout)
    follower.stdout.close()
    assert (follower.wait(), follower.stderr.read()) == (0, "")
