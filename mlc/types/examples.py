"""`Examples`: what a result remembers of one view, to judge new nodes by."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mlc.base.arrays import Array, Matrix, dense, reciprocal
from mlc.base.views import COUNT_DENSITY, is_deep_counts, log_at_depth, usual_depth

DIRECTIONS = 32  # principal directions, in which neighbours are sought
TAIL = 0.01  # of a column's values lie beyond each end of its usual range
SPARE = 2  # values of any row may be out of that range by chance, beyond those of the examples


@dataclass(frozen=True, eq=False)
class Examples:
    """Clustered nodes as `coordinates` in one view, with their `labels`.

    A value is measured from its column's `centre`, in `units` that put the ends of the column's
    usual range at −1 and 1; the coordinates are the principal components of that, along `axes`.
    A view that is wide and mostly zero is `sparse`: its centre is 0, its rows are scaled to length
    1, and an empty row says nothing. Fuller counts are first scaled to the row total `depth`, which
    is otherwise 0, and taken as logarithms. `limits` are the most that `_excess` may reach.

    >>> view = Examples.of(np.array([[0.0], [1], [2], [7], [8], [9]]), np.repeat([0, 1], 3))
    >>> view.support(np.array([[1.5]]), 2).round(2), view.is_far(np.array([[10.0], [900]]))
    (array([[1.99, 0.01]]), array([False,  True]))
    """

    centre: Array
    units: Array
    sparse: bool
    depth: float
    labels: Array
    axes: Array
    coordinates: Array
    limits: Array

    @classmethod
    def of(cls, X: Matrix, labels: Array) -> Self:
        """The examples that the rows of X make."""
        (n, m), depth = X.shape, usual_depth(X) if is_deep_counts(X) else 0.0
        if sparse := bool(m > DIRECTIONS and (X != 0).sum() <= COUNT_DENSITY * n * m):
            centre, reach = np.zeros(m), np.tile(dense(abs(X).max(axis=0)).ravel(), (2, 1))
        else:
            values = log_at_depth(dense(X), depth) if depth else dense(X)
            places = np.rint(np.array([TAIL, 0.5, 1 - TAIL]) * (n - 1)).astype(int)
            low, centre, high = np.sort(values.T)[:, places].T  # far quicker than np.quantile
            reach = np.array([centre - low, high - centre])
            reach = np.where(reach > 0, reach, np.ptp(values, axis=0))
        view = cls(centre, reciprocal(reach), sparse, depth, labels, *np.empty((3, 0)))
        Y = view._tamed(Z := view._scaled(X))
        axes = randomized_svd(Y, DIRECTIONS, n_iter=1, random_state=0)[2].T
        distance, beyond = _excess(Z).max(axis=0)
        limits = np.array([2 * distance, max(beyond, np.count_nonzero(reach[1]) / 2) + SPARE])
        return replace(view, axes=axes, coordinates=Y @ axes, limits=limits)

    def is_far(self, X: Matrix) -> Array:
        """Whether each row is twice as far out as any example, or out of range in most columns.

        Scaling to a depth would hide other units, so there a row of mostly fractions is far too.
        """
        fractions = (dense(X) % 1 != 0).mean(axis=1) > 0.5 if self.depth else False
        return np.asarray((_excess(self._scaled(X)) > self.limits).any(axis=1) | fractions)

    def support(self, X: Matrix, k: int) -> Array:
        """For each row and each of k clusters, by what factor this view makes it likelier.

        √N neighbours vote, or half of an average cluster if that is fewer. Their votes are mixed
        with chance, in the proportion that best predicts each example from the others.
        """
        if (n := len(self.labels)) < 2:
            return np.ones((X.shape[0], k))
        voters = max(int(min(np.sqrt(n), n / len(set(self.labels)) / 2)), 1)
        search = NearestNeighbors(n_neighbors=voters).fit(self.coordinates)
        members = sp.eye_array(k, format="csr")[self.labels]
        lifts = members @ sp.diags_array(reciprocal(voters * members.mean(axis=0)))
        own = (search.kneighbors_graph() @ lifts)[np.arange(n), self.labels]
        trust = max(np.arange(0, 1, 0.01), key=lambda t: np.log1p(t * (np.ravel(own) - 1)).sum())
        votes = search.kneighbors_graph(self._tamed(self._scaled(X)) @ self.axes) @ lifts
        return 1 + trust * (votes.toarray() - 1)

    def _scaled(self, X: Matrix) -> Matrix:
        if self.sparse:
            return sp.csr_array(X) @ sp.diags_array(self.units[1])
        X = (log_at_depth(dense(X), self.depth) if self.depth else dense(X)) - self.centre
        return X * np.where(X < 0, *self.units)

    def _tamed(self, Z: Matrix) -> Matrix:
        return (normalize(Z) if self.sparse else np.arcsinh(Z)).astype(np.float32)


def _excess(Z: Matrix) -> Array:
    """Each row's total distance from the centre, and its number of values out of range."""
    return np.column_stack([abs(Z).sum(axis=1), (abs(Z) > 1).sum(axis=1)])
