"""Spectral clustering that spends no cluster on a stray pair or a dangling tree.

A few nodes that hang from the rest by one edge, or by none, are the cheapest cut of any graph, so
the lowest eigenvectors of a sparse graph often lie on them (Y. Zhang, K. Rohe, Understanding
Regularized Spectral Clustering via Graph Conductance, 2018). Here a penalty pᵢ ≥ 0 on those nodes
lifts such vectors: minimise Tr(FᵀLF) + c Σᵢ pᵢ‖fᵢ‖² subject to FᵀF = I.
"""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse, as_csr
from mlc.maths.devices import to_device
from mlc.maths.eigen import lowest_eigenpairs, rough_lowest
from mlc.maths.laplacians import ENOUGH_EDGES, components, degrees
from mlc.maths.operators import Operator, multiplier, weighted_sum
from mlc.maths.rounding import round_placed, round_rows, unit_rows
from mlc.types import Clustering

FAINT = 1e-3  # of a node's heaviest edge; a lighter one does not count among its edges
SMALL_COMPONENT = 1 / 20  # of the largest component's nodes over K
EXCESS = 0.05  # of weakness; vectors of k-NN graphs have 0.00, those on dangling trees 0.1 to 0.5
PROBE_STEPS = 15  # enough for a dangling tree's eigenvalue, which lies far below the bulk


class Periphery:
    """What tells the nodes that may not make a cluster by themselves in W, the mean of `layers`.

    `stray` marks the small components; `edges` and `degrees` are each node's count and weight.
    """

    def __init__(self, W: Sparse, layers: Sequence[Sparse], n_clusters: int) -> None:
        part = components(layers)
        sizes = np.bincount(part)
        self.stray = sizes[part] < SMALL_COMPONENT * sizes.max() / n_clusters
        self.edges = _count_edges(W)
        self.degrees = degrees(W)

    def weakness(self, enough: float = ENOUGH_EDGES) -> Array:
        """The share of `enough` edges that each node lacks."""
        return np.maximum(1 - self.edges / enough, 0)

    def holds_any(self, F: Array) -> bool:
        """Whether a unit column of F lies on weak nodes more than the graph's edges do."""
        weakness, kept = self.weakness(), ~self.stray
        typical = np.average(weakness[kept], weights=self.degrees[kept])
        return bool((weakness @ F**2).max() > typical + EXCESS)


def _count_edges(W: Sparse) -> Array:
    stored = np.diff(W.indptr)
    if W.data.min() >= FAINT * W.data.max():
        return stored
    heavy = W.data >= np.repeat(FAINT * W.max(axis=1).toarray().ravel(), stored)
    return degrees(sp.csr_array((heavy, W.indices, W.indptr), W.shape))


def embed_and_round(
    L: Operator,
    k: int,
    n_clusters: int,
    periphery: Periphery | None,
    *,
    rounding: str = "kmeans",
    seed: int = 0,
) -> Clustering:
    """Round the unit rows of L's k lowest eigenvectors; as in the textbook for no `periphery`."""
    if periphery is None:
        values, F = lowest_eigenpairs(L, k, seed=seed)
    else:
        values, F = regularized_eigenpairs(L, k, periphery, seed=seed)
    F = unit_rows(F)
    rounded = round_rows if periphery is None else round_placed
    labels = rounded(F, n_clusters, rounding=rounding, seed=seed)
    return Clustering(labels, embedding=F, details={"eigenvalues": values})


def regularized_eigenpairs(
    L: Operator, k: int, periphery: Periphery, *, seed: int = 0
) -> tuple[Array, Array]:
    """The k lowest eigenpairs of L + c·diag(p), with rows of zeros for the small components.

    p is 1 on small components. Elsewhere it is the weakness if a rough solve finds a vector on
    dangling trees, and otherwise 0, as it would only distort the vectors of curves and grids. c is
    the distance from L's lowest eigenvalue to its mean one, 1 for a normalised Laplacian.

    >>> W = sp.block_diag([1 - np.eye(4), 1 - np.eye(4), 1 - np.eye(2)], "csr")
    >>> L = Operator.of(sp.csgraph.laplacian(W, normed=True).tocsr())
    >>> F = regularized_eigenpairs(L, 2, Periphery(W, [W], 2))[1]
    >>> np.linalg.norm(F, axis=1).round(2)
    array([0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0. , 0. ])
    """
    if not (periphery.stray.any() or periphery.weakness().any()):
        return lowest_eigenpairs(L, k, seed=seed)
    penalty = periphery.stray.astype(float)
    probe = rough_lowest(_penalized(L.cheaper(), penalty, seed), k, PROBE_STEPS, seed=seed)
    dangling = periphery.holds_any(probe)
    if dangling:
        # In a dense graph a tree competes with clusters that many edges leave, and needs more.
        enough = max(ENOUGH_EDGES, float(np.median(periphery.edges)) / 2)
        penalty = np.maximum(penalty, periphery.weakness(enough))
    start = None if dangling else probe
    values, F = lowest_eigenpairs(_penalized(L, penalty, seed), k, seed=seed, start=start)
    F[periphery.stray] = 0
    return values, F


def _penalized(L: Operator, penalty: Array, seed: int) -> Operator:
    if not penalty.any():
        return L
    P = as_csr(sp.diags_array(penalty))
    if L.source is not None and sp.issparse(L.source):  # a Laplacian: its lowest eigenvalue is 0
        return Operator.of(L.source + L.source.diagonal().mean() * P, L.device)
    c = _depth(L, seed)
    if L.source is not None:
        return Operator.of(L.source + to_device(c * P, L.device), L.device)
    product = weighted_sum([L.product, multiplier(P, L.device)], [1, c])
    return Operator(L.n, product, None if L.guide is None else L.guide + P, L.device)


def _depth(L: Operator, seed: int) -> float:
    """Roughly, the mean eigenvalue less the lowest: the Rayleigh quotients of two vectors."""
    noise = np.random.default_rng(seed).standard_normal(L.n)
    low = rough_lowest(L.cheaper(), 1, PROBE_STEPS, seed=seed)
    X = np.column_stack([noise / np.linalg.norm(noise), low[:, 0]])
    mean, lowest = np.einsum("ij,ij->j", X, L @ X)
    return float(mean - lowest)
