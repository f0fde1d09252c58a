"""Nearest neighbours of every row of a matrix: exact while that is quick, then approximate."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.spatial import KDTree
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from mlc.base.arrays import Array, Matrix, as_matrix, dense
from mlc.base.errors import InputError, check_choice, check_count, warn
from mlc.base.threads import n_threads, one_thread

TREE_COLUMNS, TREE_ROWS = 10, 2000  # a k-d tree wins up to so many columns, past so many rows
BLOCK_ENTRIES = 1_000_000  # pairs that a thread compares at once
COMMON = 1 / 16  # a sparse column fuller than this multiplies faster as a dense one


def nearest(
    X: Matrix,
    n_neighbors: int,
    *,
    metric: str = "euclidean",
    approximate: bool | None = None,
    seed: int = 0,
) -> tuple[Array, Array]:
    """Distances to, and indices of, the nearest other rows: two N × k arrays, nearest first.

    `metric` is "euclidean" or "cosine". The search is exact unless that would take about half a
    minute longer on one core than PyNNDescent, which is then used; `approximate` overrules this.
    The choice and the result depend on the input and the seed alone, not on the number of threads.
    Equal rows all take the first of their copies as neighbours, which keeps them linked.

    >>> nearest(np.array([[0.0], [1.0], [5.0]]), 1)[1].ravel()
    array([1, 0, 1])
    """
    check_choice("metric", metric, ["euclidean", "cosine"])
    k, X, cosine = check_count("n_neighbors", n_neighbors), as_matrix(X, "X"), metric == "cosine"
    if not np.isfinite(X.data if sp.issparse(X) else X).all():
        raise InputError("X has a NaN or infinite value; fill it in or drop its row.")
    if k >= (n := X.shape[0]):
        warn(f"n_neighbors={k} needs more than {n} nodes; using {max(n - 1, 0)}.")
        k = n - 1
    if k < 1:
        return np.zeros((n, 0)), np.zeros((n, 0), dtype=int)
    unit = 2.0 ** np.frexp(max(X.max(), -X.min()))[1]  # keeps squares in range, and loses no digit
    X /= unit
    if cosine:
        X = normalize(X, copy=False)

    # Beyond its first k + 1 copies a row is nobody's neighbour, and needs no search of its own.
    group = pd.factorize(np.array(_as_bytes(X), dtype=object))[0]
    rank = pd.Series(group).groupby(group).cumcount().to_numpy()
    kept, spare = np.flatnonzero(rank <= k), rank > k
    indices = np.empty((n, k), dtype=np.int64)
    indices[kept] = kept[_search(X[kept], k, cosine, approximate, seed)]
    copies = np.empty((group.max() + 1, k + 1), dtype=np.int64)
    copies[group[kept], rank[kept]] = kept
    indices[spare] = copies[group[spare], :k]

    indices.sort(axis=1)
    distances = np.column_stack([row_norms(X - X[column]) for column in indices.T])
    if cosine:
        empty = row_norms(X) == 0
        distances = np.where(empty[:, None] | empty[indices], 1, (distances**2 / 2).round(12))
    else:
        distances *= unit
    order = distances.argsort(axis=1, kind="stable")
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)


def _as_bytes(X: Matrix) -> list[bytes]:
    if not sp.issparse(X):
        return [row.tobytes() for row in X]
    spans = map(slice, X.indptr, X.indptr[1:])
    return [X.indices[span].tobytes() + X.data[span].tobytes() for span in spans]


def _search(X: Matrix, k: int, cosine: bool, approximate: bool | None, seed: int) -> Array:
    n = X.shape[0]
    if not (approximate or cosine) and X.shape[1] <= TREE_COLUMNS and n > TREE_ROWS:
        found = KDTree(dense(X)).query(dense(X), k + 1, workers=n_threads())[1]
        return _others(found, k)
    if not (cosine or sp.issparse(X)):
        X -= np.median(X[:: 1 + n // 1000], axis=0)  # far from 0, products drown the differences
    if not (_exact_is_slow(X) if approximate is None else approximate):
        return _exact(X, np.arange(n), k, cosine)
    found = _others(_descend(X, k, cosine, seed), k)
    if (short := np.flatnonzero((found < 0).any(axis=1))).size:
        found[short] = _exact(X, short, k, cosine)
    return found


def _others(found: Array, k: int) -> Array:
    """The first k entries of each row i that are not i."""
    own = found == np.arange(len(found))[:, None]
    return np.take_along_axis(found, own.argsort(axis=1, kind="stable")[:, :k], 1)


def _filled(X: Matrix) -> Array:
    """The share of each column that is stored."""
    if not sp.issparse(X):
        return np.ones(X.shape[1])
    return np.bincount(X.indices, minlength=X.shape[1]) / X.shape[0]


def _exact_is_slow(X: Matrix) -> bool:
    """Compare rough costs in nanoseconds: of all pairs of rows, and of the descent."""
    filled = _filled(X)
    pair = 2 + np.where(filled > COMMON, 0.07, 30 * filled**2).sum()
    return pair * X.shape[0] ** 2 > 30e9 + X.size * (15_000 if sp.issparse(X) else 500)


def _exact(X: Matrix, queries: Array, k: int, cosine: bool) -> Array:
    """For each query x, the k rows y with the largest x·y − ½‖y‖², or x·y for the cosine.

    The rows are cut into runs. The best k rows lie in the k runs with the best maxima, so one
    pass over the products does nearly all of the selection.
    """
    n, common, squares = X.shape[0], _filled(X) > COMMON, row_norms(X, squared=True)
    width = max(int(np.sqrt(n / k)), 1)
    runs = -(-n // width)
    left = np.column_stack([dense(X[:, common]), np.ones(n)])
    right = np.zeros((runs * width, left.shape[1]))
    right[:n] = left
    right[:n, -1], right[n:, -1] = 0 if cosine else -squares / 2, -1e300
    rare = sp.csr_array(X[:, ~common])
    rare_columns = rare.T.tocsr()

    def search(rows: Array, room: Array) -> Array:
        S, each = np.matmul(left[rows], right.T, room[: len(rows)]), np.arange(len(rows))[:, None]
        if rare.nnz:
            P = rare[rows] @ rare_columns
            starts = np.repeat(each.ravel() * S.shape[1], np.diff(P.indptr))
            np.add.at(S.ravel(), starts + P.indices, P.data)
        S[each, rows[:, None]] = -1e300
        S, size = S.reshape(len(rows), runs, width), squares[rows, None]
        best = _largest(S.max(axis=2), min(k, runs), size)
        run, place = np.divmod(_largest(S[each, best].reshape(len(rows), -1), k, size), width)
        return best[each, run] * width + place

    def work(thread: int) -> None:
        room = np.empty((step, len(right)))  # fresh memory for each block would double the time
        for start in range(thread * step, len(queries), threads * step):
            found[start : start + step] = search(queries[start : start + step], room)

    found = np.empty((len(queries), k), dtype=np.int64)
    step, threads = min(max(BLOCK_ENTRIES // n, 64), n), n_threads()
    with ThreadPoolExecutor(threads) as pool, one_thread(True, "blas"):
        list(pool.map(work, range(threads)))
    return found


def _largest(S: Array, k: int, size: Array) -> Array:
    """The places of each row's k largest entries, ascending; ties to rounding go by place."""
    kth = np.partition(S, -k, axis=1)[:, [-k]]
    slack = 1e-14 * (size + abs(kth))
    standing = (kth + slack >= S).astype(np.int8) + (kth - slack > S)
    return np.sort(standing.argsort(axis=1, kind="stable")[:, :k], axis=1)


def _descend(X: Matrix, k: int, cosine: bool, seed: int) -> Array:
    """Candidates by nearest-neighbour descent, on one thread: its draws depend on their number."""
    if sys.platform == "darwin":  # there, Numba's OpenMP and torch's can crash each other
        os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")
    from pynndescent import NNDescent

    points = sp.csr_matrix(X, dtype=np.float32) if sp.issparse(X) else X.astype(np.float32)
    metric, kept = (
        "cosine" if cosine else "euclidean",
        min(k + (5 if sp.issparse(X) else 10), X.shape[0]),
    )
    index = NNDescent(points, metric, n_neighbors=kept, random_state=seed, n_jobs=1)
    return index.neighbor_graph[0]
