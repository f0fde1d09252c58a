"""Similarity network fusion."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.base.errors import check_count
from mlc.base.ranges import Whole
from mlc.base.sharing import shared
from mlc.contract import method
from mlc.maths.limits import MAX_NODES, check_dense_layers
from mlc.maths.self_expression import cluster_affinity
from mlc.types import Clustering, Multilayer


@method(max_nodes=MAX_NODES, paper={})
def snf(
    data: Multilayer,
    n_clusters: int,
    *,
    n_neighbors: int = 20,
    n_rounds: Whole = 20,
    seed: int = 0,
) -> Clustering:
    """Repeat Pₛ ← Tₛ (mean of the other layers' P) Tₛᵀ, then cluster the mean P spectrally.

    Pₛ starts as layer s, and is renormalised after each round. Tₛ is a random walk on the
    `n_neighbors` largest entries in each row of that start; ties with the last are all kept, so
    the order of the nodes does not matter. A single layer has nothing to fuse with, and is
    clustered as it starts. `details` holds the fused "graph".

    B. Wang et al., Similarity Network Fusion for Aggregating Data Types on a Genomic Scale, 2014.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> snf(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    q = min(check_count("n_neighbors", n_neighbors, 2), data.n_nodes)
    check_dense_layers(data.n_layers, data.n_nodes)
    fused = _fuse([W for W in data.layers if W.nnz], q, n_rounds)
    return cluster_affinity(fused, data.layers, n_clusters, seed, "raise n_neighbors", graph=fused)


@shared
def _fuse(layers: Sequence[Sparse], q: int, n_rounds: int) -> Array:
    P = [_normalized((W / W.max()).astype(np.float32).toarray()) for W in layers]
    walks = [_local_walk(start, q) for start in P]
    for _ in range(n_rounds if len(P) > 1 else 0):
        total = sum(P[1:], P[0])  # the factor of the mean cancels in the normalisation
        P = [_normalized(T @ (T @ (total - own)).T) for T, own in zip(walks, P, strict=True)]
    return _normalized(sum(P[1:], P[0]))


def _normalized(W: Array) -> Array:
    """Half of each row on the diagonal and half off it, then symmetrised. It overwrites W."""
    np.fill_diagonal(W, 0)
    W *= reciprocal(4 * W.sum(axis=1, keepdims=True)).astype(W.dtype)
    np.fill_diagonal(W, 0.25)
    return W + W.T


def _local_walk(P: Array, q: int) -> Sparse:
    kept = P * (np.partition(P, -q, axis=1)[:, [-q]] * (1 - 1e-5) <= P)
    return sp.csr_array(kept / kept.sum(axis=1, keepdims=True))
