"""The likelihood of the layers under a partition: a degree-corrected block model for each."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import MANY
from mlc.methods.auto.stack import Stack


class Rates(NamedTuple):
    """Each layer's `omega`: K × K or, for many clusters, K × 1 inside and one rate `between`."""

    gain: Array  # in nats, over the same model without clusters, less its parameters
    omega: Array
    between: Array | float  # 1 where omega is whole
    contrast: Array  # the mean rate inside over that between


class Links:
    """Layers of yes/no edges, each modelled as Aᵢⱼ ~ Poisson(dᵢ dⱼ ω[cᵢ, cⱼ] / V), V = Σ dᵢ.

    With E[a, b] the edges between clusters a and b, and Ē what the degrees alone would give, the
    best ω is E / Ē, which gains ½ Σ E log ω. That is divided by φ, the variance of the edges from
    a node to a cluster over their mean (a quasi-likelihood), which discounts edges that only repeat
    one another. `phi` holds the least φ of each layer.

    B. Karrer, M. Newman, Stochastic blockmodels and community structure in networks, 2011.

    >>> import scipy.sparse as sp
    >>> triangles = Links(Stack([sp.csr_array(np.kron(np.eye(2), 1 - np.eye(3)))]))
    >>> triangles.evaluate(np.array([0, 0, 0, 1, 1, 1]), 2)[0].contrast > 1
    array([ True])
    """

    def __init__(self, stack: Stack) -> None:
        self.stack, self.present = stack, np.diff(stack.node_starts) > 0
        d, by_layer = (
            stack.degrees.data.astype(float),
            partial(np.bincount, stack.layers, minlength=stack.degrees.shape[1]),
        )
        volumes, nodes = by_layer(d), by_layer()
        self.variance = np.maximum(
            1 - volumes * reciprocal(nodes * (nodes - 1)), constants.LEAST_VARIANCE
        )
        self.phi = self.variance.copy()
        self.per_pair = volumes * reciprocal(
            volumes**2 - by_layer(d * d)
        )  # 1 / V, but for the loops

    def evaluate(self, labels: Array, k: int) -> tuple[Rates, Array]:
        """Fit ω to the labels; and the dispersion, by which each layer's φ exceeds the least."""
        from mlc.methods.auto.loops import in_lanes, tally

        stack, sums = self.stack, np.zeros((len(self.phi), k + 1, 5))
        blocks = np.zeros((len(self.phi), k + 1, k + 1 if k <= MANY else 0))
        clusters, links = (labels % (k + 1)).astype(np.uint32), np.zeros(k + 1, int)
        read = stack.starts, stack.neighbours, stack.nodes, stack.layers, clusters
        rows = np.arange(len(stack.nodes), dtype=np.uint32)
        in_lanes(tally, rows, len(stack.neighbours), read, (links, sums, blocks))
        within, volumes, squared_degrees, members, seen = np.moveaxis(sums[:, :k], 2, 0)
        E = blocks[:, :k, :k] if k <= MANY else None
        # Pearson's statistic for each node's edges to each cluster, over its expected value.
        per_volume = reciprocal(volumes)
        explained = _squared_blocks(within, volumes, E) * per_volume
        predicted = (members * (1 - explained * per_volume)).sum(axis=1)
        ratio = ((seen - explained).sum(axis=1) / self.variance + 1) / (predicted + 1)
        dispersion = np.maximum(ratio - constants.BY_CHANCE / np.sqrt(members.sum(axis=1) + 1), 1)
        return fit_rates(within, volumes, squared_degrees, self.phi * dispersion, E), dispersion

    def pulls(self, rates: Rates, factors: Array, labels: Array, voices: Array) -> list[Array]:
        """The arguments of `listen` that describe the layers, each of which has a factor."""
        stack, scale = self.stack, (factors / self.phi)[:, None, None]
        count, k, width = rates.omega.shape
        per_edge = np.log(rates.omega / rates.between) * scale
        excess = (rates.omega - rates.between) * scale * self.per_pair[:, None, None]
        cells = stack.layers * k + labels[stack.nodes].clip(0)
        masses = np.bincount(cells, stack.degrees.data * voices[stack.nodes], count * k)
        expected = (masses.reshape(count, k, 1) * excess).sum(axis=2 if width == 1 else 1)
        tables = [x.astype(np.float32) for x in (per_edge, excess, expected)]
        return [stack.degrees.indptr, stack.starts, stack.neighbours, stack.layers, *tables]


