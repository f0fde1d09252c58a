"""Partitions as arrays of labels and as matrices."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import entr, gammaln

from mlc.base.arrays import Array, Sparse
from mlc.base.threads import in_threads, lanes

#: Above this many clusters, a node is compared only with those of its neighbours.
MANY = 32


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


def cluster_means(X: Array, labels: Array) -> Array:
    """The mean row of X in each cluster; zeros for an empty one."""
    counts = sizes(labels)
    return ((one_hot(labels, len(counts)).T @ X).T / np.maximum(counts, 1)).T


def naming_cost(labels: Array) -> float:
    """The nats that it takes to name each node's cluster; which has which number is not said."""
    counts = sizes(labels)
    return float(counts.sum() * entr(counts / counts.sum()).sum() - gammaln(len(counts) + 1))


def consecutive(labels: Array) -> Array:
    """The same partition with no number left unused; −1 stays.

    >>> consecutive(np.array([5, -1, 2]))
    array([ 1, -1,  0])
    """
    return np.append(np.cumsum(sizes(labels) > 0) - 1, -1)[labels]


def contracted(W: Sparse, labels: Array) -> Sparse:
    """ZᵀWZ: the graph with one node a cluster, whose loops hold the weight within."""
    from mlc.methods.auto.loops import contract

    k, graph = labels.max() + 1, (*unsigned(W), labels.astype(np.int32))
    small = labels.astype(np.min_scalar_type(-k - 1))  # which is quicker to sort
    members, firsts = np.argsort(small, kind="stable"), np.bincount(labels + 1).cumsum()

    def rows(part: slice) -> Sparse:
        borders = firsts[part.start : part.stop + 1]
        ends = np.zeros(len(borders), W.indptr.dtype)
        out = np.empty(W.nnz + 1, "f4"), np.empty(W.nnz + 1, "i4"), ends
        contract(borders, members, *graph, np.zeros(k + 1), *out)
        return sp.csr_array(out, (len(borders) - 1, k))

    parts = in_threads(rows, lanes(k, W.nnz))
    return sp.vstack(parts) if len(parts) > 1 else parts[0]


def unsigned(W: Sparse) -> tuple[Array, Array, Array]:
    """W's CSR arrays for the compiled loops, which are quicker with unsigned indices."""
    indices = W.indices.astype(np.int32, copy=False).view(np.uint32)
    return W.indptr.astype(np.uint64), indices, W.data.astype(np.float32, copy=False)


def shared_nodes(a: Array, b: Array) -> Array:
    """For each node, how many are in its cluster under both a and b."""
    cell, _ = pd.factorize((a + 1) * (b.max() + 2) + b + 1)
    return np.bincount(cell)[cell]


def agreeing(a: Array, b: Array) -> Array:
    """The nodes whose clusters in a and in b each share more nodes with the other than with any.

    >>> agreeing(np.array([0, 0, 0, 1]), np.array([1, 1, 0, 0])).tolist()
    [True, True, False, True]
    """
    shared, most = shared_nodes(a, b), np.zeros((2, len(a) + 1), int)
    np.maximum.at(most[0], a, shared)
    np.maximum.at(most[1], b, shared)
    return shared == np.maximum(most[0, a], most[1, b])


def rows_of(M: Sparse) -> Array:
    """The row of each stored entry of a CSR matrix."""
    return np.repeat(np.arange(M.shape[0], dtype=np.int32), np.diff(M.indptr))
