"""Proposals by multilevel local moving, whose cost does not grow with the number of clusters."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.maths.modularity import modularity, same_cluster
from mlc.methods.auto.partitions import consecutive, contracted, rows_of, unsigned

SWEEPS = 4  # over the nodes of a level; the levels above it and the refinement do the rest
RUNS = 1000  # of nodes, visited in random order; within a run, memory is read in order
ROUNDS, SETTLED = 8, 0.01  # of polish at most; and the gain in modularity, as a share, that ends it
COARSEST = 1 / 16  # resolution
TREELIKE = 0.05  # the share of the edges that lie in a triangle
PROBED_EDGES = 500  # enough to measure that share to 0.01


class Level(NamedTuple):
    """A partition, with three numbers for each of its clusters."""

    resolution: float
    labels: Array
    sizes: Array
    volumes: Array
    within: Array

    def rates(self) -> tuple[Array, float, float]:
        """The weight over that by chance: inside each cluster, inside all, and between them."""
        total, within = self.volumes.sum(dtype=float), self.within.sum(dtype=float)
        chance = self.volumes.astype(float) ** 2 / total
        between = (total - within) / max(total - chance.sum(), 1e-30)
        return self.within * reciprocal(chance), within / chance.sum(), between


def level_at(levels: list[Level], resolution: float) -> Level:
    """The finest of the levels that is at most of that resolution, or else the coarsest."""
    return next((level for level in levels if level.resolution <= resolution), levels[-1])


def move_nodes(W: Sparse, labels: Array, resolution: float, rng: np.random.Generator) -> Array:
    """Raise Σ (wᵢⱼ − resolution · dᵢdⱼ / V) over pairs in one cluster, by moving single nodes.

    >>> triangles = sp.csr_array(np.kron(np.eye(2), 1 - np.eye(3)))
    >>> int(move_nodes(triangles, np.arange(6), 1, np.random.default_rng(0)).max()) + 1
    2
    """
    from mlc.methods.auto.loops import sweep

    n, graph, degrees = len(labels), unsigned(W), W.sum(axis=1).astype(float)
    labels, price = consecutive(labels).astype(np.uint32), resolution / (degrees.sum() or 1)
    volumes, stale = np.bincount(labels, degrees, n), np.ones(n, bool)
    room = np.zeros(n, np.float32), np.zeros(n + 1, np.uint32)
    runs = np.arange(n) * RUNS // n
    order = np.argsort(rng.permutation(RUNS).astype(np.int16)[runs], kind="stable")
    for _ in range(SWEEPS):
        sweep(*graph, degrees, price, order, labels, volumes, stale, *room)
    return consecutive(labels.astype(int))


def hierarchy(W: Sparse, rng: np.random.Generator, within: Array | None = None) -> list[Level]:
    """Nested partitions from small dense groups up: move, contract, halve the resolution, repeat.

    At resolution γ no cluster holds much over 1/γ of the volume, and γ starts near √N. With
    `within`, none of the first groups crosses those clusters, as in the Leiden method.

    V. Blondel et al., Fast unfolding of communities in large networks, 2008.

    >>> triangles = sp.csr_array(np.kron(np.eye(2), 1 - np.eye(3)))
    >>> hierarchy(triangles, np.random.default_rng(0))[-1].sizes
    array([3, 3])
    """
    resolution, start = 2.0 ** max(np.floor(np.log2(W.shape[0]) / 2), 2), W
    if within is not None:
        inside = sp.csr_array((W.data * same_cluster(W, within), W.indices, W.indptr), W.shape)
        start = inside + sp.diags_array(W.sum(axis=1) - inside.sum(axis=1))  # loops keep degrees
    labels = move_nodes(start, np.arange(W.shape[0]), resolution, rng)
    C, levels = contracted(W, labels), []
    while resolution >= COARSEST:
        levels.append(Level(resolution, labels, np.bincount(labels), C.sum(axis=1), C.diagonal()))
        resolution /= 2
        groups = move_nodes(C, np.arange(C.shape[0]), resolution, rng)
        if groups.max() + 1 < len(groups):
            labels, C = groups[labels], contracted(C, groups)
    return levels


def polished(W: Sparse, levels: list[Level], rng: np.random.Generator) -> tuple[Array, list[Level]]:
    """Labels, and new levels, from rounds of moving nodes and rebuilding the levels within them.

    The first fragments of faint communities are impure, and each round mends some. The resolution
    is the logarithmic mean of the rates inside and between clusters, at which modularity is the
    block model's likelihood but for a constant.
    """
    _, inside, between = level_at(levels, 2).rates()
    resolution = max((inside - between) / np.log(max(inside / max(between, 1e-3), 2)), 1)
    reached = -np.inf
    for _ in range(ROUNDS):
        labels = move_nodes(W, level_at(levels, resolution).labels, resolution, rng)
        before, reached = reached, modularity(W, labels, resolution)
        if reached < before + SETTLED * abs(reached):
            break
        levels = hierarchy(W, rng, labels)
    return labels, levels


def best_cut(levels: list[Level], components: Array, phi: float) -> Array:
    """The partition with the most evidence, among those whose clusters each come from some level.

    No one resolution suits both large and small clusters. But given the rate between clusters,
    the evidence is a sum over them, so each is kept whole just if it is worth more than its parts.
    Each of the `components` is a graph of its own.
    The nodes of clusters that cost more than they gain get the label −1.
    """
    between = _cut(levels, components, phi, 1.0)[1]
    return consecutive(_cut(levels, components, phi, between)[0])


def _cut(levels: list[Level], components: Array, phi: float, between: float) -> tuple[Array, float]:
    """The best cut for that rate between clusters, and the rate that it has in fact."""
    finest = levels[0]
    counts = np.bincount(components)
    totals = np.bincount(_parents(finest.labels, components), finest.volumes)

    def tally(level: Level) -> tuple[Array, Array]:
        """Each cluster's evidence, weight within and that by chance; and whether it may stand."""
        home = _parents(level.labels, components)
        chance = level.volumes.astype(float) ** 2 * reciprocal(totals)[home]
        background = between * chance
        within = np.maximum(level.within, background)
        gain = (xlogy(within, within * reciprocal(background)) - within + background) / (2 * phi)
        cost = np.log1p(within / (2 * phi)) / 2 - xlogy(level.sizes, level.sizes / counts[home])
        stands = (gain > cost) | (level.sizes == counts[home])
        return np.column_stack([gain - cost, level.within, chance]), stands

    best, stands = tally(finest)
    labels = np.where(stands[finest.labels], finest.labels, -1)
    for below, level in pairwise(levels):
        parent = _parents(below.labels, level.labels)
        (whole, stands), parts = (
            tally(level),
            np.column_stack([np.bincount(parent, x) for x in best.T]),
        )
        kept = whole[:, 0] >= parts[:, 0]
        best = np.where(kept[:, None], whole, parts)
        names = np.where(stands, labels.max() + 1 + np.arange(len(whole)), -1)
        labels = np.where(kept[level.labels], names[level.labels], labels)
    _, within, chance = best.sum(axis=0)
    return labels, min(max(totals.sum() - within, phi) / max(totals.sum() - chance, phi), 1)


