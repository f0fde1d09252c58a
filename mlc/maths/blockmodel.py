"""The multilayer degree-corrected block model: how well a partition explains the edges."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax, xlogy

from mlc.base.arrays import Array, Sparse, reciprocal


def block_counts(W: Sparse, labels: Array, k: int) -> Array:
    """E[a, b]: the weight of the edges from cluster a to cluster b."""
    pairs = k * np.repeat(labels, np.diff(W.indptr)) + labels[W.indices]
    return np.bincount(pairs, W.data, k * k).reshape(k, k)


def gain(W: Sparse, labels: Array, k: int) -> float:
    """The log-likelihood that the partition adds to the degrees alone."""
    E = block_counts(W, labels, k)
    return float(xlogy(E, E * E.sum() * reciprocal(np.outer(E.sum(0), E.sum(0)))).sum() / 2)


def refine(layers: Sequence[Sparse], labels: Array, k: int, steps: int = 5) -> Array:
    """Each node's probability of each cluster."""
    Q = np.eye(k)[labels]
    for _ in range(steps):
        field = np.log(Q.sum(axis=0) + 1e-9) + np.zeros_like(Q)
        for W in layers:
            E = block_counts(W, Q.argmax(axis=1), k)
            chance = np.outer(E.sum(0), E.sum(0)) / max(E.sum(), 1)
            field += sp.csr_array(W) @ np.log(Q @ ((E + 0.5) / (chance + 0.5)))
        Q = (Q + softmax(field, axis=1)) / 2
    return Q
