"""Renders what changed and nothing else, in dependency order.

The caller takes ids from `next`, asks for each one's `render`, and says what it now `publish`es.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING

from runy.render.graph import components, cycle_through
from runy.render.links import Links, link, located
from runy.render.model import Catalog, Constants, Published, Rendered, Resource
from runy.render.scope import Scope, World
from runy.render.specs import SpecCheck, render_resource

if TYPE_CHECKING:
    from runy.store.records import Spec

_LONGEST_REPEATED_CYCLE = 50
"""Only one member of a longer cycle spells it out, or the messages would grow with its square."""

EMPTY = Catalog(Constants({}, {}, {}), {}, {}, {}, {}, {}, [])


def _alike(old: object, new: object) -> bool:
    """Expressions can tell 1 from true, and one order of keys from another; `==` can't."""
    return repr(old) == repr(new)


def _same(old: Resource | None, new: Resource) -> bool:
    return (
        old is not None
        and old.document.body is new.document.body
        and old.document.file == new.document.file
        and (old.each is new.each or _alike(old.each, new.each))
    )


class Renderer:
    def __init__(self, check: SpecCheck) -> None:
        self.world = World(EMPTY)
        self.reads: dict[str, tuple[str, ...]] = {}
        """What each active resource names, or was seen to read by a computed name."""
        self.edges_version = 0
        self.on_render: Callable[[str], object] = lambda id: None
        self._check = check
        self._links: dict[str, Links] = {}
        self._readers: dict[str, set[str]] = {}
        self._specs_read: dict[str, set[str]] = {}
        self._finishers: dict[str, frozenset[str]] = {}
        self._named_as_finisher: Counter[str] = Counter()
        self._rank: dict[str, int] = {}
        self._ranked = True
        self._cycles: dict[str, str] = {}
        self._errors: set[str] = set()
        self._stale: set[str] = set()
        self._set_aside: set[str] = set()
        self._queued: set[str] = set()
        self._heap: list[tuple[int, str]] = []

    def load(self, catalog: Catalog) -> None:
        old = self.world.catalog
        self.world.replace_catalog(catalog)
        resources = catalog.resources
        if not _alike((old.constants, old.namespaces), (catalog.constants, catalog.namespaces)):
            changed = set(resources)
        else:
            changed = {id for id, new in resources.items() if not _same(old.resources.get(id), new)}
        gone = old.resources.keys() - resources.keys()
        moved = gone | (changed - old.resources.keys()) | (old.dormant.keys() ^ catalog.dormant.keys())
        for id in moved:
            changed.update(self._readers.get(id, ()), self._readers.get(f"{id.rpartition('/')[0]}/*", ()))
        for id in gone:
            self._forget(id)
        # A message holds a line number and a suggestion, which any save can change.
        for id in (changed | self._errors) - gone:
            self._links[id] = links = link(resources[id], self.world)
            self._set_edges(id, links.reads, links.finishers)
            self._invalidate(id)
        self._ranked &= not self._cycles

    def is_finisher(self, id: str) -> bool:
        """Whether some expression names its `exit_code` or `successes`."""
        return self._named_as_finisher[id] > 0

    def variables_named(self) -> set[str]:
        return {name for links in self._links.values() for name in links.variables}

    def publish(self, id: str, published: Published | None) -> None:
        if self.world.statuses.get(id) != published:
            if published is None:
                del self.world.statuses[id]
            else:
                self.world.statuses[id] = published
            for reader in self._readers.get(id, ()):
                rendered = self.world.rendered.get(reader)
                if rendered and id in rendered.read:
                    self._invalidate(reader)

    def touch(self, ids: Iterable[str]) -> None:
        """Has `next` give these again. It doesn't render them again."""
        for id in ids:
            if id not in self._queued:
                self._queued.add(id)
                heappush(self._heap, (self._rank.get(id, -1), id))

    def next(self) -> str | None:
        """The next id to look at. All that it reads has been given before it."""
        while True:
            if self._set_aside and not self._heap:
                self.touch(self._set_aside)
                self._set_aside, self._ranked = set(), False
            if not self._ranked:
                self._order()
            if not self._heap:
                return None
            id = heappop(self._heap)[1]
            self._queued.discard(id)
            in_turn = not self._set_aside or self._set_aside.isdisjoint(self.reads.get(id, ()))
            if in_turn and (id not in self._stale or self._render(id)):
                return id
            # Ordering anew costs as much as the whole graph, so it is done once for all such finds.
            self._set_aside.add(id)

    def render(self, id: str) -> Rendered | None:
        """None if it is not an active resource."""
        return self.world.rendered.get(id)

    def preview(self, id: str) -> Spec | None:
        """Its spec as far as it can be told before its turn has come."""
        if id not in self._stale:
            return self.world.rendered[id].spec
        return self._evaluate(id)[0].spec

    def _evaluate(self, id: str) -> tuple[Rendered, Scope]:
        world = self.world
        resource = world.catalog.resources[id]
        scope = Scope(world.catalog.constants, resource.document.namespace, world, resource)
        return render_resource(resource, self._links[id], scope, world, self._check), scope

    def _render(self, id: str) -> bool:
        """False if it turned out to read something that has to come first."""
        resource, world = self.world.catalog.resources[id], self.world
        self.on_render(id)
        if id in self._cycles and not self._links[id].error:
            rendered = Rendered("Error", error=located(resource, (), self._cycles[id]))
        else:
            rendered, scope = self._evaluate(id)
            self._specs_read[id] = scope.specs_read
            found = scope.read.keys() - self.reads[id]
            if found or not scope.finishers <= self._finishers[id]:
                in_order = all(self._rank.get(other, -1) < self._rank[id] for other in found)
                self._set_edges(id, (*self.reads[id], *sorted(found)), self._finishers[id] | scope.finishers)
                self._ranked = True
                if not in_order or not self._set_aside.isdisjoint(found):
                    return False
        self._stale.discard(id)
        (self._errors.add if rendered.error else self._errors.discard)(id)
        before, world.rendered[id] = world.rendered.get(id), rendered
        if before is None or not _alike((before.spec, before.shown), (rendered.spec, rendered.shown)):
            for reader in self._readers.get(id, ()):
                if id in self._specs_read.get(reader, ()) and reader != id:
                    self._invalidate(reader)
        return True

    def _invalidate(self, id: str) -> None:
        self._stale.add(id)
        self.touch([id])

    def _set_edges(self, id: str, reads: tuple[str, ...], finishers: frozenset[str]) -> None:
        if self.reads.get(id) != reads:
            for other in self.reads.get(id, ()):
                self._readers[other].discard(id)
                if not self._readers[other]:
                    del self._readers[other]
            for other in reads:
                self._readers.setdefault(other, set()).add(id)
            self.reads[id] = reads
            self._ranked = False
            self.edges_version += 1
        before, self._finishers[id] = self._finishers.get(id, frozenset()), finishers
        if before != finishers:
            self._named_as_finisher.update(finishers - before)
            for other in before - finishers:
                self._named_as_finisher[other] -= 1
                if not self._named_as_finisher[other]:
                    del self._named_as_finisher[other]
            self.touch(before ^ finishers)

    def _forget(self, id: str) -> None:
        self._set_edges(id, (), frozenset())
        del self.reads[id], self._finishers[id], self._links[id]
        self.world.rendered.pop(id, None)
        self._specs_read.pop(id, None)
        self._stale.discard(id)
        self._errors.discard(id)
        self._ranked = False
        self.touch([id])

    def _order(self) -> None:
        cycles: dict[str, str] = {}
        self._rank = {}
        for group in components({id: self.reads[id] for id in self.world.catalog.resources}):
            for id in group:
                self._rank[id] = len(self._rank)
            if len(group) > 1 or group[0] in self.reads[group[0]]:
                members = set(group)
                for id in group:
                    if id is group[0] or len(group) <= _LONGEST_REPEATED_CYCLE:
                        cycles[id] = f"is in a cycle: {' -> '.join(cycle_through(id, self.reads, members))}"
                    else:
                        cycles[id] = f"is in a cycle of {len(group)} resources; {group[0]} names its path"
        for id in (cycles.keys() | self._cycles.keys()) & self.reads.keys():
            if cycles.get(id) != self._cycles.get(id):
                self._invalidate(id)
        self._cycles = cycles
        self._heap = [(self._rank.get(id, -1), id) for id in self._queued]
        heapify(self._heap)
        self._ranked = True
