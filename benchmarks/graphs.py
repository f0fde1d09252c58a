"""The generated graphs of the benchmarks."""

import numpy as np
import scipy.sparse as sp
from scipy.stats import truncpareto

import mlc
from mlc.datasets import planted

SMALLEST, LARGEST = 30, 2000  # nodes in a community of `unequal`
DEGREE, INSIDE = 8, 0.65  # of each of its layers
CLUSTER_SIZE = 20  # of `small`


def weak(n, seed=0):
    """Ten equal clusters, in which only 40% of the edges are drawn."""
    return planted(n, 10, seed=seed)


def small(n, seed=0):
    """Many equal clusters of 20 nodes."""
    return planted(n, n // CLUSTER_SIZE, inside=[0.6] * 3, seed=seed)


def unequal(n, seed=0):
    """Power laws of community sizes (exponent 2) and of expected degrees (2.5), in three layers."""
    rng = np.random.default_rng(seed)
    sizes = truncpareto(1, LARGEST / SMALLEST, scale=SMALLEST).rvs(n // SMALLEST + 1, rng)
    community = np.repeat(np.arange(len(sizes)), sizes.astype(int))[:n]
    # Each node owns a stretch of a line, as long as its activity; an edge's ends are drawn on it.
    ends = truncpareto(1.5, 30).rvs(n, rng).cumsum()
    borders = np.append(0, ends[np.bincount(community).cumsum() - 1])
    layers = []
    for _ in range(3):
        i, j = ends.searchsorted(rng.uniform(0, ends[-1], (2, n * DEGREE // 2)))
        within = rng.random(len(i)) < INSIDE
        own = community[i[within]]
        j[within] = ends.searchsorted(rng.uniform(borders[own], borders[own + 1]))
        W = sp.csr_array((i != j, (i, j)), (n, n))
        layers.append(W + W.T)
    order = rng.permutation(n)  # `take` would keep the ids, which tell the communities' order
    return mlc.Multilayer([W[order][:, order] for W in layers], labels=community[order])
