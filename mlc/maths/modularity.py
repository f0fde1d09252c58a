"""Newman's modularity: the share of the weight within clusters, less the share by chance."""

import numpy as np

from mlc.base.arrays import Array, Sparse


def same_cluster(W: Sparse, labels: Array) -> Array:
    """For each stored entry of W, whether its two nodes share a cluster."""
    labels = labels.astype(np.int32)
    return np.repeat(labels, np.diff(W.indptr)) == labels.take(W.indices)


def modularity(W: Sparse, labels: Array) -> float:
    """Σₐ (Eₐₐ / V − (vₐ / V)²), for volumes v with the sum V. The label −1 is one more cluster.

    >>> import scipy.sparse as sp
    >>> modularity(sp.csr_array(np.kron(np.eye(2), 1 - np.eye(2))), np.array([0, 0, 1, 1]))
    0.5
    """
    if not (W.nnz and np.ptp(labels)):
        return 0.0
    volumes = np.bincount(labels + 1, W.sum(axis=1))
    within = (W.data * same_cluster(W, labels)).sum(dtype=float)
    return float(within / volumes.sum() - ((volumes / volumes.sum()) ** 2).sum())
