from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from runy.render.graph import closure, components, cycle_through

NAMES = st.sampled_from("abcdefg")


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.dictionaries(NAMES, st.lists(NAMES, max_size=3)))
def test_groups_are_those_that_reach_each_other_and_come_after_what_they_read(edges):
    groups = list(components(edges))
    place = {id: index for index, group in enumerate(groups) for id in group}
    reach = {id: closure([id], lambda each: edges.get(each, ())) for id in edges}
    assert sorted(id for group in groups for id in group) == sorted(edges)
    for id in edges:
        for other in reach[id] & edges.keys():
            assert place[other] == place[id] if id in reach[other] else place[other] < place[id]
    for group in (group for group in groups if len(group) > 1):
        path = cycle_through(group[0], edges, group)
        assert path[0] == path[-1] == group[0]
        assert all(later in edges[earlier] for earlier, later in pairwise(path))
