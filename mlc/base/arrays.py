"""Array type names, and the conversion of a caller's matrix to the one form that mlc uses."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from mlc.base.errors import InputError

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # scipy.sparse.csr_array, which ships without type information
Matrix: TypeAlias = Any  # an Array or a Sparse


def as_matrix(matrix: Any, what: str, *, copy: bool = True) -> Matrix:
    """Copy to a float64 array, or to a CSR array without stored zeros if the input is sparse.

    Without `copy`, a dense float64 array is passed on as it is.
    """
    try:
        if np.iscomplexobj(matrix):
            raise TypeError("the entries are complex")
        if not sp.issparse(matrix):
            out = np.array(matrix, dtype=np.float64, copy=copy or None)
        elif matrix.format == "coo":  # cast first: repeated small integers overflow when summed
            out = sp.coo_array((matrix.data.astype(np.float64), matrix.coords), matrix.shape)
        else:
            out = sp.csr_array(matrix, dtype=np.float64, copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not a matrix of real numbers: {error}.") from None
    if out.ndim != 2:
        raise InputError(f"{what} has shape {out.shape}; pass a matrix with one row a node.")
    return as_csr(out) if sp.issparse(out) else out


def as_csr(matrix: Matrix) -> Sparse:
    """The CSR form, sorted, without stored zeros, and with 32-bit indices where they fit."""
    out = sp.csr_array(matrix)
    out.sum_duplicates()
    out.eliminate_zeros()
    if max(out.nnz, *out.shape) < 2**31:
        out.indices = out.indices.astype(np.int32, copy=False)
        out.indptr = out.indptr.astype(np.int32, copy=False)
    return out


def as_weights(matrix: Any, what: str) -> Sparse:
    """Copy to CSR, refusing negative and non-finite entries."""
    W = as_csr(as_matrix(matrix, what))
    bad = np.flatnonzero(~(np.isfinite(W.data) & (W.data >= 0)))
    if bad.size:
        row = np.searchsorted(W.indptr, bad[0], side="right") - 1
        value = W.data[bad[0]]
        kind = "negative" if value < 0 else "NaN" if np.isnan(value) else "infinite"
        raise InputError(
            f"{what} has a weight that is {kind} ({value:g} at row {row}, column "
            f"{W.indices[bad[0]]}); weights must be finite and at least 0, so drop or rescale it."
        )
    return W


def dense(matrix: Matrix) -> Array:
    """The matrix as a NumPy array."""
    return matrix.toarray() if sp.issparse(matrix) else matrix


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    """Join matrices column-wise; the result is sparse if any of them is. One is not copied."""
    if any(sp.issparse(X) for X in matrices):
        return as_csr(sp.hstack([sp.csr_array(X) for X in matrices], format="csr"))
    return matrices[0] if len(matrices) == 1 else np.hstack(matrices)


def split_columns(X: Matrix, widths: Sequence[int]) -> list[Matrix]:
    """The inverse of `side_by_side`."""
    return [X[:, end - width : end] for width, end in zip(widths, np.cumsum(widths), strict=True)]


def selection(rows: Array, n: int) -> Sparse:
    """The matrix of 0 and 1 that picks those of n rows; −1 picks a row of zeros.

    >>> selection(np.array([1, -1]), 2) @ np.array([5, 7])
    array([7., 0.])
    """
    return sp.eye_array(n + 1, n, format="csr")[rows]


def reciprocal(values: Array) -> Array:
    """1 / values, with 0 where a value is 0."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)
