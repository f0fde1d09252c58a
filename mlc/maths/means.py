"""Means of dense symmetric positive definite (SPD) matrices. Each costs O(N³)."""

from collections.abc import Callable, Sequence

import numpy as np

from mlc.base.arrays import Array, Matrix, as_matrix, dense
from mlc.base.errors import ConvergenceWarning, InputError, warn


def spd_function(A: Array, f: Callable[[Array], Array]) -> Array:
    """f(A) = U f(Λ) Uᵀ, for the symmetric A = UΛUᵀ."""
    values, U = np.linalg.eigh(A)
    return (U * f(values)) @ U.T


def karcher_step(L: Array, matrices: Sequence[Array], beta: float) -> Array:
    """L^½ Exp(β Σₛ Log(L^(−½) Aₛ L^(−½))) L^½: equation (10) of the OrthoNet paper."""
    R, direction = _direction(L, matrices)
    return R @ spd_function(beta * direction, np.exp) @ R.T


def printed_step(matrices: Sequence[Matrix], beta: float = 1.0) -> Array:
    """One step of (10) from Σₛ Aₛ, as the OrthoNet paper prints it. It is not the geometric mean.

    With β = 1 it overshoots S times: scalars give Π aₛ / (Σ aₛ)^(S−1).

    >>> printed_step([[[1.0]], [[4.0]]]).round(6)
    array([[0.8]])
    """
    checked = _checked(matrices)
    return karcher_step(np.sum(checked, axis=0), checked, beta)


def geometric_mean(matrices: Sequence[Matrix], *, tol: float = 1e-10, max_iter: int = 200) -> Array:
    """The SPD matrix G that minimises Σₛ ‖Log(G^(−½) Aₛ G^(−½))‖²: the Karcher mean.

    Riemannian gradient descent from the log-Euclidean mean, with Barzilai–Borwein step lengths,
    until the root mean square eigenvalue of the mean logarithm is below `tol`.

    >>> geometric_mean([[[1.0]], [[4.0]]]).round(6)
    array([[2.]])
    """
    checked = _checked(matrices)
    S, n = len(checked), len(checked[0])
    # G = RRᵀ. Moving R along the geodesic keeps successive gradients in one frame.
    R = spd_function(_log_sum(np.eye(n), checked) / (2 * S), np.exp)
    gradient, length = _log_sum(R, checked) / S, 1.0
    for _ in range(max_iter):
        if np.linalg.norm(gradient) <= tol * np.sqrt(n):
            return R @ R.T
        R = R @ spd_function(length * gradient / 2, np.exp)
        before, gradient = gradient, _log_sum(R, checked) / S
        curvature = (1 - np.vdot(gradient, before) / np.vdot(before, before)) / length
        length = 1 / max(curvature, 1)  # the cost is at least 1-convex along geodesics
    warn(
        f"The geometric mean stopped after {max_iter} steps, with a gradient of "
        f"{np.linalg.norm(gradient) / np.sqrt(n):.1e}; raise tol or max_iter.",
        ConvergenceWarning,
    )
    return R @ R.T


def _direction(L: Array, matrices: Sequence[Array]) -> tuple[Array, Array]:
    R = np.linalg.cholesky(L)  # any R with RRᵀ = L gives the same step as L^½
    return R, _log_sum(R, matrices)


def _log_sum(R: Array, matrices: Sequence[Array]) -> Array:
    """Σₛ Log(R⁻¹ Aₛ R⁻ᵀ)."""
    inverse = np.linalg.inv(R)
    return sum((spd_function(inverse @ A @ inverse.T, np.log) for A in matrices), np.zeros_like(R))


def _checked(matrices: Sequence[Matrix]) -> list[Array]:
    checked = [dense(as_matrix(A, f"matrix {s}")) for s, A in enumerate(matrices)]
    if not checked:
        raise InputError("A mean needs at least one matrix.")
    for s, A in enumerate(checked):
        if A.shape != (len(checked[0]),) * 2:
            raise InputError(f"matrix {s} has shape {A.shape}; pass square matrices of one size.")
        if not np.isfinite(A).all() or np.abs(A - A.T).max() > 1e-8 * np.abs(A).max():
            raise InputError(f"matrix {s} is not finite and symmetric; pass SPD matrices.")
        values = np.linalg.eigvalsh(A)
        if values[0] <= 1e-14 * values[-1]:
            raise InputError(
                f"matrix {s} is not positive definite (lowest eigenvalue {values[0]:.1e}); "
                "if it is a Laplacian, add a small multiple of the identity."
            )
    return checked
