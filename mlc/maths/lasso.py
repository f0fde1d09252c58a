"""Code each column of X by the other columns, given only their products `gram` = XᵀX.

Both solvers minimise price Σ|zᵢⱼ| + ½‖X − XZ‖² over Z with a zero diagonal. One costs what the
codes hold, and the other what the matrix holds.
"""

import numpy as np
import scipy.linalg
import scipy.optimize

from mlc.base.arrays import Array
from mlc.maths.proximal import shrink_entries

PROBES = 8  # columns whose codes show how long the others will be
CANDIDATES = 24  # columns that may join a code at once; short codes have fewer in the end
RIDGE = 1e-7  # lets equal columns share a coefficient, where the lasso has no one solution
RELAXATION = 1.7  # ADMM converges for any value below 2, and commonly fastest near this one
LEAST_RHO = 20  # ADMM's penalty sets its speed, not its result; a low price needs a higher one


def lasso_of_each_column(
    gram: Array, price: float, tol: float, max_iter: int
) -> tuple[Array, bool]:
    """The codes Z, and whether they settled, by the solver that suits their length.

    An active set of m columns costs about m³ and ADMM about N²/3 a column, in the same units.

    >>> lasso_of_each_column(np.ones((2, 2)), 0.25, 1e-6, 500)[0].round(2)
    array([[0.  , 0.75],
           [0.75, 0.  ]], dtype=float32)
    """
    n = len(gram)
    probes = np.linspace(0, n - 1, PROBES, dtype=int)
    longest = (n**2 / 3) ** (1 / 3)
    if not all(active_set(gram, j, price, tol, max_iter, longest)[1] for j in probes):
        return admm(gram.astype(np.float32), price, tol, max_iter)
    codes, settled = zip(
        *(active_set(gram, j, price, tol, max_iter) for j in range(n)), strict=True
    )
    return np.array(codes, np.float32).T, all(settled)


def active_set(
    gram: Array, j: int, price: float, tol: float, max_iter: int, longest: float = np.inf
) -> tuple[Array, bool]:
    """The code of column j, and whether it settled without passing the `longest` length.

    Each step admits the columns that the residual wants most, each with the sign that it wants.
    With the signs fixed, the lasso on those few is non-negative least squares. The code has
    settled when no column's product with the residual passes the price by the share `tol`.
    """
    code, used = np.zeros(len(gram)), np.zeros(0, dtype=int)
    for _ in range(max_iter):
        wanted = gram[j] - code[used] @ gram[used]
        wanted[used] = wanted[j] = 0
        new = np.flatnonzero(np.abs(wanted) > price * (1 + tol))
        if not new.size or len(used) > longest:
            return code, not new.size
        new = new[np.argsort(-np.abs(wanted[new]), kind="stable")[: CANDIDATES + len(used) // 2]]
        signs, used = np.sign(np.append(code[used], wanted[new])), np.append(used, new)
        products = gram[used[:, None], used] * signs * signs[:, None]
        root = np.linalg.cholesky(products + RIDGE * np.eye(len(used)))
        target = scipy.linalg.solve_triangular(
            root, signs * gram[j, used] - price, lower=True, check_finite=False
        )
        code[used] = signs * scipy.optimize.nnls(root.T, target, maxiter=10 * len(used))[0]
        used = used[code[used] != 0]
    return code, False


def admm(gram: Array, price: float, tol: float, max_iter: int) -> tuple[Array, bool]:
    """All codes at once, at one product a step, in the precision of `gram`.

    They have settled when no entry is further than `tol` from its copy or its last value.
    """
    identity, rho = np.eye(len(gram), dtype=gram.dtype), max(LEAST_RHO, 0.3 / price)
    inverse = scipy.linalg.inv(identity + gram / (price * rho))
    inverse[np.abs(inverse) < 1e-12] = 0  # products of such entries underflow, which is slow
    Z, dual = np.zeros_like(gram), np.zeros_like(gram)
    for _ in range(max_iter):
        fit = identity + inverse @ (Z - dual - identity)
        dual += RELAXATION * fit + (1 - RELAXATION) * Z
        last, Z = Z, shrink_entries(dual, 1 / rho)
        np.fill_diagonal(Z, 0)
        dual -= Z
        if max(np.abs(Z - fit).max(), np.abs(Z - last).max()) < tol:
            return Z, True
    return Z, False
