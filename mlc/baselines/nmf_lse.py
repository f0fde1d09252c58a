"""NMF-LSE: least-squares NMF of one network, with a graph penalty on the latent space."""

from typing import Any

import numpy as np

from mlc.base.arrays import Array, Sparse, side_by_side
from mlc.base.ranges import Count, NonNegative, Whole
from mlc.contract import Data, method
from mlc.maths.limits import warn_unless_settled
from mlc.methods.hingmf import FLOOR, NEIGHBOURS, Penalty, graph_penalties, settled
from mlc.types import Clustering, Star

PATIENCE = 10  # a random start lingers near the best rank-1 fit, so progress is judged over steps


@method(star=True, paper={"n_neighbors": NEIGHBOURS, "n_init": 1})
def nmf_lse(
    data: Data,
    n_clusters: int,
    *,
    must_link: Any = None,
    n_neighbors: Whole | None = 0,
    lam: NonNegative = 1.0,
    n_init: Count = 10,
    max_iter: Count = 300,
    tol: NonNegative = 1e-5,
    use: str = "layers",
    seed: int = 0,
) -> Clustering:
    """Minimise ‖X − VUᵀ‖² + λ Tr(VᵀLV) over U, V ≥ 0; label each node by its top entry of V.

    The method knows one network only, so X holds all relations side by side, each in units of its
    median weight. L is the Laplacian of a 0-1 graph: the `must_link` pairs of node ids, plus each
    node's `n_neighbors` nearest rows of X. Without either this is plain NMF. The best of `n_init`
    random starts is kept. `use` and the attribute nodes' labels are as in `hingmf`. `embedding` is
    V, each column times the sum of U's, and `history` holds the "objective".

    This is our reading of the method: the formulas were not checked against the paper. The HINGMF
    paper describes it with a graph term and gives no settings, so `preset="paper"` gives it what
    HINGMF has there: a graph of 10 neighbours, and a single start.

    L. Yang, X. Cao, D. Jin, X. Wang, D. Meng, A unified semi-supervised community detection
    framework using latent space graph regularization, IEEE Trans. Cybernetics 45(11), 2015.

    >>> nmf_lse(Star({"venue": [[2, 0], [1, 0], [0, 1]]}), 2).labels
    array([0, 0, 1])
    """
    star = Star.of(data, use)
    counts = star.counts()
    X = side_by_side(list(counts.values()))
    (penalty,) = graph_penalties(
        star, [X], lam, n_neighbors, must_link, scaling="literal", seed=seed
    )
    rng = np.random.default_rng(seed)
    fits = (_fit(X, penalty, n_clusters, max_iter, tol, rng) for _ in range(n_init))
    U, V, objective = min(fits, key=lambda fit: fit[-1][-1])
    warn_unless_settled(not tol or settled(objective, tol, PATIENCE), "The factors", max_iter)
    result = Clustering(V.argmax(axis=1), embedding=V, history={"objective": objective})
    if isinstance(data, Star):
        ends = np.cumsum([relation.shape[1] for relation in counts.values()])
        explained = np.split(U * V.sum(axis=0), ends[:-1])
        result.attribute_labels = data.label_attributes(dict(zip(counts, explained, strict=True)))
    return result


def _fit(
    X: Sparse, penalty: Penalty, k: int, max_iter: int, tol: float, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """U with columns that sum to 1, V to match it, and the objective after each step."""
    V, U = (2 * np.sqrt(X.mean() / k) * rng.random((size, k)) for size in X.shape)
    (W, d), transposed, size = penalty, X.T, X.data @ X.data
    D, WV = np.outer(d, np.ones(k)), W @ V
    objective: list[float] = []
    for _ in range(max_iter):
        U = np.maximum(U * (transposed @ V) / (U @ (V.T @ V)), FLOOR)
        XU, gram = X @ U, U.T @ U
        V = np.maximum(V * (XU + WV) / (V @ gram + D * V), FLOOR)
        WV = W @ V
        objective.append(size + np.vdot(V, V @ gram - 2 * XU + D * V - WV))
        if settled(objective, tol, PATIENCE):
            break
    return U / U.sum(axis=0), V * U.sum(axis=0), np.array(objective)
