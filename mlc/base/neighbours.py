"""Nearest neighbours of every row of a matrix."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from mlc.base.arrays import Array, Matrix
from mlc.base.errors import check_count, warn


def nearest(
    X: Matrix, n_neighbors: int, *, metric: str = "euclidean", seed: int = 0
) -> tuple[Array, Array]:
    """Distances to, and indices of, the nearest other rows: two N × k arrays, nearest first."""
    n = X.shape[0]
    k = check_count("n_neighbors", n_neighbors)
    if k >= n:
        warn(f"n_neighbors={k} needs more than {n} nodes; using {max(n - 1, 0)}.")
        k = n - 1
    if k < 1:
        return np.zeros((n, 0)), np.zeros((n, 0), dtype=int)
    return NearestNeighbors(n_neighbors=k, metric=metric).fit(X).kneighbors()
