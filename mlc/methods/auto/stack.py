"""All layers in one sparse array, so that a pass over them costs their edges and no more."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse, as_csr
from mlc.methods.auto.partitions import rows_of


class Stack:
    """One row for each node and layer in which it has an edge, in the order of the nodes.

    A row's edges are `starts[row]` to `starts[row + 1]` of `neighbours` and `weights`.

    >>> stack = Stack([sp.csr_array(np.eye(3)[::-1]), sp.csr_array(np.eye(3))])
    >>> stack.nodes.tolist(), stack.layers.tolist()
    ([0, 0, 1, 1, 2, 2], [0, 1, 0, 1, 0, 1])
    """

    def __init__(self, layers: Sequence[Sparse]) -> None:
        wide, self.n = sp.hstack(layers, format="csr"), layers[0].shape[0]
        self.node_starts, self.weights = wide.indptr, wide.data
        self.neighbours = (wide.indices % self.n).astype(np.uint32)
        #: N × S, with a stored entry for each row.
        self.degrees = sp.csr_array(np.array([np.diff(W.indptr) for W in layers]).T, dtype="f4")
        self.nodes, self.layers = rows_of(self.degrees), self.degrees.indices.astype(np.int32)
        self.starts = np.append(0, self.degrees.data.cumsum(dtype=np.int64)).astype(np.uint64)

    def summed(self, values: Array) -> Sparse:
        """The N × N array with these values on the edges; a pair has an entry for each layer."""
        return sp.csr_array((values, self.neighbours.view("i4"), self.node_starts), (self.n,) * 2)

    def fused(self, factors: Array, *, weighted: bool = False) -> Sparse:
        """The sum of the layers, each times its factor."""
        values = np.repeat(factors.astype(np.float32)[self.layers], self.degrees.data.astype(int))
        # Turning it over sorts each row, so that a pair's entries are quick to add up.
        return as_csr(self.summed(values * self.weights if weighted else values).T.tocsr())
