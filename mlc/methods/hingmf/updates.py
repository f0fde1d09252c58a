"""Joint non-negative factorisation of several relations, Xₛ ≈ VₛUₛᵀ, by multiplicative updates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlc.base.arrays import Array, Sparse

FLOOR = 1e-50  # under every entry of a factor: a zero could never grow, and subnormals are slow
SWEEPS = 10  # at most, for one relation between two updates of the consensus
NEARLY_EXACT = 0.01  # of the first error. An error that tends to 0 never settles relative to itself


@dataclass
class Factorisation:
    """One relation's share of the objective, with L = diag(d) − W and Q = diag(column sums of U):

    R = ‖X − VUᵀ‖² + α‖VQ − V*‖² + Tr(QVᵀLVQ).

    X is N × M, V is N × K and U is M × K. The weight λ is part of W and d. The columns of U sum to
    1 before and after each sweep, so that Q = I there.

    >>> import scipy.sparse as sp
    >>> X, no_graph = sp.csr_array([[1.0, 3.0], [2.0, 6.0]]), sp.csr_array((2, 2))
    >>> part = Factorisation(X, no_graph, np.zeros(2), np.full((2, 1), 0.5), np.ones((2, 1)))
    >>> error = part.sweep(part.V, alpha=0)
    >>> part.V @ part.U.T
    array([[1., 3.],
           [2., 6.]])
    """

    X: Sparse
    W: Sparse
    d: Array
    U: Array
    V: Array

    def __post_init__(self) -> None:
        self._transposed, self._size = self.X.T, self.X.data @ self.X.data
        # NumPy is slow to broadcast over rows as short as K. So d is spread out once, and columns
        # are scaled and summed by matrix products.
        self._D = np.outer(self.d, np.ones(self.V.shape[1]))
        self._measure(self.X @ self.U, self.U.T @ self.U)

    def error(self, consensus: Array, alpha: float) -> float:
        """R, without forming VUᵀ."""
        gap = self.V - consensus
        R = self._misfit + alpha * np.vdot(gap, gap) + self._roughness.sum()
        return max(float(R), 1e-12 * self._size)  # below that, the sum is rounding error

    def sweep(self, consensus: Array, alpha: float) -> float:
        """Update U, move its column sums into V, and update V. Returns R, which cannot rise."""
        U, V = self.U, self.V
        up = self._transposed @ V + alpha * np.diag(V.T @ consensus)
        down = U @ self._VV + (alpha * np.diag(self._VV) + self._roughness)
        U = _multiplied(U, up, down)  # (17)
        q = np.ones(len(U)) @ U
        U, V = U @ np.diag(1 / q), V @ np.diag(q)  # (18)
        XU, UU = self.X @ U, U.T @ U
        up, down = XU + alpha * consensus, V @ (UU + alpha * np.eye(len(q)))
        if self.W.nnz:
            up += self._WV @ np.diag(q)
            down += self._D * V
        self.U, self.V = U, _multiplied(V, up, down)  # (20)
        self._measure(XU, UU)
        return self.error(consensus, alpha)

    def _measure(self, XU: Array, UU: Array) -> None:
        """Keep what R and the next sweep share: VᵀV, ‖X − VUᵀ‖², WV, and vᵀLv for each column."""
        V = self.V
        self._VV, self._roughness = V.T @ V, np.zeros(V.shape[1])
        self._misfit = self._size - 2 * np.vdot(XU, V) + np.vdot(UU, self._VV)
        if self.W.nnz:
            self._WV = self.W @ V
            self._roughness = np.maximum(np.diag(V.T @ (self._D * V - self._WV)), 0)


def _multiplied(factor: Array, up: Array, down: Array) -> Array:
    """factor ∘ up / down, in the memory of `up`: fresh arrays would slow a sweep by a quarter."""
    up *= factor
    return np.maximum(np.divide(up, down, out=up), FLOOR, out=up)


def factorise_jointly(
    parts: Sequence[Factorisation], alpha: float, max_iter: int, tol: float
) -> tuple[Array, Array, Array]:
    """Minimise O = Σₛ βₛRₛ subject to Σₛ exp(−βₛ) = 1, updating `parts` in place.

    A round sweeps each relation until its error settles, then sets V* and β to their exact
    minimisers. A single relation has β = 1. Returns V*, β, and O at the start and after each round.
    """
    beta = _weights(np.ones(len(parts)))
    consensus = np.mean([part.V for part in parts], axis=0)
    errors = np.array([part.error(consensus, alpha) for part in parts])
    objective = [beta @ errors]
    for _ in range(max_iter):
        for part, error in zip(parts, errors, strict=True):
            for _ in range(SWEEPS):
                before, error = error, part.sweep(consensus, alpha)
                if before - error < tol * before:
                    break
        consensus = np.tensordot(beta / beta.sum(), [part.V for part in parts], 1)
        errors = np.array([part.error(consensus, alpha) for part in parts])
        beta = _weights(errors)
        objective.append(beta @ errors)
        if settled(objective, tol):
            break
    return consensus, beta, np.array(objective)


def settled(objective: Sequence[float] | Array, tol: float, steps: int = 1) -> bool:
    """Whether the last `steps` changed the objective by less than the share `tol` each."""
    if len(objective) <= steps:
        return False
    size = max(objective[-2], NEARLY_EXACT * objective[0])
    return bool(abs(objective[-steps - 1] - objective[-1]) < steps * tol * size)


def _weights(errors: Array) -> Array:
    return np.log(errors.sum() / errors) if len(errors) > 1 else np.ones(1)
