"""One search: ask whether any tree is cheaper than a cap, and raise the cap until one is."""

import time
from dataclasses import dataclass, replace
from math import fsum, inf

import numpy as np

from hedgerow.recommender.steiner import subsets
from hedgerow.recommender.steiner.core import Core, cut_core, tighten
from hedgerow.recommender.steiner.graph import Graph, components
from hedgerow.recommender.steiner.greedy import attach_groups
from hedgerow.recommender.steiner.groups import Groups
from hedgerow.recommender.steiner.moats import grow_moats
from hedgerow.recommender.steiner.tree import Sketch, SteinerTree, tidy
from hedgerow.recommender.steiner.workspace import Workspace
from hedgerow.schema.arrays import Floats, Mask

MAX_EXACT_GROUPS = 12
MARGIN = 1 - 1e-12
P = dict(slack=0.3, first=2000, factor=0.6, regrow=1.15, rounds=3, shrink=0.7, greedy=300)
WORK_PER_SLICE = 200_000
WORK_FOR_MANY_GROUPS = 20_000_000


@dataclass
class Search:
    graph: Graph
    cheapest: Floats
    least_cost: float
    blocked: Mask
    groups: Groups
    workspace: Workspace
    stop_at: float
    memory_limit: int

    def run(self) -> SteinerTree | None:
        given = self.groups
        sizes = np.diff(given.offsets)
        if not sizes.all():
            return None
        floors = np.minimum.reduceat(given.start_cost, given.offsets[:-1])
        self.groups = given._replace(start_cost=given.start_cost - floors.repeat(sizes))
        self.best: Sketch | None = None
        self.upper, self.lower = inf, 0.0
        self.work_left = inf if len(sizes) <= MAX_EXACT_GROUPS else WORK_FOR_MANY_GROUPS
        if len(sizes) == 1:
            self.best, self.upper = Sketch(given.node.item(given.start_cost.argmin()), []), 0.0
        elif not self._raise_cap(len(sizes)):
            self._greedy_on_graph()
        if self.best is None:
            return None
        tree = tidy(self.best, self.graph, given)
        lower = self.lower + fsum(floors)
        optimal = self.lower >= self.upper * MARGIN or lower >= tree.cost * MARGIN
        return replace(tree, optimal=optimal, lower_bound=tree.cost if optimal else lower)

    def _raise_cap(self, count: int) -> bool:
        moats, flooded = self.workspace.dry_moats(count, self.least_cost)
        share = 1 - P["slack"] / count
        work = 0
        while self.lower < self.upper * MARGIN:
            if time.monotonic() >= self.stop_at:
                return False
            work += grow_moats(
                self.graph,
                self.cheapest,
                self.blocked,
                self.groups,
                moats,
                flooded,
                self.workspace.heap,
                max(P["first"], int(work * P["factor"])),
                self.upper / share,
            )
            radii = fsum(moats.radius.tolist())
            cap = min(radii * share, self.upper * MARGIN)
            core = cut_core(
                self.graph,
                self.cheapest,
                self.groups,
                flooded,
                moats.radius,
                radii - cap,
                self.workspace.edges,
            )
            if not self._search_core(core, moats, cap):
                return False
            if self.best is None and (work > len(self.graph.cost) or inf in moats.horizon.tolist()):
                self._greedy_on_graph()
                if self.best is None:
                    break
        return True

    def _search_core(self, core: Core, moats, cap: float) -> bool:
        heap = self.workspace.heap
        order = moats.size.argsort(kind="stable")
        radius = moats.radius
        before = len(core.edge)
        for _ in range(P["rounds"]):
            radius = radius * P["regrow"]
            arcs, lower = tighten(core, order, radius, True, cap, heap)
            self.lower = max(self.lower, lower)
            if arcs < 0:
                return True
            if arcs < P["greedy"]:
                break
            self._greedy_on_core(core)
            cap = min(cap, self.upper * MARGIN)
        arcs, lower = tighten(core, order, radius, False, cap, heap)
        self.lower = max(self.lower, lower)
        if arcs < 0:
            return True
        table = subsets.empty_table(core, cap, 1 << max(10, len(core.groups.node).bit_length()))
        while True:
            had_room = subsets.advance(
                core, table, int(table.status["work"][0]) + WORK_PER_SLICE, MARGIN
            )
            cap, _, _, queued, work, *_ = table.status.item()
            bound = min(cap, table.heap.keys.item(0)) if queued else cap
            if bound >= cap or work > self.work_left or time.monotonic() >= self.stop_at:
                break
            if not had_room:
                if 3 * len(table.states) * subsets.BYTES_PER_STATE > self.memory_limit:
                    break
                table = subsets.doubled(table)
        self.work_left -= work
        self.lower = max(self.lower, bound)
        if sketch := subsets.best_sketch(table, core):
            self.best, self.upper = sketch, cap / MARGIN
            if bound >= cap:
                self.lower = self.upper
        return bound >= cap

    def _greedy_on_core(self, core: Core) -> None:
        root = int(np.where(core.alive, core.potential.sum(axis=1), inf).argmin())
        edges = self.workspace.edges
        cost, count = attach_groups(
            core.graph, ~core.alive, core.groups, root, self.workspace.heap, edges
        )
        if cost < self.upper:
            self.upper = cost
            self.best = Sketch(core.original.item(root), core.original[edges[:count]].tolist())

    def _greedy_on_graph(self) -> None:
        labels = components(self.graph, self.blocked)[self.groups.node]
        offsets = self.groups.offsets
        shared = labels[: offsets[1]]
        for group in np.split(labels, offsets[1:-1]):
            shared = np.intersect1d(shared, group)
        if not shared.size:
            return
        costs = np.where(np.isin(labels, shared), self.groups.start_cost, inf)
        root = self.groups.node.item(costs.argmin())
        edges = self.workspace.edges
        cost, count = attach_groups(
            self.graph, self.blocked, self.groups, root, self.workspace.heap, edges
        )
        if cost < self.upper:
            self.best, self.upper = Sketch(root, edges[:count].tolist()), cost
