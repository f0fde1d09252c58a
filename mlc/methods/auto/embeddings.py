"""Eigenvectors of graphs, which k-means rounds to proposals."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse
from mlc.base.errors import ConvergenceWarning
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import degrees, divided
from mlc.maths.operators import Operator, multiplier
from mlc.maths.rounding import k_means, unit_rows
from mlc.methods.auto import constants

STARTS = 3  # of k-means; one alone sometimes splits a cluster and joins two others


class Embedding(NamedTuple):
    """Eigenvectors of a Laplacian with one row a node, and their eigenvalues."""

    rows: Array
    values: Array
    clear: int  # how many lie below the lowest that a random graph like this one would have

    def counts(self) -> list[int]:
        """Likely values of K: that one, and then by the relative gap after the K-th eigenvalue."""
        values = np.maximum(self.values, 1e-6)
        by_gap = 2 + np.argsort(values[1:-1] / values[2:], kind="stable")
        return [k for k in dict.fromkeys([self.clear % len(values), *by_gap.tolist(), 2]) if k > 1]


def rounded(Y: Array, k: int, seed: int = 0) -> Array:
    """k-means on the rows at length 1; a row of zeros says nothing, and gets −1."""
    said, labels = Y.any(axis=1), np.full(len(Y), -1)
    said |= said.sum() < k
    labels[said] = k_means(unit_rows(Y[said]).astype(np.float32), k, seed=seed, n_init=STARTS)[0]
    return labels


def floored(d: Array, W: Sparse) -> Array:
    """The degrees of W, raised to the weight of `NEIGHBOURS` edges, or to their mean if less.

    Dividing by these keeps eigenvectors off dangling trees and pairs. Unlike adding to every
    degree, it leaves a 10-NN graph as it is, whose eigenvectors would else bunch up along a curve.

    >>> floored(np.array([1.0, 5.0, 30.0]), sp.csr_array([[1.0]]))
    array([10., 10., 30.])
    """
    edge = np.median(W.data[:: 1 + W.nnz // 1000])
    return np.maximum(d, min(constants.NEIGHBOURS * edge, d.sum() / np.count_nonzero(d)))


def _bulk_edge(A: Sparse) -> float:
    """The top of the noise in the spectrum of A: 2√(d − 1) / d for a random graph of degree d."""
    squares = degrees(A.power(2))
    inverse_degree = min(squares @ squares / squares.sum(), 0.5)
    return float(2 * np.sqrt(inverse_degree * (1 - inverse_degree)))


def one_step(W: Sparse, k: int, steps: int = 100, seed: int = 0) -> Embedding:
    """The lowest eigenvectors of I − D^(−1/2) W D^(−1/2).

    >>> one_step(sp.csr_array(np.kron(np.eye(2), 1 - np.eye(3))), 2).values.round(6) + 0
    array([0., 0.])
    """
    d = degrees(W).astype(float)
    A = divided(W, floored(d, W))
    noise, L = 1 - _bulk_edge(A), sp.eye_array(len(d), format="csr", dtype=A.dtype) - A
    del A  # it holds a copy of the edges
    return _solve(Operator.of(L), k, d > 0, steps, seed, noise)


def two_step(layers: Sequence[Sparse], k: int, steps: int = 100, seed: int = 0) -> Embedding:
    """The same for the mean of the Aₛ², less its diagonal, where Aₛ is a normalised layer.

    Two steps in one layer lead back to the cluster they left, whether that layer's links run
    within clusters or between them, so no layer cancels another.

    J. Lei, K. Lin, Bias-adjusted spectral clustering in multi-layer stochastic block models, 2023.

    >>> square = sp.csr_array(np.kron(1 - np.eye(2), np.ones((2, 2))))
    >>> labels = rounded(two_step([square], 2).rows, 2)
    >>> (labels == labels[0]).tolist()
    [True, True, False, False]
    """
    As = [divided(W, floored(degrees(W), W)) for W in layers]
    products = [multiplier(A) for A in As]
    returns = np.array([degrees(A.power(2)) for A in As], np.float32).sum(axis=0)[:, None]

    def product(X: Array) -> Array:
        return X + (returns * X - sum(A(A(X)) for A in products)) / len(As)

    return _solve(Operator(len(returns), product), k, returns.ravel() > 0, steps, seed)


def _solve(
    L: Operator, k: int, linked: Array, steps: int, seed: int, noise: float = 0
) -> Embedding:
    # A proposal may be rough: it is refined, and then judged.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        values, vectors = lowest_eigenpairs(L, k, seed=seed, tol=0.05, max_iter=steps)
    return Embedding(vectors * linked[:, None], values, int((values < noise).sum()))
