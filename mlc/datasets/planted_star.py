"""A planted star network."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc.base.errors import InputError, check_count
from mlc.types import Star


def planted_star(
    n_nodes: int = 1000,
    n_clusters: int = 4,
    *,
    sizes: Sequence[int] = (20, 2000),
    links: int | Sequence[int] = (5, 20),
    noise: float | Sequence[float] = 0.5,
    seed: int = 0,
) -> Star:
    """Centre nodes in equal clusters and in random order, with one relation for each of `sizes`.

    Type s has `sizes[s]` attribute nodes, of which number j belongs to cluster j mod K. A centre
    node draws `links[s]` of them: with probability `noise[s]` from all, else from its own
    cluster's. Repeated draws add up. One number for `links` or `noise` serves every type.

    >>> planted_star(100, 2, sizes=[10, 50], links=3, noise=[0.2, 1.0])
    Star(100 centre nodes, 2 relations)
    """
    n = check_count("n_nodes", n_nodes, 2)
    k = check_count("n_clusters", n_clusters, 1, n)
    if not {np.size(links), np.size(noise)} <= {1, len(sizes)}:
        raise InputError(f"Pass one value of links and of noise, or {len(sizes)} as for sizes.")
    rng = np.random.default_rng(check_count("seed", seed, 0))
    labels, relations = rng.permutation(n) % k, {}
    for s, (size, count, share) in enumerate(np.broadcast(sizes, links, noise)):
        m = check_count("sizes", size, k)
        if not 0 <= share <= 1:
            raise InputError(f"noise={share} is impossible; pass a share from 0 to 1.")
        i = np.repeat(np.arange(n), check_count("links", count))
        own = labels[i] + k * rng.integers((m - labels[i] + k - 1) // k)
        j = np.where(rng.random(len(i)) < share, rng.integers(m, size=len(i)), own)
        relations[str(s)] = sp.csr_array((np.ones(len(i)), (i, j)), (n, m))
    return Star(relations, labels=labels)
