"""Improve a tree that is not proven optimal, by solving small parts of it exactly.

Cut a connected region out of the tree. What is left is a few branches, and the groups that the
region stood for. Joining those up again is a Steiner problem with few groups, and the region
itself is one answer to it, so the exact answer is never worse.
"""

from collections.abc import Iterator

from hedgerow.recommender.steiner.groups import Groups, pack_groups
from hedgerow.recommender.steiner.search import Search
from hedgerow.recommender.steiner.tree import MARGIN, Sketch, SteinerTree, adjacency, tidy, walk

MAX_LOOSE_ENDS = 7  # branches and groups; few enough that each problem is quick


def improve(tree: SteinerTree, groups: Groups, search: Search) -> SteinerTree:
    """Rebuild regions until none gets cheaper or the time is up."""
    tried: set[frozenset[int]] = set()
    while not search.out_of_time():
        region = next((region for region in _regions(tree) if region not in tried), None)
        if region is None:
            break
        tried.add(region)
        rebuilt = _rebuild(tree, region, groups, search)
        if rebuilt.cost < tree.cost * MARGIN:
            tree = rebuilt.bounded_by(tree.lower_bound)
    return tree


def _regions(tree: SteinerTree) -> Iterator[frozenset[int]]:
    """Around each fork and chosen node, the widest region with few enough loose ends."""
    neighbours = adjacency(tree.edges)
    ends = {node: len(neighbours[node]) + tree.chosen.count(node) for node in tree.nodes}
    for centre in tree.nodes:
        if ends[centre] <= MAX_LOOSE_ENDS and (centre in tree.chosen or ends[centre] > 2):
            region, frontier, loose = {centre}, list(neighbours[centre]), ends[centre]
            for node in frontier:
                # Taking in a node ties up one loose end, and one of its own.
                if node not in region and loose + ends[node] - 2 <= MAX_LOOSE_ENDS:
                    loose += ends[node] - 2
                    region.add(node)
                    frontier += neighbours[node]
            yield frozenset(region)


def _rebuild(
    tree: SteinerTree, region: frozenset[int], groups: Groups, search: Search
) -> SteinerTree:
    kept = [(u, v) for u, v in tree.edges if u not in region and v not in region]
    neighbours = adjacency(kept)
    stumps = [v if u in region else u for u, v in tree.edges if (u in region) != (v in region)]
    branches = [list(walk(neighbours, stump)) for stump in stumps]
    parts = [
        *((branch, [0.0] * len(branch)) for branch in branches),
        *(groups.members(group) for group, node in enumerate(tree.chosen) if node in region),
    ]
    graph = search.workspace.graph
    members, start_costs = zip(*parts, strict=True)
    patch = search.best_tree(pack_groups(members, start_costs, len(graph.first)))
    assert patch, "the region joins its own loose ends"
    return tidy(Sketch(patch.nodes[0], kept + patch.edges), graph, groups)
