"""One hundred plant species, sixteen leaves each, described by margin, shape and texture."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mlc.datasets.store import fetch
from mlc.formats.readers.matlab import variables
from mlc.types import Multilayer

VIEWS = {"margin": "Mar", "shape": "Sha", "texture": "Tex"}


def leaves100(progress: bool, build: Callable[..., Multilayer]) -> Multilayer:
    """The file that most papers use, in which the shape view belongs to other species."""
    file = variables(fetch("leaves100", progress)["100leaves.mat"])
    views = {name: X.T for name, X in zip(VIEWS, file["data"], strict=True)}
    note = "as commonly distributed: the shape view is out of line; leaves100_uci is aligned"
    return build(views, labels=file["truelabel"][0] - 1, notes=[note])


def leaves100_uci(progress: bool, build: Callable[..., Multilayer]) -> Multilayer:
    """The original tables, matched by species and by position within the species."""
    paths, tables = fetch("leaves100_uci", progress), {}
    for name, short in VIEWS.items():
        table = pd.read_csv(paths[f"data_{short}_64.txt"], header=None, index_col=0)
        # Counted from the end, so that the one missing texture is its species' first.
        tables[name] = table.set_index(table.groupby(level=0).cumcount(False), append=True)
    leaves = tables["margin"].index
    views = {name: np.asarray(table.reindex(leaves)) for name, table in tables.items()}
    note = "one leaf of Acer Campestre has no texture; taken to be the first"
    return build(views, labels=leaves.get_level_values(0), notes=[note])
