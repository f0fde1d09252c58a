"""Approximate nearest neighbours among very many sparse rows.

Two rows are near if they agree in their common columns, or if they share rare ones. So a row looks
in two places:

- *Cells.* The rows are grouped by k-means on a few principal directions, and a row is compared with
  all those in the cells nearest to it.
- *Postings.* A column's posting list holds the rows that use it. A row reads the lists of its
  rarest columns, and is compared with the rows that it meets most.

How many cells and postings that takes depends on the data. It is measured on a sample of rows,
whose true neighbours are found first.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd, row_norms, safe_sparse_dot

from mlc.base.arrays import Array, Sparse
from mlc.base.cells import Best, Cells, cell_distances, training_rows
from mlc.base.progress import progress_bar
from mlc.base.threads import one_thread, row_blocks

RECALL = 0.98  # the share of the sample's true neighbours to be found
SAMPLE = 200  # rows, which measure it to about .01
DIRECTIONS = 32
COMMON = 1 / 32  # a column fuller than this multiplies faster as a dense one, in single precision
BUDGETS = (0, 300, 1000, 3000, 10_000, 30_000)  # postings that one row may read
SHORTLIST = 2  # times k: the rows met in postings that are compared in full
TIE = 1e-6  # scores of single precision that differ by less are equal

# Rough nanoseconds. They only choose between two searches of the same recall.
PAIR_COST, COMMON_COLUMN_COST, POSTING_COST = 1.2, 0.03, 15


def sparse_candidates(X: Sparse, k: int, *, cosine: bool, seed: int) -> Array:
    """N × k: other rows, of which about the share `RECALL` are among the k nearest, by distance.

    For the `cosine`, rows must have unit length. Rows with no structure to exploit are all compared
    with each other: the search then grows slow, not inaccurate.

    >>> X = sp.csr_array([[1.0, 0], [0, 1], [0.9, 0], [0, 2]])
    >>> sparse_candidates(X, 1, cosine=False, seed=0).ravel()
    array([2, 3, 0, 1])
    """
    rng, X = np.random.default_rng(seed), sp.csr_array(X, dtype=np.float32)
    with one_thread(True):  # the last digits of a product, and so the ties, depend on the threads
        rows, cells, postings = _Rows(X, cosine), _cells(X, k, cosine, rng), _Postings(X)
        sample = rng.permutation(X.shape[0])[:SAMPLE]
        probes, budget = _cheapest_effort(rows, cells, postings, sample, k)
        best = Best(X.shape[0], k)
        _search_cells(rows, cells, probes, best)
        for queries in _blocks(np.arange(X.shape[0]), budget) if budget else ():
            met = postings.shortlist(queries, budget, SHORTLIST * k)
            scores = rows.paired(queries, met)
            scores[(met[:, :, None] == best.rows[queries, None]).any(axis=2)] = -np.inf
            best.offer(queries, met, scores, rows.norms[queries])
    return best.rows


class _Rows:
    """Scores x·y − ½‖y‖², or x·y for the cosine: ‖x − y‖² is x's `norms` less twice the score."""

    def __init__(self, X: Sparse, cosine: bool) -> None:
        filled = np.bincount(X.indices, minlength=X.shape[1]) / X.shape[0]
        common = filled > COMMON
        self.X, self.common, self.rare = X, X[:, common].toarray(), X[:, ~common]
        self.norms = row_norms(X, squared=True) * (2 if cosine else 1)
        self.offset = None if cosine else -self.norms / 2
        products = POSTING_COST * (filled[~common] ** 2).sum()
        self.pair_cost = PAIR_COST + COMMON_COLUMN_COST * common.sum() + products

    def against(self, queries: Array, others: Array) -> Iterator[tuple[Array, Array]]:
        """The queries in blocks, each with its scores for all the others."""
        common, rare = self.common[others].T, self.rare[others].T.tocsr()
        for block in _blocks(queries, len(others)):
            scores = safe_sparse_dot(self.rare[block], rare, dense_output=True)
            scores += self.common[block] @ common
            yield block, scores if self.offset is None else scores + self.offset[others]

    def paired(self, queries: Array, others: Array) -> Array:
        """Each query's scores for its own row of `others`."""
        X = self.X[queries]
        scores = np.column_stack([X.multiply(self.X[column]).sum(axis=1) for column in others.T])
        return scores if self.offset is None else scores + self.offset[others]


