"""Spectral clustering of a geometric merge of the layers."""

from mlc.contract import method
from mlc.maths.laplacians import mean_graph
from mlc.maths.merging import merge
from mlc.maths.regularization import Periphery, embed_and_round
from mlc.types import Clustering, Multilayer


@method(paper={"mean": "printed", "laplacian": "unscaled", "regularize": False})
def geometric(
    data: Multilayer,
    n_clusters: int,
    *,
    mean: str = "log",
    laplacian: str | None = None,
    shift: float | None = None,
    step: float | None = None,
    regularize: bool = True,
    device: str | None = None,
    seed: int = 0,
) -> Clustering:
    """Minimise Tr(YᵀLY) subject to YᵀY = I, where L merges the layers; k-means on Y's unit rows.

    By default L is the OrthoNet paper's step towards the geometric mean, taken in the log domain
    at a cost in proportion to the edges. `mean="printed"` is the paper's literal setting and
    `mean="karcher"` the converged mean; both are dense. `mlc.maths.merging.merge` defines the
    options. `regularize` keeps small components and dangling trees from taking a cluster (see
    `mlc.maths.regularization`); `preset="paper"` turns it off. `details` holds the "eigenvalues".
    With a `device`, a dense merge and its eigenvectors are computed there without coming back.

    M. El Gheche, G. Chierchia, P. Frossard, OrthoNet: Multilayer Network Data Clustering, §IV.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> geometric(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    periphery = Periphery(mean_graph(data.layers), data.layers, n_clusters) if regularize else None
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
    return embed_and_round(L, n_clusters, n_clusters, periphery, seed=seed)
