"""The default method: propose several partitions, refine them under one block model, and choose."""

from collections.abc import Collection
from functools import partial
from typing import Annotated

import numpy as np

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.base.errors import InputError, check_choice, check_count, warn
from mlc.base.ranges import Whole
from mlc.base.threads import one_thread
from mlc.contract import method
from mlc.methods.auto.finishing import finish
from mlc.methods.auto.partitions import MANY, one_hot
from mlc.methods.auto.prediction import predictor
from mlc.methods.auto.search import FAMILIES, Search
from mlc.methods.auto.sources import Sources
from mlc.methods.auto.summary import describe
from mlc.types import Clustering, Multilayer
from mlc.types.ids import sorted_order


@method(needs="either")
def auto(
    data: Multilayer,
    n_clusters: int | None = None,
    *,
    candidates: Collection[str] = FAMILIES,
    max_clusters: Annotated[int, partial(check_count, low=2)] | None = None,
    max_iter: Whole = 20,
    seed: int = 0,
) -> Clustering:
    """Maximise the evidence Σₛ gainₛ − cost where the block model fits, else weigh in modularity.

    gainₛ is the log-likelihood that a partition adds in layer or view s, under a model of its own,
    and the cost is that of naming every node's cluster. Real data never fits, and splitting it
    always pays. The choice then maximises modularity × √(Σₛ gainₛ / (gainₛ + 8 cost)). Without
    `n_clusters`, clusters of points are joined unless the density dips between them, and clusters
    of a graph without features never span two components.

    Partitions are proposed by the `candidates`: "multilevel" local moving and, where K is given or
    that leaves something unexplained, eigenvectors of the "sum" of all sources, the "features",
    "two-step" walks, each "single" layer, and a sum "reweighted" by the best fit so far. The
    promising ones get a few steps of mean-field EM, and the best up to `max_iter` more. Without
    `n_clusters` any number may be chosen, up to `max_clusters` if that is given; 1 means that there
    is no cluster structure.

    `layer_weights` are the layers' shares of the gain. `confidence` is the probability of a node's
    cluster where the model fits, and else about the chance that it would stay there in a subsample.
    Up to 32 clusters, `embedding` is the share of each node's links that goes to each. `details`
    holds:

    - "summary", in words; the "evidence" in nats; and the "criterion" that chose;
    - "scaling", how each view was scaled;
    - tables of the "candidates", and of the "sources" with their gains;
    - "conflicts", the sources with another structure than the one that was followed;
    - where it chose K, "k_evidence", a table of each K tried, and "levels", the labels of coarser
      and finer partitions, in columns named by their number of clusters.

    B. Karrer, M. Newman, Stochastic blockmodels and community structure in networks, 2011.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> auto(Multilayer([triangles])).labels
    array([0, 0, 0, 1, 1, 1])
    """
    if isinstance(candidates, str) or not isinstance(candidates, Collection):
        raise InputError(f"candidates={candidates!r} is no list; pass some of {list(FAMILIES)}.")
    for family in candidates:
        check_choice("candidates", family, FAMILIES)
    # Ties and random draws go by position, so the nodes are put in the order of their ids.
    order = sorted_order(data.nodes)
    if (np.diff(order) < 0).any():
        data = data.take(order)
    sources = Sources(data, n_clusters, seed)
    search, features = Search(sources, n_clusters, max_clusters, max_iter), sources.features
    with one_thread(True, "blas"):  # its idle threads would spin against those of the loops
        search.run(candidates)
        outcome = finish(search)
    if n_clusters and sources.n_components > n_clusters > 1 and not features.views:
        warn(
            f"The graph has {sources.n_components} components for {n_clusters} clusters, so some "
            "clusters join parts that nothing links; ask for more clusters, or take the largest "
            "component."
        )
    labels, confidence, back = outcome.labels, outcome.confidence, np.argsort(order)
    by_name = dict(
        zip(search.model.sources, search.model.source_gains(outcome.choice.best.fit), strict=True)
    )
    gains = np.array([by_name.get(name, 0) for name in data.layer_names])
    weights = gains if gains.any() else np.ones(len(gains))
    embedding = _link_shares(sources.graph, labels[features.rows])
    views = list(features.all_views.values())
    return Clustering(
        labels[back],
        embedding=None if embedding is None else embedding[features.original[back]],
        layer_weights=weights / weights.sum(),
        confidence=confidence[back],
        predictor=predictor(views, labels[features.rows], seed) if features.views else None,
        details=describe(search, outcome, data.nodes, back),
    )


def _link_shares(W: Sparse, labels: Array) -> Array | None:
    """The share of each node's weight that goes to each cluster; None if those are many."""
    if labels.max() >= MANY:
        return None
    counts = W @ one_hot(labels, labels.max() + 1).toarray()
    return counts * reciprocal(counts.sum(axis=1))[:, None]
