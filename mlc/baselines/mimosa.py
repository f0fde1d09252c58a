"""MIMOSA: weigh the layers by their noise, and choose K by a phase-transition bound."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtri, ndtr, rel_entr

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.base.errors import check_count, warn
from mlc.contract import method
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian, normalized_adjacency
from mlc.maths.rounding import round_rows, unit_rows
from mlc.types import Clustering, Multilayer

TAUS = [0.1, 1, 10, 1e2, 1e3, 1e4, 1e5]
SAME_WEIGHTS = 0.02  # weights that moved by less than this share are not tried again
ETA, ALPHA = 1e-5, 0.05  # the levels of the test of homogeneity, and of the two tests of noise
MERIT = attrgetter("reliable", "ratio")  # by which trials are compared


class Trial(NamedTuple):
    """One K and one set of weights: its clusters, each layer's noise, and how they tested."""

    labels: Array
    vectors: Array
    weights: Array
    noise: Array
    ratio: float
    reliable: bool


@method(paper={"normalize": False})
def mimosa(
    data: Multilayer,
    n_clusters: int | None = None,
    *,
    max_clusters: int = 50,
    normalize: bool = True,
    seed: int = 0,
) -> Clustering:
    """Find K and layer weights w that keep the noise Σ wₛtₛ below a bound t_LB.

    The clusters come from the combinatorial Laplacian of Σ wₛWₛ, each layer first scaled to mean
    edge weight 1. tₛ is layer s's weight per pair of nodes in different clusters, t_LB measures
    how well knit the weakest cluster is, and wₛ ∝ 1 / (1 + τtₛ) for a grid of τ. A trial is
    reliable if it meets the bound and the edges between clusters look uniformly random; the one
    with the largest t_LB / Σ wₛtₛ wins. If none is reliable up to `max_clusters`, as is usual on
    neighbour graphs, the best ratio wins with a warning. `details` holds "reliable" and "ratio".

    Three things are ours. K rises past the first reliable value while the ratio improves, since
    unions of true clusters can pass the tests too. Given `n_clusters`, only w is chosen. And
    `normalize` takes D^(−1/2) Wₛ D^(−1/2) for Wₛ, and the unit rows of the normalised Laplacian's
    eigenvectors, lest weakly linked nodes become clusters; `preset="paper"` turns that off.

    P.-Y. Chen, A. O. Hero, Multilayer spectral graph clustering via convex layer aggregation:
    theory and algorithms, IEEE TSIPN, 2017.

    >>> triangles = np.kron(np.eye(3), np.ones((3, 3)))
    >>> mimosa(Multilayer([triangles])).labels
    array([0, 0, 0, 1, 1, 1, 2, 2, 2])
    """
    most = min(check_count("max_clusters", max_clusters, 2), data.n_nodes)
    filled = np.array([W.nnz > 0 for W in data.layers])
    layers = [normalized_adjacency(W) if normalize else W for W in data.layers if W.nnz]
    layers = [W / W.data.mean() for W in layers]
    ks = range(2, most + 1) if n_clusters is None else [n_clusters]
    winners = (max(_trials(layers, k, normalize, seed), key=MERIT) for k in ks)
    best = next(winners)
    for trial in winners:
        if MERIT(trial) > MERIT(best):
            best = trial
        elif best.reliable:
            break
    if n_clusters is None and not best.reliable:
        warn(f"No K up to {most} passed mimosa's tests, so this K is a guess; pass n_clusters.")
    weights = np.zeros(data.n_layers)
    weights[filled] = best.weights
    embedding = unit_rows(best.vectors) if normalize else best.vectors
    details = {"reliable": best.reliable, "ratio": best.ratio}
    return Clustering(best.labels, embedding, weights, details=details)


def _trials(layers: list[Sparse], k: int, normalize: bool, seed: int) -> Iterator[Trial]:
    last = first = _trial(layers, np.full(len(layers), 1 / len(layers)), k, normalize, seed, None)
    yield first
    for tau in TAUS:
        w = 1 / (1 + tau * first.noise)
        if not np.allclose(w / w.sum(), last.weights, rtol=SAME_WEIGHTS, atol=0):
            last = _trial(layers, w / w.sum(), k, normalize, seed, last.vectors)
            yield last


