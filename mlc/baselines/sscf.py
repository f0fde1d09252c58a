"""Sparse subspace clustering of the geodesics of the mean layer."""

from mlc.base.ranges import Count, Positive
from mlc.contract import method
from mlc.maths.laplacians import mean_graph
from mlc.maths.limits import MAX_NODES
from mlc.maths.self_expression import cluster_affinity, code_affinity, sparse_codes
from mlc.methods.subspace import geodesic_features
from mlc.types import Clustering, Multilayer


@method(max_nodes=MAX_NODES, paper={})
def sscf(
    data: Multilayer,
    n_clusters: int,
    *,
    sigma: float | None = 1.0,
    alpha: Positive = 5.0,
    max_iter: Count = 500,
    seed: int = 0,
) -> Clustering:
    """`ssc` with X = exp(−d²/2σ²), where d counts the hops between nodes in the mean layer.

    This is SSCF simplified: it is given the number of clusters, and has no second embedding of the
    distances. `details` holds the "codes" Z.

    A. Mahmood, M. Small, Subspace Based Network Community Detection Using Sparse Linear Coding,
    2016.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> sscf(Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    Z = sparse_codes(
        geodesic_features([mean_graph(data.layers)], sigma)[0], alpha, max_iter=max_iter
    )
    return cluster_affinity(code_affinity(Z), data.layers, n_clusters, seed, "raise alpha", codes=Z)
