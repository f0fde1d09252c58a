"""Reading a view: the kind of each column, its likelihood, and coordinates of one scale."""

import numpy as np
import scipy.sparse as sp
from scipy.special import entr
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mlc.base.arrays import Array, Matrix, Sparse, as_csr, dense, reciprocal
from mlc.base.views import is_counts, is_deep_counts, usual_depth
from mlc.methods.auto import constants
from mlc.methods.auto.view_models import Draws, Measurements
from mlc.types.predictor import STEPS, Step

BENDS = (1 / 8, 1 / 64)  # where a column may turn logarithmic, as a share of its range
QUANTILES = 200  # of a column, by which its shape is judged
NORMAL_IQR = 1.349  # the interquartile range of a normal distribution, in standard deviations
STRAIGHT = 1000  # a bend this far out leaves a column as it is


class View:
    """One table of features, as likelihood `terms` and as `coordinates`.

    Sparse counts, such as words, are draws from a distribution, and deeper ones are measurements
    once their depth is taken out. In any other table, columns of two values are answers, and the
    rest are measurements, each transformed until it is neither skewed nor heavy-tailed.

    The coordinates have a mean square length of 1, and are zero where the view does not describe a
    node. `steps` lead to them from the columns, and `scaling` says the same in words.

    >>> view = View(np.array([[1.0, 0], [2, 1], [4, 1]]), np.ones(3, bool))
    >>> [type(term).__name__ for term in view.terms]
    ['Draws', 'Measurements']
    """

    def __init__(self, X: Matrix, present: Array, seed: int = 0) -> None:
        if not present.any():  # all is filled in with one value, which says nothing
            X, present = np.zeros(X.shape), ~present
        self.present, self.seed, self.width = present, seed, X.shape[1]
        self.reshaped = False  # whether distances differ much from those in the z-scored table
        self.coarse = False  # whether a column has so few values that neighbours all share one
        self.terms: list[Draws | Measurements] = []
        self.steps: list[Step] = []
        known = X if present.all() else X[present]
        self.counts = bool(is_counts(known) and known.sum() > 0)
        if self.counts:
            self._read_counts(as_csr(X))
        elif is_deep_counts(known):
            self._read_deep_counts(dense(X), usual_depth(known))
        else:
            self._read_table(dense(X))

    def _read_counts(self, X: Sparse) -> None:
        self.scaling = "sparse counts, on a log scale, weighted by TF-IDF, rows of length 1"
        # One more use of a word says less than the first, so counts grow as logarithms.
        zeros, typical = np.zeros(X.shape[1]), np.median(X.data)
        X = self._step(X, "squash", zeros, zeros + typical, zeros, zeros + np.inf)
        rarity = TfidfTransformer().fit(X[self.present]).idf_
        basis = _directions(normalize(X[self.present] @ sp.diags_array(rarity)), self.seed)
        Y = self._step(X, "affine", rarity[:, None] * basis, 0.0)
        if self._centre(self._step(Y, "unit")):
            X.data *= X.data.sum() / (X.data @ X.data)
            self.terms.append(Draws(X, np.zeros(X.shape[1], int), constants.BACKGROUND))
            self.terms.append(Measurements(self.coordinates, self.present))

    def _read_deep_counts(self, X: Array, depth: float) -> None:
        self.scaling = "counts, scaled to the median row total and then log(1 + x)"
        Y = self._step(X, "depth", depth)
        basis = _directions(Y[self.present] - Y[self.present].mean(axis=0), self.seed)
        if self._centre(self._step(Y, "affine", basis, 0.0)):
            self.terms.append(Measurements(self.coordinates, self.present))

    def _read_table(self, X: Array) -> None:
        ordered = np.sort(X[self.present].T)
        values = 1 + np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=1)
        measured, n = values > 2, ordered.shape[1]
        self.coarse = bool(np.any((values > 1) & (values <= constants.NEIGHBOURS)))
        self.scaling = "measurements, z-scored after clipping wild values and undoing skew by asinh"
        if not measured.any():
            self.scaling = "yes/no answers, z-scored"
        count = min(n, QUANTILES)
        quantiles = ordered[:, (2 * np.arange(count) + 1) * n // (2 * count)].T
        Y = self._step(X, "squash", *_normalising(ordered, quantiles, measured))
        centre = self.present @ Y / n
        Y -= centre
        Y[~self.present] = 0
        units = reciprocal(np.sqrt(np.einsum("ij,ij->j", Y, Y) / n)) * (values > 1)
        Y *= units
        kept = np.einsum("ij,ij->j", Y, X) / n * reciprocal(ordered.std(axis=1))
        self.reshaped = (kept**2).sum() < (1 - constants.RESHAPED) * np.count_nonzero(units)
        basis = _directions(Y, self.seed)
        self.steps.append(("affine", units[:, None] * basis, -(centre * units) @ basis))
        self._centre(components := Y @ basis)
        if (answers := values == 2).any():
            self.terms.append(_answers(X[:, answers] == ordered[answers, -1], self.present))
            basis = _directions(Y[:, measured], self.seed)
            components = Y[:, measured] @ basis
        if measured.any():
            # With this noise added, a column of few values can gain its entropy and no more.
            noise = measured / np.expm1(2 * np.maximum(entropies(quantiles), 1 / QUANTILES))
            rounding = basis.T**2 @ (noise[measured] if answers.any() else noise)
            self.terms.append(Measurements(components, self.present, rounding))

    def _step(self, X: Matrix, name: str, *arrays: Array | float) -> Matrix:
        self.steps.append((name, *arrays))
        return STEPS[name](X, *arrays)

    def _centre(self, Y: Array) -> bool:
        """Set the coordinates, and say whether they vary."""
        mean = Y[self.present].mean(axis=0)
        spread = np.sqrt(Y[self.present].var(axis=0).sum())
        scale = 1 / spread if spread > 1e-9 else 0.0
        self.steps.append(("affine", scale * np.eye(len(mean)), -scale * mean))
        self.coordinates = (Y - mean) * (scale * self.present[:, None])
        return bool(scale)


def _directions(X: Matrix, seed: int) -> Array:
    """The principal directions as columns; at most one to four rows, to estimate a covariance."""
    most = min(constants.DIRECTIONS, max(X.shape[0] // 4, 2))
    if X.shape[1] <= most:
        return np.eye(X.shape[1])
    basis = randomized_svd(
        X.astype(np.float32), most, n_iter=4 if sp.issparse(X) else 2, random_state=seed
    )[2]
    return basis.T.astype(float)


def entropies(X: Array) -> Array:
    """The entropy of each column's distinct values."""
    ordered = np.sort(X, axis=0).T
    starts = np.flatnonzero(np.diff(ordered, prepend=np.nan) != 0)
    runs = np.diff(starts, append=X.size)
    return np.bincount(starts // len(X), entr(runs / len(X)))


def _normalising(ordered: Array, X: Array, measured: Array) -> list[Array]:
    """The centres, scales and limits of the asinh that makes each column likeliest to be normal.

    X holds their quantiles, and each row of `ordered` all the values of one, sorted.
    A bend at either end mends a skew, and one at the median mends heavy tails. Values are clipped
    half the range of the central 98% beyond that range or, to keep a rare group, up to twice it.

    N. Johnson, Systems of frequency curves generated by methods of translation, 1949.
    """
    n = ordered.shape[1]
    rare, tail = min(constants.RARE_GROUP, n) - 1, round((n - 1) / 100)
    places = [0, rare, tail, n // 4, n // 2, -1 - n // 4, -1 - tail, -1 - rare, -1]
    low, lowest, first, lower, median, upper, last, highest, high = ordered[:, places].T
    spread = np.where(last > first, last - first, np.where(high > low, high - low, 1))
    floor = lowest.clip(first - 2 * spread, first - spread / 2)
    ceiling = highest.clip(last + spread / 2, last + 2 * spread)
    low, high = np.where(measured, [np.maximum(low, floor), np.minimum(high, ceiling)], [low, high])
    X = np.clip(X, low, high)
    options, costs = [(median, STRAIGHT * spread)], []
    # A bend at the median stretches the middle, and would dent a bell if tighter than its σ.
    for centre, least in [(low, 0), (high, 0), (median, (upper - lower) / NORMAL_IQR)]:
        # No bend is tighter than the step to the next value, or repeats would gain without end.
        step = np.where(centre != X, abs(X - centre), np.inf).min(axis=0).clip(least)
        options += [(centre, np.clip(step, bend * spread, STRAIGHT * spread)) for bend in BENDS]
    for centre, scale in options:
        U = ((X - centre) / scale).astype(np.float32)
        width = np.maximum(np.arcsinh(U).std(axis=0) * scale / spread, 1e-30)
        costs.append(np.log(width) + np.log1p(U * U).mean(axis=0) / 2)
    two_groups = _cost_as_two_groups((X - median) / spread)
    costs[0] = np.minimum(costs[0] - constants.WORTH_TRANSFORMING, two_groups)
    best = np.argmin(costs, axis=0) * measured
    return [*np.array(options)[best, :, np.arange(len(best))].T, low, high]


def _cost_as_two_groups(X: Array) -> Array:
    """Each sorted column's least log(spread within) + cost of naming a side, over all its cuts.

    A small cluster far out looks like a heavy tail, and bending would draw it in.
    """
    share = np.arange(1, len(X))[:, None] / len(X)
    below = np.cumsum(X - X.mean(axis=0), axis=0)[:-1] / len(X)
    within = np.maximum(X.var(axis=0) - below**2 / (share * (1 - share)), 1e-30)
    return (np.log(within) / 2 + entr(share) + entr(1 - share)).min(axis=0, initial=np.inf)


def _answers(yes: Array, present: Array) -> Draws:
    """Adjacent columns that are never yes together are one question, which may go unanswered."""
    yes = yes & present[:, None]
    questions, answered = [], [np.zeros(len(yes), bool)]
    for column in yes.T:
        if (answered[-1] & column).any():
            answered.append(np.zeros(len(yes), bool))
        answered[-1] |= column
        questions.append(len(answered) - 1)
    none = ~np.column_stack(answered) & present[:, None]
    table = sp.csr_array(np.hstack([yes, none]), dtype=np.float32)
    return Draws(table, np.concatenate([questions, np.arange(len(answered))]))
