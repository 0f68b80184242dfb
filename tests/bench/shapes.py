"""Large workspaces for runy: three live processes and a port, and the rest in one of three shapes."""

from tests.bench.children import Program
from tests.bench.tools.runy import Runy

# Every name starts with this, so that any row shows that the console has drawn, however it sorts them.
PREFIX = "item_"
SOURCE, READER, EDITED, HUB = (PREFIX + name for name in ("source", "reader", "edited", "hub"))
LIVE = (Program(SOURCE), Program(READER, f"${{ process.{SOURCE}.status.pid }}"), Program(EDITED))
FIXED = len(LIVE) + 1
SMALLEST = FIXED + 1


def name(number):
    return f"{PREFIX}{number}"


def idle_process(number, **spec):
    spec = {"cmd": "sleep", "args": ["86400"], "autostart": False, **spec}
    return {"kind": "process", "name": name(number), "spec": spec}


def port_reader(number):
    return idle_process(number, env={"PORT": f"${{ port.{HUB}.status.value }}"})


def chain_link(number):
    document = {"kind": "folder", "name": name(number), "spec": {"path": f"made/{number}"}}
    if number:
        document["needs"] = [f"${{ folder.{name(number - 1)}.status.path !== '' }}"]
    return document


SHAPES = {"wide": idle_process, "chained": chain_link, "fanned": port_reader}


def last_id(shape, size):
    """The resource with the most behind it."""
    return "{kind}/{name}".format_map(SHAPES[shape](size - FIXED - 1))


def shaped(shape, size):
    """The adapter for runy, with its file filled up to `size` resources."""
    hub = {"kind": "port", "name": HUB, "spec": {"preferred": 3010}}
    bulk = Runy.text([hub, *map(SHAPES[shape], range(size - FIXED))])

    class Shaped(Runy):
        def files(self, programs):
            return {path: text + bulk for path, text in super().files(programs).items()}

    return Shaped
