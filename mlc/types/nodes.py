"""What `Multilayer` and `Star` share: named matrices, node ids, labels and node selection."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.arrays import Array
from mlc.base.errors import InputError


def as_named(matrices: Any, kind: str) -> dict[str, Any]:
    """A dict of matrices from a dict, a sequence or a single matrix."""
    if isinstance(matrices, Mapping):
        named = {str(name): matrix for name, matrix in matrices.items()}
        if len(named) < len(matrices):
            raise InputError(f"Two of the {kind} names {list(matrices)} read alike; rename one.")
    elif sp.issparse(matrices) or getattr(matrices, "ndim", None) == 2:
        named = {"0": matrices}
    elif np.iterable(matrices) and not isinstance(matrices, str):
        named = {str(i): matrix for i, matrix in enumerate(matrices)}
    else:
        raise InputError(
            f"Expected a list or dict with one matrix a {kind}, not {type(matrices).__name__}; "
            "to open a file, use mlc.read."
        )
    if not named:
        raise InputError(f"There is no {kind}; pass at least one matrix.")
    return named


def as_ids(ids: Any, n: int, what: str = "nodes") -> pd.Index:
    """An index of `n` distinct ids; 0 … n − 1 if none are given."""
    index = pd.RangeIndex(n) if ids is None else pd.Index(ids, tupleize_cols=False)
    if len(index) != n:
        raise InputError(f"{what} has {len(index)} ids for {n} nodes; pass one id a node.")
    if not index.is_unique:
        twice = index[index.duplicated()].tolist()[0]
        raise InputError(f"{what} has the id {twice!r} more than once; make the ids distinct.")
    return index


def as_labels(labels: Any, n: int | None = None) -> Array:
    """Integer class labels, with −1 for unknown (given as −1, None or NaN).

    Whole numbers are kept; other values are numbered in order of appearance.
    """
    values = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1 or n not in (None, len(values)):
        raise InputError(f"labels has shape {values.shape}; pass one label for each of {n} nodes.")
    series = pd.Series(values).infer_objects()
    if series.dtype.kind in "iufb":
        known = series.dropna().astype(float)
        if ((known % 1 == 0) & (known >= -1)).all():
            return series.fillna(-1).to_numpy(dtype=np.int64, copy=True)
    return pd.factorize(series.mask(series == -1))[0].astype(np.int64)


def as_positions(indices: Any, n: int) -> Array:
    """Node positions from integer indices or a boolean mask."""
    try:
        return np.arange(n)[np.asarray(indices)].reshape(-1)
    except IndexError as error:
        raise InputError(f"take needs positions or a mask among {n} nodes: {error}.") from None
