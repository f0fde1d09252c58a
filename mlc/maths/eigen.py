"""The one eigensolver: the lowest eigenpairs of a symmetric matrix or operator."""

from collections.abc import Callable

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from mlc.base.arrays import Array, Matrix, Sparse
from mlc.base.errors import ConvergenceWarning, warn
from mlc.maths.operators import Operator

DENSE_NODES = 500  # up to here, or up to 20 nodes an eigenvector, LAPACK is faster
SPARE_VECTORS = 3  # beyond the k wanted: they speed convergence and measure the gap
TOLERANCE = 0.01
SINGLE_STEPS = 60


def lowest_eigenpairs(
    L: Matrix | Operator,
    k: int,
    *,
    seed: int = 0,
    tol: float = TOLERANCE,
    max_iter: int = 600,
    start: Array | None = None,
) -> tuple[Array, Array]:
    """The k smallest eigenvalues, ascending, and their eigenvectors as an N × k array.

    Dense and small matrices go to LAPACK. Others go to LOBPCG, a block method, which finds every
    copy of a repeated eigenvalue. It stops when each residual ‖Lx − θx‖ is below `tol` times the
    gap from θ to the spare Ritz values. By the Davis–Kahan theorem that ratio estimates the angle
    to the true subspace, which is what labels depend on. The first steps run in float32; if the
    gaps are too small for that, the rest run in float64 under a multigrid preconditioner.
    After `max_iter` steps it issues a `ConvergenceWarning`. `start` holds first guesses.

    >>> lowest_eigenpairs(np.diag([3.0, 1.0, 2.0]), 2)[0]
    array([1., 2.])
    """
    operator = Operator.of(L)
    n = operator.n
    if operator.matrix is not None or n <= max(DENSE_NODES, 20 * k):
        return _dense_eigenpairs(operator.toarray(), k)
    X = np.random.default_rng(seed).standard_normal((n, k + SPARE_VECTORS), dtype=np.float32)
    if start is not None:
        X[:, : min(start.shape[1], k)] = start[:, :k]
    X /= np.linalg.norm(X, axis=0)
    values, X, error = _lobpcg(operator, X, k, tol, min(SINGLE_STEPS, max_iter))
    if error > tol and max_iter > SINGLE_STEPS:
        precondition = _multigrid(operator.guide, X)
        X = X.astype(np.float64)
        values, X, error = _lobpcg(operator, X, k, tol, max_iter - SINGLE_STEPS, precondition)
    if error > tol:
        warn(
            f"The eigenvectors did not converge in {max_iter} steps (residual over gap "
            f"{error:.2g}, wanted {tol:g}), so the clusters may change with the seed; try "
            "another number of clusters.",
            ConvergenceWarning,
        )
    return values[:k], X[:, :k].astype(np.float64)


def _dense_eigenpairs(M: Array, k: int) -> tuple[Array, Array]:
    # Divide and conquer: LAPACK's drivers for a subset can fail on repeated eigenvalues.
    values, vectors = scipy.linalg.eigh(M, driver="evd")
    return values[:k], vectors[:, :k].copy()


def _lobpcg(
    L: Operator,
    X: Array,
    k: int,
    tol: float,
    steps: int,
    precondition: Callable[[Array], Array] | None = None,
) -> tuple[Array, Array, float]:
    """Rayleigh–Ritz on the span of X, its residuals and its last move, repeated.

    Returns the Ritz values and vectors, and the worst ratio of residual to gap.
    """
    b, eps = X.shape[1], np.finfo(X.dtype).eps
    V = _orthonormal(X, X[:, :0])
    LV, size = L @ V, 0.0
    for step in range(steps + 1):
        H = (V.T @ LV).astype(np.float64)
        values, C = np.linalg.eigh((H + H.T) / 2)
        size = max(size, np.abs(values).max())
        # Keep the b lowest Ritz vectors, and the part of the old X that they leave out.
        C = np.hstack([C[:, :b], C[:, b:] @ np.linalg.qr(C[:b, b:].T)[0]]).astype(X.dtype)
        V, LV, values = V @ C, LV @ C, values[:b]
        R = LV[:, :b] - V[:, :b] * values.astype(X.dtype)
        residuals = np.sqrt(np.einsum("ij,ij->j", R, R))[:k]
        # An eigenvalue in a crowd has no vector of its own to find: ask only a tenth of the spread.
        gaps = np.maximum(values[-1] - values[:k], 0.1 * (values[-1] - values[0]))
        floor = 1e-11 * size if X.dtype == np.float64 else 0  # all b eigenvalues may be equal
        error = float((residuals / np.maximum(gaps, floor / tol + 1e-30)).max())
        if (
            error <= tol
            or step == steps
            or gaps.max() < 100 * eps * size
            and step > 5
            and not floor
        ):
            break
        W = _orthonormal(R if precondition is None else precondition(R), V)
        if not W.shape[1]:
            break
        V, LV = np.hstack([V, W]), np.hstack([LV, L @ W])
    return values, V[:, :b], error


def _orthonormal(W: Array, V: Array) -> Array:
    """An orthonormal basis for the part of W outside the orthonormal V; twice is enough."""
    for _ in range(2):
        W = W - V @ (V.T @ W)
        G = (W.T @ W).astype(np.float64)
        scale = 1 / np.sqrt(np.maximum(np.diag(G), 1e-60))
        weights, Q = np.linalg.eigh(G * np.outer(scale, scale))
        keep = weights > 10 * np.finfo(W.dtype).eps * weights.max(initial=0)
        W = W @ (scale[:, None] * Q[:, keep] / np.sqrt(weights[keep])).astype(W.dtype)
    return W


def _multigrid(guide: Sparse | None, X: Array) -> Callable[[Array], Array] | None:
    """An approximate inverse of the guide, if X is smooth on it, as on grids and curves.

    Elsewhere the gaps are wide enough, and the coarse levels would fill in.
    """
    if guide is None:
        return None
    size = guide.diagonal().mean()
    if not abs(np.einsum("ij,ij->j", X, guide @ X)).max() < 0.03 * size:
        return None
    import pyamg

    A = sp.csr_array(guide + 1e-10 * size * sp.eye_array(guide.shape[0]))
    smooth = ("jacobi", {"weighting": "local"})  # the default draws from the global generator
    cycle = pyamg.smoothed_aggregation_solver(A, smooth=smooth, coarse_solver="splu")
    return cycle.aspreconditioner().matmat
