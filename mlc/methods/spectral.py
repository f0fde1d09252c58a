"""Spectral clustering of the arithmetic mean of the layers."""

from typing import Literal

from mlc.base.errors import check_count
from mlc.contract import method
from mlc.maths.laplacians import laplacian, mean_graph
from mlc.maths.operators import Operator
from mlc.maths.regularization import Periphery, embed_and_round
from mlc.types import Clustering, Multilayer

LAPLACIANS = {"ncut": "normalized", "ratiocut": "combinatorial"}


@method(paper={"balance": False, "regularize": False})
def spectral(
    data: Multilayer,
    n_clusters: int,
    *,
    cut: Literal["ncut", "ratiocut"] = "ncut",
    n_eigenvectors: int | None = None,
    rounding: str = "kmeans",
    balance: bool = True,
    regularize: bool = True,
    device: str | None = None,
    seed: int = 0,
) -> Clustering:
    """Minimise Tr(FᵀLF) subject to FᵀF = I, then round the rows of F, scaled to length 1.

    L is the Laplacian of the mean layer: normalised for `cut="ncut"`, combinatorial for
    `cut="ratiocut"`. F has `n_eigenvectors` columns, by default one a cluster, and `rounding` is
    "kmeans" or "mixture". `details` holds the "eigenvalues".

    Two defaults are ours, and `preset="paper"` turns both off. `balance` scales each layer to mean
    degree 1 before the mean, or less if it is nearly a forest (`mlc.maths.laplacians.thickness`).
    `regularize` keeps small components and dangling trees from taking a cluster (see
    `mlc.maths.regularization`), and changes nothing in a graph that has none.

    U. von Luxburg, A Tutorial on Spectral Clustering, 2007.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> spectral(Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    k = n_clusters if n_eigenvectors is None else n_eigenvectors
    k = check_count("n_eigenvectors", k, 1, data.n_nodes)
    W = mean_graph(data.layers, balance)
    periphery = Periphery(W, data.layers, k) if regularize else None
    L = Operator.of(laplacian(W, LAPLACIANS[cut], overwrite=True), device)
    del W  # at millions of nodes it is a fifth of the peak memory
    return embed_and_round(L, k, n_clusters, periphery, rounding=rounding, seed=seed)
