"""A file of pairs of nodes, such as those known to share a cluster."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.errors import InputError
from mlc.formats.delimited import read_delimited
from mlc.formats.ids import keys
from mlc.formats.options import Options
from mlc.formats.table import listed
from mlc.formats.workbook import read_workbook


def read_pairs(path: Path, nodes: pd.Index, options: Options) -> list[tuple[Any, Any]]:
    """The rows of a two-column table, as ids in `nodes`. Rows above the first node are headings."""
    options = replace(options, sep=None, sheet=None)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        table = next(iter(read_workbook(path, options).values()))
    else:
        table = read_delimited(path, options)
    known = keys(nodes, options.ignore_case)
    rows = enumerate(table.head())
    first = next((i for i, row in rows if keys(row, options.ignore_case).isin(known).any()), 0)
    table = table.under(first - 1) if first else table.numbered()
    if len(table.names) != 2:
        raise InputError(f"{path} has {len(table.names)} columns; give it two, one pair a row.")
    codes, ids = table.encoded(0, 1)
    ends = known.get_indexer(keys(ids, options.ignore_case))[codes]
    if (ends < 0).any():
        i, c = np.argwhere(ends.T < 0)[0]
        table.fail(i, f"{listed([ids[codes[c, i]]])} is no node of the network; correct it.")
    return list(zip(nodes[ends[0]].tolist(), nodes[ends[1]].tolist(), strict=True))
