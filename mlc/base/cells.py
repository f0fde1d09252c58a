"""What the two approximate neighbour searches share: their cells, and the best rows so far."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from mlc.base.arrays import Array

TRAINING_ROWS, LLOYD_STEPS = 40, 8  # rows a cell; rough cells do nearly as well as converged ones


def training_rows(n: int, rng: np.random.Generator) -> Array:
    """A sample of N rows that is large enough to place about √N cells."""
    return rng.permutation(n)[: TRAINING_ROWS * int(np.sqrt(n))]


class Cells:
    """About √N groups of points, each of more than k, by k-means on the `training` points.

    It may overwrite those. `of_row` is each point's cell, and `members` has each cell's points.
    """

    def __init__(self, points: Array, training: Array, k: int, rng: np.random.Generator) -> None:
        first = rng.permutation(np.unique(training, axis=0))[: int(np.sqrt(len(points)))]
        means = KMeans(len(first), init=first, max_iter=LLOYD_STEPS, copy_x=False)
        self.points, self.centres = points, means.fit(training).cluster_centers_
        self.of_row = pairwise_distances_argmin(points, self.centres)
        if (small := np.bincount(self.of_row, minlength=len(self.centres)) <= k).any():
            self.centres = self.centres[:1] if small.all() else self.centres[~small]
            self.of_row = pairwise_distances_argmin(points, self.centres)
        self.members = [np.flatnonzero(self.of_row == cell) for cell in range(len(self.centres))]


def cell_distances(X: Array, centres: Array) -> Array:
    """Half the squared distance of each row from each centre, less a constant for the row."""
    return np.vecdot(centres, centres) / 2 - X @ centres.T


class Best:
    """Each row's k nearest other rows so far and their squared distances, ascending.

    >>> best, scores = Best(4, 2), np.float32([[0, -4, -9, -1]])
    >>> best.offer(np.array([0]), np.arange(4), scores, np.float32([0]))
    >>> best.rows[0]
    array([3, 1])
    """

    def __init__(self, n: int, k: int) -> None:
        self.rows = np.full((n, k), -1)
        self.squares = np.full((n, k), np.inf, dtype=np.float32)

    def offer(self, queries: Array, others: Array, scores: Array, norms: Array) -> None:
        """Let each query keep the nearest of the rows that it holds and of these new ones.

        A squared distance is the query's entry of `norms` less twice a score, in single precision.
        Few scores pass the bar of a query's kth row, and only those are sorted.
        """
        k, bar = self.rows.shape[1], (norms - self.squares[queries, -1]) / 2
        if np.isinf(bar).all() and scores.shape[1] > k:  # a first offer, which has the query too
            bar = np.nextafter(np.partition(scores, -k - 1)[:, -k - 1], -np.inf)
        line, place = np.divmod(np.flatnonzero(scores > bar[:, None]), scores.shape[1])
        who = queries[np.flatnonzero(np.bincount(line))]
        owners = np.append(np.repeat(who, k), queries[line])
        rows = np.append(self.rows[who], np.broadcast_to(others, scores.shape)[line, place])
        squares = np.append(self.squares[who], np.abs(norms[line] - 2 * scores[line, place]))
        squares[rows == owners] = np.inf
        # The bits of positive floats sort as their values do, so one key orders by both.
        order = np.argsort(owners << 32 | squares.view(np.int32), kind="stable")
        kept = order[np.searchsorted(owners[order], who)[:, None] + np.arange(k)]
        self.rows[who], self.squares[who] = rows[kept], squares[kept]
