"""Square matrices: whether one is a graph, a table of features or of distances, and its ids."""

import os
import re

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.neighbors import kneighbors_graph

from mlc.base.advice import listed
from mlc.base.arrays import Array, Matrix, as_matrix
from mlc.base.errors import InputError
from mlc.base.graphs import default_neighbours
from mlc.formats.assemble.network import Edges, positions
from mlc.formats.options import Options
from mlc.formats.questions import KINDS, Question
from mlc.formats.tables.decimals import as_numbers, hold_numbers
from mlc.formats.tables.header import is_counting
from mlc.formats.tables.table import Table
from mlc.types.ids import as_ids, is_numbering, keys, plain, sorted_order

#: Distances are suspected by this many nodes.
SAMPLE_NODES = 150


def is_graph_like(X: Array) -> bool:
    """Whether a dense square matrix is symmetric, or has an empty diagonal."""
    return not np.nan_to_num(X.diagonal()).any() or np.allclose(X, X.T, equal_nan=True)


def as_layer(ids: pd.Index, W: Matrix, what: str, options: Options) -> Edges:
    """A square matrix as a layer: as it is, or for distances by its nearest neighbours."""
    options.take("axis", "rows")
    if options.take("kind") is None and not sp.issparse(W) and may_be_distances(W):
        raise Question(
            f"{what} is full, with an empty diagonal, as distances are.",
            {"distances": {"kind": "distances"}, "weights": {"kind": "graph"}},
        )
    sound = W.dtype.kind in "biuf" and W.dtype.isnative and W.dtype != np.float16
    links = sp.coo_array(W if sound else as_matrix(W, what))  # not copied while it is dense
    if (bad := np.flatnonzero(~(links.data >= 0) | np.isinf(links.data))).size:
        ends = listed(ids[[links.row[bad[0]], links.col[bad[0]]]])
        raise InputError(
            f"{what} has the weight {links.data[bad[0]]:g} between {ends}; none may be negative, "
            "NaN or infinite, so correct it, or pass ",
            {"kind": "features"},
            " if it is no graph.",
        )
    if options.kind == "distances" and not sp.issparse(W):  # sparse ones are of neighbours alone
        k = min(options.take("n_neighbors") or default_neighbours(len(ids)), len(ids) - 1)
        order = sorted_order(ids)  # ties go by id
        D = np.maximum(W, W.T)[np.ix_(order, order)].astype(float)  # one triangle may be empty
        near = sp.coo_array(kneighbors_graph(D, k, metric="precomputed"))
        links = sp.coo_array((near.data, (order[near.row], order[near.col])), W.shape)
    weights = (
        links.data > 0
        if options.kind == "distances" or options.take("weight", False)
        else links.data
    )
    return Edges(as_ids(ids, what=what), links.row, links.col, weights, slice(None))


def may_be_distances(W: Array) -> bool:
    """Whether a matrix is full but for its diagonal, and its root obeys the triangle inequality.

    The diagonal may be off zero by rounding, as that of 1 − correlation is.

    >>> x = np.array([0.0, 1, 2, 3, 10, 11, 12, 13])
    >>> may_be_distances(D := abs(x - x[:, None])), may_be_distances(np.exp(-D) - np.eye(8))
    (True, False)
    """
    step = len(W) // SAMPLE_NODES + 1
    D = np.nan_to_num(np.abs(W[::step, ::step]).astype(float), posinf=0)
    root, n = np.sqrt(np.maximum(D, D.T)), len(D)  # one triangle may be empty
    full = (
        np.count_nonzero(root) >= 0.9 * n * (n - 1) and root.diagonal().max() <= root.max() / 1000
    )
    detours = root > 1.1 * (root[:, :, None] + root[None]).min(axis=1)
    return bool(full and n > 3 and len(np.unique(root)) > 2 and detours.mean() <= 0.01)


def as_adjacency(table: Table, options: Options) -> Edges | None:
    """A table as a layer, if its rows and columns have the same ids, or one axis has no names."""
    n, width, start = len(table), len(table.names), len(table.names) - len(table)
    named = table.headed or options.id_column is False or not hold_numbers(table, [0])[0]
    if (
        options.take("kind", "features")
        or options.star
        or not (named and 1 < n < 2 * width < 4 * n + 2)
    ):
        return None
    columns = _matching(table)
    square = start in (0, 1) and all(hold_numbers(table, range(start, width), least=1))
    if not (columns or square):
        return None
    W = as_numbers(table, columns or range(start, width), options.decimal)
    if (ids := table.encoded(0)[1] if columns else _one_axis(table, W, options)) is None:
        return None
    gaps = np.isnan(W) & (not table.typed)
    table.note("empty cells read as no edge", gaps.sum())
    options.take("id_column", *([1, "1", table.names[0]] if start else [False]))
    return as_layer(ids, np.where(gaps, 0, W), os.path.basename(table.origin), options)


def _one_axis(table: Table, W: Array, options: Options) -> pd.Index | None:
    """The ids of a square table of numbers whose axes do not match, unless it holds features."""
    start = len(table.names) - len(table)
    names = pd.Index(list(table.frame.columns if table.typed else table.names)[start:])
    rows = table.cells(0).to_pylist() if start else []
    numbered = is_counting(rows, 0) or is_counting(rows, 1)
    unnamed = not table.headed or is_numbering(re.sub("^[VX]", "", str(name)) for name in names)
    bare = table.typed and isinstance(table.frame.columns, pd.RangeIndex)  # no names on either axis
    if options.kind is None and not (
        len(W) > 2 and (numbered or unnamed) and not bare and is_graph_like(W)
    ):
        sparse = numbered and 2 * np.count_nonzero(W) < W.size
        if len(W) > 2 and (sparse or numbered and unnamed or np.allclose(W, W.T)):
            table.ask("is this square table a graph or features?", KINDS)
        return None
    if start and (not numbered or not table.headed or unnamed and not str(names[0]).isdecimal()):
        return table.encoded(0)[1]
    return names if table.headed else positions(len(W), 1)


def _as_in_r(name: str) -> str:
    """What is left of a name after R's read.csv, which makes "7 up" into "X7.up"."""
    return re.sub(r"^x(?=\d)", "", plain(name))


def _matching(table: Table) -> list[int]:
    """For each row, the column of the same id; none if the columns are mostly no ids of rows."""
    rows, columns = table.cells(0).to_pylist(), table.names[1:]
    for spell in (str, str.casefold, _as_in_r):
        a, b = keys(map(spell, rows)), keys(map(spell, columns))
        if table.headed and a.is_unique and b.is_unique and set(a) == set(b):
            return (b.get_indexer(a) + 1).tolist()
    numbered = is_numbering(columns) and (columns[0] == "0" or len(rows) == len(columns))
    if 2 * len(a.intersection(b)) > max(len(a), len(b)) and table.headed and not numbered:
        odd = [*np.array(rows)[~a.isin(b)], *np.array(columns)[~b.isin(a) | b.duplicated()]]
        table.ask(
            f"this looks like an adjacency matrix, but has {listed(odd)} on one axis only; give "
            "its rows and columns the same ids.",
            {"features": KINDS["features"]},
        )
    return []
