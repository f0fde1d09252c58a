"""Data sets from a list of names and files, as a reader writes it in a parameter."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mlc import datasets
from mlc.base.errors import InputError
from mlc.contract import Data
from mlc.formats import read
from mlc.runner.summary import as_list


def load_sets(
    entries: Iterable[Any] | Mapping[str, Any], preset: str | None = None
) -> dict[str, Data]:
    """Data by title, for `run_grid`.

    An entry is a name in `mlc.datasets.NAMES`, loaded with `preset`; a file or folder; or a dict
    of `mlc.read`'s arguments, such as `{"source": "edges.csv", "labels": "classes.csv"}`. There
    the files are called `source` or, to leave that word to an edge table's column, `data`, and
    `name` sets the title. A dict from titles to entries is taken too.

    >>> load_sets(["mfeat"])
    {'mfeat': Multilayer(2000 nodes, 6 layers, 649 features)}
    """
    sets: dict[str, Data] = {}
    for entry in as_list(entries):
        if isinstance(entry, Mapping) and not {"source", "data"} & set(entry):
            found = {str(title): _load(value, preset)[1] for title, value in entry.items()}
        else:
            found = dict([_load(entry, preset)])
        if twice := set(found) & set(sets):
            raise InputError(
                f"Two data sets are called {min(twice)!r}; give one a title, as in "
                "{source: edges.csv, name: other}."
            )
        sets |= found
    if not sets:
        raise InputError("datasets is empty; name a set or a file.")
    return sets


def _load(entry: Any, preset: str | None) -> tuple[str, Data]:
    arguments = dict(entry) if isinstance(entry, Mapping) else {"source": entry}
    source = arguments.pop("data" if "data" in arguments else "source", None)
    title = str(arguments.pop("name", None) or _title(source))
    if isinstance(source, str) and source in datasets.NAMES:
        if unknown := set(arguments) - {"preset", "centre"}:
            raise InputError(f"{source} is a set of the catalogue, and takes no {min(unknown)!r}.")
        return title, datasets.load(source, progress=False, **{"preset": preset, **arguments})
    if source is None or isinstance(source, str) and not Path(source).expanduser().exists():
        raise InputError(
            f"The data set {entry!r} is not a file in {Path.cwd()}, nor one of "
            f"{', '.join(datasets.NAMES)}. With options, write {{source: edges.csv, labels: …}}."
        )
    return title, read(source, **arguments)


def _title(source: Any) -> str:
    if isinstance(source, list | tuple):
        return " + ".join(map(_title, source))
    return os.fspath(source) if isinstance(source, str | os.PathLike) else type(source).__name__
