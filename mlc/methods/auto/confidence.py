"""How sure a node is of its cluster, where the model misfits."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.maths.modularity import same_cluster
from mlc.methods.auto import constants
from mlc.methods.auto.partitions import agreeing, cluster_means, shared_nodes
from mlc.methods.auto.selection import Candidate, Choice
from mlc.methods.auto.sources import Sources

LEAST_CORENESS = 0.01  # of a node with no edge in its cluster
NEARLY_ALL = 0.999  # the most that steadiness averages, so that it still ranks the nodes


def steadiness(sources: Sources, candidates: Sequence[Candidate], choice: Choice) -> Array:
    """About the chance that a node stays with its cluster, were the data a little different.

    A candidate that nearly ties might then be chosen. The mean is the share of the nodes whose
    clusters such rivals keep. A node gets more or less by how many of its cluster stay with it in
    the other candidates, and less the further it is from the cluster's core.
    """
    labels = choice.best.fit.labels
    kept = [agreeing(labels, c.fit.labels).mean() for c in compress(candidates, choice.odds)]
    mates = np.mean([shared_nodes(labels, c.fit.labels) for c in candidates], axis=0)
    rank = mates / shared_nodes(labels, labels)
    X = sources.features.coordinates
    squares = np.square(X - cluster_means(X, labels + 1)[labels + 1]).sum(axis=1)
    for remoteness in (1 / coreness(sources.graph, labels), squares / (squares.mean() or 1)):
        rank /= 1 + constants.FRINGE * remoteness
    mean = min(np.average(kept, weights=choice.odds[choice.odds > 0]), NEARLY_ALL)
    return rank ** (np.log(mean) / np.log(rank.mean()))


def coreness(W: Sparse, labels: Array) -> Array:
    """√degree × the chance that three random steps stay in the cluster, over the cluster's mean.

    >>> import scipy.sparse as sp
    >>> path = sp.csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> int(coreness(path, np.array([0, 0, 0, 1])).argmax())
    1
    """
    inside, degrees, stays = W.copy(), W.sum(axis=1), np.ones(len(labels), "f4")
    inside.data *= same_cluster(W, labels)
    for _ in range(3):
        stays = reciprocal(degrees).astype("f4") * (inside @ stays)
    core = stays * degrees**0.5
    return np.maximum(
        core * reciprocal(cluster_means(core, labels + 1))[labels + 1], LEAST_CORENESS
    )
