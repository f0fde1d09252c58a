"""GMC: learn one graph from all views until it falls into K components."""

from typing import Literal

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from mlc.base.arrays import Array, Matrix, Sparse, as_csr, dense, side_by_side
from mlc.base.errors import ConvergenceWarning, InputError, warn
from mlc.base.neighbours import nearest
from mlc.base.ranges import Count
from mlc.base.views import rescale
from mlc.contract import method
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian
from mlc.maths.proximal import project_simplex
from mlc.maths.rounding import k_means
from mlc.types import Clustering, Multilayer

MAX_ENTRIES = 200_000_000  # of a view, which z-scoring makes dense
NARROW = 3  # features; z-scoring across a node takes two of their degrees of freedom
TINY = np.finfo(float).eps


@method(needs="features", paper={"scale": "all"})
def gmc(
    data: Multilayer,
    n_clusters: int,
    *,
    n_neighbors: Count = 15,
    scale: Literal[True, False, "all"] = True,
    max_iter: Count = 20,
    seed: int = 0,
) -> Clustering:
    """Minimise Σᵥ (⟨Eᵥ, Sᵥ⟩ + β‖Sᵥ‖² + wᵥ‖U − Sᵥ‖²) + 2λ Tr(YᵀL_U Y) over graphs Sᵥ and U.

    Eᵥ holds the squared distances in view v; the layers are not used. Rows of Sᵥ and U are
    probability vectors, and β leaves `n_neighbors` entries in each row of Sᵥ. λ doubles or halves
    until U has K components, which are the clusters; if it has not after `max_iter` rounds,
    k-means finishes. `scale` z-scores each node across its own features, as the authors do, but
    spares views of up to three features, of which that would leave next to nothing;
    "all" (`preset="paper"`) spares none.
    `details` holds U as "graph", and the wᵥ as "view_weights".

    H. Wang, Y. Yang, B. Liu, GMC: Graph-based multi-view clustering, IEEE TKDE, 2020.

    >>> X = np.array([[0.0], [0.1], [0.3], [5.0], [5.1], [5.3]])
    >>> gmc(Multilayer.from_views([X], 2), 2, n_neighbors=2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    n, m = data.n_nodes, len(data.view_sizes)
    if n * max(data.view_sizes) > MAX_ENTRIES:
        raise InputError(f'gmc takes views of at most {MAX_ENTRIES:,} entries; use method="auto".')
    if n_clusters == 1:
        return Clustering(np.zeros(n, dtype=int))
    known = data.described | ~data.described.any(axis=1, keepdims=True)
    E = [_distances(X, known[:, v], n_neighbors, scale, seed) for v, X in enumerate(data.views)]
    S = [_view_graph(*view, sp.csr_array((n, n))) for view in E]
    U, w, lam = normalize(sum(S), "l1"), np.full(m, 1 / m), 1.0
    count, labels = connected_components(U, directed=False)
    Y = _embedding(U, labels, n_clusters, seed)
    for _ in range(max_iter):
        S = [_view_graph(*view, 2 * weight * U) for view, weight in zip(E, w, strict=True)]
        w = np.array([0.5 / np.sqrt(max((U - Sv).power(2).sum(), TINY)) for Sv in S])
        U = _fused(as_csr(sum(S) / m), Y, lam * np.mean(0.5 / w) / m)
        count, labels = connected_components(U, directed=False)
        lam *= 2 if count < n_clusters else 0.5
        if count <= n_clusters:
            Y = _embedding(U, labels, n_clusters, seed)
        if count == n_clusters:
            break
    else:
        warn(f"gmc ended with {count} components; k-means made the clusters.", ConvergenceWarning)
        if count < n_clusters:
            labels = k_means(Y, n_clusters, seed=seed)[0]
        else:  # join whole components, by their mean features
            members = normalize(sp.csr_array((np.ones(n), (labels, np.arange(n)))), "l1")
            means = dense(members @ side_by_side([rescale(X) for X in data.views]))
            labels = k_means(means, n_clusters, seed=seed)[0][labels]
    return Clustering(labels, embedding=Y, details={"graph": U, "view_weights": w})


def _distances(
    X: Matrix, known: Array, q: int, scale: bool | str, seed: int
) -> tuple[Array, Array, Array]:
    """The nodes in a view, as a column; their q + 1 nearest; and the squared distances."""
    rows = np.flatnonzero(known)
    if len(rows) < 2:
        return np.zeros((0, 1), int), np.zeros((0, 2), int), np.zeros((0, 2))
    X = dense(X[rows])
    if scale == "all" or (scale and X.shape[1] > NARROW):
        deviations = X.std(axis=1, ddof=min(X.shape[1] - 1, 1), keepdims=True)
        X = (X - X.mean(axis=1, keepdims=True)) / (deviations + TINY)
    distances, near = nearest(X, min(q + 1, len(rows) - 1), seed=seed)
    return rows[:, None], rows[near], distances**2


def _view_graph(i: Array, j: Array, e: Array, pull: Sparse) -> Sparse:
    """sᵢⱼ in proportion to how much cheaper j is than i's last candidate, at cost e − pull."""
    ends = np.broadcast_to(i, j.shape).ravel(), j.ravel()
    cost = e - dense(pull[ends]).reshape(e.shape)
    margin = cost[:, -1:] - cost
    margin[~margin.any(axis=1)] = 1  # equally distant candidates share alike
    shares = np.maximum(margin / (margin.sum(axis=1, keepdims=True) + TINY), 0)
    return as_csr(sp.csr_array((shares.ravel(), ends), pull.shape))


def _fused(S: Sparse, Y: Array, weight: float) -> Sparse:
    """Each row of sᵢⱼ − weight · ‖yᵢ − yⱼ‖², on S's own entries, projected on the simplex."""
    lengths = np.diff(S.indptr)
    i = np.repeat(np.arange(len(Y)), lengths)
    filled = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    rows = np.where(filled | (lengths == 0)[:, None], 0, -np.inf)
    rows[filled] = S.data - weight * ((Y[i] - Y[S.indices]) ** 2).sum(axis=1)
    return as_csr(sp.csr_array((project_simplex(rows)[filled], (i, S.indices)), S.shape))


def _embedding(U: Sparse, component: Array, k: int, seed: int) -> Array:
    """The k lowest eigenvectors of U's Laplacian, found one component at a time."""
    L, sizes = laplacian((U + U.T) / 2), np.bincount(component)
    found = []
    for c in np.argsort(-sizes, kind="stable")[:k]:
        rows = np.flatnonzero(component == c)
        found.append((-1.0, rows, np.full(len(rows), len(rows) ** -0.5)))
        if (wanted := min(k - len(sizes) + 1, len(rows))) > 1:
            values, V = lowest_eigenpairs(L[rows][:, rows], wanted, seed=seed, tol=1e-4)
            found += [(values[a], rows, V[:, a]) for a in range(1, wanted)]
    Y = np.zeros((len(component), k))
    for column, (_, rows, vector) in enumerate(sorted(found, key=lambda pair: pair[0])[:k]):
        Y[rows, column] = vector
    return Y
