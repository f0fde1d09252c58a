"""Layers that repeat one another's edges, as the waves of a survey do, are fewer sources."""

from collections.abc import Sequence

import numpy as np

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.methods.auto.budget import LARGE
from mlc.methods.auto.multilevel import grown
from mlc.methods.auto.partitions import one_hot


def overlaps(layers: Sequence[Sparse], fused: Sparse, seed: int = 0) -> Array:
    """How many times over the layers hold each one's edges: the sum of its correlations with all.

    Layers with the same hubs and communities share some edges however independent they are. So the
    correlations are of what a block model leaves, on the communities of the `fused` graph. In a
    large graph that share is slight: there only the degrees are allowed for, on some of the rows.

    >>> import scipy.sparse as sp
    >>> path = sp.csr_array(np.eye(9, k=1) + np.eye(9, k=-1))
    >>> overlaps([path] * 3, path).round(6)
    array([3., 3., 3.])
    """
    if len(layers) < 2:
        return np.ones(len(layers))
    n = fused.shape[0]
    levels = grown(fused, np.random.default_rng(seed)) if n < LARGE else []
    labels = next((level.labels for level in levels if level.resolution == 1), np.zeros(n, int))
    rows, Z = slice(None, None, 1 + n // LARGE), one_hot(labels, labels.max() + 1)

    def covariance(A: Sparse, B: Sparse) -> float:
        """⟨A, B⟩, less the same for their means under the block model."""
        left = _alike(A.sum(axis=1), B.sum(axis=1), Z[rows])
        right = _alike(A.sum(axis=0), B.sum(axis=0), Z)
        blocks = (Z[rows].T @ A @ Z).multiply(Z[rows].T @ B @ Z)
        return float(A.multiply(B).sum() - left @ blocks @ right)

    parts = [W[rows].astype(float) for W in layers]
    units = reciprocal(np.sqrt(np.maximum([covariance(W, W) for W in parts], 0)))
    total = sum(W * unit for W, unit in zip(parts, units, strict=True))
    return np.maximum([covariance(W, total) for W in parts] * units, 1)


def _alike(a: Array, b: Array, Z: Sparse) -> Array:
    """For each cluster, the chance that edges of two layers with these degrees end at one node."""
    return (Z.T @ (a * b)) * reciprocal((Z.T @ a) * (Z.T @ b))
