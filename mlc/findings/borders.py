"""Whether a cluster is set apart: whether links thin out at its border, as they do not in a cut.

Take two clusters, and split each into the half near the other and the half far from it. In a
continuum, such as an even strip, the two near halves are linked as well as a near half is to its
own far half. Across a gap, or between blocks, they are linked less.
"""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.linalg import cg
from scipy.special import gammaincinv

from mlc.base.arrays import Array, Sparse
from mlc.base.graphs import NEIGHBOURS
from mlc.base.views import view_graph
from mlc.contract import Data
from mlc.findings.partition import Partition, as_counts, as_graph, ratio

#: A method cuts a continuum where its links happen to be fewest, so a border there is thin too:
#: most often above FLUSH, and seldom surely below APART.
APART, FLUSH = 1 / 3, 1 / 2
LAYERS = 3  # that are looked at for each cluster
LEAK = 1e-6  # the chance that a walk ends at each step, so that all do


def borders(data: Data, partition: Partition) -> pd.DataFrame:
    """Each cluster's "border" with its closest neighbour, and whether it is "set apart".

    Its neighbours are the clusters that it has most links with in the layers that show it best,
    and each of them is judged in the one of those layers where the border is most surely thin.
    """
    graph, Z = as_graph(data), partition.indicator
    made = [
        view_graph(X, rows, NEIGHBOURS, scale=True, weight="binary")
        for name, X, rows in zip(graph.view_names, graph.views, graph.described.T, strict=True)
        if name not in graph.layer_names and rows.sum() > NEIGHBOURS
    ]
    layers = [as_counts(W) for W in graph.layers + made]
    between = [Z.T @ W @ Z for W in layers]
    neighbours = np.array([strongest_other(B, 0) for B in between])
    volumes = np.array([B.sum(axis=1) for B in between])
    excess = [B.diagonal() for B in between] - ratio(volumes**2, volumes.sum(1, keepdims=True), 0)
    best = np.argsort(-ratio(excess, np.sqrt(volumes), -np.inf), axis=0)[:LAYERS]
    border, bound = np.full(Z.shape[1], np.nan), np.where(volumes.any(axis=0), 0, np.inf)
    for k, own in enumerate(best.T):
        for other in set(neighbours[own, k]) - {-1}:
            rows = np.flatnonzero(np.isin(partition.codes, [k, other]))
            side = partition.codes[rows] == k
            across, inside = np.transpose([_links(layers[s][rows][:, rows], side) for s in own])
            # The most that a Poisson count may stand for, at 95% over all the layers.
            bounds = ratio(gammaincinv(across + 1, 1 - 0.05 / len(layers)), inside, np.inf)
            border[k] = np.fmax(border[k], ratio(across, inside)[bounds.argmin()])
            bound[k] = max(bound[k], bounds.min())
    if len(bound) == 1:
        return pd.DataFrame({"border": np.nan, "set apart": "no"}, partition.clusters)
    border[bound == 0] = 0  # it has links, and none leads to a neighbour
    word = np.select([bound < APART, border >= FLUSH], ["yes", "no"], "unclear")
    return pd.DataFrame({"border": border, "set apart": word}, partition.clusters)


def strongest_other(between: Sparse, floor: float) -> Array:
    """For each row, the column of its largest entry off the diagonal; −1 if not above `floor`."""
    others = between - sp.diags_array(between.diagonal())
    return np.where(others.max(axis=1).toarray().ravel() > floor, others.argmax(axis=1), -1)


def _links(W: Sparse, side: Array) -> tuple[float, float]:
    """The links between the near halves; and between near and far, in a geometric mean of sides.

    A node's depth is the mean number of steps that a random walk takes to the other side. Each
    link is left out of its own ends' depths, or it would itself make them near.
    """
    (i, j), w = W.tocoo().coords, W.data
    home, degrees = side[i] == side[j], np.bincount(i, w, len(side))
    within, D = sp.csr_array((w * home, (i, j)), W.shape), degrees * (1 + LEAK) + LEAK
    depth = cg(sp.diags_array(D) - within, degrees, maxiter=300, M=sp.diags_array(1 / D))[0]
    ends = ratio((within @ depth)[i] - w * home * depth[j], D[i] - w, 0)
    ends += LEAK * (1 + ends) * np.random.default_rng(0).random(len(ends))  # ties go at random
    near = pd.Series(ends).groupby(side[i]).rank(pct=True).to_numpy() <= 0.5
    other_near = near[np.lexsort((i, j))[np.argsort(np.lexsort((j, i)))]]  # of the entry (j, i)
    halves = np.bincount(side[i], w * (home & near & ~other_near), 2)
    return w[~home & near & other_near].sum() / 2, np.sqrt(halves.prod())
