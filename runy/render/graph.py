"""Orders resources so that each comes after what it reads, and finds cycles. Nothing here recurses."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

Edges = Mapping[str, Collection[str]]
"""What each resource reads. An id that is no key is ignored."""


def components(edges: Edges) -> Iterator[list[str]]:
    """The groups that read each other, each after those that it reads (Tarjan's algorithm)."""
    index: dict[str, int] = {}
    low: dict[str, int] = {}
    open_ids: list[str] = []
    for start in edges:
        trail: list[tuple[str, Iterator[str], int]] = []
        entering = None if start in index else start
        while entering or trail:
            if entering:
                index[entering] = low[entering] = len(index)
                trail.append((entering, iter(edges[entering]), len(open_ids)))
                open_ids.append(entering)
            id, rest, depth = trail[-1]
            entering = None
            for other in rest:
                if other in edges and other not in index:
                    entering = other
                    break
                if other in low:
                    low[id] = min(low[id], low[other])
            if entering:
                continue
            trail.pop()
            if low[id] < index[id]:
                low[trail[-1][0]] = min(low[trail[-1][0]], low[id])
            else:
                group = open_ids[depth:]
                del open_ids[depth:]
                for member in group:
                    del low[member]
                yield group


def cycle_through(start: str, edges: Edges, group: Collection[str]) -> list[str]:
    """A shortest way from `start` back to it, with `start` at both ends."""
    came_from: dict[str, str] = {}
    queue = [start]
    for id in queue:
        for other in edges[id]:
            if other in group and other not in came_from:
                came_from[other] = id
                queue.append(other)
    path = [start, came_from[start]]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def closure(ids: Iterable[str], reads: Callable[[str], Iterable[str]]) -> set[str]:
    """The ids, and all that they read, however indirectly."""
    found = set(ids)
    queue = list(found)
    for id in queue:
        fresh = set(reads(id)) - found
        found |= fresh
        queue += fresh
    return found