def _squared_blocks(within: Array, volumes: Array, E: Array | None) -> Array:
    """Σ_b E[a, b]²; without E, the edges that leave a cluster are taken to land at random."""
    if E is not None:
        return (E**2).sum(axis=2)
    leaving = volumes - within
    others, squares = (x.sum(axis=1, keepdims=True) - x for x in (leaving, leaving**2))
    return within**2 + leaving**2 * squares * reciprocal(others**2) + leaving * (others > 0)


def variance(W: Sparse) -> float:
    """Variance over mean of the weights of all pairs of linked nodes: 1 − density, if binary.

    >>> import scipy.sparse as sp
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


def fit_rates(
    within: Array, volumes: Array, squared_degrees: Array, phi: Array, E: Array | None
) -> Rates:
    """The form of ω that gains most: one rate inside, one a cluster or, given E, one a pair.

    Each array has a row for each layer. `squared_degrees` are summed by cluster, and are taken off
    Ē, as no node links to itself.
    """
    phi = phi[:, None]
    total_of = partial(np.sum, axis=1, keepdims=True)

    def rate(seen: Array, chance: Array) -> Array:
        return (seen + phi / 2) / (chance + phi / 2)  # half an edge keeps it from 0

    total = total_of(volumes)
    scale = total * reciprocal(np.maximum(total**2 - total_of(squared_degrees), 0))
    chance = np.maximum(volumes**2 - squared_degrees, 0) * scale
    rest = np.maximum([total - total_of(within), total - total_of(chance)], 0)
    pooled = np.concatenate([[total_of(within), total_of(chance)], rest], axis=2)
    inside, between = rate(*pooled).T[..., None]
    contrast, gain = (inside / between).ravel(), _gain(pooled, phi)
    separate = _gain(np.concatenate([[within, chance], rest], axis=2), phi)
    inside = np.where((separate > gain)[:, None], rate(within, chance), inside)
    gain = np.maximum(gain, separate)
    if E is None:
        return Rates(gain, inside[..., None], between[..., None], contrast)
    diagonal = np.eye(k := within.shape[1], dtype=bool)
    products = (volumes * scale)[:, :, None] * volumes[:, None]
    cells = np.array([E, np.where(diagonal, chance[:, None], products)]).reshape(2, -1, k * k)
    once = (2 * np.tri(k) - diagonal).ravel()  # each pair of clusters
    free = _gain((cells * once)[..., once > 0], phi, k)
    simple = np.where(diagonal, inside[:, None], between[:, None])
    omega = np.where((free > gain)[:, None, None], rate(*cells).reshape(E.shape), simple)
    return Rates(np.maximum(gain, free), omega, 1.0, contrast)


def _gain(cells: Array, phi: Array, fixed: int = 1) -> Array:
    """½ Σ E log(E / Ē) / φ over some cells, each with a rate; the degrees fix `fixed` of those.

    `cells` holds E and then Ē, with a row for each layer. A free rate is charged
    1 + ½ log(1 + its edges), which is about what integrating it out costs.
    """
    seen, chance = cells[0] * (cells[1] > 0), cells[1]
    charges = np.sort((1 + np.log1p(seen / (2 * phi)) / 2) * (chance > 0), axis=1)[:, :-fixed]
    gains = xlogy(seen, seen / (chance + 1e-300)) / (2 * phi)
    return gains.sum(axis=1) - charges.sum(axis=1)
