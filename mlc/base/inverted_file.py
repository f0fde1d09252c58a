"""Approximate nearest neighbours among very many dense rows, by an inverted file.

k-means cuts the rows into cells. A row is compared with its own cell, which bounds the distance r
to its kth neighbour, and then with the cells whose centre is nearly as close as its own. A cell's
*detour* is the excess of squared distance, over r². The detour that `RECALL` takes is measured on a
sample of rows, so rows with no structure to exploit make the search slow, not inaccurate.
"""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from mlc.base.arrays import Array
from mlc.base.cells import Best, cell_centres, cell_distances, training_rows
from mlc.base.threads import in_threads, one_thread, row_blocks

RECALL = 0.99  # the share of the sample's true neighbours to be found
SAMPLE = 500  # rows, which measure it to about .003
QUERIES = 8192  # rows that one thread takes at a time


def inverted_file_search(X: Array, k: int, seed: int = 0) -> Array:
    """N × k: other rows, of which about the share `RECALL` are among the k nearest, by distance.

    >>> inverted_file_search(np.array([[0.0], [1.0], [5.0], [7.0]]), 1).ravel()
    array([1, 0, 3, 2])
    """
    rng = np.random.default_rng(seed)
    with one_thread(True):  # the last digits of a product, and so the ties, depend on the threads
        cells = _Cells(X, k, rng)
        order = np.concatenate(cells.members)  # rows that follow each other visit the same cells
        neighbours, detours = cells.search(rng.permutation(order)[:SAMPLE], k, np.inf)
        needed = np.take_along_axis(detours, cells.of_row[neighbours], 1)
        limit = np.quantile(needed, RECALL, method="higher")

    def search(start: int) -> Array:
        return cells.search(order[start : start + QUERIES], k, limit)[0]

    found = np.vstack(in_threads(search, range(0, len(X), QUERIES), "neighbours"))
    return found[np.argsort(order)]


class _Cells:
    """About √N groups, each of more than k rows."""

    def __init__(self, X: Array, k: int, rng: np.random.Generator) -> None:
        self.X, self.centres = X, cell_centres(X[training_rows(len(X), rng)], len(X), rng)
        self.of_row = pairwise_distances_argmin(X, self.centres)
        if (small := np.bincount(self.of_row, minlength=len(self.centres)) <= k).any():
            self.centres = self.centres[:1] if small.all() else self.centres[~small]
            self.of_row = pairwise_distances_argmin(X, self.centres)
        self.members = [np.flatnonzero(self.of_row == cell) for cell in range(len(self.centres))]
        # Measured from a cell's centre, the rows in it and near it keep their digits in float32.
        self.offsets = [
            (X[members] - centre).astype(np.float32)
            for members, centre in zip(self.members, self.centres, strict=True)
        ]

    def search(self, queries: Array, k: int, limit: float) -> tuple[Array, Array]:
        """The neighbours found within that limit on the detour, and every detour."""
        best, home = Best(len(queries), k), self.of_row[queries, None] == range(len(self.centres))
        self._visit(queries, home, best)
        D = cell_distances(self.X[queries], self.centres)
        detours = 2 * (D - D.min(axis=1, keepdims=True)) / (best.squares[:, -1:] + 1e-20)
        self._visit(queries, (detours <= limit) & ~home, best)
        return best.rows, detours

    def _visit(self, queries: Array, visits: Array, best: Best) -> None:
        """Compare the rows of each cell with the queries that its column of `visits` marks."""
        points = self.X[queries]
        for cell in np.flatnonzero(visits.any(axis=0)):
            members, Y = self.members[cell], self.offsets[cell]
            visitors = np.flatnonzero(visits[:, cell])
            for block in row_blocks(len(visitors), max(Y.shape)):
                who = visitors[block]
                Q = (points[who] - self.centres[cell]).astype(np.float32)
                scores = Q @ Y.T
                scores -= np.vecdot(Y, Y) / 2  # ‖q − y‖² = ‖q‖² − 2 × score
                own = np.flatnonzero(self.of_row[queries[who]] == cell)
                scores[own, members.searchsorted(queries[who[own]])] = -np.inf
                best.offer(who, members, scores, np.vecdot(Q, Q))
