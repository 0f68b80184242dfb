"""Rendering alone: conditions, messages, and what is rendered again after a change."""

import textwrap

import pytest

from runy.reconcile.sources import Sources, snapshot_of
from runy.render.model import Published
from runy.render.renderer import Renderer
from runy.store.resource import FIRST_STATUS
from runy.store.workspace import Store
from tests.harness import full_id


class Stack:
    def __init__(self, root):
        self.root = root
        self.sources = Sources(Store(str(root), str(root / "state")))
        self.sources.snapshot = snapshot_of({"TOKEN": "hunter2-secret", "NAMES": "a,b"})
        self.renderer = Renderer(self.sources.check)
        self.log = []
        self.renderer.on_render = lambda id: self.log.append(id.removeprefix("default/"))

    def write(self, text, name="runy.yaml"):
        (self.root / name).write_text(textwrap.dedent(text).lstrip("\n"))
        self.sources.read()
        self.renderer.load(self.sources.build({}))
        return self.drain()

    def publish(self, name, **status):
        id = full_id(name)
        self.renderer.publish(id, Published(FIRST_STATUS | status if "/process/" in id else status))
        return self.drain()

    def drain(self):
        """Returns what was rendered again."""
        self.log.clear()
        while self.renderer.next():
            pass
        return list(self.log)

    def __getitem__(self, name):
        return self.renderer.render(full_id(name))

    @property
    def diagnostics(self):
        return [str(found) for found in self.sources.catalog.diagnostics]


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path)


def process(name, rest="", **spec):
    keys = "".join(f"  {key}: {value}\n" for key, value in {"cmd": "serve", **spec}.items())
    return f"---\nkind: process\nname: {name}\n{rest}\nspec:\n{keys}"


PORT = "---\nkind: port\nname: web\n"
READS_PORT = process("web", env='{PORT: "${ port.web.status.value }"}')


def test_a_reader_is_pending_until_the_status_is_published_and_keeps_its_type(stack):
    stack.write(PORT + READS_PORT)
    assert (stack["web"].condition, stack["web"].waiting_on) == ("Pending", ("default/port/web.status",))
    stack.publish("port/web", value=3010, url="http://localhost:3010")
    assert (stack["web"].condition, stack["web"].spec["env"]) == ("Resolved", {"PORT": 3010})


def test_a_status_change_renders_only_its_readers_and_an_equal_one_nothing(stack):
    stack.write(PORT + READS_PORT + process("other"))
    assert stack.publish("port/web", value=1, url="a") == ["process/web"]
    assert stack.publish("port/web", value=1, url="a") == []
    assert stack.publish("other", state="running") == []


def test_a_spec_that_comes_out_equal_goes_no_further(stack):
    stack.write(PORT + READS_PORT + process("copy", env="${ process.web.spec.env }"))
    assert stack.publish("port/web", value=1, url="a") == ["process/web", "process/copy"]
    assert stack.publish("port/web", value=1, url="b") == ["process/web"]


def test_a_branch_that_was_not_taken_is_not_rendered_for(stack):
    stack.write(PORT + process("web", cwd="\"${ true ? 'x' : port.web.status.url }\""))
    assert stack["web"].condition == "Resolved"
    assert stack.publish("port/web", value=1, url="a") == []


def test_a_save_renders_only_the_document_that_changed(stack):
    documents = [process(f"p{index}") for index in range(20)]
    assert len(stack.write("".join(documents))) == 20
    documents[7] = process("p7", cwd="elsewhere")
    assert stack.write("".join(documents)) == ["process/p7"]


