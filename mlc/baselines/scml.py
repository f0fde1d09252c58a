"""SC-ML: spectral clustering of the layers' projection mean."""

from mlc.base.ranges import NonNegative
from mlc.contract import method
from mlc.maths.merging import layer_laplacians, projection_mean
from mlc.maths.regularization import embed_and_round
from mlc.types import Clustering, Multilayer


@method(paper={"laplacian": "unscaled"})
def scml(
    data: Multilayer,
    n_clusters: int,
    *,
    alpha: NonNegative = 0.5,
    laplacian: str = "normalized",
    seed: int = 0,
) -> Clustering:
    """Minimise Σₛ Tr(YᵀLₛY) + α Σₛ (K − ‖YᵀUₛ‖²) subject to YᵀY = I; k-means on Y's unit rows.

    Lₛ is the normalised Laplacian of layer s and Uₛ holds its K lowest eigenvectors, so the second
    term is the squared projection distance between Y's span and the layer's own. `laplacian` is
    a kind in `layer_laplacians`; `preset="paper"` takes D − W, as the OrthoNet paper's tables do.

    X. Dong, P. Frossard, P. Vandergheynst, N. Nefedov, Clustering on multi-layer graphs via
    subspace analysis on Grassmann manifolds, IEEE TSP, 2014.

    >>> import numpy as np
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> scml(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    L = projection_mean(layer_laplacians(data.layers, laplacian), n_clusters, alpha, seed=seed)
    return embed_and_round(L, n_clusters, n_clusters, periphery=None, seed=seed)
