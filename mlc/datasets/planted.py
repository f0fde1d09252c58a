"""A planted multilayer block model."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc.base.errors import InputError, check_count, check_positive
from mlc.types import Multilayer


def planted(
    n_nodes: int = 1000,
    n_clusters: int = 4,
    *,
    inside: Sequence[float] = (0.4, 0.4, 0.4),
    degree: float | Sequence[float] = 10,
    seed: int = 0,
) -> Multilayer:
    """Random layers around equal clusters, with the nodes in random order.

    Layer s has about `degree` (or `degree[s]`) edges a node. The share `inside[s]` of them is
    drawn within a cluster and the rest between any two nodes, so 0 gives a layer of pure noise.

    >>> planted(200, 4, inside=[0.6, 0.0])
    Multilayer(200 nodes, 2 layers, 0 features)
    """
    n = check_count("n_nodes", n_nodes, 2)
    k = check_count("n_clusters", n_clusters, 1, n)
    if not all(0 <= share <= 1 for share in inside) or np.size(degree) not in (1, len(inside)):
        raise InputError("Pass one share from 0 to 1 a layer as inside, and one degree or as many.")
    rng = np.random.default_rng(seed)
    node = rng.permutation(n).astype(np.int32)  # position p is in cluster p mod k
    layers = []
    for share, mean_degree in zip(inside, np.broadcast_to(degree, len(inside)), strict=True):
        check_positive("degree", float(mean_degree), zero=True)
        p, q = rng.integers(n, size=(2, round(n * mean_degree / 2)))
        within = rng.random(len(p)) < share
        cluster = p[within] % k
        q[within] = cluster + k * rng.integers((n - cluster + k - 1) // k)
        i, j = node[p[p != q]], node[q[p != q]]
        W = sp.csr_array((np.ones(len(i), dtype=bool), (i, j)), (n, n))
        layers.append(W + W.T)
    return Multilayer(layers, labels=np.argsort(node) % k)
