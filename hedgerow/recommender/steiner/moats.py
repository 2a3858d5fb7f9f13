"""Phase 1: grow a moat around each group, to rule out most of the graph unseen.

Group g gives each node v a *potential*, `radius[g] - depth[v, g]`: its distance from the group,
counting start costs, and never more than the radius. The moats share the edges, which is the

    Invariant: along any arc, the potentials that rise do so by no more than its cost in total,
    and no terminal's potential is above its start cost.

Walk a tree from its terminals to any of its nodes: every potential must climb to its value there,
and the tree's costs pay for all the climbing. So **a tree through v costs at least the sum of v's
potentials**. Outside every moat that is the sum of the radii, and cheaper trees stay inside.
"""

from typing import NamedTuple

import numpy as np

from hedgerow.recommender.steiner.graph import Graph
from hedgerow.recommender.steiner.groups import Groups
from hedgerow.recommender.steiner.heap import Heap, pop, push
from hedgerow.schema.arrays import Floats, Ints, Mask
from hedgerow.schema.compiled import kernel

OUTSIDE = -1

# Each step multiplies a radius, so that no unit of cost is assumed. Steps are small because a
# moat takes what it needs of an edge, and a large step would leave nothing for the others.
GROWTH = 1.125


class Moats(NamedTuple):
    radius: Floats  # by group
    horizon: Floats  # by group: the radius at which it may next gain a node; inf if it never will
    effort: Floats  # by group: its recent work
    size: Ints  # by group
    members: Ints  # [group, :size]: rows


class Flooded(NamedTuple):
    """The nodes in any moat. Each has a row, so that the work stays in a small block of memory."""

    count: Ints  # one number: the rows in use
    row: Ints  # by node, or OUTSIDE
    node: Ints  # by row
    depth: Floats  # [row, group]
    total_depth: Floats  # by row


@kernel()
def grow_moats(
    graph: Graph,
    cheapest: Floats,
    blocked: Mask,
    groups: Groups,
    moats: Moats,
    flooded: Flooded,
    heap: Heap,
    budget: int,
    limit: float,
) -> int:
    """Widen the least laborious moat, again and again, and return the work done.

    Stops when the work passes `budget`, the radii sum to `limit`, or there is no limit and a
    moat has nowhere left to go.
    """
    radius, horizon, effort, _, _ = moats
    work = 0
    while work < budget:
        group, room = 0, limit
        for other in range(len(radius)):
            room -= radius[other]
            if effort[other] < effort[group]:
                group = other
        step = min(horizon[group] * GROWTH - radius[group], room)
        if step <= 0 or step == np.inf:
            break
        spent = widen(graph, cheapest, blocked, groups, moats, flooded, heap, group, step)
        effort[group] = effort[group] / 2 + spent
        work += spent
        if step == room:
            break
    return work


@kernel(inline="always")
def widen(
    graph: Graph,
    cheapest: Floats,
    blocked: Mask,
    groups: Groups,
    moats: Moats,
    flooded: Flooded,
    heap: Heap,
    group: int,
    step: float,
) -> int:
    """Resume one group's Dijkstra search, on what the other moats leave of each cost.

    Nodes already in the moat keep their potentials. Returns the work done.
    """
    first, end, target, cost = graph
    _, row_of, node_of, depth, total_depth = flooded
    members, old_size = moats.members[group], moats.size[group]
    old_radius = moats.radius[group]
    radius = moats.radius[group] = old_radius + step
    for member in range(old_size):
        depth[members[member], group] += step
        total_depth[members[member]] += step

    size, queued, work = old_size, 0, 1
    gap = np.inf  # how much wider the moat must be to gain another node
    for terminal in range(groups.offsets[group], groups.offsets[group + 1]):
        node, offer = groups.node[terminal], radius - groups.start_cost[terminal]
        if offer <= 0:
            gap = min(gap, -offer)
        elif groups.start_cost[terminal] >= old_radius:
            row = row_of[node]
            if row == OUTSIDE:
                row = add_row(flooded, node)
            if offer > depth[row, group]:
                if depth[row, group] == 0:
                    members[size] = row
                    size += 1
                total_depth[row] += offer - depth[row, group]
                depth[row, group] = offer

    waiting = size  # members that have not looked outwards since the moat widened
    while waiting or queued:
        work += 1
        if waiting:
            waiting -= 1
            here = members[waiting]
        else:
            here, queued = pop(heap, queued)
        node, own, total = node_of[here], depth[here, group], total_depth[here]
        if cheapest[node] >= total:
            gap = min(gap, cheapest[node] - total)
            continue
        for arc in range(first[node], end[node]):
            # The best case: every other moat over this node falls to nothing along the arc.
            offer = total - cost[arc]
            if offer <= 0:
                gap = min(gap, -offer)
                break  # arcs are sorted by cost
            work += 1
            other = target[arc]
            row = row_of[other]
            if row == OUTSIDE:
                if blocked[other]:
                    continue
                row = add_row(flooded, other)
            elif min(offer, own) <= depth[row, group]:
                continue
            elif total > own:
                for rival in range(depth.shape[1]):
                    if rival != group:
                        offer -= min(depth[here, rival], depth[row, rival])
            offer = min(offer, own)  # only rounding could make it more
            if offer > depth[row, group]:
                if depth[row, group] == 0:
                    members[size] = row
                    size += 1
                total_depth[row] += offer - depth[row, group]
                depth[row, group] = offer
                if cheapest[other] < total_depth[row]:
                    queued = push(heap, queued, row, -offer)
                else:
                    gap = min(gap, cheapest[other] - total_depth[row])
            elif depth[row, group] == 0:
                gap = min(gap, -offer)
    moats.size[group], moats.horizon[group] = size, radius + gap
    return work


@kernel(inline="always")
def add_row(flooded: Flooded, node: int) -> int:
    row: int = flooded.count[0]
    flooded.count[0] += 1
    flooded.row[node], flooded.node[row], flooded.total_depth[row] = row, node, 0
    for group in range(flooded.depth.shape[1]):
        flooded.depth[row, group] = 0
    return row
