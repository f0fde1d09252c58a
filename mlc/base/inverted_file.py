"""Approximate nearest neighbours among very many dense rows, by an inverted file.

k-means cuts the rows into cells. A row is compared with its own cell, which bounds the distance r
to its kth neighbour, and then with the cells whose centre is nearly as close as its own. A cell's
*detour* is the excess of squared distance, over r². The detour that `RECALL` takes is measured on a
sample of rows, so rows with no structure to exploit make the search slow, not inaccurate.
"""

from collections.abc import Sequence

import numpy as np

from mlc.base.arrays import Array
from mlc.base.cells import cell_centres, cell_distances, nearest_cells, training_rows
from mlc.base.threads import in_threads, one_thread, row_blocks

RECALL = 0.99  # the share of the sample's true neighbours to be found
SAMPLE = 500  # rows, which measure it to about .003
ROUNDS = (0.6, RECALL)  # near cells come first, and raise the bar for the far ones
QUERIES = 8192  # rows that one thread takes at a time


def inverted_file_search(X: Array, k: int, seed: int = 0) -> Array:
    """N × k: other rows, of which about the share `RECALL` are among the k nearest, by distance.

    >>> inverted_file_search(np.array([[0.0], [1.0], [5.0], [7.0]]), 1).ravel()
    array([1, 0, 3, 2])
    """
    n, rng = len(X), np.random.default_rng(seed)
    with one_thread(True):  # the last digits of a product, and so the ties, depend on the threads
        cells = _Cells(X, k, rng)
        sample = np.sort(rng.permutation(n)[:SAMPLE])
        neighbours, detours = cells.search(sample, k, [np.inf])
        needed = np.take_along_axis(detours, cells.of_row[neighbours], 1)
        limits = np.quantile(needed, ROUNDS, method="higher").tolist()

    def search(start: int) -> Array:
        return cells.search(np.arange(start, min(start + QUERIES, n)), k, limits)[0]

    found = np.vstack(in_threads(search, range(0, n, QUERIES), "neighbours"))
    return cells.order[found[np.argsort(cells.order)]]


class _Cells:
    """About √N groups, each of more than k rows. Rows are numbered by their place in `order`."""

    def __init__(self, X: Array, k: int, rng: np.random.Generator) -> None:
        self.X, self.centres = X, cell_centres(X[training_rows(len(X), rng)], len(X), rng)
        sizes = np.bincount(cell := nearest_cells(X, self.centres), minlength=len(self.centres))
        if (small := sizes <= k).any():
            self.centres = self.centres[:1] if small.all() else self.centres[~small]
            cell = nearest_cells(X, self.centres)
        self.order = np.argsort(cell, kind="stable")
        self.of_row = cell[self.order]
        self.starts = np.searchsorted(self.of_row, np.arange(len(self.centres) + 1))
        # Measured from its own centre, a row keeps its digits in single precision.
        self.offsets = np.empty(X.shape, dtype=np.float32)
        for rows in row_blocks(*X.shape):
            self.offsets[rows] = X[self.order[rows]] - self.centres[self.of_row[rows]]

    def search(self, queries: Array, k: int, limits: Sequence[float]) -> tuple[Array, Array]:
        """The neighbours found in a round for each limit on the detour, and every detour."""
        home, best = self.of_row[queries], _Best(len(queries), k)
        detours = np.empty((len(queries), len(self.centres)), dtype=np.float32)
        for rows in row_blocks(len(queries), max(len(self.centres), self.X.shape[1])):
            D = cell_distances(self.X[self.order[queries[rows]]], self.centres)
            detours[rows] = 2 * (D - D.min(axis=1, keepdims=True))
        seen = home == np.arange(len(self.centres))[:, None]
        self._visit(queries, seen, best)
        detours /= best.squares[:, -1:] + 1e-20
        by_cell = np.ascontiguousarray(detours.T)
        for limit in limits:
            within = by_cell <= limit
            self._visit(queries, within & ~seen, best)
            seen |= within
        return best.rows, detours

    def _visit(self, queries: Array, visits: Array, best: "_Best") -> None:
        """Compare the rows of each cell with the queries that its row of `visits` marks."""
        k, width = best.rows.shape[1], self.X.shape[1]
        home, offsets = self.of_row[queries], self.offsets[queries]
        homes, home_rank = np.unique(home, return_inverse=True)
        offers = []
        for cell in np.flatnonzero(visits.any(axis=1)):
            start, stop = self.starts[cell : cell + 2]
            Y, visitors = self.offsets[start:stop], np.flatnonzero(visits[cell])
            halves = np.vecdot(Y, Y) / 2
            shifts = (self.centres[homes] - self.centres[cell]).astype(np.float32)
            for block in row_blocks(len(visitors), max(stop - start, width)):
                who = visitors[block]
                Q = offsets[who]
                Q += shifts[home_rank[who]]
                squares, scores = np.vecdot(Q, Q), Q @ Y.T
                scores -= halves  # ‖q − y‖² = ‖q‖² − 2 × score
                if np.isinf(best.squares[who[0], -1]):  # the first visit, to the query's own cell
                    scores[np.arange(len(who)), queries[who] - start] = -np.inf
                    bar = np.partition(scores, -k)[:, -k]
                else:
                    bar = (squares - best.squares[who, -1]) / 2
                hits = np.flatnonzero(scores >= bar[:, None])
                line, place = np.divmod(hits, stop - start)
                offers.append((who[line], start + place, squares[line] - 2 * scores.ravel()[hits]))
        best.choose(offers)


class _Best:
    """Each query's k nearest rows so far and their squared distances, ascending."""

    def __init__(self, n: int, k: int) -> None:
        self.rows = np.full((n, k), -1)
        self.squares = np.full((n, k), np.inf, dtype=np.float32)

    def choose(self, offers: list[tuple[Array, Array, Array]]) -> None:
        """Keep the best of what is held and of these queries, rows and squared distances."""
        n, k = self.rows.shape
        held = np.arange(n * k) // k, self.rows.ravel(), self.squares.ravel()
        queries, rows, squares = map(np.concatenate, zip(*offers, held, strict=True))
        squares = np.abs(squares)
        # The bits of positive floats sort as their values do, so one key orders by both.
        order = np.argsort(queries << 32 | squares.view(np.int32))
        kept = order[np.searchsorted(queries[order], np.arange(n))[:, None] + np.arange(k)]
        self.rows, self.squares = rows[kept], squares[kept]
