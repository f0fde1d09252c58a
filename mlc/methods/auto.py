"""The default method: propose partitions, and let a block model judge them."""

import numpy as np
import pandas as pd

from mlc.base.arrays import Array, Sparse
from mlc.contract import method
from mlc.maths.blockmodel import gain, refine
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian, mean_graph
from mlc.maths.rounding import round_rows, unit_rows
from mlc.types import Clustering, Multilayer


@method()
def auto(data: Multilayer, n_clusters: int | None = None, *, seed: int = 0) -> Clustering:
    """Keep the spectral partition that a multilayer block model finds likeliest, and refine it."""
    layers = [W.sign() for W in data.layers]
    n = data.n_nodes

    def embed(W: Sparse, k: int) -> Array:
        return lowest_eigenpairs(laplacian(W, "normalized"), k, seed=seed)[1]

    def score(labels: Array, k: int) -> float:
        cost = n * np.log(k) + (k * k - 1) * len(layers) / 2
        return sum(gain(W, labels, k) for W in layers) - cost

    details: dict[str, object] = {}
    if n_clusters is None:
        U = embed(mean_graph(layers), min(24, n))
        ks = range(1, U.shape[1] + 1)
        scores = [score(round_rows(unit_rows(U[:, :k]), k, seed=seed), k) for k in ks]
        details["k_evidence"] = pd.DataFrame({"n_clusters": ks, "score": scores})
        n_clusters = ks[int(np.argmax(scores))]
    k = n_clusters
    Y = unit_rows(embed(mean_graph(layers), k))
    labels = round_rows(Y, k, seed=seed)
    Q = refine(layers, labels, k)
    gains = np.array([gain(W, Q.argmax(axis=1), k) for W in layers]) + 1e-9
    details["candidates"] = pd.DataFrame({"candidate": ["sum"], "score": [score(labels, k)]})
    details["summary"] = f"Found {k} clusters in the sum of the layers."
    return Clustering(
        Q.argmax(axis=1), Y, gains / gains.sum(), confidence=Q.max(axis=1), details=details
    )
