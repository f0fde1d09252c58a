"""Collective symmetric non-negative matrix factorisation."""

import numpy as np

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.base.ranges import Count, NonNegative
from mlc.contract import method
from mlc.maths.laplacians import normalized_adjacency
from mlc.maths.limits import warn_unless_settled
from mlc.types import Clustering, Multilayer


@method(paper={})
def csnmf(
    data: Multilayer,
    n_clusters: int,
    *,
    alpha: NonNegative = 0.5,
    n_init: Count = 3,
    max_iter: Count = 2000,
    seed: int = 0,
) -> Clustering:
    """Minimise Σₛ ‖Âₛ − HHᵀ‖² + α Σₛ ‖HHᵀ − HₛHₛᵀ‖² over H ≥ 0; a node joins its largest entry.

    Âₛ is layer s normalised by its degrees, and Hₛ is its own factor, found first, with rows scaled
    to sum 1. Each factorisation is the best of `n_init` random starts.

    V. Gligorijević, Y. Panagakis, S. Zafeiriou, Non-Negative Matrix Factorizations for Multiplex
    Network Analysis, 2019.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> csnmf(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    rng = np.random.default_rng(seed)

    def memberships(A: Sparse, F: Array) -> Array:
        starts = (rng.random((data.n_nodes, n_clusters)) for _ in range(n_init))
        fits = (symmetric_nmf(A, F, H, max_iter) for H in starts)
        H, _, settled = min(fits, key=lambda fit: fit[1])
        warn_unless_settled(settled, "A factor", max_iter)
        return H * reciprocal(H.sum(axis=1, keepdims=True))

    layers = [normalized_adjacency(W) for W in data.layers if W.nnz]
    own = np.hstack([memberships(A, np.empty((data.n_nodes, 0))) for A in layers])
    share = 1 / (len(layers) * (1 + alpha))
    H = memberships(share * sum(layers[1:], layers[0]), np.sqrt(share * alpha) * own)
    return Clustering(H.argmax(axis=1), embedding=H)


def symmetric_nmf(A: Sparse, F: Array, H: Array, max_iter: int) -> tuple[Array, float, bool]:
    """Lower ‖B − HHᵀ‖² from the start H, where B = A + FFᵀ is never formed.

    Returns H, that error less the constant ‖B‖², and whether the error has settled.

    >>> symmetric_nmf(np.full((2, 2), 4.0), np.zeros((2, 0)), np.ones((2, 1)), 50)[0].round(2)
    array([[2.],
           [2.]])
    """
    error = np.inf
    for _ in range(max_iter):
        BH, gram = A @ H + F @ (F.T @ H), H.T @ H
        last, error = error, float(np.vdot(gram, gram) - 2 * np.vdot(BH, H))
        if abs(last - error) < 1e-5 * abs(error):
            return H, error, True
        H = (H * (0.5 + 0.5 * BH / (H @ gram + 1e-10))).clip(min=1e-16)  # a 0 could never grow
    return H, error, False
