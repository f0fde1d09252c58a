"""Partitions as arrays of labels and as matrices."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Matrix, Sparse

#: Above this many clusters, a node is compared only with those of its neighbours.
MANY = 32


class Memberships(NamedTuple):
    """A partition as labels, as their one-hot rows Z, and as probabilities Q.

    With `MANY` clusters or fewer, Z and Q are dense. With more, Z is sparse and stands in for Q.
    """

    labels: Array
    Z: Matrix
    Q: Matrix

    @classmethod
    def of(cls, labels: Array, k: int, Q: Array | None = None) -> "Memberships":
        """From labels below k, with −1 for a node that is not placed."""
        if k > MANY:
            Z = one_hot(labels, k)
            return cls(labels, Z, Z)
        Z = np.eye(k + 1, k, dtype=np.float32).take(labels, axis=0)
        return cls(labels, Z, Z if Q is None else Q)


def one_hot(labels: Array, k: int) -> Sparse:
    """Z, with a 1 in row i at column labels[i]; the label −1 gives a row of zeros.

    >>> one_hot(np.array([1, -1]), 2).toarray().tolist()
    [[0.0, 1.0], [0.0, 0.0]]
    """
    placed = labels >= 0
    starts = np.concatenate([[0], np.cumsum(placed)]).astype(np.int32)
    entries = np.ones(starts[-1], np.float32), labels[placed].astype(np.int32), starts
    return sp.csr_array(entries, (len(labels), k))


def sizes(labels: Array, k: int = 0) -> Array:
    """The number of nodes in each cluster."""
    return np.bincount(labels + 1, minlength=k + 1)[1:]


def consecutive(labels: Array) -> Array:
    """The same partition with no number left unused; −1 stays.

    >>> consecutive(np.array([5, -1, 2]))
    array([ 1, -1,  0])
    """
    return np.append(np.cumsum(sizes(labels) > 0) - 1, -1)[labels]


def contracted(W: Sparse, labels: Array) -> Sparse:
    """ZᵀWZ: the graph with one node a cluster, whose loops hold the weight within."""
    Z = one_hot(labels, labels.max() + 1)
    return Z.T.tocsr() @ (W @ Z)


def rows_of(M: Sparse) -> Array:
    """The row of each stored entry of a CSR matrix."""
    return np.repeat(np.arange(M.shape[0], dtype=np.int32), np.diff(M.indptr))
