"""A file of pairs of nodes, such as those known to share a cluster."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.advice import listed
from mlc.base.errors import InputError
from mlc.base.spreadsheets import guarded
from mlc.formats.options import Options
from mlc.formats.tables.files import load_tables
from mlc.formats.tables.header import numbered, under
from mlc.types.ids import keys


def read_pairs(path: Path, nodes: pd.Index, options: Options) -> list[tuple[Any, Any]]:
    """The rows of a two-column table, as ids in `nodes`. A first row without a node is a header."""
    table, *_ = load_tables(path, options).values()
    places = {key: k for k, key in enumerate(keys(nodes, options.ignore_case))}
    places = {guarded(key): k for key, k in places.items()} | places
    first = next((i for i in range(len(table)) if sum(map(bool, table.row(i))) > 1), 0)
    if not table.names:
        headed = places.keys().isdisjoint(keys(table.row(first), options.ignore_case))
        table = under(table, first) if headed else numbered(table)
    if len(table.names) != 2:
        raise InputError(f"{path} has {len(table.names)} columns; give it two, one pair a row.")
    codes, ids = table.encoded(0, 1)
    ends = np.array([places.get(key, -1) for key in keys(ids, options.ignore_case)])[codes]
    if (ends < 0).any():
        i, c = np.argwhere(ends.T < 0)[0]
        table.fail(i, f"{listed([ids[codes[c, i]]])} is no node of the network; correct it.")
    return list(zip(nodes[ends[0]].tolist(), nodes[ends[1]].tolist(), strict=True))
