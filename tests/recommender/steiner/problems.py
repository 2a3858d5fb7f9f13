"""Random problems, in the shapes and scales that have each broken some exact solver."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.steiner_data import symmetric

SCALES = {
    "equal": lambda rng, count: np.ones(count),
    "whole": lambda rng, count: rng.integers(1, 5, count).astype(float),
    "citations": lambda rng, count: rng.uniform(1, 7.4, count),
    "tiny": lambda rng, count: rng.uniform(1, 9, count) * 1e-9,
    "huge": lambda rng, count: rng.uniform(1, 9, count) * 1e9,
    "mixed": lambda rng, count: 10 ** rng.uniform(-9, 9, count),
    "two scales": lambda rng, count: rng.choice([1e-9, 1e9], count) * rng.uniform(1, 2, count),
}


class Query(NamedTuple):
    costs: sparse.csr_array
    groups: list
    start_costs: list | None = None
    blocked: np.ndarray | None = None

    def ask(self, solver, **limits):
        return solver.solve(self.groups, self.start_costs, blocked=self.blocked, **limits)


def random_pairs(rng, node_count):
    nodes = np.arange(node_count)
    count = int(node_count * rng.choice([0.9, 1.5, 3, 6]))
    match rng.choice(["uniform", "hubs", "grid"]):
        case "uniform":
            pairs = rng.integers(node_count, size=(count, 2))
        case "hubs":
            pairs = (rng.random((count, 2)) ** [1, 3] * node_count).astype(int)
        case _:
            width = round(node_count**0.5)
            pairs = np.r_[np.c_[nodes, nodes + 1], np.c_[nodes, nodes + width]]
    pairs = np.unique(np.sort(pairs), axis=0)
    return pairs[(pairs[:, 0] < pairs[:, 1]) & (pairs[:, 1] < node_count)]


def random_query(seed, node_count, group_count, group_size, scale):
    """Groups may overlap and repeat a member; there may be start costs, blocks and no tree."""
    rng, draw = np.random.default_rng(seed), SCALES[scale]
    pairs = random_pairs(rng, node_count)
    sizes = rng.integers(1, group_size + 1, group_count)
    weight = rng.choice([0, 1e-7, 1, 3])
    return Query(
        symmetric(node_count, np.c_[pairs, draw(rng, len(pairs))]),
        [rng.integers(node_count, size=size) for size in sizes],
        [weight * draw(rng, size) * rng.integers(0, 9, size) / 8 for size in sizes],
        rng.random(node_count) < 0.1 if rng.random() < 0.3 else None,
    )


def grid_query(group_count, side=14):
    """Far-flung single nodes among many near ties, which makes the subset programme work."""
    rng, nodes = np.random.default_rng(0), np.arange(side * side).reshape(side, side)
    u, v = np.c_[[nodes[:-1].ravel(), nodes[1:].ravel()], [nodes[:, :-1].flat, nodes[:, 1:].flat]]
    costs = symmetric(side * side, np.c_[u, v, rng.uniform(1, 1.2, len(u))])
    return Query(costs, list(rng.choice(side * side, (group_count, 1), replace=False)))
