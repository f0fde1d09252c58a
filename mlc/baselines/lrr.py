"""Low-rank representation of the mean layer."""

from mlc.base.ranges import Count, Positive
from mlc.contract import method
from mlc.maths.laplacians import mean_graph
from mlc.maths.limits import MAX_NODES
from mlc.maths.self_expression import cluster_affinity, low_rank_codes, unit_columns
from mlc.types import Clustering, Multilayer


@method(max_nodes=MAX_NODES, paper={"balance": False})
def lrr(
    data: Multilayer,
    n_clusters: int,
    *,
    alpha: Positive = 1.5,
    balance: bool = True,
    max_iter: Count = 500,
    seed: int = 0,
) -> Clustering:
    """Minimise ‖Z‖∗ + λ Σⱼ ‖xⱼ − Xzⱼ‖, then cluster |Z| + |Z|ᵀ spectrally.

    X is the mean layer with columns of length 1. λ is `alpha` over the square of its K-th singular
    value, which is about the least that leaves Z a direction for each cluster. `details` holds
    the "codes" Z.

    `balance` scales each layer to mean degree 1 before the mean; `preset="paper"` takes the plain
    mean, as the subspace paper does for its rivals.

    G. Liu, Z. Lin, Y. Yu, Robust Subspace Segmentation by Low-Rank Representation, 2010.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> lrr(Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    X = unit_columns(mean_graph(data.layers, balance).toarray())
    Z = low_rank_codes(X, alpha, n_clusters, max_iter=max_iter)
    return cluster_affinity(
        abs(Z) + abs(Z.T), data.layers, n_clusters, seed, "raise alpha", codes=Z
    )
