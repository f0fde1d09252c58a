"""Sparse subspace clustering of the mean layer."""

from mlc.base.ranges import Count, Positive
from mlc.contract import method
from mlc.maths.laplacians import mean_graph
from mlc.maths.limits import MAX_NODES
from mlc.maths.self_expression import cluster_affinity, code_affinity, sparse_codes, unit_columns
from mlc.types import Clustering, Multilayer


@method(max_nodes=MAX_NODES, paper={"balance": False})
def ssc(
    data: Multilayer,
    n_clusters: int,
    *,
    alpha: Positive = 2.0,
    balance: bool = True,
    max_iter: Count = 500,
    seed: int = 0,
) -> Clustering:
    """Minimise Σ|zᵢⱼ| + μ/2 ‖X − XZ‖² with a zero diagonal, then cluster |Z| + |Z|ᵀ spectrally.

    X is the mean layer with columns of length 1, and μ is `alpha` times the least value that gives
    every node a code. `details` holds the "codes" Z.

    `balance` scales each layer to mean degree 1 before the mean; `preset="paper"` takes the plain
    mean, as the subspace paper does for its rivals.

    E. Elhamifar, R. Vidal, Sparse Subspace Clustering: Algorithm, Theory, and Applications, 2013.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> ssc(Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    Z = sparse_codes(
        unit_columns(mean_graph(data.layers, balance).toarray()), alpha, max_iter=max_iter
    )
    return cluster_affinity(code_affinity(Z), data.layers, n_clusters, seed, "raise alpha", codes=Z)
