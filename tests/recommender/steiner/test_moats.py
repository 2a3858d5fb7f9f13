"""The invariant that makes every bound safe, checked on the moats and on the probed core."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.recommender.steiner.core import cut_core
from hedgerow.recommender.steiner.graph import Graph, sorted_arrays
from hedgerow.recommender.steiner.groups import pack_groups
from hedgerow.recommender.steiner.moats import OUTSIDE, grow_moats
from hedgerow.recommender.steiner.probes import NO_TREE, probe_groups
from hedgerow.recommender.steiner.workspace import Workspace
from tests.recommender.steiner.problems import SCALES, random_query


def check_invariant(graph, groups, potential, usable, tolerance):
    for node in np.flatnonzero(usable):
        arcs = slice(graph.first[node], graph.end[node])
        rises = np.maximum(potential[graph.target[arcs]] - potential[node], 0).sum(axis=1)
        assert (rises <= graph.cost[arcs] + tolerance).all()
    for group in range(potential.shape[1]):
        members, start_costs = groups.members(group)
        assert (potential[members, group] <= start_costs + tolerance)[usable[members]].all()


@given(st.integers(0, 2**32), st.integers(2, 6), st.sampled_from(list(SCALES)), st.integers(5, 500))
def test_potentials_never_rise_by_more_than_an_arc_costs(seed, group_count, scale, budget):
    query = random_query(seed, 80, group_count, 5, scale)
    arrays, groups = sorted_arrays(query.costs), pack_groups(query.groups, query.start_costs, 80)
    graph = Graph(arrays["offsets"][:-1], arrays["offsets"][1:], arrays["target"], arrays["cost"])
    space, blocked = Workspace(graph, arrays["cheapest"]), np.zeros(80, bool)
    moats, flooded = space.dry_moats(group_count)

    grow_moats(graph, space.cheapest, blocked, groups, moats, flooded, space.heap, budget, np.inf)
    depth = np.where((flooded.row == OUTSIDE)[:, None], 0, flooded.depth[flooded.row])
    cap = moats.radius.sum()
    check_invariant(graph, groups, moats.radius - depth, ~blocked, cap * 1e-13)

    core = cut_core(graph, space.cheapest, groups, flooded, moats.radius, 0.0, space.edges)
    for regrow in (True, False):
        order = np.arange(group_count)
        if probe_groups(core, order, 2 * moats.radius, regrow, cap, space.heap) == NO_TREE:
            return
    for group in range(group_count):
        potential = np.where(order == group, core.reach, core.potential)
        check_invariant(core.graph, core.groups, potential, core.alive, cap * 1e-13)
