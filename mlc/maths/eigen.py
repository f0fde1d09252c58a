"""The one eigensolver: the lowest eigenpairs of a symmetric matrix or operator."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from mlc.base.arrays import Array, Matrix, Sparse, reciprocal
from mlc.base.errors import ConvergenceWarning, warn
from mlc.base.progress import progress_bar
from mlc.base.threads import in_threads, lanes, one_thread, row_blocks
from mlc.maths.devices import eigh, library, to_host
from mlc.maths.operators import Operator, matrix_function

#: From residuals, as columns, and the Ritz values, to directions in which to search.
Preconditioner: TypeAlias = Callable[[Array, Array], Array]

DENSE_NODES = 500  # up to here LAPACK is faster for any number of eigenvectors
WIDE_NODES = 2500  # and up to here for one eigenvector in 20; beyond, for one in 5
TOLERANCE = 0.02
THIN = 32  # eigenvectors, up to which the sparse products take most of the time
FIRST_STEPS = 25  # before trying multigrid
SINGLE_STEPS = 60  # more, before turning to float64
MAX_DEGREE = 16  # of the polynomial preconditioner
MAX_GROWTH = 1000  # of that polynomial over the Ritz values; float32 must hold what it magnifies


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
    if operator.is_dense:  # it is solved where it lies
        xp = library(operator.source)
        return _dense_eigenpairs(xp.asarray(operator.source, dtype=xp.float64, copy=True), k)
    if _suits_lapack(operator, k):
        rough = operator.source is None and n > DENSE_NODES and tol > 1e-3
        return _dense_eigenpairs(operator.toarray(np.float32 if rough else np.float64), k)
    with one_thread(k <= THIN, "blas"):
        if start is None and operator.is_costly:
            start = _iterate(operator.cheaper(), k, 5 * tol, 40, None, seed)[1]
        values, X, error = _iterate(operator, k, tol, max_iter, start, seed)
    if error > tol:
        warn(
            f"The eigenvectors did not converge in {max_iter} steps (residual over gap "
            f"{error:.2g}, wanted {tol:g}), so the clusters may change with the seed; try "
            "another number of clusters.",
            ConvergenceWarning,
        )
    return values, X


def rough_eigenpairs(L: Operator, start: Array, steps: int) -> tuple[Array, Array]:
    """Ritz pairs after a few steps from the columns of `start`: upper bounds on the eigenvalues."""
    with one_thread(True, "blas"):
        return _lobpcg(L, start.astype(np.float32), start.shape[1], 1e-9, steps)[:2]


def rough_lowest(L: Operator, k: int, steps: int, *, seed: int = 0) -> Array:
    """The k lowest eigenvectors as they stand after a few steps from a random start."""
    if _suits_lapack(L, k):
        return lowest_eigenpairs(L, k)[1]
    with one_thread(k <= THIN, "blas"):
        strides = steps if k <= THIN else steps // 5  # under a polynomial, each does that of many
        return _iterate(L, k, TOLERANCE, strides, None, seed)[1]


def _suits_lapack(L: Operator, k: int) -> bool:
    return L.is_dense or max(DENSE_NODES, min(20 * k, WIDE_NODES), 5 * k) >= L.n


def _iterate(
    L: Operator, k: int, tol: float, steps: int, start: Array | None, seed: int
) -> tuple[Array, Array, float]:
    """LOBPCG in stages of rising cost: k Ritz pairs, and their worst ratio of residual to gap."""
    rng = np.random.default_rng(seed)
    width = 4 * (
        (k + 5 + k // 16 * (k > THIN)) // 4
    )  # spare vectors speed convergence and measure the gap
    X = rng.random((L.n, width), dtype=np.float32) - 0.5
    if start is not None:  # with a little noise, in case the guesses miss a direction altogether
        guesses = start[:, :width] * reciprocal(np.linalg.norm(start[:, :width], axis=0))
        X[:, : guesses.shape[1]] = guesses + X[:, : guesses.shape[1]] * (tol / np.sqrt(L.n))
    polynomial = _polynomial(L, rng) if k > THIN and not L.is_costly else None
    values, X, error = _lobpcg(L, X, k, tol, min(steps, FIRST_STEPS), 0.0, polynomial)
    steps -= FIRST_STEPS
    precondition = _multigrid(L.guide, X) if error > tol and steps > 0 else None
    if error > tol and steps > 0 and precondition is None:
        values, X, error = _lobpcg(L, X, k, tol, min(steps, SINGLE_STEPS), 0.0, polynomial)
        steps -= SINGLE_STEPS
    if error > tol and steps > 0:
        floor = 1e-11 * np.linalg.norm(L @ rng.standard_normal(L.n)) / np.sqrt(L.n)
        values, X, error = _lobpcg(
            L, X.astype(float), k, tol, steps, floor, precondition or polynomial
        )
    return values[:k], X[:, :k].astype(np.float64), error


def _dense_eigenpairs(M: Matrix, k: int) -> tuple[Array, Array]:
    values, vectors = eigh(M)
    return to_host(values[:k]).astype(np.float64), to_host(vectors[:, :k]).astype(np.float64)


def _lobpcg(
    L: Operator,
    X: Array,
    k: int,
    tol: float,
    steps: int,
    floor: float = 0.0,
    precondition: Preconditioner | None = None,
) -> tuple[Array, Array, float]:
    """Rayleigh–Ritz on the span of X, its residuals and its last move, repeated.

    Returns the Ritz values and vectors, and the worst ratio of residual to gap. Residuals below
    `floor` are rounding error. Vectors are stored as rows, so that blocks are contiguous.
    """
    (n, b), dtype = X.shape, X.dtype
    V, LV = np.empty((3 * b, n), dtype), np.empty((3 * b, n), dtype)
    W, m, error, H = _orthonormal(X.T, V[:0]), 0, np.inf, np.zeros((3 * b, 3 * b))
    for step in progress_bar(iter(range(steps + 1)), "eigenvectors"):  # their number is unknown
        old, m = m, m + len(W)
        _copy(W, V[old:m])
        del W  # at millions of nodes, every block counts
        _copy((L @ V[old:m].T).T, LV[old:m])
        H[old:m, :m] = _inner(LV[old:m], V[:m])  # the lower triangle of V L Vᵀ gains these rows
        ritz, Q = np.linalg.eigh(H[:m, :m])
        size, values = np.abs(ritz).max(), ritz[:b]
        # Keep the b lowest Ritz vectors, and the part of the old ones that they leave out.
        keep = scipy.linalg.block_diag(np.eye(len(values)), np.linalg.qr(Q[:b, b:].T)[0])
        C = (Q @ keep).T.astype(dtype)
        H[: len(C), : len(C)] = keep.T * ritz @ keep
        in_threads(partial(_rotate, V, LV, C, values.astype(dtype)), lanes(n, X.size))
        m, R = len(C), LV[2 * b :]
        residuals = np.sqrt(np.einsum("ij,ij->i", R[:k], R[:k]))
        # An eigenvalue in a crowd has no vector of its own to find: ask a tenth of the spread.
        gaps = np.maximum(values[-1] - values[:k], 0.1 * (values[-1] - values[0]))
        # A block within one eigenspace has no gap to measure. Its values, whose errors go as the
        # squared residuals, then agree to rounding long before the residuals reach `floor`.
        least = 1e3 * floor if gaps.max() < 1e-3 * floor else floor
        error = float((residuals / np.maximum(gaps, least / tol + 1e-30)).max())
        too_fine = not floor and gaps.max() < 100 * np.finfo(dtype).eps * size
        if step >= 2 and (error <= tol or too_fine):  # before that the gaps are guesses
            break
        W = _orthonormal(R if precondition is None else precondition(R.T, values).T, V[:m])
        if not len(W):
            break
    return values, V[:b].T.copy(), error


def _rotate(V: Array, LV: Array, C: Array, values: Array, lane: slice) -> None:
    """Make CV the first rows of V and likewise in LV, whose last rows become the residuals."""
    (kept, m), b = C.shape, len(values)
    for nodes in row_blocks(lane.stop - lane.start, min(m, THIN * 3)):  # a cache's worth at a time
        X, LX = V[:, lane][:, nodes], LV[:, lane][:, nodes]
        X[:kept], LX[:kept] = C @ X[:m], C @ LX[:m]
        LX[2 * b :] = X[:b] * values[:, None] - LX[:b]


def _copy(A: Array, out: Array) -> None:
    """Copy long rows."""
    in_threads(lambda nodes: np.copyto(out[:, nodes], A[:, nodes]), lanes(A.shape[1], A.size))


def _inner(A: Array, B: Array) -> Array:
    """ABᵀ, of long rows."""
    parts = lanes(A.shape[1], A.size)
    return np.sum(in_threads(lambda nodes: A[:, nodes] @ B[:, nodes].T, parts), axis=0)


def _mixed(C: Array, V: Array) -> Array:
    """CV, of long rows."""
    out, parts = np.empty((len(C), V.shape[1]), V.dtype), lanes(V.shape[1], V.size)
    in_threads(lambda nodes: np.matmul(C, V[:, nodes], out=out[:, nodes]), parts)
    return out


def _orthonormal(W: Array, V: Array) -> Array:
    """Orthonormal rows that span the part of W's rows outside the orthonormal rows of V."""
    for _ in range(3):
        lengths = np.sqrt(np.maximum(np.einsum("ij,ij->i", W, W).astype(np.float64), 1e-60))
        along = _mixed(_inner(W, V), V)
        W = np.subtract(W, along, out=along)
        weights, Q = np.linalg.eigh(_inner(W, W) / np.outer(lengths, lengths))
        keep = weights > 10 * np.finfo(W.dtype).eps * weights.max(initial=0)
        W = _mixed((Q[:, keep].T / lengths / np.sqrt(weights[keep, None])).astype(W.dtype), W)
        if weights.min(initial=1) > 0.05:  # little was cancelled, so little rounding was magnified
            break
    return W


