"""Nearest neighbours of every row of a matrix: exact while that is quick, then approximate."""

from hashlib import blake2b

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.spatial import KDTree
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from mlc.base.arrays import Array, Matrix, as_matrix, dense
from mlc.base.errors import InputError, check_choice, check_count, warn
from mlc.base.inverted_file import inverted_file_search
from mlc.base.sparse_neighbours import sparse_candidates
from mlc.base.threads import in_threads, n_threads, row_blocks

TREE_COLUMNS, TREE_ROWS = 10, 2000  # a k-d tree wins up to so many columns, past so many rows
EXACT_ROWS = 20_000  # up to here the search is always exact
EXACT_NANOSECONDS = 5e9  # and beyond, while it takes one core no longer than this
FLAT_COLUMNS = 6  # or while a tree keeps up with the approximate search
TALL = 2500  # rows, past which a block of queries gets no shorter, or its product would be slow
COMMON = 1 / 16  # a sparse column fuller than this multiplies faster as a dense one
ROUNDING = 1e-14  # scores closer than this, for their size, are tied
NEVER = -1e30  # the score of a row that may not be chosen


def nearest(
    X: Matrix,
    n_neighbors: int,
    *,
    metric: str = "euclidean",
    approximate: bool | None = None,
    overwrite: bool = False,
    seed: int = 0,
) -> tuple[Array, Array]:
    """Distances to, and indices of, the nearest other rows: two N × k arrays, nearest first.

    `metric` is "euclidean" or "cosine". Past 20,000 rows, a search that would take one core more
    than about five seconds is approximate, and finds about 99% of the neighbours of dense rows and
    97% of those of sparse ones; `approximate` overrules this choice. The choice and the result
    depend on the input and the seed alone, not on the number of threads. Where a row has many
    copies, the seed draws those that serve as neighbours, which keeps them linked and makes none a
    hub. `overwrite` saves a copy of X, which must then be a CSR array or an array of floats;
    single precision is searched twice as fast, but decides near ties by rounding.

    >>> nearest(np.array([[0.0], [1.0], [5.0]]), 1)[1].ravel()
    array([1, 0, 1])
    """
    check_choice("metric", metric, ["euclidean", "cosine"])
    k, cosine = check_count("n_neighbors", n_neighbors), metric == "cosine"
    X = X if overwrite else as_matrix(X, "X")
    values = X.data if sp.issparse(X) else X
    largest = np.maximum(values.max(initial=0), -values.min(initial=0))
    if not np.isfinite(largest):
        raise InputError("X has a NaN or infinite value; fill it in or drop its row.")
    if k >= (n := X.shape[0]):
        warn(f"n_neighbors={k} needs more than {n} nodes; using {max(n - 1, 0)}.")
        k = n - 1
    if k < 1:
        return np.zeros((n, 0)), np.zeros((n, 0), dtype=int)
    unit = 2.0 ** np.frexp(largest)[1]  # keeps squares in range, and loses no digit
    values /= unit
    if cosine:
        X = normalize(X, copy=False)
    elif not sp.issparse(X):
        X -= np.median(X[:: 1 + n // 100], axis=0)  # far from 0, products drown the differences

    # Beyond its first k + 1 copies a row needs no search of its own.
    group = pd.factorize(np.array(_fingerprints(X), dtype=object))[0]
    rank = pd.Series(group).groupby(group).cumcount().to_numpy()
    if rank.max() <= k:
        indices = _search(X, k, cosine, approximate, seed)
    else:
        kept = np.flatnonzero(rank <= k)
        indices = _among_copies(
            kept[_search(X[kept], k, cosine, approximate, seed)], group, rank, seed
        )

    indices.sort(axis=1)
    distances = _distances(X, indices)
    if cosine:
        empty = row_norms(X) == 0
        distances = np.where(empty[:, None] | empty[indices], 1, (distances**2 / 2).round(12))
    else:
        distances *= unit
    order = distances.argsort(axis=1, kind="stable")
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)


def _fingerprints(X: Matrix) -> list[bytes]:
    if not sp.issparse(X):
        return [blake2b(row.tobytes(), digest_size=16).digest() for row in X]
    spans = map(slice, X.indptr, X.indptr[1:])
    return [X.indices[span].tobytes() + X.data[span].tobytes() for span in spans]


def _among_copies(found: Array, group: Array, rank: Array, seed: int) -> Array:
    """Neighbours of all rows, from those `found` among the first k + 1 of each group of copies.

    A row meets a larger group in a run of its members, from a random start.
    """
    n, k = len(group), found.shape[1]
    sizes, members = np.bincount(group), np.argsort(group, kind="stable")
    first, turn = np.cumsum(sizes) - sizes, np.random.default_rng(seed).integers(2**31, size=(n, 1))
    indices = np.zeros((n, k), dtype=np.int64)
    indices[rank <= k] = found
    met = group[indices]
    indices = np.where(
        sizes[met] > k + 1, members[first[met] + (turn + rank[indices]) % sizes[met]], indices
    )
    crowded = np.flatnonzero(sizes[group] > k + 1)
    own = group[crowded, None]
    ahead = 1 + (turn[crowded] + np.arange(k)) % (sizes[own] - 1)  # never 0, the row itself
    indices[crowded] = members[first[own] + (rank[crowded, None] + ahead) % sizes[own]]
    return indices


def _distances(X: Matrix, indices: Array) -> Array:
    """From differences, which keep the digits that the products of the search lose."""
    n, distances = X.shape[0], np.empty(indices.shape)
    for rows in row_blocks(n, X.size // n):
        block = X[rows]
        for place, others in enumerate(indices[rows].T):
            distances[rows, place] = row_norms(block - X[others])
    return distances


def _search(X: Matrix, k: int, cosine: bool, approximate: bool | None, seed: int) -> Array:
    n, width = X.shape
    if approximate is None:
        approximate = _exact_is_slow(X) and (cosine or width > FLAT_COLUMNS)
    if not (approximate or cosine) and width <= TREE_COLUMNS and n > TREE_ROWS:
        found = KDTree(dense(X)).query(dense(X), k + 1, workers=n_threads())[1]
        own = found == np.arange(n)[:, None]
        return np.take_along_axis(found, own.argsort(axis=1, kind="stable")[:, :k], 1)
    if sp.issparse(X):
        if approximate:
            return sparse_candidates(X, k, cosine=cosine, seed=seed)
        return _exact(X, k, cosine)
    if cosine and not (filled := X.any(axis=1)).all():
        X = np.column_stack([X, ~filled])  # an empty row is at right angles to all the others
    return inverted_file_search(X, k, seed) if approximate else _exact(X, k, False)


def _filled(X: Matrix) -> Array:
    """The share of each column that is stored."""
    if not sp.issparse(X):
        return np.ones(X.shape[1])
    return np.bincount(X.indices, minlength=X.shape[1]) / X.shape[0]


def _exact_is_slow(X: Matrix) -> bool:
    filled, n = _filled(X), X.shape[0]
    pair = 2 + np.where(filled > COMMON, 0.04, 30 * filled**2).sum()  # rough nanoseconds
    return n > EXACT_ROWS and pair * n**2 > EXACT_NANOSECONDS


def _exact(X: Matrix, k: int, cosine: bool) -> Array:
    """For each query x, the k rows y with the largest x·y − ½‖y‖², or x·y for the cosine.

    The rows are cut into runs. The best k rows lie in the k runs with the best maxima, so one
    pass over the products does nearly all of the selection.
    """
    n, squares = X.shape[0], row_norms(X, squared=True)
    width = max(int(np.sqrt(n / k)), 1)
    runs, is_rare = -(-n // width), _filled(X) <= COMMON
    common = dense(X[:, ~is_rare]) if sp.issparse(X) else X
    rare = sp.csr_array(X[:, is_rare])
    rare_columns = rare.T.tocsr()

    def search(rows: slice) -> Array:
        each = np.arange(rows.stop - rows.start)
        S = np.empty((runs * width, len(each)), X.dtype)
        np.matmul(common, common[rows].T, out=S[:n])
        if not cosine:
            S[:n] -= squares[:, None] / 2
        if is_rare.any():
            P = (rare[rows] @ rare_columns).tocoo()
            S[P.col, P.row] += P.data
        S[n:] = S[each + rows.start, each] = NEVER
        S, size, each = S.reshape(runs, width, -1), squares[rows, None], each[:, None]
        best = _largest(S.max(axis=1).T.copy(), min(k, runs), size)
        run, place = np.divmod(_largest(S[best, :, each].reshape(len(each), -1), k, size), width)
        return best[each, run] * width + place

    return np.vstack(in_threads(search, row_blocks(n, min(n, TALL)), "neighbours"))


def _largest(S: Array, k: int, size: Array) -> Array:
    """The places of each row's k largest entries, ascending; ties to rounding go by place."""
    kth = np.partition(S, -k, axis=1)[:, [-k]]
    slack = ROUNDING * (size + abs(kth))
    standing = (kth + slack >= S).astype(np.int8) + (kth - slack > S)
    return np.sort(standing.argsort(axis=1, kind="stable")[:, :k], axis=1)
