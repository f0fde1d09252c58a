"""Layers that repeat one another's edges, as the waves of a survey do, are fewer sources."""

from collections.abc import Sequence

import numpy as np

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.methods.auto.budget import LARGE
from mlc.methods.auto.multilevel import hierarchy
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
    levels = hierarchy(fused, np.random.default_rng(seed)) if n < LARGE else []
    labels = next((level.labels for level in levels if level.resolution == 1), np.zeros(n, int))
    rows, Z = slice(None, None, 1 + n // LARGE), one_hot(labels, labels.max() + 1)
    sides = Z[rows].T.tocsr(), Z.T.tocsr()
    parts = [_Residual(W[rows].astype(float), sides) for W in layers]
    units = reciprocal(np.sqrt(np.maximum([part @ part for part in parts], 0)))
    total = _Residual(sum(part.W * unit for part, unit in zip(parts, units, strict=True)), sides)
    return np.clip([part @ total for part in parts] * units, 1, len(layers))


class _Residual:
    """Some rows W of a layer, less their mean under the block model; it is never formed.

    `sides` are the transposed one-hot matrices of the clusters of W's rows, and of its columns.
    """

    def __init__(self, W: Sparse, sides: tuple[Sparse, Sparse]) -> None:
        self.W, self.sides, self.blocks = W, sides, sides[0] @ (W @ sides[1].T)
        self.shares = [  # each node's, of the volume of its cluster
            d * (reciprocal(side @ d) @ side)
            for d, side in zip((W.sum(axis=1), W.sum(axis=0)), sides, strict=True)
        ]

    def __matmul__(self, other: "_Residual") -> float:
        """The inner product of two residuals: that of the layers, less that of their means."""
        left, right = (
            side @ (a * b) for side, a, b in zip(self.sides, self.shares, other.shares, strict=True)
        )
        by_chance = left @ (self.blocks.multiply(other.blocks) @ right)
        return float(self.W.multiply(other.W).sum() - by_chance)
