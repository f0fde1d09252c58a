"""Partitions of a table for every K, from one run of k-means."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import ward
from scipy.cluster.vq import kmeans2, vq
from sklearn.cluster import kmeans_plusplus

from mlc.base.arrays import Array
from mlc.base.views import SAMPLE
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import MANY, cluster_means, consecutive, sizes

STEPS = 8  # of k-means, whose centres are merged afterwards
SCANNED = (2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32)  # values of K


def nested_partitions(X: Array, seed: int, k: int | None = None) -> list[Array]:
    """Partitions into k or the `SCANNED` numbers: k-means with many centres, then Ward's merging.

    Each centre counts once, however few its rows, so a small group far out is merged last. Rows of
    zeros, and points too few to be a group, get the label −1.

    >>> X = np.r_[1:2:30j, [9] * 4][:, None]
    >>> sorted(np.bincount(nested_partitions(X, 0, 2)[0]).tolist())
    [4, 30]
    """
    known, labels = X.any(axis=1), np.full(len(X), -1)
    rows = X[known].astype(np.float32)
    if (count := min(np.clip(2 * (k or 0), MANY, 2 * MANY), len(rows) // 3)) < (k or 2):
        return []
    sample = rows[np.random.default_rng(seed).permutation(len(rows))[:SAMPLE]]
    start = kmeans_plusplus(sample.astype(float), count, random_state=seed)[1]
    with warnings.catch_warnings(action="ignore"):  # of too few distinct rows
        centres = kmeans2(sample, sample[start], STEPS, minit="matrix", check_finite=False)[0]
    labels[known] = consecutive(vq(rows, centres, check_finite=False)[0])
    counted, nested = sizes(labels), {}
    least, names = min(constants.RARE_GROUP, counted.mean() // 1), np.arange(len(counted))
    merges = ward(cluster_means(X, labels)) if labels.max() else []
    for name, (a, b, *_) in enumerate(merges, len(names)):
        large = np.bincount(names, counted) >= least
        nested[large.sum()] = np.where(large, large.cumsum() - 1, -1)[names]
        names = np.where((names == a) | (names == b), name, names)
    return [np.append(nested[c], -1)[labels] for c in ([k] if k else SCANNED) if c in nested]
