"""Run data set × method × parameters × seed, cached, on local cores or a Dask cluster."""

import json
import numbers
import os
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from sklearn.model_selection import ParameterGrid

from mlc.base.errors import InputError, check_count
from mlc.base.files import write_text
from mlc.base.progress import progress_bar
from mlc.base.sharing import KEPT, content_key
from mlc.contract import Data
from mlc.dispatch import AnyMethod, find, titled
from mlc.plain import name_of
from mlc.runner import keys
from mlc.runner.cell import RESULTS, Measure, run_cell
from mlc.runner.recipe import Recipe
from mlc.runner.workers import Cell, Finished, on_cluster, on_cores, work


def run_grid(
    datasets: Mapping[str, Data],
    methods: Sequence[AnyMethod] | Mapping[str, Any],
    parameters: Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]] | None = None,
    seeds: Iterable[int] | int = (0, 1, 2),
    *,
    measure: Measure | None = None,
    share: bool = False,
    cache: str | os.PathLike[str] | None = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """One row a cell, with its scores, CPU seconds, `status`, `warning`, `error` and `options`.

    Each seed shuffles the nodes and seeds the method, which never sees the classes. K is the
    number of classes unless an option `n_clusters` says otherwise. On a set without classes it is
    the number that "auto" chooses, and the only score is `modularity`.

    The status is "ok", "collapsed" (nearly all nodes are in one cluster), "unconverged", "refused"
    (the method cannot take this set or these options) or "failed" (it crashed).

    Parameters
    ----------
    datasets : data by name; see `load_sets`.
    methods : a list of what `mlc.cluster` takes: names, functions or "module:function". Or a dict
        from row title to one of these, or to a pair of it and its options.
    parameters : for each option, the values to try; or a list of such grids.
    seeds : the seeds, or how many.
    measure : a function of the shuffled data and the `Clustering`; the dict that it returns gives
        further columns.
    share : whether all seeds see the nodes in one shuffled order, so that a costly step which
        takes no seed, such as the dense merge, is computed once for the runs that follow each
        other. Each of them still counts its seconds.
    cache : the folder where finished cells wait, keyed by data, options, seed and code; by
        default `MLC_CACHE`, and no cache without it. Your own functions must be `cacheable`.
    n_jobs : worker processes, each on one thread; −1 is one a core. With 1 there is no worker, so
        a method that kills its process ends the grid.
    scheduler : the address of a Dask scheduler to use instead; by default `MLC_SCHEDULER`.

    >>> from mlc.datasets import planted
    >>> run_grid({"easy": planted(60, 2, inside=[0.9])}, ["spectral"], n_jobs=1)["nmi"].tolist()
    [1.0, 1.0, 1.0]
    """
    if not (isinstance(datasets, Mapping) and all(isinstance(d, Data) for d in datasets.values())):
        raise InputError(
            "datasets is a dict from title to Multilayer or Star; mlc.runner.load_sets makes one "
            "from names and files."
        )
    points, seeds = _points(parameters), as_seeds(seeds)
    variants = []
    for (title, spec), point in product(titled(methods).items(), points):
        method, options = as_pair(spec)
        shown = {k: v if isinstance(v, Hashable) else str(v) for k, v in point.items()}
        about = {"method": title, **shown, "options": _in_words(options)}
        call = {"method": find(method), "options": {**options, **point}, "measure": measure}
        variants.append((about, Recipe(run_cell, **call, share=share)))
    rows: list[dict[str, Any]] = []
    cells: dict[int, Cell] = {}
    for name, (about, recipe), seed in product(datasets, variants, seeds):
        cells[len(rows)] = Cell(len(rows), datasets[name], recipe, seed)
        rows.append({"dataset": name, **about, "seed": seed})

    files = _cache_files(cells.values(), cache or os.environ.get("MLC_CACHE"))
    for row, file in files.items():
        if file.exists():
            rows[row] |= json.loads(file.read_text(encoding="utf-8"))
            del cells[row]
    finished = _run(cells.values(), share, n_jobs, scheduler or os.environ.get("MLC_SCHEDULER"))
    for row, outcome, code in progress_bar(finished, "runs", total=len(cells), show=progress):
        rows[row] |= outcome
        if row in files and not outcome["error"] and code == keys.LOADED_CODE:
            write_text(files[row], json.dumps(outcome))
    KEPT.clear()

    swept = list(dict.fromkeys(name for point in points for name in point))
    results = [name for name in RESULTS if name != "modularity" or any(name in r for r in rows)]
    table = pd.DataFrame(rows)
    columns = dict.fromkeys(["dataset", "method", *swept, "seed", *results, *table])
    table = table.reindex(columns=list(columns))
    table.attrs.update(seeds=seeds, settings=swept)
    return table


def as_pair(spec: Any) -> tuple[AnyMethod, Mapping[str, Any]]:
    """A method and its options, from a pair of them or from a method alone."""
    if not isinstance(spec, tuple | list):
        return spec, {}
    if len(spec) != 2 or not isinstance(spec[1], Mapping):
        raise InputError(f"{spec!r} is not a method and its options, such as [scml, {{alpha: 1}}].")
    return spec[0], spec[1]


def _in_words(options: Mapping[str, Any]) -> str:
    """Such as "preset=paper, alpha=1". A function or an array is known by its name or its type."""
    plain = numbers.Number | str | list | tuple | None
    words = (f"{k}={v if isinstance(v, plain) else name_of(v)}" for k, v in options.items())
    return ", ".join(words) or "defaults"


def _run(
    cells: Collection[Cell], share: bool, n_jobs: int, scheduler: str | None
) -> Iterator[Finished]:
    """The seeds of one row that share their steps stay together, on one worker."""
    groups = groupby(cells, lambda cell: (cell.data, cell.recipe) if share else cell.row)
    batches = [list(batch) for _, batch in groups]
    if not batches or n_jobs == 1 and not scheduler:
        return (finished for cell in cells for finished in work([cell]))
    for cell in cells:
        _ = cell.recipe.packed  # one that cannot be sent says so now, and in its own words
    return on_cluster(batches, scheduler) if scheduler else on_cores(batches, n_jobs)


def _points(parameters: Any) -> list[dict[str, Any]]:
    try:
        points = list(ParameterGrid(parameters or {}))
    except (TypeError, ValueError) as error:
        raise InputError(f"parameters takes a list of values for each option: {error}") from None
    if any("seed" in point for point in points):
        raise InputError("The seed is not swept as a parameter; pass seeds= instead.")
    return points


def as_seeds(seeds: Any) -> list[int]:
    """The seeds, from themselves or from their number."""
    if not pd.api.types.is_list_like(seeds):
        return list(range(check_count("seeds", seeds)))
    return list(dict.fromkeys(check_count("a seed", seed, 0) for seed in seeds))


def _cache_files(cells: Collection[Cell], folder: str | os.PathLike[str] | None) -> dict[int, Path]:
    """Each cell's file; none without a folder, or if mlc was edited since it was imported."""
    if not folder or keys.code_key() != keys.LOADED_CODE:
        return {}
    sets = {data: content_key(vars(data)) for data in {cell.data for cell in cells}}
    return {
        row: Path(folder, joblib.hash([keys.LOADED_CODE, sets[data], call, seed]) + ".json")
        for row, data, recipe, seed in cells
        if (call := keys.call_key(recipe.keywords))
    }
