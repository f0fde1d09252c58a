"""The sources of evidence: layers and views made comparable, and fused into one graph."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from mlc.base.arrays import Array, Sparse, as_csr
from mlc.base.graphs import knn_graph
from mlc.maths.rounding import k_means
from mlc.methods.auto import constants
from mlc.methods.auto.blockmodel import BlockModel, Term
from mlc.methods.auto.columns import SAMPLE, View
from mlc.methods.auto.layer_model import Links
from mlc.methods.auto.overlap import overlaps
from mlc.methods.auto.partitions import consecutive
from mlc.methods.auto.view_models import Draws, Measurements
from mlc.types import Multilayer

#: What a weight may mean. Most often each further contact says less than the one before.
READINGS: dict[str, Callable[[Array], Array]] = {
    "logarithms": lambda w: np.log1p(w / np.median(w)),
    "given": lambda w: w / w.max(),
    "ignored": np.ones_like,
}


class Features:
    """The views that vary, their `coordinates` side by side, and one neighbour `graph` for all.

    Neighbours can be found in any table, even of noise. So a view enters the graph only if it is
    `clustered` by its own evidence, or if there is nothing else to go by.
    """

    def __init__(self, data: Multilayer, seed: int = 0) -> None:
        self.seed, has_links = seed, bool(observed_layers(data))
        tables = zip(data.views, data.described.T, strict=True)
        self.all_views = [View(X, rows, seed) for X, rows in tables]
        named = zip(data.view_names, self.all_views, strict=True)
        self.views = {name: view for name, view in named if view.terms}
        self.clustered = list(self.views)
        if has_links or len(self.views) > 1:
            found = [name for name, view in self.views.items() if _has_clusters(view, seed)]
            self.clustered = found if found or has_links else self.clustered
        views = [self.views[name] for name in self.clustered or self.views]
        self.coordinates = np.hstack([np.zeros((data.n_nodes, 0)), *(v.coordinates for v in views)])
        self.graph = _neighbour_graph(views, seed) if self.clustered else None
        # A layer made from a view is kept, unless skew or wild values have misled its search.
        self.layers = {}
        for name, W in zip(data.layer_names, data.layers, strict=True):
            if name in self.clustered and W.nnz:
                if self.views[name].reshaped:
                    W = (
                        self.graph
                        if len(views) == 1
                        else _neighbour_graph([self.views[name]], seed)
                    )
                self.layers[name] = W

    def measurements(self) -> list[Array]:
        """The columns of measurements alone, if there are answers too, which might mask them."""
        terms = [term for view in self.views.values() if not view.counts for term in view.terms]
        measured = [term.rows[:, :-1] for term in terms if isinstance(term, Measurements)]
        return measured if len(measured) < len(terms) else []

    def terms(self) -> list[Term]:
        """The likelihoods of the views. The directions of a view of counts describe it again."""
        terms = []
        for name, view in self.views.items():
            terms += [Term(name, likelihood) for likelihood in view.terms]
            if view.counts:
                terms.append(Term(name, Measurements(view.coordinates, view.present), derived=True))
        return terms


def _neighbour_graph(views: Sequence[View], seed: int) -> Sparse:
    """The k-NN graph in the coordinates of these views, among the nodes that they describe."""
    X = np.hstack([view.coordinates for view in views])
    rows = np.flatnonzero(np.any([view.present for view in views], axis=0))
    k = int(np.clip(np.sqrt(len(rows)), 1, constants.NEIGHBOURS))
    W = knn_graph(X[rows], k, seed=seed).astype(np.float32).tocoo()
    return as_csr(sp.csr_array((W.data, (rows[W.row], rows[W.col])), (len(X), len(X))))


def _has_clusters(view: View, seed: int) -> bool:
    """Whether k-means, for a few K, finds a partition with positive evidence in this view alone."""
    model = BlockModel([Term("", likelihood) for likelihood in view.terms])
    X = view.coordinates
    sample = X[np.random.default_rng(seed).permutation(np.flatnonzero(view.present))[:SAMPLE]]
    for k in (k for k in (8, 2, 3, 4, 16, 32) if k <= len(sample) // 2):
        centres = k_means(sample, k, seed=seed, n_init=1)[1]
        nearest = (X @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        fit = model.evaluate(consecutive(np.where(view.present, nearest, -1)))
        if model.refine(fit, 3, keep_all=False).evidence > 0:
            return True
    return False


class Sources:
    """The `layers` under one reading of their weights, the `features`, and their block `model`.

    A layer with the name of a view was made from it; the others are `observed`. The fused `graph`
    gives up to half of its weight to those, and the rest to the features.

    >>> Sources.of(Multilayer({"a": np.eye(3, k=1), "b": np.eye(3, k=2)})).observed
    ['a', 'b']
    """

    def __init__(
        self, data: Multilayer, features: Features, k: int | None, reading: str = "logarithms"
    ) -> None:
        self.n, self.features, self.reading = data.n_nodes, features, reading
        given = dict(zip(data.layer_names, data.layers, strict=True)) | features.layers
        self.observed = observed_layers(data)
        derived = list(features.layers)
        self.layers = {name: reread(given[name], reading) for name in self.observed + derived}
        self.weighted = any(np.ptp(given[name].data) for name in self.observed)
        self.graph = self.fused({})
        self.components = connected_components(self.graph, connection="strong")[1]
        self.n_components = np.count_nonzero(np.bincount(self.components) > 1)
        self.stray = _stray(self.graph, self.components, k) & (features.graph is None)
        if self.stray.any():
            keep = sp.diags_array(~self.stray, dtype=np.float32)
            self.layers = {name: as_csr(keep @ W) for name, W in self.layers.items()}
            self.layers = {name: W for name, W in self.layers.items() if W.nnz}
            self.observed = [name for name in self.observed if name in self.layers]
            self.graph = as_csr(keep @ self.graph)
        observed = [self.layers[name] for name in self.observed]
        repeated = overlaps(observed, self.graph, features.seed)
        terms = [
            Term(name, Links(W, repeats))
            for name, W, repeats in zip(self.observed, observed, repeated, strict=True)
        ]
        for name in derived:
            view = features.views[name]
            if view.counts or not all(isinstance(term, Draws) for term in view.terms):
                # Among answers alone, most rows have copies, and neighbours are arbitrary.
                terms.append(Term(name, Links(self.layers[name]), derived=True))
        self.model = BlockModel(terms + features.terms(), features.graph)

    @classmethod
    def of(cls, data: Multilayer, k: int | None = None, seed: int = 0) -> "Sources":
        """The sources of a data set, with its weights read as logarithms."""
        return cls(data, Features(data, seed), k)

    def fused(self, weights: Mapping[str, float]) -> Sparse:
        """One graph of all sources. Observed layers get these `weights`, or equal variance."""
        observed = {name: self.layers[name] for name in self.observed}
        weights = weights or {name: W.sum() ** -0.5 for name, W in observed.items()}
        parts = (
            [_weighted_sum(observed.values(), [weights[s] for s in observed])] if observed else []
        )
        if (joint := self.features.graph) is None:
            return parts[0]
        derived = [W for name, W in self.layers.items() if name not in observed]
        neighbours = _mean([joint, _mean(derived)]) if derived else joint
        if not parts:
            return neighbours
        # Any graph with few edges has high modularity, so it counts only as far as it has them.
        share = min(parts[0].nnz / joint.nnz, 1)
        return _weighted_sum([parts[0], neighbours], [share / parts[0].sum(), 1 / neighbours.sum()])


def observed_layers(data: Multilayer) -> list[str]:
    """The layers with edges that were not made from a view, in an order that no file decides."""
    pairs = zip(data.layer_names, data.layers, strict=True)
    return sorted(name for name, W in pairs if W.nnz and name not in data.view_names)


def reread(W: Sparse, reading: str) -> Sparse:
    """W with its weights under one of `READINGS`, in units such that Σw² = Σw, as if binary.

    >>> reread(sp.csr_array([[0, 1e6], [1e6, 0]]), "given").data
    array([1., 1.], dtype=float32)
    """
    w = np.ones(W.nnz, np.float32)
    if np.ptp(W.data):
        read = READINGS[reading](W.data)
        w[:] = np.maximum(read * (read.sum() / (read @ read)), 1e-15)  # its square must not vanish
    return sp.csr_array((w, W.indices, W.indptr), W.shape)


def _stray(W: Sparse, components: Array, k: int | None) -> Array:
    """The nodes of small components that get no cluster of their own.

    Without K, those are the ones whose edges gain less than naming them costs, such as pairs. With
    more components than K, some must share a cluster anyway, and the small ones give way.
    """
    counts, volumes = np.bincount(components), np.bincount(components, W.sum(axis=1))
    linked = counts > 1
    if k is not None:
        small = (counts < constants.SMALL * counts.max() / k) & (linked.sum() > k)
    else:
        edges = np.bincount(components, np.diff(W.indptr)) / 2
        gain = edges * np.log(volumes.sum() / np.where(linked, volumes, 1))
        cost = counts * np.log(len(components) / counts) + np.log(counts)
        small = (counts < constants.SMALL * counts.max()) & (gain < cost)
    return (small & linked)[components]


def _weighted_sum(graphs: Iterable[Sparse], weights: Iterable[float]) -> Sparse:
    terms = [W * np.float32(weight) for W, weight in zip(graphs, weights, strict=True) if weight]
    return sum(terms[1:], terms[0])


def _mean(graphs: Sequence[Sparse]) -> Sparse:
    """The sum of the graphs, each scaled to the same total weight."""
    return graphs[0] if len(graphs) == 1 else _weighted_sum(graphs, [1 / W.sum() for W in graphs])
