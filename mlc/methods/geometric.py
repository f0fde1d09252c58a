"""Spectral clustering of a geometric merge of the layers."""

from mlc.contract import method
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.merging import merge
from mlc.maths.rounding import round_rows, unit_rows
from mlc.types import Clustering, Multilayer


@method()
def geometric(
    data: Multilayer,
    n_clusters: int,
    *,
    mean: str = "log",
    laplacian: str | None = None,
    shift: float | None = None,
    step: float | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Clustering:
    """Minimise Tr(YᵀLY) subject to YᵀY = I, where L merges the layers; k-means on Y's unit rows.

    By default L is the OrthoNet paper's step towards the geometric mean, taken in the log domain
    at a cost in proportion to the edges. `mean="printed"` is the paper's literal setting and
    `mean="karcher"` the converged mean; both are dense. `mlc.maths.merging.merge` defines the
    options. `details` holds the "eigenvalues".

    M. El Gheche, G. Chierchia, P. Frossard, OrthoNet: Multilayer Network Data Clustering, §IV.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> geometric(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    L = merge(
        data.layers,
        n_clusters,
        mean,
        laplacian=laplacian,
        shift=shift,
        step=step,
        device=device,
        seed=seed,
    )
    values, vectors = lowest_eigenpairs(L, n_clusters, seed=seed)
    Y = unit_rows(vectors)
    labels = round_rows(Y, n_clusters, seed=seed)
    return Clustering(labels, embedding=Y, details={"eigenvalues": values})
