"""Write each column of X as a combination of the columns, X ≈ XZ, with Z sparse or of low rank.

Both solvers expect columns of length 1 (or 0), and work in the precision of X.
"""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
from scipy.sparse.csgraph import connected_components

from mlc.base.arrays import Array, Sparse, as_csr, reciprocal
from mlc.base.errors import ConvergenceWarning, warn
from mlc.base.sharing import shared
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian
from mlc.maths.lasso import lasso_of_each_column
from mlc.maths.limits import warn_unless_settled
from mlc.maths.operators import Operator
from mlc.maths.rounding import round_rows, unit_rows
from mlc.types import Clustering

SPARSE_SHARE = 0.1  # of entries in use; below it sparse products are the faster
DENSE_ANGLE = 1e-3  # radians; dense steps are cheap, so go on until the labels are LAPACK's


def unit_columns(X: Array) -> Array:
    """Columns of length 1 in single precision, without entries too small to count in it.

    >>> unit_columns(np.array([[3.0, 0.0], [4.0, 0.0]]))[:, 0]
    array([0.6, 0.8], dtype=float32)
    """
    X = unit_rows(X.T).T
    return np.ascontiguousarray(X * (np.abs(X) > 1e-8), np.float32)


@shared
def sparse_codes(X: Array, alpha: float, *, tol: float = 1e-3, max_iter: int = 500) -> Array:
    """argmin Σ|zᵢⱼ| + μ/2 ‖X − XZ‖² with a zero diagonal: one lasso a column.

    μ = α / minⱼ maxᵢ≠ⱼ |xᵢ·xⱼ|, so that any α > 1 gives each column a code, unless it is orthogonal
    to all others.

    E. Elhamifar, R. Vidal, Sparse Subspace Clustering: Algorithm, Theory, and Applications, 2013.

    >>> twins = np.array([[1.0, 1.0, 0.0], [0.0, 0.0, 1.0]])
    >>> sparse_codes(twins, 10)[:, 0].round(1)
    array([0. , 0.9, 0. ])
    """
    exact = X.astype(float)
    gram = exact.T @ exact
    closest = np.abs(gram - np.diag(gram.diagonal())).max(axis=0)
    price = float(closest[closest > 1e-6].min(initial=1) / alpha)  # 1/μ
    Z, settled = lasso_of_each_column(gram, price, tol, max_iter)
    warn_unless_settled(settled, "The codes", max_iter)
    return Z.astype(X.dtype)


@shared
def low_rank_codes(
    X: Array, alpha: float, k: int, *, tol: float = 1e-5, max_iter: int = 500
) -> Array:
    """argmin ‖Z‖∗ + λ Σⱼ ‖xⱼ − Xzⱼ‖, by reweighted least squares on thin factors Z = AB.

    λ = α/σₖ², where σₖ is the k-th singular value of X: from about α = 1 on, Z keeps k directions.

    ‖Z‖∗ is the least ½(‖A‖² + ‖B‖²), and ‖e‖ the least ½(‖e‖²/d + d), so A, B and d have exact
    updates in turn, none of which raises the objective. It stops when that falls by less than the
    share `tol`. The factors need no guess of the rank r: at the optimum XᵀY has r singular values
    of 1 for some Y with columns no longer than λ, so that Σᵢ≤ᵣ 1/σᵢ(X)² ≤ Nλ².

    G. Liu, Z. Lin, Y. Yu, Robust Subspace Segmentation by Low-Rank Representation, 2010.

    >>> low_rank_codes(np.ones((1, 2)), 10, 1).round(2)
    array([[0.5, 0.5],
           [0.5, 0.5]])
    """
    squares, V = scipy.linalg.eigh(X.T @ X, driver="evd")
    squares, V = squares[::-1, None].clip(min=1e-12), V[:, ::-1]
    lam = float(alpha / max(squares[k - 1, 0], 0.01))
    rank = max(1, int((np.cumsum(1 / squares) <= len(V) * lam**2).sum()))
    sigma = np.sqrt(squares)
    X = sigma * V.T  # the same lengths and angles, in the basis where XᵀX is diagonal
    A, d = np.eye(len(V), rank, dtype=X.dtype), np.ones(len(V), X.dtype)
    value = np.inf
    for _ in range(max_iter):
        values, turn = np.linalg.eigh(A.T @ (squares * A))
        B = ((sigma * A @ turn).T @ X) / (values.clip(min=0)[:, None] + d / lam)
        values, turn = np.linalg.eigh((B / d) @ B.T)
        B = turn.T @ B
        A = sigma * (X @ (B / d).T) / (squares * values.clip(min=0) + 1 / lam)
        errors = np.linalg.norm(X - sigma * A @ B, axis=0)
        d = errors.clip(min=1e-3)
        last, value = value, ((A * A).sum() + (B * B).sum()) / 2 + lam * errors.sum()
        if settled := last - value < tol * value:
            break
    warn_unless_settled(settled, "The codes", max_iter)
    return V @ A @ B


def code_affinity(Z: Array) -> Array:
    """|Z| + |Z|ᵀ, after each column is divided by its largest entry.

    >>> code_affinity(np.array([[0.0, -2.0], [0.5, 0.0]]))
    array([[0., 2.],
           [2., 0.]])
    """
    C = np.abs(Z) / np.abs(Z).max(axis=0).clip(min=1e-30)
    return C + C.T


def cluster_affinity(
    W: Array, layers: Sequence[Sparse], n_clusters: int, seed: int, remedy: str, **details: Array
) -> Clustering:
    """The spectral clustering of an affinity learned from these layers, with those `details`.

    It warns, with the `remedy`, if the affinity has broken the layers into more pieces than there
    are clusters: any grouping of those pieces is then as good a cut as any other.
    """
    Y = _embedding(W, layers, n_clusters, remedy)
    return Clustering(round_rows(Y, n_clusters, seed=seed), embedding=Y, details=details)


@shared
def _embedding(W: Array, layers: Sequence[Sparse], n_clusters: int, remedy: str) -> Array:
    """The unit rows of the lowest eigenvectors of the normalised Laplacian."""
    graph = as_csr(W)
    pieces = connected_components(graph, directed=False)[0]
    if pieces > max(n_clusters, connected_components(sum(layers[1:], layers[0]))[0]):
        warn(
            f"The learned graph fell into {pieces} pieces for {n_clusters} clusters, so the "
            f"clusters mean little; {remedy}.",
            ConvergenceWarning,
        )
    if graph.nnz < SPARSE_SHARE * W.size:
        return unit_rows(lowest_eigenpairs(laplacian(graph, "normalized"), n_clusters)[1])
    scale = reciprocal(np.sqrt(W.sum(axis=1, dtype=float)))
    A = -scale[:, None] * W * scale  # the Laplacian less I
    # A W in double precision may have its clusters in late digits, which only LAPACK resolves.
    L = A if W.dtype == np.float64 else Operator(len(A), A.dot)
    return unit_rows(lowest_eigenpairs(L, n_clusters, tol=DENSE_ANGLE)[1])
