"""Valleys in the density of points, which tell real clusters from cuts through a continuum."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import contracted, one_hot
from mlc.methods.auto.view_models import Measurements, shrunk

BINS, WINDOW = 12, 4  # from one cluster's mean to the other's; and in the window that slides there


def joined(W: Sparse, X: Array, labels: Array) -> Array:
    """Join clusters that touch in W with no valley in X between them.

    >>> X, chain = np.arange(80.0)[:, None], np.eye(40, k=1) + np.eye(40, k=-1)
    >>> int(joined(sp.csr_array(np.kron(np.eye(2), chain)), X, np.arange(80) // 20).max()) + 1
    2
    """
    count = labels.max() + 1
    a, b, weights = sp.find(sp.triu(contracted(W, labels), 1))
    banks, floors = valleys(X, labels, a, b)
    # Few links across are a sign of a valley too, so less is then asked of the counts.
    closeness = np.minimum(weights * len(a) / weights.sum(), 1)
    deep = _drop(constants.DIP * banks, floors) >= constants.BY_CHANCE * np.sqrt(closeness)
    touch = ~deep & ((floors > 0) | (banks < constants.RARE_GROUP))  # nor empty beside a group
    depths = 1 + _drop(banks, floors)[touch]
    tree = minimum_spanning_tree(sp.csr_array((depths, (a[touch], b[touch])), (count,) * 2)).tocoo()
    # Many slight valleys in one group are no chance either.
    group = connected_components(tree, directed=False)[1][tree.row]
    kept = np.bincount(group, tree.data - 1 - constants.SLIGHT_VALLEY)[group] < 0
    links = sp.csr_array((tree.data[kept], (tree.row[kept], tree.col[kept])), tree.shape)
    return np.append(connected_components(links, directed=False)[1], -1)[labels]


def _drop(high: Array, low: Array) -> Array:
    """From one count to another in standard errors; that of a count's square root is ½."""
    return np.sqrt(2 * high) - np.sqrt(2 * low)


def valleys(X: Array, labels: Array, a: Array, b: Array) -> tuple[Array, Array]:
    """For each pair of clusters (a, b), the points on the bank and the floor of their valley.

    Both are projected on the linear discriminant, and counted in a window that slides from one
    mean to the other. A window's bank is the lower of the highest counts on its two sides.
    """
    Z = one_hot(labels, labels.max() + 1).tocsc()
    means, within = Measurements(X, np.ones(len(X), bool)).moments(labels, Z.shape[1])
    gaps = means[b] - means[a]
    lines = np.linalg.solve(shrunk(within), gaps.T).T
    lines *= BINS * reciprocal((lines * gaps).sum(axis=1))[:, None]
    origins, width = (lines * means[a]).sum(axis=1) - WINDOW / 2, BINS + WINDOW
    counts = np.zeros((len(a), width + 2))  # the first and last bins take what falls outside
    for cluster, members in enumerate(np.split(Z.indices, Z.indptr[1:-1])):
        pairs = np.flatnonzero((a == cluster) | (b == cluster))
        bins = np.floor(X[members] @ lines[pairs].T - origins[pairs]).clip(-1, width).astype(int)
        np.add.at(counts, (pairs, bins + 1), 1)
    below = counts[:, :-1].cumsum(axis=1)
    heights = below[:, WINDOW:] - below[:, :-WINDOW]
    left, right = (np.maximum.accumulate(h, axis=1) for h in (heights, heights[:, ::-1]))
    banks = np.minimum(left, right[:, ::-1])
    deepest = np.arange(len(a)), _drop(constants.DIP * banks, heights).argmax(axis=1)
    return banks[deepest], heights[deepest]
