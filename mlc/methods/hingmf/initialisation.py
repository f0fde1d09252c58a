"""Where the joint factorisation of a star's relations starts."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from mlc.base.arrays import Array, Sparse, side_by_side
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import degrees
from mlc.maths.operators import Operator, multiplier
from mlc.maths.rounding import round_rows, unit_rows
from mlc.methods.hingmf.priors import Penalty
from mlc.methods.hingmf.updates import FLOOR, Factorisation

SPREAD = 0.2  # added to a one-hot start, so that every entry can grow
SEPARATE_SWEEPS = 50


def spectral_start(
    relations: Sequence[Sparse], penalties: Sequence[Penalty], k: int, seed: int = 0
) -> list[Factorisation]:
    """One V for all relations, from k-means on the top singular vectors of their normalised stack.

    Rows and columns are divided by √(their sum + the mean such sum in their type). Without the
    mean, a few nodes linked only to each other would take a singular vector.

    >>> X = sp.csr_array([[1.0, 0], [1, 0], [0, 2]]) / 4
    >>> (part,) = spectral_start([X], [(sp.csr_array((3, 3)), np.zeros(3))], 2)
    >>> part.V.sum(axis=1)
    array([0.25, 0.25, 0.5 ])
    """
    m = sum(map(degrees, relations), np.zeros(1))
    B = _damping(m) @ side_by_side([X @ _damping(degrees(X.T)) for X in relations])
    forth, back = multiplier(B.T), multiplier(B)
    L = Operator(len(m), lambda Y: -back(forth(Y)))
    Y = unit_rows(lowest_eigenpairs(L, k, seed=seed)[1])
    V = np.eye(k)[round_rows(Y, k, seed=seed)] + SPREAD
    V = np.maximum(V * (m / len(relations) / V.sum(axis=1))[:, None], FLOOR)
    return [
        Factorisation(X, *penalty, normalize(X.T @ V + FLOOR, "l1", axis=0), V)
        for X, penalty in zip(relations, penalties, strict=True)
    ]


def separate_start(
    relations: Sequence[Sparse], penalties: Sequence[Penalty], k: int, seed: int, align: bool
) -> list[Factorisation]:
    """Each relation factorised alone from random numbers, as in the HINGMF paper.

    That numbers the clusters differently in each; `align` renumbers them to match the first.
    """
    rng = np.random.default_rng(seed)
    parts: list[Factorisation] = []
    for X, penalty in zip(relations, penalties, strict=True):
        U, V = rng.random((X.shape[1], k)), rng.random((X.shape[0], k))
        part = Factorisation(X, *penalty, U / U.sum(axis=0), V / V.sum())
        for _ in range(SEPARATE_SWEEPS):
            part.sweep(part.V, alpha=0)
        if align and parts:
            order = linear_sum_assignment(-cosine_similarity(parts[0].V.T, part.V.T))[1]
            part = Factorisation(X, *penalty, part.U[:, order], part.V[:, order])
        parts.append(part)
    return parts


def _damping(d: Array) -> Sparse:
    return sp.diags_array((d + d[d > 0].mean()) ** -0.5)
