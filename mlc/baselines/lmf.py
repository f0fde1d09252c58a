"""Linked matrix factorisation."""

from collections.abc import Sequence

import numpy as np
import scipy.optimize

from mlc.base.arrays import Array, Sparse
from mlc.base.errors import check_count
from mlc.base.ranges import Count, Positive
from mlc.contract import method
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.limits import warn_unless_settled
from mlc.maths.rounding import round_rows, unit_rows
from mlc.types import Clustering, Multilayer


@method(paper={})
def lmf(
    data: Multilayer,
    n_clusters: int,
    *,
    gamma: Positive = 0.35,
    rank: int | None = None,
    max_iter: Count = 2000,
    seed: int = 0,
) -> Clustering:
    """Minimise ½ Σₛ ‖Wₛ − PΛₛPᵀ‖² + γ/2 (‖P‖² + Σₛ ‖Λₛ‖²); k-means on the unit rows of P.

    P has `rank` columns, by default one a cluster. Each layer is first scaled to mean edge weight
    1. The best Λₛ for a given P has a closed form, so L-BFGS runs over P alone, from the leading
    eigenvectors of the summed layers. `history` holds the "objective".

    W. Tang, Z. Lu, I. Dhillon, Clustering with Multiple Graphs, 2009.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> lmf(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    rank = check_count("rank", n_clusters if rank is None else rank, 1, data.n_nodes)
    layers = [W / W.data.mean() for W in data.layers if W.nnz]
    values, vectors = lowest_eigenpairs(-sum(layers[1:], layers[0]), rank, seed=seed)
    objective: list[float] = []
    found = scipy.optimize.minimize(
        linked_objective,
        (vectors * np.cbrt(np.abs(values))).ravel(),  # as large as the Λₛ will be
        args=(layers, gamma),
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: objective.append(intermediate_result.fun),
        options={"maxiter": max_iter, "ftol": 1e-7},
    )
    warn_unless_settled(found.status != 1, "The factor", max_iter)  # 1 is SciPy's limit on steps
    Y = unit_rows(found.x.reshape(-1, rank))
    labels = round_rows(Y, n_clusters, seed=seed)
    return Clustering(labels, embedding=Y, history={"objective": np.array(objective)})


def linked_objective(flat: Array, layers: Sequence[Sparse], gamma: float) -> tuple[float, Array]:
    """The objective of `lmf` at the best Λₛ, and its gradient, for P given row after row.

    >>> import scipy.sparse as sp
    >>> linked_objective(np.zeros(2), [sp.csr_array([[0.0, 1.0], [1.0, 0.0]])], 0.1)
    (1.0, array([0., 0.]))
    """
    P = flat.reshape(layers[0].shape[0], -1)
    g, turn = np.linalg.eigh(P.T @ P)
    P = P @ turn  # now PᵀP = diag(g), and the equations for the entries of Λ come apart
    value, gradient = gamma / 2 * g.sum(), gamma * P
    for W in layers:
        WP = W @ P
        seen = P.T @ WP
        core = seen / (np.outer(g, g) + gamma)
        value += (W.data @ W.data - np.vdot(seen, core)) / 2
        gradient -= 2 * (WP - P @ (core * g)) @ core
    return float(value), (gradient @ turn.T).ravel()
