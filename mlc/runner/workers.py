"""Where cells run: on local processes, or on a Dask cluster. Both yield outcomes as they come."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import joblib
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from mlc.base.errors import InputError
from mlc.contract import Data
from mlc.runner import keys
from mlc.runner.cell import failure
from mlc.runner.recipe import Recipe

#: A row, its outcome, and the key of the code that the worker ran.
Finished: TypeAlias = tuple[int, dict[str, Any], str]

#: Set in a worker's environment, this also holds for the libraries that a method loads late.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ["OMP", "OPENBLAS", "MKL", "NUMBA"]}
IDLE_SECONDS = 300  # a worker waits this long for the next grid, as starting one takes seconds
_IDLE: list[ProcessPoolExecutor] = []


class Cell(NamedTuple):
    """One run, and the row of the grid that waits for it."""

    row: int
    data: Data
    recipe: Recipe
    seed: int


def work(batch: list[Cell]) -> list[Finished]:
    """Run the cells here, one after another."""
    return [(cell.row, cell.recipe(cell.data, cell.seed), keys.LOADED_CODE) for cell in batch]


def on_cores(batches: Sequence[list[Cell]], n_jobs: int) -> Iterator[Finished]:
    """Run each batch in one of `n_jobs` processes.

    Each process is a pool of its own, because the death of one fails all that its pool holds.
    """
    waiting = deque(batches)
    running: dict[Future[list[Finished]], tuple[ProcessPoolExecutor, Cell, list[Cell]]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < joblib.effective_n_jobs(n_jobs):
                cell, *rest = waiting.popleft()
                worker = _idle_worker()
                running[worker.submit(work, [cell])] = worker, cell, rest
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            worker, cell, rest = running.pop(future)
            waiting.extendleft([rest] if rest else [])  # it goes to the worker that is now idle
            _IDLE.append(worker)
            yield from _outcomes(future, [cell])
    finally:
        for worker, _, _ in running.values():
            worker.shutdown(kill_workers=True)


def on_cluster(batches: Sequence[list[Cell]], address: str) -> Iterator[Finished]:
    """Run each batch on a worker of the Dask scheduler at `address`."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError('A scheduler needs Dask; in the clone, pip install ".[dask]".') from None
    with Client(address) as client:
        # Data travels with each task: scattered data would be lost with a dying worker.
        tasks = {client.submit(work, batch, pure=False): batch for batch in batches}
        for future in as_completed(tasks):
            yield from _outcomes(future, tasks[future])


def _outcomes(future: Future[list[Finished]], batch: list[Cell]) -> list[Finished]:
    if error := future.exception():  # its worker died
        return [(cell.row, failure(error), "") for cell in batch]
    return future.result()


def _idle_worker() -> ProcessPoolExecutor:
    """The one that worked last, unless it has died."""
    while _IDLE:
        with suppress(BrokenExecutor):
            _IDLE[-1].submit(int).result()
            return _IDLE.pop()
        _IDLE.pop()
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env=ONE_THREAD, initializer=_stay_alive)


def _stay_alive() -> None:
    """loky would take the memory of torch, or of a shared step, for a leak, and end the worker."""
    process_executor._USE_PSUTIL = False
