"""Feature views: telling counts from measurements, scaling each kind, and its k-NN layer."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler

from mlc.base.arrays import Array, Matrix, Sparse, as_csr, as_matrix, dense
from mlc.base.errors import InputError
from mlc.base.graphs import knn_graph

COUNT_DENSITY = 0.3


def is_counts(X: Matrix) -> bool:
    """Whether a view looks like word counts: non-negative and mostly zero, however it is stored."""
    values = X.data if sp.issparse(X) else X
    filled = np.count_nonzero(values) / max(X.shape[0] * X.shape[1], 1)
    return bool(filled <= COUNT_DENSITY and (values >= 0).all())


def as_view(matrix: Any, what: str) -> tuple[Matrix, Array]:
    """Check a view; return it without NaN, and the mask of the nodes that it describes.

    A row of NaN, or an empty row of counts, means that the node is absent from the view.
    NaN rows are filled with zeros in counts and with the column means in measurements.
    """
    X = as_matrix(matrix, what)
    if X.shape[1] == 0:
        raise InputError(f"{what} has no columns; pass a matrix with one row a node.")
    if sp.issparse(X):
        absent = np.zeros(X.shape[0], dtype=bool)
        bad = X.tocoo().row[~np.isfinite(X.data)]
    else:
        absent = np.isnan(X).all(axis=1)
        bad = np.flatnonzero(~np.isfinite(X).all(axis=1) & ~absent)
    if bad.size:
        raise InputError(
            f"{what} has a NaN or infinite value in row {bad[0]}; fill it in, or set the whole "
            "row of a dense view to NaN to mark the node as absent from it."
        )
    if absent.any():
        known = X[~absent]
        X[absent] = 0 if is_counts(known) else known.mean(axis=0)
    return X, (X.sum(axis=1) > 0 if is_counts(X) else ~absent)


def rescale(X: Matrix) -> Matrix:
    """TF-IDF rows of unit length for counts; z-scored columns for measurements."""
    if is_counts(X):
        return as_csr(TfidfTransformer().fit_transform(sp.csr_array(X)))
    if sp.issparse(X) and X.nnz <= COUNT_DENSITY * X.shape[0] * X.shape[1]:
        return StandardScaler(with_mean=False).fit_transform(X)  # distances ignore the centring
    return StandardScaler().fit_transform(dense(X))


def view_graph(X: Matrix, present: Array, n_neighbors: int, *, scale: bool, weight: str) -> Sparse:
    """The k-NN layer of one view, among the nodes that are present in it."""
    n, rows = X.shape[0], np.flatnonzero(present)
    X = X[rows]
    if rows.size < 2 or not dense(X.max(axis=0) - X.min(axis=0)).any():
        return sp.csr_array((n, n))  # a constant view says nothing about who is near whom
    metric = "cosine" if scale and is_counts(X) else "euclidean"
    W = knn_graph(rescale(X) if scale else X, n_neighbors, weight=weight, metric=metric).tocoo()
    return sp.csr_array((W.data, (rows[W.row], rows[W.col])), (n, n))
