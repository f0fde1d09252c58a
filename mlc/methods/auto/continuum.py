"""Undoing cuts through a continuum, such as a curve, which a graph of neighbours invites."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

from mlc.base.arrays import Array, Sparse
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import consecutive, contracted


def rejoined(W: Sparse, X: Array, labels: Array) -> Array:
    """Make one cluster of each component of W whose clusters no valley in X divides.

    A connected graph is left as it is: its cuts are then all there is to report.

    >>> X, chain = np.arange(40.0)[:, None], np.eye(20, k=1) + np.eye(20, k=-1)
    >>> int(rejoined(sp.csr_array(np.kron(np.eye(2), chain)), X, np.arange(40) // 10).max()) + 1
    2
    """
    C = contracted(W, labels)
    count, component = connected_components(C, directed=False)
    if count in (1, C.shape[0]):
        return labels
    members = [X[labels == a] for a in range(C.shape[0])]
    a, b = sp.triu(C, 1).nonzero()
    flush = np.array([not valley(members[i], members[j]) for i, j in zip(a, b, strict=True)])
    touching = sp.csr_array((np.ones(flush.sum()), (a[flush], b[flush])), C.shape)
    piece = connected_components(touching, directed=False)[1]
    whole = np.bincount(piece)[piece] == np.bincount(component)[component]
    names = np.where(whole, C.shape[0] + component, np.arange(C.shape[0]))
    return consecutive(np.append(names, -1)[labels])


def valley(A: Array, B: Array) -> bool:
    """Whether two sets of points are apart along Fisher's discriminant, which parts them best.

    Cutting a uniform interval gains just what naming its parts costs, and cutting a bell gains
    less. So a cut that gains more, by more than chance allows, passes through a valley.
    """
    scatter = np.atleast_2d(np.cov(np.vstack([A, B]).T))
    line = np.linalg.lstsq(scatter, A.mean(axis=0) - B.mean(axis=0))[0]
    a, b, n = A @ line, B @ line, len(A) + len(B)
    total = np.concatenate([a, b]).var()
    shares = np.array([len(a), len(b)]) / n
    within = shares @ np.log([a.var() + 1e-9 * total, b.var() + 1e-9 * total])
    excess = (np.log(total) - within) / 2 - entr(shares).sum()
    return bool(excess > constants.BY_CHANCE / np.sqrt(n))
