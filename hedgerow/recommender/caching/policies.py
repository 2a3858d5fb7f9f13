"""The usual cache policies. Each takes one cell's requests and yields whether each one hit."""

import heapq
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from typing import TypeAlias

Policy: TypeAlias = Callable[[list[int], int], Iterator[bool]]


def fifo(requests: list[int], capacity: int) -> Iterator[bool]:
    return _queue(requests, capacity, renew=False)


def lru(requests: list[int], capacity: int) -> Iterator[bool]:
    return _queue(requests, capacity, renew=True)


def _queue(requests: list[int], capacity: int, renew: bool) -> Iterator[bool]:
    queue: OrderedDict[int, None] = OrderedDict()
    for item in requests:
        hit = item in queue
        if not hit:
            queue[item] = None
            if len(queue) > capacity:
                queue.popitem(last=False)
        elif renew:
            queue.move_to_end(item)
        yield hit


def lfu(requests: list[int], capacity: int) -> Iterator[bool]:
    """Evicts the item with the fewest requests since it came in, the least recent of equals."""
    uses: dict[int, int] = {}
    by_uses: defaultdict[int, OrderedDict[int, None]] = defaultdict(OrderedDict)
    fewest = 1
    for item in requests:
        count = uses.get(item, 0)
        if count:
            del by_uses[count][item]
            if not by_uses[count]:
                del by_uses[count]
                fewest += count == fewest
        else:
            if len(uses) == capacity:
                del uses[by_uses[fewest].popitem(last=False)[0]]
            fewest = 1
        uses[item] = count + 1
        by_uses[count + 1][item] = None
        yield count > 0


def s3fifo(requests: list[int], capacity: int) -> Iterator[bool]:
    """S3-FIFO (Yang et al., SOSP 2023), with the default settings of libCacheSim.

    New items wait in a small queue, which has at least one place. Two hits there, or a return
    soon after eviction, earn a place in the main queue, where each hit buys one more round.
    """
    small_size, ghost_size = max(capacity // 10, 1), capacity * 9 // 10
    small: deque[int] = deque()
    main: deque[int] = deque()
    ghost: OrderedDict[int, None] = OrderedDict()
    credit: dict[int, int] = {}

    def evict() -> None:
        if len(main) <= capacity - small_size:
            while small and credit[small[0]] >= 2:
                credit[small[0]] = 0
                main.append(small.popleft())
            if small:
                del credit[small[0]]
                ghost[small.popleft()] = None
                if len(ghost) > ghost_size:
                    ghost.popitem(last=False)
                return
        while credit[main[0]]:
            credit[main[0]] -= 1
            main.rotate(-1)
        del credit[main.popleft()]

    for item in requests:
        hit = item in credit
        if hit:
            credit[item] = min(credit[item] + 1, 3)
        else:
            if returned := item in ghost:
                del ghost[item]
            if full := len(credit) == capacity:
                evict()
            overflows = not full and len(small) >= small_size
            (main if returned or overflows else small).append(item)
            credit[item] = 0
        yield hit


def belady(requests: list[int], capacity: int) -> Iterator[bool]:
    """Knows the future, and drops what is needed last, even if that is the item just fetched.

    No policy that fetches only on a miss can have more hits.
    """
    never = len(requests)
    next_use = [never] * never
    upcoming: dict[int, int] = {}
    for position in reversed(range(never)):
        next_use[position] = upcoming.get(requests[position], never)
        upcoming[requests[position]] = position

    # An item is known by the position of its next use. Those that have been used stay in the
    # heap, but lie in the past and so never come to the top.
    awaited: set[int] = set()
    latest_first: list[int] = []
    for position, needed in enumerate(next_use):
        yield position in awaited
        awaited.discard(position)
        if needed != never:
            awaited.add(needed)
            heapq.heappush(latest_first, -needed)
            if len(awaited) > capacity:
                awaited.remove(-heapq.heappop(latest_first))


REACTIVE: dict[str, Policy] = {"fifo": fifo, "lru": lru, "lfu": lfu, "s3fifo": s3fifo}