def _cells(X: Sparse, k: int, cosine: bool, rng: np.random.Generator) -> Cells:
    """Groups of rows that are near in the principal directions."""
    training = training_rows(X.shape[0], rng)
    directions = randomized_svd(X[training], DIRECTIONS, n_iter=3, random_state=0)[2]
    points = normalize(X @ directions.T) if cosine else X @ directions.T
    return Cells(points, points[training].round(3), k, rng)  # near copies are one


class _Postings:
    """For each column, the rows that use it."""

    def __init__(self, X: Sparse) -> None:
        self.X, self.lists = X, X.T.tocsr()
        self.lengths = np.diff(self.lists.indptr)

    def affordable(self, queries: Array, budget: int) -> Sparse:
        """The queries' entries of most weight for their lists' length, as far as `budget` goes."""
        X = self.X[queries]
        row, cost = np.repeat(np.arange(len(queries)), np.diff(X.indptr)), self.lengths[X.indices]
        order = np.lexsort((-abs(X.data) / cost, row))
        spent = np.append(0, np.cumsum(cost[order]))
        X.data[order[spent[1:] - spent[X.indptr[row]] > budget]] = 0
        X.eliminate_zeros()
        return X

    def shortlist(self, queries: Array, budget: int, size: int) -> Array:
        """Each query's rows of largest product over the lists that it reads, padded with itself."""
        products = self.affordable(queries, budget) @ self.lists
        counts = np.diff(products.indptr)
        used = np.arange(max(counts.max(), size)) < counts[:, None]
        values = np.full(used.shape, np.inf, dtype=np.float32)
        values[used] = -products.data
        top = np.argpartition(values, size - 1)[:, :size]
        met = np.append(products.indices, 0).take(products.indptr[:-1, None] + top, mode="clip")
        return np.where(top < counts[:, None], met, queries[:, None])


def _cheapest_effort(
    rows: _Rows, cells: Cells, postings: _Postings, sample: Array, k: int
) -> tuple[int, int]:
    """The cells and the postings for each row that find the sample's neighbours soonest."""
    n, n_cells = len(cells.of_row), len(cells.centres)
    by_distance = cell_distances(cells.points[sample], cells.centres).argsort(axis=1, kind="stable")
    sizes = np.bincount(cells.of_row)
    pairs = sizes[by_distance].cumsum(axis=1).mean(axis=0)  # compared, by number of probes
    shortlists = [postings.shortlist(sample, budget, SHORTLIST * k) for budget in BUDGETS]

    found = np.zeros((len(BUDGETS), n_cells))  # true neighbours, by budget and number of probes
    lines = (line for _, block in rows.against(sample, np.arange(n)) for line in block)
    for i, scores in enumerate(lines):
        scores[sample[i]] = -np.inf
        kth = np.partition(scores, -k)[-k]
        true = np.flatnonzero(scores >= kth - TIE * (rows.norms[sample[i]] + abs(kth)))
        probe = by_distance[i].argsort()[cells.of_row[true]]
        for counts, met in zip(found, shortlists, strict=True):
            needed = np.where(np.isin(true, met[i]), 0, probe)
            counts += np.minimum(np.bincount(needed, minlength=n_cells).cumsum(), k)

    last = (found >= RECALL * k * len(sample)).argmax(axis=1)
    read = [postings.lengths[postings.affordable(sample, b).indices].sum() for b in BUDGETS]
    choice = np.argmin(rows.pair_cost * pairs[last] + POSTING_COST * np.divide(read, len(sample)))
    return int(last[choice]) + 1, BUDGETS[choice]


def _search_cells(rows: _Rows, cells: Cells, probes: int, best: Best) -> None:
    """Compare each row with its own cell, which sets a high bar, and then with the next ones."""
    for own in cells.members:
        for queries, scores in rows.against(own, own):
            best.offer(queries, own, scores, rows.norms[queries])
    blocks = (cells.points[block] for block in row_blocks(len(cells.points), len(cells.centres)))
    by_block = (np.partition(cell_distances(P, cells.centres), probes - 1) for P in blocks)
    reach = np.concatenate([D[:, probes - 1] + TIE for D in by_block])  # to a row's last cell
    for cell, members in enumerate(progress_bar(cells.members, "neighbours")):
        distances = cell_distances(cells.points, cells.centres[[cell]])[:, 0]
        visitors = (distances <= reach) & (cells.of_row != cell)
        for queries, scores in rows.against(np.flatnonzero(visitors), members):
            best.offer(queries, members, scores, rows.norms[queries])


def _blocks(rows: Array, width: int) -> list[Array]:
    return [rows[block] for block in row_blocks(len(rows), width)]
