"""Approximate nearest neighbours among very many dense rows, by an inverted file.

k-means cuts the rows into cells. A row is compared with its own cell, which bounds the distance r
to its kth neighbour, and then with the cells whose centre is nearly as close as its own. A cell's
*detour* is the excess of squared distance, over r². The detour that `RECALL` takes is measured on a
sample of rows, so rows with no structure to exploit make the search slow, not inaccurate.
"""

from functools import partial

import numpy as np

from mlc.base.arrays import Array
from mlc.base.cells import Best, Cells, cell_distances, training_rows
from mlc.base.threads import in_threads, one_thread, row_blocks

RECALL = 0.99  # the share of the sample's true neighbours to be found
SAMPLE = 500  # rows, which measure it to about .003
QUERIES = 8192  # rows that one thread takes at a time


def inverted_file_search(X: Array, k: int, seed: int = 0) -> Array:
    """N × k: other rows, of which about the share `RECALL` are among the k nearest, by distance.

    >>> inverted_file_search(np.array([[0.0], [1.0], [5.0], [7.0]]), 1).ravel()
    array([1, 0, 3, 2])
    """
    rng, best = np.random.default_rng(seed), Best(len(X), k)
    with one_thread(True):  # the last digits of a product, and so the ties, depend on the threads
        cells = _InvertedFile(X, k, rng)
        order = np.concatenate(cells.members)  # rows that follow each other visit the same cells
        sample = rng.permutation(order)[:SAMPLE]
        limit = np.quantile(cells.search(sample, np.inf, best), RECALL, method="higher")
    rest = np.array_split(order[~np.isin(order, sample)], len(X) // QUERIES + 1)
    in_threads(partial(cells.search, limit=limit, best=best), rest, "neighbours")
    return best.rows


class _InvertedFile(Cells):
    """The cells of dense rows, and the search in them."""

    def __init__(self, X: Array, k: int, rng: np.random.Generator) -> None:
        super().__init__(X, X[training_rows(len(X), rng)], k, rng)
        # Measured from a cell's centre, the rows in it and near it keep their digits in float32.
        self.offsets = [
            (X[members] - centre).astype(np.float32)
            for members, centre in zip(self.members, self.centres, strict=True)
        ]

    def search(self, queries: Array, limit: float, best: Best) -> Array:
        """Offer to `best` the cells within that detour; return the detour to each row it keeps."""
        home = self.of_row[queries, None] == np.arange(len(self.centres))
        self._visit(queries, home, best)
        D = cell_distances(self.points[queries], self.centres)
        detours = 2 * (D - D.min(axis=1, keepdims=True)) / (best.squares[queries, -1:] + 1e-20)
        self._visit(queries, (detours <= limit) & ~home, best)
        return np.take_along_axis(detours, self.of_row[best.rows[queries]], 1)

    def _visit(self, queries: Array, visits: Array, best: Best) -> None:
        """Compare the rows of each cell with the queries that its column of `visits` marks."""
        homes, home = np.unique(self.of_row[queries], return_inverse=True)
        offsets = (self.points[queries] - self.centres[homes[home]]).astype(np.float32)
        for cell in np.flatnonzero(visits.any(axis=0)):
            Y, visitors = self.offsets[cell], np.flatnonzero(visits[:, cell])
            shifts = (self.centres[homes] - self.centres[cell]).astype(np.float32)
            for block in row_blocks(len(visitors), max(Y.shape)):
                who = visitors[block]
                Q = offsets[who] + shifts[home[who]]
                scores = Q @ Y.T
                scores -= np.vecdot(Y, Y) / 2  # ‖q − y‖² = ‖q‖² − 2 × score
                best.offer(queries[who], self.members[cell], scores, np.vecdot(Q, Q))
