"""Symmetric matrices known only by their products with blocks of vectors."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, reduce
from operator import iadd
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.polynomial import Chebyshev

from mlc.base.arrays import Array, Matrix, Sparse
from mlc.base.threads import n_threads
from mlc.maths.devices import to_device, to_host, torch_device

#: Of an N × b NumPy array or, with a device, a torch tensor. It treats both alike.
Product: TypeAlias = Callable[[Matrix], Matrix]

PARALLEL_ENTRIES = 200_000  # smaller products cost less than starting threads
SORTED_ENTRIES = 150_000_000  # past this, memory counts for more than a sorted copy's speed
CACHED_ROWS = 125_000  # of a block, which then takes a few megabytes


@dataclass(frozen=True)
class Operator:
    """A symmetric N × N matrix; `L @ X` multiplies a NumPy block, keeping its precision.

    `guide` is a sparse Laplacian with similar low eigenvectors, from which the eigensolver
    starts and preconditions. With a `device`, `product` works on torch tensors there.
    `source` is the matrix itself, where one was given; a dense one may lie on the device.

    >>> Operator.of(sp.eye_array(2).tocsr() * 3) @ np.ones(2)
    array([3., 3.])
    """

    n: int
    product: Product
    guide: Sparse | None = None
    device: str | None = None
    source: Matrix | None = None

    @classmethod
    def of(cls, L: "Matrix | Operator", device: str | None = None) -> "Operator":
        """The operator of a dense or sparse matrix."""
        if isinstance(L, Operator):
            return L
        return cls(L.shape[0], multiplier(L, device), L if sp.issparse(L) else None, device, L)

    @property
    def is_costly(self) -> bool:
        """Whether a product takes many times that of the guide."""
        return self.guide is not None and self.guide is not self.source

    @property
    def is_dense(self) -> bool:
        """Whether the matrix is held whole."""
        return self.source is not None and not sp.issparse(self.source)

    def cheaper(self) -> "Operator":
        """The operator of the guide if this one is costly, or else this one."""
        return Operator.of(self.guide, self.device) if self.is_costly else self

    def __matmul__(self, X: Array) -> Array:
        block = np.ascontiguousarray(X.reshape(self.n, -1), np.result_type(X, np.float32))
        return to_host(self.product(to_device(block, self.device))).reshape(X.shape)

    def toarray(self, dtype: Any = np.float64) -> Array:
        """The dense matrix; for small N only."""
        if self.source is not None:
            return to_host(self.source).astype(dtype)
        bands = np.array_split(np.eye(self.n, dtype=dtype), self.n // 64 + 1, axis=1)  # fit a cache
        M = np.hstack([self @ band for band in bands])
        return (M + M.T) / 2


def multiplier(A: Matrix, device: str | None = None) -> Product:
    """X ↦ AX in X's precision: on torch's `device` or, by default, by SciPy on all cores."""
    if device is not None:
        torch_device(device)  # refuse it now, also where a small input would never reach it

    @cache
    def product_in(dtype: Any) -> Product:
        if device is not None:
            return to_device(A, device).to(dtype).matmul
        return _threaded_product(A.tocsr(), dtype) if sp.issparse(A) else np.asarray(A, dtype).dot

    return lambda X: product_in(X.dtype)(X)


def weighted_sum(products: Sequence[Product], weights: Sequence[float]) -> Product:
    """X ↦ Σ wᵢ Aᵢ X."""

    def product(X: Matrix) -> Matrix:
        return reduce(iadd, (float(w) * term(X) for term, w in zip(products, weights, strict=True)))

    return product


def matrix_function(
    A: Product, f: Callable[[Array], Array], top: float, degree: int, *, low: float = 0.0
) -> Product:
    """X ↦ p(A)X, where p is the Chebyshev interpolant of f on [low, top].

    It costs `degree` products, by Clenshaw's recurrence in B, which is A with that interval mapped
    to [−1, 1].
    """
    c = Chebyshev.interpolate(f, degree, domain=[low, top]).coef.tolist()
    centre, radius = float(top + low) / 2, float(top - low) / 2

    def product(X: Matrix) -> Matrix:
        current, previous = c[-1] * X, 0.0
        for j in reversed(range(degree)):
            following = (A(current) - centre * current) * ((2 if j else 1) / radius)
            current, previous = following - previous + c[j] * X, current
        return current

    return product


def _threaded_product(A: Sparse, dtype: Any) -> Product:
    """SciPy's kernel releases the GIL, so the threads share out bands of rows.

    A block too tall for the cache makes every edge a wait for memory. The bands are then sorted
    by column, so that the block is read in order and only a band of the result is hit at random.
    """
    n = A.shape[0]
    if A.nnz <= PARALLEL_ENTRIES:
        return sp.csr_array((A.data, A.indices, A.indptr), A.shape, dtype).dot
    threads, by_column = n_threads(), n > 2 * CACHED_ROWS and A.nnz <= SORTED_ENTRIES
    count = threads * -(-n // (threads * CACHED_ROWS))
    cuts = [0, *np.searchsorted(A.indptr, A.nnz * np.arange(1, count) // count), n]

    def band(a: int, b: int) -> tuple[slice, Sparse]:
        part = slice(A.indptr[a], A.indptr[b])
        B = sp.csr_array((b - a, A.shape[1]), dtype=dtype)  # its constructor would copy the slices
        B.data, B.indices = A.data[part].astype(dtype, copy=False), A.indices[part]
        B.indptr = A.indptr[a : b + 1] - A.indptr[a]
        return slice(a, b), B.tocsc().tocoo(copy=False) if by_column else B

    with ThreadPoolExecutor(threads) as pool:
        bands = list(pool.map(band, cuts, cuts[1:]))

    def product(X: Array) -> Array:
        Y = np.empty((n, X.shape[1]), X.dtype)

        def fill(rows: slice, B: Sparse) -> None:
            # SciPy's kernel for one vector is several times faster, a column, than for a few.
            Y[rows] = B @ X if X.shape[1] > 2 else np.column_stack([B @ x for x in X.T])

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, *zip(*bands, strict=True)))
        return Y

    return product