def _multigrid(guide: Sparse | None, X: Array) -> Preconditioner | None:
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
    inverse = cycle.aspreconditioner()
    return lambda R, _: inverse.matmat(R)


def _polynomial(L: Operator, rng: np.random.Generator) -> Preconditioner:
    """Roughly (L − σI)⁻¹ above the Ritz values, with σ just below the last of them.

    For many eigenvectors the dense algebra of a step costs far more than its sparse product.
    A polynomial of degree d makes one step do the work of about d.
    """
    noise = rng.standard_normal((L.n, 2), dtype=np.float32)
    highest = -_lobpcg(Operator(L.n, lambda X: -(L @ X)), noise, 1, 1e-9, FIRST_STEPS)[0][0]

    def precondition(R: Array, ritz: Array) -> Array:
        top = highest + 0.05 * (highest - ritz[0])  # a Ritz value underestimates
        span = top - ritz[-1]
        if not span > 0:
            return R
        growth = np.arccosh(1 + 2 * (ritz[-1] - ritz[0]) / span)  # a degree, at the lowest value
        degree = int(np.clip(np.log(MAX_GROWTH) / max(growth, 1e-9), 1, MAX_DEGREE))
        pole = ritz[-1] - span / degree**2
        inverse = matrix_function(
            L.__matmul__, lambda x: span / (x - pole), top, degree, low=ritz[-1]
        )
        return np.hstack([inverse(R[:, a : a + THIN].copy()) for a in range(0, R.shape[1], THIN)])

    return precondition
