"""From the layers to one matrix, whose lowest eigenvectors hold the clusters."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse
from mlc.base.errors import InputError, check_choice, check_positive
from mlc.maths import laplacians
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.means import geometric_mean, printed_step
from mlc.maths.operators import Operator, matrix_function, multiplier, weighted_sum

MEANS = ["log", "arithmetic", "projection", "karcher", "printed"]
MAX_DENSE_NODES = 10_000
SHIFT = 0.05


def merge(
    layers: Sequence[Sparse],
    n_clusters: int,
    mean: str = "log",
    *,
    laplacian: str | None = None,
    shift: float | None = None,
    step: float | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Operator:
    """Merge the layers' Laplacians Lₛ by one of `MEANS`; empty layers are left out.

    - "arithmetic": the mean of the Lₛ.
    - "projection": Σ (Lₛ − ½ UₛUₛᵀ), where Uₛ holds the `n_clusters` lowest eigenvectors of Lₛ.
    - "karcher": the converged geometric mean of the Aₛ = Lₛ + εI. Dense.
    - "printed": the single step (10) that the OrthoNet paper prints, from Σ Aₛ with β = 1. Dense.
    - "log": that step in the log domain, log A₀ + β Σ (log Aₛ − log A₀), where A₀ is the mean of
      the Aₛ. It is matrix-free, and equals the Riemannian step's log only if layers commute.

    `laplacian` is "normalized", or "combinatorial" over the layer's mean degree; `shift` is ε and
    `step` is β. "printed" defaults to the paper's set-up: combinatorial, ε = 0.001, β = 1.
    """
    check_choice("mean", mean, MEANS)
    paper = mean == "printed"
    laplacian = laplacian or ("combinatorial" if paper else "normalized")
    Ls = layer_laplacians(layers, laplacian)
    shift = (1e-3 if paper else SHIFT) if shift is None else shift
    step = (1.0 if paper else min(2 / len(Ls), 1.0)) if step is None else step
    check_positive("shift", shift)
    check_positive("step", step)
    if mean == "arithmetic":
        return Operator.of(_average(Ls), device)
    if mean == "projection":
        return projection_mean(Ls, n_clusters, device=device, seed=seed)
    if mean == "log":
        return log_step(Ls, shift, step, device)
    n = Ls[0].shape[0]
    if n > MAX_DENSE_NODES:
        raise InputError(
            f"mean={mean!r} is dense and takes at most {MAX_DENSE_NODES:,} nodes, not {n:,}; "
            'use mean="log", whose cost follows the edges.'
        )
    As = [L + shift * sp.eye_array(n) for L in Ls]
    return Operator.of(printed_step(As, step) if paper else geometric_mean(As, tol=1e-4), device)


def layer_laplacians(layers: Sequence[Sparse], kind: str = "normalized") -> list[Sparse]:
    """The Laplacian of each layer that has an edge, free of the layer's units."""
    check_choice("laplacian", kind, ["normalized", "combinatorial"])
    return [laplacians.laplacian(laplacians.unit_degree(W), kind) for W in layers if W.nnz]


def projection_mean(
    Ls: Sequence[Sparse], k: int, alpha: float = 0.5, *, device: str | None = None, seed: int = 0
) -> Operator:
    """The mean of the Lₛ − α UₛUₛᵀ, where Uₛ holds the k lowest eigenvectors of Lₛ (SC-ML)."""
    U = np.hstack([lowest_eigenpairs(Operator.of(L, device), k, seed=seed)[1] for L in Ls])
    L, down, up = _average(Ls), multiplier(U.T, device), multiplier(U, device)
    terms = [multiplier(L, device), lambda X: up(down(X))]
    return Operator(len(U), weighted_sum(terms, [1, -alpha / len(Ls)]), L, device)


def log_step(
    Ls: Sequence[Sparse], shift: float, step: float, device: str | None = None
) -> Operator:
    """log A₀ + β Σ (log Aₛ − log A₀), each logarithm a Chebyshev polynomial of a sparse matrix."""
    L0 = _average(Ls)

    def log(x: Array) -> Array:
        return np.log(x + shift)

    terms = []
    for L in [L0, *Ls]:
        top = 2 * L.diagonal().max()
        terms.append(matrix_function(L, log, top, int(np.ceil(1.5 * np.sqrt(top / shift))), device))
    weights = [1 - step * len(Ls), *[step] * len(Ls)]
    return Operator(L0.shape[0], weighted_sum(terms, weights), L0, device)


def _average(Ls: Sequence[Sparse]) -> Sparse:
    return sum(Ls[1:], Ls[0]) / len(Ls)
