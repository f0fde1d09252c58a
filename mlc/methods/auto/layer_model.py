"""The likelihood of one layer under a partition: a degree-corrected block model."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import chdtri, ndtr, xlogy

from mlc.base.arrays import Array, Matrix, Sparse, reciprocal
from mlc.maths.operators import multiplier
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import Memberships, rows_of


class Evaluation(NamedTuple):
    """What one likelihood says of a partition.

    Node i's log-likelihood in cluster a is (left @ right.T + local)[i, a], up to a constant a row.
    Kept in these parts, it need not be formed whole when the clusters are many.
    """

    gain: float  # in nats, over the same model without clusters, less a charge for parameters
    left: Matrix
    right: Array
    local: Matrix | None = None
    dispersion: float = 1.0  # the variance of the nodes over that predicted; 1 if the model fits
    patchiness: float = 1.0  # the same for the weights between clusters, were they random
    coupling: float = 0.0  # the log-odds that an edge adds for its ends to share a cluster


class Rates(NamedTuple):
    """A layer's ω: `inside` each cluster and `between` them, or a whole matrix if they are few."""

    gain: float
    inside: Array
    between: float
    contrast: float  # the mean rate inside over that between
    matrix: Array | None


class Links:
    """A layer, modelled as wᵢⱼ ~ Poisson(dᵢ dⱼ ω[cᵢ, cⱼ] / V), where V is the sum of the degrees.

    With E[a, b] the weight between clusters a and b, and Ē what the degrees alone would give, the
    best ω is E / Ē, which gains ½ Σ E log ω. That is divided by φ, the variance of the weight from
    a node to a cluster over its mean (a quasi-likelihood). It takes away the layer's units, and
    discounts edges that only repeat one another. `repeats` discounts those that other layers hold.

    B. Karrer, M. Newman, Stochastic blockmodels and community structure in networks, 2011.

    >>> triangles = Links(sp.csr_array(np.kron(np.eye(2), 1 - np.eye(3))))
    >>> triangles.evaluate(Memberships.of(np.array([0, 0, 0, 1, 1, 1]), 2)).coupling > 0
    True
    """

    def __init__(self, W: Sparse, repeats: float = 1.0) -> None:
        self.repeats, self.variance = repeats, variance(W)
        # Where most pairs weigh nearly the same, float32 would lose the differences.
        self.nearly_complete = self.variance < 1 / 2
        self.W = W.astype(float) if self.nearly_complete else W
        self.degrees = self.W.sum(axis=1)
        d = self.degrees.astype(float)
        self.per_pair = float(d.sum() / (d.sum() ** 2 - d @ d))  # 1 / V, but for the loops
        self.present = self.degrees > 0
        self._inverse_degrees = reciprocal(self.degrees).astype(self.W.dtype)
        self._multiply = multiplier(self.W)

    def _dense_product(self, Z: Array) -> Array:
        return self._multiply(Z.astype(self.W.dtype, copy=False))

    def evaluate(self, memberships: Memberships) -> Evaluation:
        """Fit ω and φ to the labels, and place each node by its neighbours' probabilities."""
        labels, Z, Q = memberships
        d, many = self.degrees, sp.issparse(Z)
        counts: Matrix = self.W @ Z if many else self._dense_product(Z)
        E = (Z.T.tocsr() @ counts if many else Z.T @ counts).astype(float)
        dispersion = self._dispersion(counts, E, memberships)
        phi = self.variance * dispersion * self.repeats
        rates = fit_rates(E, Z.T @ (d * d), phi)
        counts = counts if Q is Z else self._dense_product(Q)
        # A node expects links to all the mass of a cluster but its own, which is given back.
        mass, own = Q.T @ d * self.per_pair, d * d * self.per_pair
        if rates.matrix is None:
            excess = rates.inside - rates.between
            counts.data *= (np.log(rates.inside / rates.between) / phi).astype(d.dtype)[
                counts.indices
            ]
            local = counts + sp.diags_array(own * (excess / phi).astype(d.dtype)[labels]) @ Z
            expected = excess * mass
        else:
            local = counts @ (np.log(rates.matrix) / phi).astype(d.dtype)
            local += own[:, None] * (Q @ ((rates.matrix - 1) / phi).astype(d.dtype))
            expected = (rates.matrix - 1) @ mass
        coupling = float(np.log(rates.contrast) / phi)
        right = -expected[:, None] / phi
        patchiness = _patchiness(sp.csr_array(E), self.variance)
        return Evaluation(rates.gain, d[:, None], right, local, dispersion, patchiness, coupling)

    def _dispersion(self, counts: Matrix, E: Matrix, memberships: Memberships) -> float:
        """Pearson's statistic for each node's weight to each cluster, over its expected value."""
        if sp.issparse(counts):
            squares = sp.csr_array((counts.data**2, counts.indices, counts.indptr)).sum(axis=1)
        else:
            squares = np.einsum("ij,ij->i", counts, counts)
        per_volume = reciprocal(E.sum(axis=1))
        explained = (E**2).sum(axis=1) * per_volume
        seen = (squares * self._inverse_degrees).sum(dtype=float, where=memberships.labels >= 0)
        members = memberships.Z.T @ self.present.astype(np.float32)
        predicted = members @ (1 - explained * per_volume)
        ratio = ((seen - explained.sum()) / self.variance + 1) / (predicted + 1)
        return float(max(ratio - constants.BY_CHANCE / np.sqrt(members.sum() + 1), 1))


