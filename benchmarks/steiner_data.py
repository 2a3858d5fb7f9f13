"""Group Steiner problems with known optima, shared by the benchmark and the tests."""

import csv
import gzip
import json
from typing import NamedTuple

import numpy as np
from scipy import sparse

DUMMY_EDGE = 100_000  # joins each stand-in terminal of a wire-routing instance to its group


class Problem(NamedTuple):
    name: str
    costs: sparse.csr_array
    groups: list[np.ndarray]
    optimum: float | None  # None if there is no tree


def symmetric(node_count, edges):
    """The matrix of costs for rows of (u, v, cost)."""
    u, v, cost = np.asarray(edges, float).reshape(-1, 3).T
    upper = sparse.csr_array((cost, (u.astype(int), v.astype(int))), (node_count, node_count))
    return upper.maximum(upper.T)


def hep_th_problems(data):
    """Keyword queries, all on one citation graph."""
    folder = data / "hep-th-steiner"
    with gzip.open(folder / "nodes.tsv.gz") as nodes:
        costs = symmetric(sum(1 for _ in nodes), np.loadtxt(folder / "graph.tsv.gz"))
    with gzip.open(folder / "queries.jsonl.gz") as lines:
        return [
            Problem(query["id"], costs, list(map(np.array, query["groups"])), query["optimum"])
            for query in map(json.loads, lines)
        ]


def published_problems(data, wanted=lambda name: True):
    """SteinLib and PACE instances. Wire-routing ones come twice: as published, and as groups."""
    with (data / "steiner/optima.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if wanted(row["name"])]
    for row in rows:
        with gzip.open(data / "steiner" / row["file"], "rt") as text:
            lines = [line.split() for line in text]
        edges = np.array([line[1:] for line in lines if line[:1] == ["E"]], int)
        terminals = [int(line[1]) for line in lines if line[:1] == ["T"]]
        node_count = int(row["nodes"]) + 1  # nodes count from 1
        costs = symmetric(node_count, edges)
        yield Problem(row["name"], costs, [np.array([t]) for t in terminals], int(row["optimum"]))
        if row["group_optimum"]:
            yield Problem(
                row["name"] + " as groups",
                symmetric(node_count, edges[edges[:, 2] != DUMMY_EDGE]),
                [costs[[terminal]].indices for terminal in terminals],
                int(row["group_optimum"]),
            )