def _parents(fine: Array, coarse: Array) -> Array:
    """For each cluster of a partition, the one that holds it in a coarser partition."""
    parent = np.empty(fine.max() + 1, int)
    parent[fine] = coarse
    return parent


def merged_to(W: Sparse, labels: Array, k: int, power: float = 1) -> Array:
    """Merge the clusters that are most linked, for their volumes, until k are left.

    Each round merges separate pairs, and goes a quarter of the way. The weight between two
    clusters is divided by a `power` of their volumes: 1 keeps sizes even, and ½ lets one grow.

    >>> merged_to(sp.csr_array(np.kron(np.eye(2), 1 - np.eye(2))), np.arange(4), 2)
    array([0, 0, 1, 1])
    """
    C = contracted(W, labels)
    while (count := C.shape[0]) > k:
        volumes, rows = C.sum(axis=1).astype(float), rows_of(C)
        affinity = C.data / (volumes[rows] * volumes[C.indices]) ** power * (rows < C.indices)
        quota = -(-(count - k) // 4)
        top = np.argsort(-affinity, kind="stable")[: min(8 * quota, np.count_nonzero(affinity))]
        pairs = np.column_stack([rows[top], C.indices[top]])
        if not len(pairs):  # nothing links them, so the smallest go together
            pairs = np.argsort(volumes, kind="stable")[: 2 * quota].reshape(-1, 2)
        groups, free = np.arange(count), np.ones(count, bool)
        for a, b in pairs:
            if free[a] and free[b] and quota:
                groups[b], free[[a, b]], quota = a, False, quota - 1
        groups = consecutive(groups)
        labels, C = groups[labels], contracted(C, groups)
    return labels


def treelike(W: Sparse, rng: np.random.Generator) -> bool:
    """Whether so few edges lie in a triangle that local moving has no dense groups to grow from."""
    edges = rng.integers(W.nnz, size=PROBED_EDGES)
    ends = np.searchsorted(W.indptr, edges, side="right") - 1, W.indices[edges]
    common = W[ends[0]].astype(bool).multiply(W[ends[1]].astype(bool))
    return bool(np.mean(np.diff(common.indptr) > 0) < TREELIKE)
