"""The likelihood of a view under a partition: one model for each kind of column."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Matrix, Sparse, dense, reciprocal
from mlc.methods.auto import constants
from mlc.methods.auto.layer_model import Evaluation
from mlc.methods.auto.partitions import Memberships, rows_of

#: The dispersion of measurements and of words. Real ones never fit, so it is not measured.
UNCHECKED = np.inf


class Measurements:
    """Columns modelled as xᵢ ~ Normal(μ[cᵢ], Σ), with one covariance Σ for all clusters.

    The gain is N/2 · log(det T / det Σ), where T is the covariance without clusters, less `CHARGE`
    for each free mean. The means differ only along the leading principal axes, as many as gain
    most, or a table of many like columns would be charged for directions that hold only noise.
    X is centred, with zero rows where `present` is false. `rounding` is the variance that each
    column's coarseness hides.

    >>> view = Measurements(np.array([[-1.0], [-1.0], [1.0], [1.0]]), np.ones(4, bool))
    >>> said = view.evaluate(Memberships.of(np.array([0, 0, 1, 1]), 2))
    >>> (said.left @ said.right.T).argmax(axis=1)
    array([0, 0, 1, 1])
    """

    def __init__(self, X: Array, present: Array, rounding: Array | float = 0.0) -> None:
        self.present, self.n = present, int(present.sum())
        self.rows = np.column_stack([X, present]).astype(np.float32)
        scatter = X.T @ X / self.n
        least = np.full(len(scatter), constants.LEAST_NOISE * np.trace(scatter) / len(scatter))
        self.total = scatter + np.diag(np.maximum(rounding, least))
        self.axes = np.linalg.eigh(scatter)[1][:, ::-1]

    def moments(self, Z: Matrix) -> tuple[Array, Array]:
        """The clusters' means, K × M, and the covariance within them."""
        sums = (Z.T @ self.rows).astype(float)
        means = sums[:, :-1] * reciprocal(sums[:, -1:])
        return means, self.total - means.T @ sums[:, :-1] / self.n

    def evaluate(self, memberships: Memberships) -> Evaluation:
        """Fit the means and the covariance, and place each node by linear discriminants."""
        means, within = self.moments(memberships.Z)
        ratios = self._without_clusters - self._log_determinants(within)
        slopes = np.linalg.solve(shrunk(within), means.T).T
        right = np.column_stack([slopes, -(means * slopes).sum(axis=1) / 2])
        k, m = len(means), 1 + np.arange(len(ratios))
        rows = np.maximum(self.n - 1 - (k + m) / 2, 0)  # Bartlett's correction for small samples
        gains = rows / 2 * ratios - (k - 1) * m * constants.CHARGE
        return Evaluation(float(gains.max()), self.rows, right, dispersion=UNCHECKED)

    @cached_property
    def _without_clusters(self) -> Array:
        return self._log_determinants(self.total)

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
    with one draw a column from the overall one. A node is held out of its own cluster's, or its
    rare words would keep it there; so the gain is on held-out data, and nothing is charged.

    >>> coin = Draws(sp.csr_array(np.eye(2)[[0, 1] * 500]), np.zeros(2, int))
    >>> round(coin.evaluate(Memberships.of(np.array([0, 1] * 500), 2)).gain / 1000, 2)  # log 2
    0.69
    """

    def __init__(self, X: Sparse, questions: Array, dispersion: float = 1.0) -> None:
        used = X.sum(axis=0) > 0
        self.X, self.dispersion = X[:, used].astype(np.float32), dispersion
        self.questions = np.unique(questions[used], return_inverse=True)[1]
        columns = np.arange(len(self.questions))
        self.asks = sp.csr_array((np.ones(len(columns)), (columns, self.questions)))
        self.lengths = self.X @ self.asks
        counts = self.X.sum(axis=0).astype(float)
        self.overall = counts / (counts @ self.asks)[self.questions]
        self.prior = self.overall * np.bincount(self.questions)[self.questions]
        self.present = np.diff(self.X.indptr) > 0

    def evaluate(self, memberships: Memberships) -> Evaluation:
        """Fit the distributions, and place each node by how likely they make its draws."""
        labels, Z, _ = memberships
        counts = dense(self.X.T @ Z)
        table = counts + self.prior[:, None]
        totals = self.asks.T @ table
        ratios = np.log(table / (totals[self.questions] * self.overall[:, None]))
        own = _held_out(self.X, table, labels) - _held_out(self.lengths, totals, labels)
        own = np.where(labels >= 0, own, 0).astype(np.float32)
        local = sp.diags_array(own) @ Z if sp.issparse(Z) else own[:, None] * Z
        gain = (counts * ratios).sum() + own.sum(dtype=float)
        return Evaluation(float(gain), self.X, ratios.T, local, self.dispersion)


def _held_out(X: Sparse, table: Array, labels: Array) -> Array:
    """By how much Σⱼ xᵢⱼ log table[j, cᵢ] changes when row i is taken out of the table."""
    rows = rows_of(X)
    cells = table.astype(np.float32)[X.indices, labels[rows]]
    kept = np.maximum(1 - X.data / cells, np.finfo(np.float32).eps)
    return sp.csr_array((X.data * np.log(kept), X.indices, X.indptr), X.shape).sum(axis=1)