def variance(W: Sparse) -> float:
    """Variance over mean of the weights of all pairs of linked nodes: 1 − density, if binary.

    >>> round(variance(sp.csr_array(np.kron(np.eye(2), 1 - np.eye(3)))), 6)
    0.6
    """
    if not W.nnz:
        return 1.0
    w, n = W.data, np.count_nonzero(np.diff(W.indptr))
    total = w.sum(dtype=float)
    typical = np.square(w).sum(dtype=float) / total
    least = typical * (1e-6 if np.ptp(w) else constants.LEAST_VARIANCE)
    return float(max(typical - total / (n * (n - 1)), least))


def fit_rates(E: Matrix, squared_degrees: Array, phi: float) -> Rates:
    """The form of ω that gains most: one rate inside, one a cluster or, if E is dense, one a pair.

    `squared_degrees` are summed by cluster. They are taken off Ē, as no node links to itself.

    >>> fit_rates(np.array([[90.0, 10], [10, 90]]), np.zeros(2), 1).matrix.round(1)
    array([[1.8, 0.2],
           [0.2, 1.8]])
    """

    def rate(seen: Array, chance: Array) -> Array:
        return (seen + phi / 2) / (chance + phi / 2)  # half an edge keeps it from 0

    volumes = E.sum(axis=1)
    total = volumes.sum()
    scale = total * reciprocal(np.maximum(total**2 - squared_degrees.sum(dtype=float), 0))
    within, chance = E.diagonal(), np.maximum(volumes**2 - squared_degrees, 0) * scale
    rest = np.maximum([total - within.sum(), total - chance.sum()], 0)
    pooled = np.array([[within.sum(), chance.sum()], rest]).T
    inside, between = rate(*pooled)
    rates = Rates(
        _gain(pooled[0], pooled[1], phi),
        np.full(len(within), inside),
        between,
        inside / between,
        None,
    )
    if (gain := _gain(np.append(within, rest[0]), np.append(chance, rest[1]), phi)) > rates.gain:
        rates = rates._replace(gain=gain, inside=rate(within, chance))
    if sp.issparse(E):
        return rates
    diagonal = np.eye(len(E), dtype=bool)
    Ebar = np.where(diagonal, chance, np.outer(volumes, volumes) * scale)
    cells = 2 * np.tri(len(E)) - diagonal  # each pair of clusters once
    if (gain := _gain((E * cells).ravel(), (Ebar * cells).ravel(), phi, len(E))) > rates.gain:
        return rates._replace(gain=gain, matrix=rate(E, Ebar))
    return rates._replace(matrix=np.where(diagonal, rates.inside, between))


def _gain(seen: Array, chance: Array, phi: float, fixed: int = 1) -> float:
    """½ Σ E log(E / Ē) / φ over some cells, each with a rate; the degrees fix `fixed` of those.

    A free rate is charged 1 + ½ log(1 + its edges), which is about what integrating it out costs.
    """
    seen, chance = seen[chance > 0], chance[chance > 0]
    charges = np.sort(1 + np.log1p(seen / (2 * phi)) / 2)
    return float(xlogy(seen, seen / chance).sum() / (2 * phi) - charges[:-fixed].sum())


def _patchiness(E: Sparse, variance: float) -> float:
    """Pearson's statistic for the weights between clusters, over its mean were they random."""
    rows = rows_of(E)
    w = E.data * (rows != E.indices)
    leaving = np.bincount(rows, w, E.shape[0])
    k = np.count_nonzero(leaving)
    if k < 4:  # any weights between three clusters fit
        return 1.0
    # Find the s for which sₐ s_b, summed over b ≠ a, is the weight that leaves a.
    s = leaving / np.sqrt(leaving.sum())
    for _ in range(10):
        s = np.sqrt(s * leaving * reciprocal(s.sum() - s))
    statistic = (w * w * reciprocal(s[rows] * s[E.indices])).sum() - w.sum()
    freedom = k * (k - 3) / 2
    by_chance = chdtri(freedom, ndtr(-constants.BY_CHANCE)) - freedom
    return float(max((statistic / (2 * variance) - by_chance) / freedom, 1))
