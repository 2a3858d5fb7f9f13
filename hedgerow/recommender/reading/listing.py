"""From a tree to a list: more papers around it, and an order to read them in."""

import numpy as np

from hedgerow.recommender.reading.network import Network
from hedgerow.schema.arrays import Floats, Ints, Mask


def extend(
    network: Network, tree: list[int], size: int, blocked: Mask, scores: Floats, by_links: bool
) -> list[int]:
    """Grow the list to `size`, each time by the best paper that is linked to a listed one.

    `by_links` adds to a paper's score the weights of its links to the list.
    """
    listed, closed = list(tree), blocked.copy()
    closed[tree] = True
    scores = scores.copy()
    frontier: Ints = np.empty(0, np.int32)
    opened = 0
    while len(listed) < size:
        for row in listed[opened:]:
            neighbours, links = network.around(row)
            if by_links:
                scores[neighbours] += network.weight[links]
            frontier = np.concatenate([frontier, neighbours[~closed[neighbours]]])
            closed[neighbours] = True
        opened = len(listed)
        if not len(frontier):
            break
        listed.append(int(frontier[np.argmax(scores[frontier])]))
        frontier = frontier[frontier != listed[-1]]
    return listed


def reading_order(rows: list[int], citations: list[tuple[int, int]], time: Floats) -> list[int]:
    """Oldest first, but a paper waits for those that it cites, unless they cite it in turn."""
    waiting = sorted(rows, key=lambda row: (np.nan_to_num(time[row], nan=np.inf), row))
    unread: dict[int, set[int]] = {row: set() for row in rows}
    for citing, cited in citations:
        unread[citing].add(cited)
    ordered: list[int] = []
    while waiting:
        row = next((row for row in waiting if not unread[row]), None)
        if row is None:
            row = _in_a_cycle(waiting[0], unread)
        waiting.remove(row)
        ordered.append(row)
        for other in waiting:
            unread[other].discard(row)
    return ordered


def _in_a_cycle(row: int, unread: dict[int, set[int]]) -> int:
    """Every paper waits for another, so following the waits comes back to one of them."""
    passed = set()
    while row not in passed:
        passed.add(row)
        row = min(unread[row])
    return row