def test_waiting_on_lists_every_unpublished_status_and_each_falsy_need_as_written(stack):
    needs = "needs: ['${ process.a.status.healthy && process.b.status.healthy }', '${1>2}']"
    stack.write(process("a") + process("b") + process("web", needs))
    assert stack["web"].waiting_on == ("default/process/a.status", "default/process/b.status", "${1>2}")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("port.wbe.status.value", "reads port.wbe, which doesn't exist; did you mean port.web?"),
        ("true ? 1 : port.web.status.valeu", "did you mean value?"),
        ("port.web.stats.value", "did you mean port.web.status?"),
        ("prot.web.status.value", "did you mean port?"),
        ("ns.nowhere.port.web.status.value", "reads ns.nowhere, which doesn't exist"),
        ("workspace.slugg", "did you mean workspace.slug?"),
        ("vars.nothing", "reads vars.nothing, which doesn't exist"),
        ("each.value", "has no `each`"),
        ("env.MISSING", "reads env.MISSING, which is not set"),
        ("port.web.status.value + env.MISSING.length", None),
    ],
)
def test_a_wrong_read_is_an_error_with_its_place_before_anything_is_published(stack, expression, message):
    stack.write(PORT + process("web", cwd=f'"${{ {expression} }}"'))
    assert stack["web"].condition == "Error"
    assert stack["web"].error.startswith("runy.yaml:10:8: process/web")
    assert message is None or message in stack["web"].error


def test_an_error_goes_when_the_resource_arrives_and_returns_when_it_leaves(stack):
    stack.write(READS_PORT)
    stack.write(READS_PORT + PORT)
    assert stack["web"].condition == "Pending"
    stack.write(READS_PORT)
    assert stack["web"].condition == "Error"


def test_a_cycle_names_its_whole_path_and_ends_when_it_is_cut(stack):
    def reads(name, other):
        return process(name, f"needs: ${{ process.{other}.status.healthy }}")

    stack.write(reads("a", "b") + reads("b", "c") + reads("c", "a") + reads("outside", "a"))
    path = " -> ".join(f"default/process/{name}" for name in "bcab")
    assert stack["b"].error.endswith(f"process/b is in a cycle: {path}")
    assert stack["outside"].condition == "Pending"
    stack.write(reads("a", "b") + reads("b", "c") + process("c"))
    assert [stack[name].condition for name in "abc"] == ["Pending", "Pending", "Resolved"]


def test_a_null_status_field_is_pending_and_any_other_null_drops_its_key(stack):
    env = '{GONE: "${ null }"}'
    stack.write(
        process("a")
        + process("pid", cwd="p${ process.a.status.pid }")
        + process("nulls", cwd="${ null }", env=env, args='[x, "${ null }", y]')
    )
    stack.publish("a", pid=None)
    assert (stack["pid"].condition, stack["pid"].in_flux) == ("Pending", False)
    assert stack["nulls"].spec == {"cmd": "serve", "env": {"GONE": None}, "args": ["x", "y"]}


def test_a_type_is_checked_after_rendering(stack):
    stack.write("kind: port\nname: web\nspec:\n  preferred: ${ 'many' }\n")
    assert stack["port/web"].error.startswith("runy.yaml:4:14: port/web: spec.preferred must be")


def test_vars_are_evaluated_where_they_are_read_and_may_not_form_a_cycle(stack):
    variables = """
        vars:
          url: "db:${ port.web.status.value }"
          optional: ${ env.UNSET }
          ping: ${ vars.pong }
          pong: ${ vars.ping }
    """
    stack.write(variables, "runy.workspace.yaml")
    stack.write(
        PORT
        + process("web", cwd="${ vars.url }/${ vars.optional ?? 'x' }")
        + process("loop", cwd="${ vars.ping }")
    )
    stack.publish("port/web", value=5, url="")
    assert stack["web"].spec["cwd"] == "db:5/x"
    assert "vars.ping -> vars.pong -> vars.ping" in stack["loop"].error


