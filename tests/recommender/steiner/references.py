"""Slow, plain solvers to compare with, and a check of everything a tree promises."""

import heapq
from collections import defaultdict
from itertools import combinations
from math import fsum, inf

import numpy as np
import pytest


def neighbours_of(costs):
    neighbours = defaultdict(dict)
    entries = costs.tocoo()
    for u, v, cost in zip(*(a.tolist() for a in (*entries.coords, entries.data)), strict=True):
        neighbours[u][v] = cost
    return neighbours


def prices_of(groups, start_costs=None):
    """For each group, each member's least start cost."""
    start_costs = start_costs or [np.zeros(len(group)) for group in groups]
    return [
        {int(node): float(cost) for cost, node in sorted(zip(costs, group, strict=True))[::-1]}
        for group, costs in zip(groups, start_costs, strict=True)
    ]


def plain_dp(costs, groups, start_costs=None, blocked=None):
    """The paper's search: best first over (node, groups covered), growing and merging trees."""
    neighbours, settled = neighbours_of(costs), defaultdict(dict)
    queue = [
        (cost, node, 1 << group)
        for group, prices in enumerate(prices_of(groups, start_costs))
        for node, cost in prices.items()
    ]
    heapq.heapify(queue)
    while queue:
        cost, node, covered = heapq.heappop(queue)
        if covered in settled[node] or (blocked is not None and blocked[node]):
            continue
        if covered == (1 << len(groups)) - 1:
            return cost
        for other, edge_cost in neighbours[node].items():
            if covered not in settled[other]:
                heapq.heappush(queue, (cost + edge_cost, other, covered))
        for more, more_cost in settled[node].items():
            if not more & covered and more | covered not in settled[node]:
                heapq.heappush(queue, (cost + more_cost, node, covered | more))
        settled[node][covered] = cost
    return None


def brute_force(costs, groups, start_costs=None, blocked=None):
    """The least spanning tree of every set of nodes, with each group's cheapest member in it."""
    neighbours, prices = neighbours_of(costs), prices_of(groups, start_costs)
    usable = [node for node in range(costs.shape[0]) if blocked is None or not blocked[node]]
    best = inf
    for size in range(1, len(usable) + 1):
        for nodes in combinations(usable, size):
            starts = fsum(min(price.get(node, inf) for node in nodes) for price in prices)
            best = min(best, starts + spanning_cost(neighbours, nodes))
    return None if best == inf else best


def spanning_cost(neighbours, nodes):
    """Prim's algorithm; inf if the nodes are not connected."""
    total, outside = 0.0, dict.fromkeys(nodes, inf) | {nodes[0]: 0.0}
    while outside:
        nearest = min(outside, key=outside.get)
        total += outside.pop(nearest)
        for node in outside:
            outside[node] = min(outside[node], neighbours[nearest].get(node, inf))
    return total


def close_to(value):
    return pytest.approx(value, rel=1e-11, abs=0)


def check_tree(tree, costs, groups, start_costs=None, blocked=None):
    neighbours = defaultdict(dict)
    for u, v in tree.edges:
        neighbours[u][v] = neighbours[v][u] = costs[u, v]
        assert costs[u, v] > 0
    assert len(tree.edges) == len(tree.nodes) - 1 == len(set(tree.nodes)) - 1
    assert tree.edge_cost == close_to(spanning_cost(neighbours, tree.nodes))
    assert blocked is None or not blocked[tree.nodes].any()

    prices = prices_of(groups, start_costs)
    paid = [price[node] for price, node in zip(prices, tree.chosen, strict=True)]
    assert set(tree.chosen) <= set(tree.nodes)
    assert tree.cost == close_to(tree.edge_cost + fsum(paid))
    for leaf in (node for node in tree.nodes if len(neighbours[node]) == 1):
        others = [node for node in tree.nodes if node != leaf]
        without = [min(price.get(node, inf) for node in others) for price in prices]
        saving = fsum(a - b for a, b in zip(without, paid, strict=True))
        assert saving >= sum(neighbours[leaf].values()) * (1 - 1e-11), "a useless leaf"

    assert 0 <= tree.lower_bound <= tree.cost
    assert tree.optimal == (tree.lower_bound == tree.cost)


def check_exact(tree, optimum, *problem):
    if optimum is None:
        assert tree is None
    else:
        check_tree(tree, *problem)
        assert tree.optimal
        assert tree.cost == close_to(optimum)
