"""Graphs on the centre nodes of a star that say which of them should share a cluster."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from mlc.base.arrays import Array, Sparse, as_csr, reciprocal, side_by_side
from mlc.base.errors import InputError
from mlc.base.graphs import NEIGHBOURS, knn_graph
from mlc.maths.laplacians import degrees, unit_degree
from mlc.types import Star

Penalty: TypeAlias = tuple[Sparse, Array]  # W and d of λL = diag(d) − W


def graph_penalties(
    star: Star,
    relations: Sequence[Sparse],
    lam: float,
    n_neighbors: int | None = None,
    must_link: Any = None,
    graph: str = "joint",
    scaling: str = "relative",
    seed: int = 0,
) -> list[Penalty]:
    """The graph term of each of `relations`, whose rows are the star's centre nodes.

    The options are those of `hingmf`.
    """
    empty = sp.csr_array((star.n_nodes, star.n_nodes))
    known = empty if must_link is None else must_link_prior(must_link, star)
    if n_neighbors is None:  # the paper gives no k, so it is the package's usual one
        n_neighbors = NEIGHBOURS if must_link is None else 0
    if not n_neighbors or not lam:
        guessed = [empty] * len(relations)
    elif graph == "joint":
        guessed = [neighbour_prior(relations, n_neighbors, seed)] * len(relations)
    else:
        guessed = [neighbour_prior([X], n_neighbors, seed) for X in relations]
    if scaling == "literal":
        return [(lam * (A + known), lam * degrees(A + known)) for A in guessed]
    return [_relative_penalty(X, A, known, lam) for X, A in zip(relations, guessed, strict=True)]


def _relative_penalty(X: Sparse, guessed: Sparse, known: Sparse, lam: float) -> Penalty:
    (W, d), (W_known, d_known) = (share_laplacian(A, degrees(X)) for A in (guessed, known))
    rho = relative_strength(X)  # known pairs are facts, so ρ does not weaken them
    return lam * (rho * W + W_known), lam * (rho * d + d_known)


def neighbour_prior(relations: Sequence[Sparse], n_neighbors: int, seed: int = 0) -> Sparse:
    """The 0-1 k-NN graph of the rows, by the cosine in which each relation has an equal say.

    >>> neighbour_prior([sp.csr_array([[1.0, 0], [9, 1], [0, 1]])], 1).toarray()[0]
    array([0., 1., 0.])
    """
    X = side_by_side([normalize(normalize(X, "l1")) for X in relations])
    return knn_graph(X, max(min(n_neighbors, X.shape[0] - 1), 1), metric="cosine", seed=seed)


def must_link_prior(pairs: Any, data: Star) -> Sparse:
    """The 0-1 graph of pairs of node ids. A pair with a node that has no link is left out.

    >>> must_link_prior([("a", "c")], Star([np.eye(3)], nodes=["a", "b", "c"])).toarray()[0]
    array([0., 0., 1.])
    """
    try:
        table = pd.DataFrame(pairs if getattr(pairs, "ndim", 1) == 2 else list(pairs)).to_numpy()
        ends = pd.Index(table.reshape(2 * len(table)), tupleize_cols=False)  # two in each row
        positions = data.nodes.append(data.set_aside).to_flat_index().get_indexer(ends)
    except (TypeError, ValueError):
        raise InputError("must_link takes pairs of node ids, such as [(0, 1), (0, 5)].") from None
    if (positions < 0).any():
        raise InputError(
            f"must_link names the unknown node {ends[positions < 0].tolist()[0]!r}; use the ids in "
            f"data.nodes, such as {data.nodes[:1].tolist()[0]!r}."
        )
    n, (i, j) = data.n_nodes, positions.reshape(-1, 2).T
    kept = (i != j) & (i < n) & (j < n)
    A = sp.csr_array((np.ones(kept.sum()), (i[kept], j[kept])), (n, n))
    return as_csr((A + A.T).sign())


def share_laplacian(A: Sparse, m: Array) -> tuple[Sparse, Array]:
    """W and d of a Laplacian L = diag(d) − W that compares rows after dividing row i by mᵢ:

    Tr(VᵀLV) = ½ Σᵢⱼ Wᵢⱼ mᵢmⱼ ‖Vᵢ/mᵢ − Vⱼ/mⱼ‖².

    W is the graph A among the nodes with mᵢ > 0, scaled to mean degree 1.

    >>> m = np.array([1.0, 4.0])
    >>> W, d = share_laplacian(sp.csr_array([[0.0, 1.0], [1.0, 0.0]]), m)
    >>> d * m - W @ m
    array([0., 0.])
    """
    linked = sp.diags_array(np.sign(m))
    W = unit_degree(as_csr(linked @ A @ linked))
    return W, (W @ m) * reciprocal(m)


def relative_strength(X: Sparse) -> float:
    """ρ = ‖X‖² / ‖m‖², m being the row sums: the size of the data term beside that of ‖V‖²."""
    return float((X.data @ X.data) / (degrees(X) @ degrees(X)))