def _trial(
    layers: list[Sparse], w: Array, k: int, normalize: bool, seed: int, start: Array | None
) -> Trial:
    W = sum(weight * layer for weight, layer in zip(w, layers, strict=True))
    L = laplacian(W, "normalized" if normalize else "combinatorial")
    Y = lowest_eigenpairs(L, k, seed=seed, start=start)[1]
    labels = round_rows(unit_rows(Y) if normalize else Y, k, seed=seed)
    labels = np.unique(labels, return_inverse=True)[1]
    if not labels.any():
        return Trial(labels, Y, w, np.zeros(len(w)), 0.0, False)
    H, sizes = sp.csr_array(np.eye(labels.max() + 1))[labels], np.bincount(labels).astype(float)
    above = np.triu_indices(len(sizes), 1)
    pairs = np.outer(sizes, sizes)[above]
    # One row a layer and one column a pair of clusters: the share p of linked pairs, and weight t.
    p = np.array([(H.T @ layer.sign() @ H).toarray()[above] for layer in layers]) / pairs
    t = np.array([(H.T @ layer @ H).toarray()[above] for layer in layers]) / pairs
    noise, bound = t @ pairs / pairs.sum(), _bound(W, labels, seed)
    if _equal_noise(p, pairs):
        below = w @ noise < bound
    else:
        below = w @ t.max(axis=1) < bound and _surely_below(p, t, pairs, bound)
    reliable = below and all(_homogeneous(layer, H, sizes) for layer in layers)
    ratio = bound / (w @ noise) if noise.any() else np.inf if bound else 0.0
    return Trial(labels, Y, w, noise, float(ratio), bool(reliable))


def _bound(W: Sparse, labels: Array, seed: int) -> float:
    """t_LB: the least σ₂ + … + σ_K of any cluster's own Laplacian, over (K − 1) maxᵢ nᵢ."""
    sums, sizes = [], np.bincount(labels)
    for cluster, size in enumerate(sizes):
        own = W[labels == cluster][:, labels == cluster]
        values = lowest_eigenpairs(laplacian(own), min(len(sizes), size), seed=seed, tol=0.1)[0]
        sums.append(values[connected_components(own)[0] :].sum())  # the others are exactly 0
    return min(sums) / ((len(sizes) - 1) * sizes.max())


def _homogeneous(W: Sparse, H: Sparse, sizes: Array) -> bool:
    """The V-test: do all nodes of cluster i have like numbers of edges into cluster j > i?"""
    x = (W.sign() @ H).toarray()
    y = sizes - x
    V = (np.sqrt(H.T @ (x * (x - 1))) + np.sqrt(H.T @ (y * (y - 1)))) ** 2
    N = np.outer(sizes, sizes * (sizes - 1))
    z = (V - N) * reciprocal(np.sqrt(2 * N))
    return bool((2 * ndtr(-abs(np.triu(z, 1))) > ETA).all())


def _equal_noise(p: Array, pairs: Array) -> bool:
    """The likelihood-ratio test: has each layer one edge probability between all clusters?"""
    pooled = (p @ pairs / pairs.sum())[:, None]
    G = 2 * (rel_entr(p, pooled) + rel_entr(1 - p, 1 - pooled)) @ pairs
    return len(pairs) == 1 or bool((chdtri(len(pairs) - 1, ALPHA) >= G).all())


def _surely_below(p: Array, t: Array, pairs: Array, bound: float) -> bool:
    """By Anscombe's transform: is every t below the bound with confidence 1 − α in each layer?"""

    def h(x: Array) -> Array:
        return np.arcsin(np.sqrt((np.clip(x, 0, 1) + 3 / (8 * pairs)) / (1 + 3 / (4 * pairs))))

    F = ndtr(np.sqrt(4 * pairs + 2) * (h(bound * p * reciprocal(t)) - h(p)))
    return bool((np.where((p == 0) | (p == 1), t < bound, F).prod(axis=1) >= 1 - ALPHA).all())
