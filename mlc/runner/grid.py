"""Run data set × method × parameters × seed, cached, on local cores or a Dask cluster."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from sklearn.model_selection import ParameterGrid
from tqdm.auto import tqdm

from mlc.base.errors import InputError, check_choice
from mlc.base.files import write_text
from mlc.contract import Data, Method
from mlc.dispatch import METHODS
from mlc.runner.cell import run_cell
from mlc.runner.keys import code_key

RESULTS = ["purity", "nmi", "ari", "accuracy", "clusters", "seconds", "warning", "error"]


def run_grid(
    datasets: Mapping[str, Data],
    methods: Sequence[str] | Mapping[str, Any],
    parameters: Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]] | None = None,
    seeds: Iterable[int] = (0, 1, 2),
    *,
    cache: str | os.PathLike[str] | None = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """One row a cell, with its scores and seconds, or the `error` that stopped it.

    Each seed shuffles the nodes and seeds the method, which never sees the labels. K is the number
    of true classes unless an option `n_clusters` says otherwise.

    Parameters
    ----------
    datasets : labelled data by name.
    methods : names in `METHODS`; or a dict from row title to a name, a function with a method's
        signature, or a pair of either and its options.
    parameters : for each option, the values to try; or a list of such grids.
    cache : the folder where finished cells wait, keyed by data, options, seed and code; by
        default `MLC_CACHE`, and no cache without it. Functions from outside mlc are not cached.
    n_jobs : local processes, each on one thread; −1 is one a core.
    scheduler : the address of a Dask scheduler to use instead; by default `MLC_SCHEDULER`.

    >>> from mlc.datasets import planted
    >>> run_grid({"easy": planted(60, 2, inside=[0.9])}, ["spectral"], n_jobs=1)["nmi"].tolist()
    [1.0, 1.0, 1.0]
    """
    folder = cache or os.environ.get("MLC_CACHE")
    titled = methods if isinstance(methods, Mapping) else {name: name for name in methods}
    variants = {title: _variant(spec) for title, spec in titled.items()}
    code = {title: code_key(function) for title, (function, _) in variants.items()}
    data_keys = {name: _data_key(data) for name, data in datasets.items()}
    seeds = [int(seed) for seed in seeds]
    rows: list[dict[str, Any]] = []
    jobs, files = {}, {}
    for name, title, point, seed in product(
        datasets, variants, ParameterGrid(parameters or {}), seeds
    ):
        function, options = variants[title][0], variants[title][1] | point
        row = {"dataset": name, "method": title, **point, "seed": seed}
        plain = not any(callable(value) for value in options.values())
        if folder and code[title] and plain:
            key = joblib.hash([data_keys[name], code[title], options, seed])
            files[len(rows)] = file = Path(folder, f"{key}.json")
            if file.exists():
                row |= json.loads(file.read_text(encoding="utf-8"))
        if "error" not in row:
            jobs[len(rows)] = (datasets[name], function, options, seed)
        rows.append(row)
    scheduler = scheduler or os.environ.get("MLC_SCHEDULER")
    finished = _on_cluster(jobs, scheduler) if scheduler else _on_cores(jobs, n_jobs)
    for i, outcome in tqdm(finished, total=len(jobs), disable=not progress):
        rows[i] |= outcome
        if i in files and not outcome["error"]:
            write_text(files[i], json.dumps(outcome))
    table = pd.DataFrame(rows)
    varied = [c for c in table if c not in ("dataset", "method", "seed", *RESULTS)]
    table = table.reindex(columns=["dataset", "method", *varied, "seed", *RESULTS])
    table.attrs["seeds"] = seeds
    return table


def _variant(spec: Any) -> tuple[Method, dict[str, Any]]:
    function, options = spec if isinstance(spec, tuple) else (spec, {})
    if not callable(function):
        check_choice("method", function, METHODS)
        function = METHODS[function]
    return function, dict(options)


def _data_key(data: Data) -> str:
    """A hash of the contents, blind to the caches that SciPy and pandas keep on their objects."""

    def contents(value: Any) -> Any:
        if isinstance(value, dict):
            return [(key, contents(item)) for key, item in value.items()]
        if isinstance(value, list):
            return [contents(item) for item in value]
        if hasattr(value, "indptr"):
            return [value.shape, value.data, value.indices, value.indptr]
        return value.tolist() if isinstance(value, pd.Index) else value

    return joblib.hash(contents(vars(data)))


def _numbered_cell(i: int, job: tuple[Any, ...]) -> tuple[int, dict[str, Any]]:
    return i, run_cell(*job)


def _on_cores(jobs: dict[int, Any], n_jobs: int) -> Iterator[tuple[int, dict[str, Any]]]:
    if jobs:
        # One thread a worker, also for the libraries that a method loads late.
        with joblib.parallel_config("loky", inner_max_num_threads=1), warnings.catch_warnings():
            # joblib takes a worker that loads torch for a leak, and replaces it; no cell is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None)
            yield from parallel(joblib.delayed(_numbered_cell)(*item) for item in jobs.items())


def _on_cluster(jobs: dict[int, Any], address: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError('A scheduler needs Dask; in the clone, pip install ".[dask]".') from None
    with Client(address) as client:
        # Data travels with each task: scattered data would be lost with a dying worker.
        futures = {client.submit(run_cell, *job, pure=False): i for i, job in jobs.items()}
        for future in as_completed(futures):
            error = future.exception()
            failure = {"warning": "", "error": f"{type(error).__name__}: {error}"}
            yield futures[future], failure if error else future.result()
