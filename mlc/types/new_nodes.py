"""New nodes as users have them, as the views that were clustered."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed
from mlc.base.arrays import Array, Matrix, as_matrix, dense, side_by_side, split_columns
from mlc.base.errors import InputError
from mlc.base.views import is_counts
from mlc.types.features import by_name
from mlc.types.ids import all_ids, as_ids, as_text, indexed, on_nodes
from mlc.types.multilayer import Multilayer

Columns = Mapping[str, list[str] | None]


def new_views(
    new: Any, columns: Columns, widths: Sequence[int], fill: Array | None, every_id: bool
) -> tuple[pd.Index, list[Matrix], Array]:
    """The ids of all the views, or of the first; a matrix for each of `widths`, with its holes
    filled; and the V × N mask of the nodes that lack a view."""
    tables = [indexed(table) for table in _tables(new, columns)]
    if not (given := {f"view {v} of X": X for v, X in enumerate(tables) if X is not None}):
        raise InputError(f"X has no view; pass at least one of {listed(columns)}.")
    ids, first = all_ids(given), next(iter(given.values()))
    ids = ids if ids is None or every_id else ids[: np.shape(first)[0]]
    if len(tables) == len(columns):
        names = list(columns.values())
    elif len(tables) == 1 and columns and all(columns.values()):
        tables = [_with_absent_views(first, columns)]
        names = [[name for part in columns.values() for name in part or []]]
    else:
        names = [None] * len(tables)
    matrices = [_matrix(X, ids, wanted) for X, wanted in zip(tables, names, strict=True)]
    n, *others = {X.shape[0] for X in matrices if X is not None}
    if others:
        raise InputError("The views of X differ in their number of rows; pass one row a node.")
    found = [X.shape[1] for X in matrices if X is not None]
    if len(matrices) != len(widths) and len(found) == len(matrices) and sum(found) == sum(widths):
        matrices = split_columns(side_by_side(matrices), widths)
    if len(matrices) != len(widths) or any(
        X is not None and X.shape[1] != width for X, width in zip(matrices, widths, strict=True)
    ):
        fewer = f" To leave a view out, pass a dict with only some of {listed(columns)}."
        raise InputError(
            f"X has {' + '.join(map(str, found))} columns; pass the {' + '.join(map(str, widths))} "
            f"features that were clustered, in the same order and units.{fewer * (len(widths) > 1)}"
        )
    fills = split_columns(np.full((1, sum(widths)), np.nan if fill is None else fill), widths)
    views, lacking = zip(*map(_filled, matrices, fills, [n] * len(fills)), strict=True)
    return as_ids(new.nodes if isinstance(new, Multilayer) else ids, n), [*views], np.array(lacking)


def _tables(new: Any, columns: Columns) -> list[Any]:
    """The views in the clustered order, with None for those left out; or one table of them all."""
    if isinstance(new, Multilayer):
        new = {name: _view(new, v, columns.get(name)) for v, name in enumerate(new.view_names)}
    if isinstance(new, Mapping):
        new = {str(name): view for name, view in new.items()}
        if set(new) <= set(columns):
            return [new.get(name) for name in columns]
        if len(new) > 1 and set(new) & set(columns):
            raise InputError(
                f"X has the views {listed(new)}; name them as they were clustered: "
                f"{listed(columns)}."
            )
        return list(new.values())
    several = isinstance(new, list | tuple) and new and (new[0] is None or np.ndim(new[0]) == 2)
    return list(new) if several else [new]


def _view(data: Multilayer, v: int, wanted: list[str] | None) -> Any:
    """One view with NaN for its absent nodes. Counts in the clustered order stay sparse."""
    X, names = data.views[v], data.column_names.get(data.view_names[v])
    if names == wanted and is_counts(X):
        return X
    return pd.DataFrame(np.where(data.described[:, [v]], dense(X), np.nan), columns=names)


def _with_absent_views(table: Any, columns: Columns) -> Any:
    """One table of all the views, with empty columns for the views of which it has none."""
    titles = {as_text(title) for title in getattr(table, "columns", [])}
    views = [names or [] for names in columns.values()]
    absent = [names for names in views if not any({c, c.split("=")[0]} & titles for c in names)]
    if not 0 < len(absent) < len(views):
        return table
    return table.reindex(columns=[*table, *(name for names in absent for name in names)])


def _matrix(table: Any, ids: pd.Index | None, names: list[str] | None) -> Matrix | None:
    if isinstance(table, pd.DataFrame):
        table = table if ids is None else on_nodes(table, ids, "a view of X")
        table = by_name(table, names) if names else table
    return None if table is None else as_matrix(table, "X")


def _filled(X: Matrix | None, fill: Array, n: int) -> tuple[Matrix, Array]:
    if X is None:
        return sp.csr_array((n, fill.size)), np.ones(n, dtype=bool)
    lacking: Any = np.zeros(n, dtype=bool)
    if np.isnan(X.data if sp.issparse(X) else X).any():
        holes = np.isnan(X := dense(X))
        X, lacking = np.where(holes, fill, X), holes.all(axis=1)
    if not np.isfinite(X.data if sp.issparse(X) else X).all():
        raise InputError("X has a NaN or infinite value; fill it in or drop its row.")
    return X, lacking