def test_what_read_the_environment_is_shown_as_written_however_it_got_there(stack):
    stack.write("vars: {auth: {KEY: 'k-${ env.TOKEN }'}}", "runy.workspace.yaml")
    stack.write(
        process("a", env="${ vars.auth }", cwd="${ 'plain' }")
        + process("b", cwd="${ process.a.spec.env.KEY }")
        + process("c", cwd="${ ({})[env.TOKEN] }")
    )
    assert stack["a"].spec["env"] == {"KEY": "k-hunter2-secret"}
    assert stack["a"].shown == {"cmd": "serve", "env": "${ vars.auth }", "cwd": "plain"}
    assert stack["b"].shown["cwd"] == "${ process.a.spec.env.KEY }"
    assert "hunter2" not in stack["c"].error


def test_each_makes_a_resource_an_item_and_computed_names_are_followed(stack):
    ports = "kind: port\nname: w${ each.index }\neach: 2\n"
    workers = process(
        "${ each.value }", "each: ${ env.NAMES.split(',') }", cwd="\"${ port['w' + each.index].status.url }\""
    )
    stack.write(ports + workers)
    assert stack.publish("port/w1", value=1, url="one") == ["process/b"]
    assert (stack["a"].condition, stack["b"].spec["cwd"]) == ("Pending", "one")


def test_a_name_computed_in_a_callback_is_followed_and_ordered_once_it_is_seen(stack):
    needs = """needs: "${ ['a', 'b'].every(n => process[n].status.exit_code === 0) }\""""
    stack.write(process("all", needs) + process("a") + process("b"))
    stack.publish("a", exit_code=0)
    assert stack["all"].waiting_on == ("default/process/b.status",)
    stack.publish("b", exit_code=0)
    assert stack["all"].condition == "Resolved"
    assert stack.renderer.is_finisher("default/process/b")


def test_listing_a_kind_follows_resources_that_arrive(stack):
    lister = process("web", cwd="\"${ Object.keys(port).join('+') }\"")
    stack.write(lister + PORT)
    stack.write(lister + PORT + "---\nkind: port\nname: api\n")
    assert stack["web"].spec["cwd"] == "web+api"


def test_two_documents_may_share_an_id_if_only_one_is_enabled(stack):
    stack.write(
        process("web", "enabled: false", cwd="a") + process("web", "enabled: ${ !!env.TOKEN }", cwd="b")
    )
    assert (stack["web"].spec["cwd"], stack.diagnostics) == ("b", [])


def test_of_two_documents_with_one_id_the_first_wins_and_both_are_named(stack):
    stack.write(process("web", cwd="a") + process("web", cwd="b"))
    assert stack["web"].spec["cwd"] == "a"
    assert stack.diagnostics == [
        "runy.yaml:9:1: default/process/web is already defined at runy.yaml:2:1; rename one of them"
    ]


def test_enabled_may_not_read_a_status(stack):
    stack.write(PORT + process("web", "enabled: ${ port.web.status.value > 0 }"))
    assert stack["web"] is None
    assert "may read only vars, env, workspace and each" in stack.diagnostics[0]


def test_a_change_in_a_chain_of_five_thousand_renders_one_resource(stack):
    links = (process(f"p{n}", f"needs: ${{ process.p{n - 1}.status.healthy }}") for n in range(4999, 0, -1))
    order = stack.write("".join(links) + process("p0"))
    assert order == [f"process/p{n}" for n in range(5000)]
    assert stack.publish("p0", healthy=True) == ["process/p1"]


def test_computed_names_that_come_readers_first_are_each_rendered_at_most_twice(stack):
    needs = """needs: "${{ ['p{}'].every(n => process[n].status.healthy) }}\""""
    order = stack.write("".join(process(f"p{n}", needs.format(n + 1)) for n in range(300)) + process("p300"))
    assert len(order) <= 2 * 301
    assert order[-300:] == [f"process/p{n}" for n in range(299, -1, -1)]


def test_a_missing_resource_points_to_a_document_that_could_be_its_own(stack):
    stack.write("kind: prot\nname: web\n" + READS_PORT)
    assert "reads port.web, which doesn't exist; it may be the one at runy.yaml:1:7: " in stack["web"].error
