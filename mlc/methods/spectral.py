"""Spectral clustering of the arithmetic mean of the layers."""

from mlc.base.errors import check_choice, check_count
from mlc.contract import method
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian, mean_graph
from mlc.maths.operators import Operator
from mlc.maths.rounding import round_rows, unit_rows
from mlc.types import Clustering, Multilayer

LAPLACIANS = {"ncut": "normalized", "ratiocut": "combinatorial"}


@method()
def spectral(
    data: Multilayer,
    n_clusters: int,
    *,
    cut: str = "ncut",
    n_eigenvectors: int | None = None,
    rounding: str = "kmeans",
    device: str | None = None,
    seed: int = 0,
) -> Clustering:
    """Minimise Tr(FᵀLF) subject to FᵀF = I, then round the rows of F, scaled to length 1.

    L is the Laplacian of the mean layer, each layer first scaled to mean degree 1: normalised for
    `cut="ncut"`, combinatorial for `cut="ratiocut"`. F has `n_eigenvectors` columns, by default
    one a cluster, and `rounding` is "kmeans" or "mixture". `details` holds the "eigenvalues".

    U. von Luxburg, A Tutorial on Spectral Clustering, 2007.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> spectral(Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    check_choice("cut", cut, LAPLACIANS)
    k = n_clusters if n_eigenvectors is None else n_eigenvectors
    k = check_count("n_eigenvectors", k, 1, data.n_nodes)
    L = Operator.of(laplacian(mean_graph(data.layers), LAPLACIANS[cut]), device)
    values, F = lowest_eigenpairs(L, k, seed=seed)
    Y = unit_rows(F)
    labels = round_rows(Y, n_clusters, rounding=rounding, seed=seed)
    return Clustering(labels, embedding=Y, details={"eigenvalues": values})
