"""The OrthoNet paper's synthetic set: one cloud of points in the plane for each layer."""

import numpy as np

from mlc.base.errors import check_count, check_positive
from mlc.types import Multilayer


def clouds(
    n_nodes: int = 2000,
    n_clusters: int = 5,
    n_layers: int = 4,
    seed: int = 0,
    *,
    spread: float = 0.5,
) -> Multilayer:
    """Each layer is the 20-NN graph, with weights 1/distance, of its own Gaussian mixture.

    A node belongs to the same one of the equally large components in every mixture. The means are
    standard normal, and each covariance has a random orientation and standard deviations from ½
    to 1½ times `spread`, so some components overlap in each layer. The clouds are the features.
    The paper does not give its mixtures; the seed fixes ours, whatever `n_nodes` is.

    >>> clouds(100, 4, 3)
    Multilayer(100 nodes, 3 layers, 6 features)
    """
    n = check_count("n_nodes", n_nodes, 2)
    k = check_count("n_clusters", n_clusters, 1, n)
    s = check_count("n_layers", n_layers)
    check_positive("spread", spread)
    rng = np.random.default_rng(check_count("seed", seed, 0))
    means = rng.normal(size=(s, k, 2))
    turns = np.linalg.qr(rng.normal(size=(s, k, 2, 2))).Q
    axes = turns * spread * rng.uniform(0.5, 1.5, (s, k, 1, 2))
    labels = rng.permutation(n) % k
    X = means[:, labels] + np.einsum("snij,snj->sni", axes[:, labels], rng.normal(size=(s, n, 2)))
    views = {f"cloud {index + 1}": points for index, points in enumerate(X)}
    return Multilayer.from_views(
        views, min(20, n - 1), scale=False, weight="inverse", labels=labels
    )
