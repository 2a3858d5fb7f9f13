"""How a cache of equal-sized items adapts between one plan and the next."""

import heapq

from hedgerow.recommender.caching.planner import Plan

# An item that the plan did not foresee matches the plan's last item after this many requests.
REQUESTS_TO_ENTER = 8


class PlannedCache:
    """Starts with a plan's items. Each request adds a little to its item's share in the plan.

    A missed item has been fetched anyway, so it takes the place of one that is now worth less.
    The cache needs only its own requests for this, and not those of other cells.
    """

    def __init__(self, plan: Plan, capacity: int) -> None:
        self.held: set[int] = set(plan.items.tolist())
        self._capacity = capacity
        self._shares = plan.all_shares
        self._step = float(plan.shares.min(initial=1)) / REQUESTS_TO_ENTER
        self._raised: dict[int, float] = {}  # the worth of each item that has been requested
        # A heap of the held items, each with a lower bound on its worth.
        self._cheapest = sorted(zip(plan.shares.tolist(), plan.items.tolist(), strict=True))

    def request(self, item: int) -> bool:
        """Whether the item was held."""
        worth = self._raised[item] = self._worth(item) + self._step
        if item in self.held:
            return True
        self.held.add(item)
        heapq.heappush(self._cheapest, (worth, item))
        while len(self.held) > self._capacity:
            bound, cheapest = heapq.heappop(self._cheapest)
            if (worth := self._worth(cheapest)) > bound:
                heapq.heappush(self._cheapest, (worth, cheapest))
            else:
                self.held.remove(cheapest)
        return False

    def _worth(self, item: int) -> float:
        if item in self._raised:
            return self._raised[item]
        return float(self._shares[item]) if item < len(self._shares) else 0.0
