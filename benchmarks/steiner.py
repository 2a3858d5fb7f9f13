"""The Steiner search: its answers against known optima, and its speed against recorded peers.

python -m benchmarks.steiner
"""

import csv
import math

import numpy as np
from scipy.sparse.csgraph import dijkstra

from benchmarks.common import data_folder, print_table, timed
from benchmarks.steiner_data import hep_th_problems, published_problems
from hedgerow import SteinerSolver
from hedgerow.recommender.steiner import MAX_EXACT_GROUPS


def matches(tree, optimum):
    if tree is None or optimum is None:
        return tree is optimum
    return math.isclose(tree.cost, optimum, rel_tol=1e-11)


def milliseconds(seconds):
    return [f"{1000 * value:.2f}" for value in np.percentile(seconds, [50, 95])]


def yardstick(costs):
    """The unit of the peers' times: one of scipy's single-source searches, on this machine."""
    sources = np.random.default_rng(0).integers(costs.shape[0], size=20)
    return np.median([timed(dijkstra, costs, indices=source)[1] for source in sources])


def against_peers(solver, problems):
    """Each query is solved once, so that none profits from a warm cache."""
    with (data_folder() / "hep-th-steiner/peer-times.csv").open() as table:
        peer = {row["id"]: float(row["fastest_peer_yardsticks"]) for row in csv.DictReader(table)}
    for size in sorted({len(problem.groups) for problem in problems}):
        chosen = [problem for problem in problems if len(problem.groups) == size]
        unit = yardstick(chosen[0].costs)
        runs = {problem.name: timed(solver.solve, problem.groups) for problem in chosen}
        matched = sum(matches(runs[problem.name][0], problem.optimum) for problem in chosen)
        ours, theirs = np.array(
            [(seconds, peer[name] * unit) for name, (_, seconds) in runs.items() if name in peer]
        ).T
        yield (
            size,
            f"{matched} of {len(chosen)}",
            f"{1000 * unit:.1f}",
            *milliseconds(theirs),
            *milliseconds(ours),
            *(f"{np.percentile(theirs, p) / np.percentile(ours, p):.0f}×" for p in (50, 95)),
        )


def with_start_costs(solver, problems, queries=12):
    """Real groups of 100 papers or more, with random start costs of up to a few edges."""
    large = {group.tobytes(): group for p in problems for group in p.groups if len(group) >= 100}
    pool, random = list(large.values()), np.random.default_rng(0)
    for size in (3, 6, 10, 12, 20, 30):
        runs = []
        for _ in range(queries):
            groups = [pool[at] for at in random.choice(len(pool), size, replace=False)]
            start_costs = [15 * np.sqrt(random.random(len(group))) for group in groups]
            runs.append(timed(solver.solve, groups, start_costs))
        trees, seconds = zip(*runs, strict=True)
        yield (
            size,
            *milliseconds(seconds),
            f"{sum(tree.optimal for tree in trees)} of {queries}",
            f"{max(tree.cost / tree.lower_bound - 1 for tree in trees):.1%}",
        )


def on_published_instances():
    runs = [
        (problem, *timed(SteinerSolver(problem.costs).solve, problem.groups))
        for problem in published_problems(data_folder())
    ]
    for label, exact in (("up to 12", True), ("13 to 16", False)):
        chosen = [run for run in runs if (len(run[0].groups) <= MAX_EXACT_GROUPS) == exact]
        seconds = [seconds for _, _, seconds in chosen]
        yield (
            label,
            len(chosen),
            sum(matches(tree, problem.optimum) for problem, tree, _ in chosen),
            sum(tree.optimal for _, tree, _ in chosen),
            *milliseconds(seconds),
            f"{max(seconds):.1f}",
        )


def main():
    problems = hep_th_problems(data_folder())
    solver = SteinerSolver(problems[0].costs)
    solver.warm_up()
    times = ["Median ms", "p95 ms"]
    peers = ["Yardstick ms", "Peer median ms", "Peer p95 ms"]
    print_table(
        ["Groups", "Optima matched", *peers, *times, "Lead at median", "Lead at p95"],
        against_peers(solver, problems),
    )
    print()
    print_table(
        ["Large groups", *times, "Proven optimal", "Largest gap to the bound"],
        with_start_costs(solver, problems),
    )
    print()
    print_table(
        ["Groups", "Problems", "Optima matched", "Proven", *times, "Slowest s"],
        on_published_instances(),
    )


if __name__ == "__main__":
    main()
