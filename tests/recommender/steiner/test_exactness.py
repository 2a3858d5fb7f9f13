"""The solver against independent references and published optima."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from benchmarks.steiner_data import hep_th_problems, published_problems
from hedgerow import SteinerSolver
from hedgerow.recommender.steiner import MAX_EXACT_GROUPS
from tests.recommender.steiner.problems import SCALES, Query, random_query
from tests.recommender.steiner.references import (
    brute_force,
    check_exact,
    check_tree,
    close_to,
    plain_dp,
)

seeds, scales = st.integers(0, 2**32), st.sampled_from(list(SCALES))


def check_against(reference, query):
    check_exact(query.ask(SteinerSolver(query.costs)), reference(*query), *query)


@settings(max_examples=200)
@given(seeds, st.integers(1, 8), st.integers(1, 12), scales)
def test_matches_brute_force(seed, node_count, group_count, scale):
    check_against(brute_force, random_query(seed, node_count, group_count, 3, scale))


@settings(max_examples=100)
@given(seeds, st.integers(10, 90), st.integers(2, 6), st.integers(1, 6), scales)
def test_matches_the_plain_programme(seed, node_count, group_count, group_size, scale):
    check_against(plain_dp, random_query(seed, node_count, group_count, group_size, scale))


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("count", [3, pytest.param(30, marks=pytest.mark.long)])
def test_matches_it_where_moats_cover_a_small_part_of_the_graph(scale, count):
    for seed in range(count):
        group_count, group_size = 2 + seed % 4, (2, 30, 300)[seed % 3]
        check_against(plain_dp, random_query(seed, 1200, group_count, group_size, scale))


@pytest.fixture(scope="module")
def hep_th(real_data):
    problems = hep_th_problems(real_data)
    return SteinerSolver(problems[0].costs), problems


@pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.long)])
def test_hep_th_optima(hep_th, stride):
    solver, problems = hep_th
    for _, costs, groups, optimum in problems[::stride]:
        check_exact(solver.solve(groups), optimum, costs, groups)


def dense_dp(costs, groups, start_costs, blocked):
    """The programme over all subsets with no pruning: one of scipy's Dijkstra searches for each."""
    usable = sparse.diags_array((~blocked).astype(float))
    graph, node_count = usable @ costs @ usable, len(blocked)
    best = np.full((1 << len(groups), node_count), np.inf)
    for group, (members, prices) in enumerate(zip(groups, start_costs, strict=True)):
        best[1 << group, members] = np.where(blocked[members], np.inf, prices)
    for covered in range(1, len(best)):
        for part in range(1, covered // 2 + 1):
            if part & covered == part:
                np.minimum(best[covered], best[part] + best[covered ^ part], out=best[covered])
        # An extra node starts the search, with an arc to each node that is priced one higher.
        source = sparse.csr_array(np.nan_to_num(best[[covered]] + 1, posinf=0))
        joined = sparse.vstack([graph, source], format="csr")
        joined.resize(node_count + 1, node_count + 1)
        best[covered] = dijkstra(joined, indices=node_count)[:-1] - 1
    return best[-1].min()


@pytest.mark.parametrize(
    "group_counts", [[3, 4], pytest.param([3, 4, 5, 6] * 6 + [8], marks=pytest.mark.long)]
)
def test_hep_th_with_start_costs_on_large_groups(hep_th, group_counts):
    solver, problems = hep_th
    costs, rng = problems[0].costs, np.random.default_rng(0)
    node_count = costs.shape[0]
    for group_count in group_counts:
        sizes = rng.integers(100, 3000, group_count)
        query = Query(
            costs,
            [rng.choice(node_count, size, replace=False) for size in sizes],
            [rng.uniform(3, 20) * rng.random(size) ** 0.4 for size in sizes],
            rng.random(node_count) < rng.choice([0, 0.3]),
        )
        check_exact(query.ask(solver), dense_dp(*query), *query)


QUICK = {"b01", "c06", "i080-102", "instance011", "instance031", "wrp3-11", "wrp3-12", "wrp3-14"}


@pytest.mark.parametrize(
    "wanted",
    [
        pytest.param(lambda name: name in QUICK, id="some"),
        pytest.param(lambda name: name not in QUICK, id="others", marks=pytest.mark.long),
    ],
)
def test_published_optima(real_data, wanted):
    for name, costs, groups, optimum in published_problems(real_data, wanted):
        tree = SteinerSolver(costs).solve(groups)
        check_tree(tree, costs, groups)
        assert tree.lower_bound <= optimum <= tree.cost, name
        if len(groups) <= MAX_EXACT_GROUPS:
            assert (tree.cost, tree.optimal) == (close_to(optimum), True), name
