"""The answer, and the tidying that makes one out of any connected set of edges."""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import fsum, inf
from typing import NamedTuple

import numpy as np

from hedgerow.recommender.steiner.graph import Graph
from hedgerow.recommender.steiner.groups import Groups

# A tree counts as cheaper only below this share of another's cost. The margin is far wider than
# rounding errors, and it spares the search from visiting every tie.
MARGIN = 1 - 1e-12


@dataclass(frozen=True, slots=True)
class SteinerTree:
    cost: float  # the whole objective: `edge_cost` plus the start costs of the chosen nodes
    edge_cost: float
    nodes: list[int]  # ascending
    edges: list[tuple[int, int]]  # ascending, each with its lower node first
    chosen: list[int]  # for each group, the node that stands for it
    optimal: bool  # whether it is proven that no tree is cheaper
    lower_bound: float  # no tree costs less; equal to `cost` if optimal

    def bounded_by(self, lower_bound: float) -> "SteinerTree":
        """The same tree, given that none costs less than `lower_bound`."""
        optimal = lower_bound >= self.cost * MARGIN
        return replace(self, optimal=optimal, lower_bound=self.cost if optimal else lower_bound)


class Sketch(NamedTuple):
    """Edges that join a root to every group. They may repeat, close cycles or lead nowhere."""

    root: int
    edges: list[tuple[int, int]]


def tidy(sketch: Sketch, graph: Graph, groups: Groups) -> SteinerTree:
    """A tree that costs no more than the sketch, in which every leaf earns its edge."""
    links = _spanning_tree(sketch, graph)
    candidates = _candidates(list(links), groups, len(graph.first))
    leaves = [node for node, neighbours in links.items() if len(neighbours) == 1]
    while leaves and len(links) > 1:
        leaf = leaves.pop()
        ((neighbour, cost),) = links[leaf].items()
        if sum(_loss(leaf, options) for options in candidates if leaf in options) <= cost:
            del links[leaf], links[neighbour][leaf]
            for options in candidates:
                options.pop(leaf, None)
            if len(links[neighbour]) == 1:
                leaves.append(neighbour)

    edges = sorted((u, v) for u, neighbours in links.items() for v in neighbours if u < v)
    edge_cost = fsum(links[u][v] for u, v in edges)
    choices = [min(zip(options.values(), options, strict=True)) for options in candidates]
    return SteinerTree(
        cost=edge_cost + fsum(cost for cost, _ in choices),
        edge_cost=edge_cost,
        nodes=sorted(links),
        edges=edges,
        chosen=[node for _, node in choices],
        optimal=False,
        lower_bound=0.0,
    )


def adjacency(edges: list[tuple[int, int]]) -> defaultdict[int, list[int]]:
    neighbours = defaultdict(list)
    for u, v in edges:
        neighbours[u].append(v)
        neighbours[v].append(u)
    return neighbours


def walk(neighbours: defaultdict[int, list[int]], root: int) -> dict[int, int]:
    """The nodes that a root leads to, nearest first, each with the one it was reached from."""
    parents, reached = {root: root}, [root]
    for node in reached:
        for other in neighbours[node]:
            if other not in parents:
                parents[other] = node
                reached.append(other)
    return parents


def _spanning_tree(sketch: Sketch, graph: Graph) -> dict[int, dict[int, float]]:
    """Each node's neighbours, with the costs to them."""
    links: dict[int, dict[int, float]] = {}
    for node, parent in walk(adjacency(sketch.edges), sketch.root).items():
        links[node] = {}
        if node != parent:
            first = graph.first.item(node)
            arc = first + (graph.target[first : graph.end[node]] == parent).argmax()
            links[node][parent] = links[parent][node] = graph.cost.item(arc)
    return links


def _candidates(nodes: list[int], groups: Groups, node_count: int) -> list[dict[int, float]]:
    """For each group, its members among `nodes` with their start costs."""
    wanted = np.zeros(node_count, np.bool_)
    wanted[nodes] = True
    offsets, members, costs = (array.tolist() for array in groups.only(wanted[groups.node]))
    candidates: list[dict[int, float]] = [{} for _ in offsets[1:]]
    for group, options in enumerate(candidates):
        for at in range(offsets[group], offsets[group + 1]):
            options[members[at]] = min(costs[at], options.get(members[at], inf))
    return candidates


def _loss(node: int, options: dict[int, float]) -> float:
    """How much more a group would pay to start without this node."""
    fallback = min((cost for other, cost in options.items() if other != node), default=inf)
    return max(0.0, fallback - options[node])
