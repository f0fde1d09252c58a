"""The likelihood of a view under a partition: one model for each kind of column."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaln

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import MANY, one_hot

#: A gain in nats; and a map from some nodes to their log-likelihoods in each cluster.
Evaluation: TypeAlias = tuple[float, Callable[[slice], Array]]


class Measurements:
    """Columns modelled as xᵢ ~ Normal(μ[cᵢ], Σ), with one covariance Σ for all clusters.

    The gain is N/2 · log(det T / det Σ), where T is the covariance without clusters, less `CHARGE`
    for each free mean. The means differ only along the leading principal axes, as many as gain
    most, or a table of many like columns would be charged for directions that hold only noise.
    A further √N / 2 is what luck may add to the cut of a uniform column, which just pays its cost.
    X is centred, with zero rows where `present` is false. `rounding` is the variance that each
    column's coarseness hides.

    >>> view = Measurements(np.array([[-1.0], [-1.0], [1.0], [1.0]]), np.ones(4, bool))
    >>> view.evaluate(np.array([0, 0, 1, 1]), 2)[0] > 0
    True
    """

    def __init__(self, X: Array, present: Array, rounding: Array | float = 0.0) -> None:
        self.present, self.n = present, int(present.sum())
        self.rows = np.column_stack([X, present]).astype(np.float32)
        scatter = X.T @ X / self.n
        least = np.full(len(scatter), constants.LEAST_NOISE * np.trace(scatter) / len(scatter))
        self.total = scatter + np.diag(np.maximum(rounding, least))
        self.axes = np.linalg.eigh(scatter)[1][:, ::-1]
        self._without_clusters = self._log_determinants(self.total)

    def moments(self, labels: Array, k: int) -> tuple[Array, Array]:
        """The clusters' means, K × M, and the covariance within them."""
        Z = one_hot(labels, k) if k > MANY else np.eye(k + 1, k, dtype=np.float32).take(labels, 0)
        sums = (Z.T @ self.rows).astype(float)
        means = sums[:, :-1] * reciprocal(sums[:, -1:])
        return means, self.total - means.T @ sums[:, :-1] / self.n

    def evaluate(self, labels: Array, k: int) -> Evaluation:
        """Fit the means and the covariance; linear discriminants then place each node."""
        means, within = self.moments(labels, k)
        ratios = self._without_clusters - self._log_determinants(within)
        m = 1 + np.arange(len(ratios))
        rows = np.maximum(self.n - 1 - (k + m) / 2, 0)  # Bartlett's correction for small samples
        gains = rows / 2 * ratios - (k - 1) * m * constants.CHARGE

        def field(nodes: slice) -> Array:
            slopes = np.linalg.solve(shrunk(within), means.T)
            weights = np.vstack([slopes, -(means.T * slopes).sum(axis=0) / 2])
            return self.rows[nodes] @ weights.astype(np.float32)

        return float(gains.max() - np.sqrt(self.n) / 2), field

    def _log_determinants(self, C: Array) -> Array:
        """log det C along the first principal axis, the first two, and so on."""
        return 2 * np.log(np.linalg.cholesky(self.axes.T @ C @ self.axes).diagonal()).cumsum()


def shrunk(C: Array) -> Array:
    """The covariance, moved by `SHRINKAGE` towards a sphere of the same total variance."""
    return C + constants.SHRINKAGE * (np.trace(C) / len(C) * np.eye(len(C)) - C)


class Draws:
    """Counts, modelled as draws from one distribution a cluster over each question's columns.

    `questions` numbers the question that each column answers: a category has a column for each of
    its values, and all the words of a text answer one question. Each distribution is smoothed
    with draws from the overall one: one a column, and `background` more for each of its own. A node
    is held out of its own cluster's, or its rare words would keep it there; so the gain is on
    held-out data. The charge only keeps a lone category from paying for itself.

    >>> coin = Draws(sp.csr_array(np.eye(2)[[0, 1] * 500]), np.zeros(2, int))
    >>> round(coin.evaluate(np.array([0, 1] * 500), 2)[0] / 1000, 2)  # log 2
    0.69
    """

    def __init__(self, X: Sparse, questions: Array, background: float = 0) -> None:
        used = X.sum(axis=0) > 0
        self.X, self.background = X[:, used].astype(np.float32), background
        self.questions = np.unique(questions[used], return_inverse=True)[1]
        self.asks = one_hot(self.questions, self.questions.max() + 1)
        self.lengths = self.X @ self.asks
        counts = self.X.sum(axis=0).astype(float)
        self.overall = counts / (counts @ self.asks)[self.questions]
        self.prior = self.overall * np.bincount(self.questions)[self.questions]
        self.present = np.diff(self.X.indptr) > 0

    def evaluate(self, labels: Array, k: int) -> Evaluation:
        """Fit the distributions; each node is then placed by how likely they make its draws."""
        counts, cells = _by_cluster(self.X, labels, k)
        strength = 1 + self.background * counts.sum(axis=1, keepdims=True) / len(self.prior)
        table = counts + strength * self.prior.astype(np.float32)
        totals = table @ self.asks
        ratios = np.log(table / totals[:, self.questions] / self.overall.astype(np.float32))
        own = _held_out(self.X, table, cells)
        own -= _held_out(self.lengths, totals, _by_cluster(self.lengths, labels, k)[1])
        own[labels < 0] = 0

        def field(nodes: slice) -> Array:
            out = (self.X if len(own[nodes]) == len(own) else self.X[nodes]) @ ratios[:k].T
            out[np.arange(len(out)), labels[nodes]] += own[nodes]
            return out

        gain = (counts * ratios)[:k].sum(dtype=float) + own.sum(dtype=float)
        return float(gain - gammaln(k + 1) - constants.CHARGE), field


def _by_cluster(X: Sparse, labels: Array, k: int) -> tuple[Array, Array]:
    """X's rows summed by cluster, with the unplaced last; and the cell that each entry went to."""
    cells = np.repeat(labels % (k + 1) * X.shape[1], np.diff(X.indptr)) + X.indices
    sums = np.bincount(cells, X.data, (k + 1) * X.shape[1])
    return sums.astype(np.float32).reshape(k + 1, -1), cells


def _held_out(X: Sparse, table: Array, cells: Array) -> Array:
    """By how much Σⱼ xᵢⱼ log table[cᵢ, j] changes when row i is taken out of the table."""
    kept = np.maximum(1 - X.data / table.take(cells), np.finfo(np.float32).eps)
    return sp.csr_array((X.data * np.log(kept), X.indices, X.indptr), X.shape).sum(axis=1)
