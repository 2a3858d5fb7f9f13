"""Spreads compiled loops, which release the GIL, over the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from numba import config

ROWS_PER_TASK = 128


def in_threads(work: Callable[[int, int], object], count: int) -> None:
    """Call `work(first, stop)` on runs that cover `range(count)`, in NUMBA_NUM_THREADS threads."""

    def run(first: int) -> None:
        work(first, min(first + ROWS_PER_TASK, count))

    with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as pool:
        list(pool.map(run, range(0, count, ROWS_PER_TASK)))
