"""How many threads the numerical libraries use, and how work is shared out among them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

import joblib
import scipy.linalg  # noqa: F401  # loads its BLAS before the search for libraries
import sklearn  # noqa: F401  # and this its OpenMP
from threadpoolctl import ThreadpoolController

from mlc.base.progress import progress_bar

BLOCK_ENTRIES = 500_000  # of a temporary array, which then stays in the cache
BLOCK_ROWS = 64  # at least, or products are slow
LANES, LANE_ENTRIES = 2, 1_000_000  # fewer are done before a thread has paid for itself

_POOLS = ThreadpoolController()  # finding the libraries is slow, so it is done once


def n_threads() -> int:
    """As many as OpenMP allows, so that `OMP_NUM_THREADS` and the limits of joblib hold."""
    allowed = [pool["num_threads"] for pool in _POOLS.select(user_api="openmp").info()]
    return min([joblib.cpu_count(), *allowed])


def one_thread(when: bool, api: str | None = None) -> AbstractContextManager[Any]:
    """A block in which "blas", "openmp" or both use one thread, if `when` is true.

    Small jobs gain nothing from more, and idle threads spin against those that have work.
    """
    return _POOLS.limit(limits=1 if when else None, user_api=api)


def in_threads(function: Callable[[Any], Any], items: Sequence[Any], name: str = "") -> list[Any]:
    """`function` of each item, in order; under a progress bar, if the work has a `name`.

    Calls that share the cores have one thread of BLAS each, so that no digit depends on how many
    run at once.
    """
    if len(items) == 1 and not name:
        return [function(items[0])]
    with one_thread(True, "blas"), ThreadPoolExecutor(n_threads()) as pool:
        results = pool.map(function, items)
        return list(progress_bar(results, name, total=len(items)) if name else results)


def lanes(count: int, entries: int) -> list[slice]:
    """Equal runs of `count` items, for threads to share; one run, if they hold few `entries`.

    The runs do not depend on the machine, so neither does what is computed from them.

    >>> lanes(5, 100), lanes(5, 10**7)
    ([slice(0, 5, None)], [slice(0, 2, None), slice(2, 5, None)])
    """
    parts = LANES if entries > LANE_ENTRIES else 1
    return [slice(count * lane // parts, count * (lane + 1) // parts) for lane in range(parts)]


def row_blocks(n: int, width: int) -> list[slice]:
    """Runs of n rows, short enough that an array of that width for one run stays small."""
    step = max(BLOCK_ENTRIES // max(width, 1), BLOCK_ROWS)
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]
