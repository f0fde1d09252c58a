"""The views of a data set: which hold clusters, their neighbour graph, and rows that are copies."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.arrays import Array, Matrix, Sparse, as_csr
from mlc.base.graphs import knn_graph
from mlc.methods.auto import constants
from mlc.methods.auto.columns import View, entropies
from mlc.methods.auto.kmeans import nested_partitions
from mlc.methods.auto.partitions import naming_cost
from mlc.methods.auto.view_models import Measurements
from mlc.types import Multilayer

#: Entropy over log(distinct rows). It is 2 for two continuous columns, and 1 for a few answers.
VARIETY = 1.5


class Features:
    """The views that vary, their `coordinates` side by side, and one neighbour `graph` for all.

    Neighbours can be found in any table, even of noise. So a view enters the graph only if it is
    `clustered` by its own evidence, or if there is nothing else to go by.

    Without layers of edges, a row that repeats another in all those views is no further evidence.
    `rows` are then the nodes that are kept, and `original` is each node's place among them.
    """

    def __init__(self, data: Multilayer, k: int | None = None, seed: int = 0) -> None:
        layers = {n: W for n, W in zip(data.layer_names, data.layers, strict=True) if W.nnz}
        #: The layers that were not made from a view, in an order that no file decides.
        self.observed = {name: layers[name] for name in sorted(layers.keys() - data.view_names)}
        self.rows = self.original = np.arange(data.n_nodes)
        tables = dict(zip(data.view_names, data.views, strict=True))
        self._drop_copies(tables, data.view_names, k)
        self._read(tables, data.described[self.rows], seed)
        # A view without clusters may have told further copies apart.
        while len(self.clustered) < len(tables) and self._drop_copies(tables, self.clustered, k):
            self._read(tables, data.described[self.rows], seed)
        views = [self.views[name] for name in self.clustered or self.views]
        self.coordinates = np.hstack(
            [np.zeros((len(self.rows), 0)), *(v.coordinates for v in views)]
        )
        # A layer made from a view is kept, unless skew, wild values or copies have misled it.
        self.layers = {name: W for name, W in layers.items() if name in self.clustered}
        for name in self.layers:
            if self.views[name].reshaped or len(self.rows) < data.n_nodes:
                self.layers[name] = _neighbour_graph([self.views[name]], seed)
        self.graph = self._joint_graph(views, seed) if self.clustered else None

    def _joint_graph(self, views: Sequence[View], seed: int) -> Sparse:
        """The neighbours in all those views; a lone narrow table's layer may hold them already."""
        narrow = len(views) == 1 and views[0].width <= constants.DIRECTIONS and not views[0].counts
        for W in self.layers.values():
            if narrow and np.diff(W.indptr).min() >= constants.NEIGHBOURS:
                return W.astype(bool).astype(np.float32)
        return _neighbour_graph(views, seed)

    def _drop_copies(self, tables: dict[str, Matrix], names: Sequence[str], k: int | None) -> bool:
        """Take out of `tables` the rows that are copies in the named ones, and say if any went."""
        if self.observed or not names:
            return False
        copy_of = copies([tables[name] for name in names], k)
        if found := len(kept := np.unique(copy_of, return_index=True)[1]) < len(self.rows):
            self.rows, self.original = self.rows[kept], copy_of[self.original]
            tables.update({name: X[kept] for name, X in tables.items()})
        return found

    def _read(self, tables: dict[str, Matrix], described: Array, seed: int) -> None:
        columns = zip(tables.items(), described.T, strict=True)
        self.all_views = {name: View(X, rows, seed) for (name, X), rows in columns}
        self.views = {name: view for name, view in self.all_views.items() if view.terms}
        self.clustered = list(self.views)
        if self.observed or len(self.views) > 1:
            found = [name for name, view in self.views.items() if _has_clusters(view, seed)]
            self.clustered = found if found or self.observed else self.clustered

    def tables(self) -> dict[str, Array]:
        """For k-means: the coordinates, and the measurements alone if answers might mask them."""
        terms = [term for view in self.views.values() if not view.counts for term in view.terms]
        measured = [term.rows[:, :-1] for term in terms if isinstance(term, Measurements)]
        tables = {"k-means on the features": self.coordinates} if self.views else {}
        if 0 < len(measured) < len(terms):
            tables["k-means on the measurements"] = np.hstack(measured)
        return tables


def evidence_in(views: Iterable[View], labels: Array) -> float:
    """The gain in these views less the cost. Of sparse counts, only the coordinates are used."""
    terms = [term for view in views for term in view.terms[view.counts :]]
    gains = [max(term.evaluate(labels, labels.max() + 1)[0], 0) for term in terms]
    return sum(gains) - naming_cost(labels)


def copies(tables: Sequence[Matrix], k: int | None = None) -> Array:
    """A number for each row, which copies share.

    Equal rows count as copies only if they would hardly be equal by chance, as a few answers are,
    and if they are too varied to be the clusters themselves.

    >>> rows = np.random.default_rng(0).normal(size=(40, 2))
    >>> copies([np.vstack([rows, rows])])[[0, 1, 40, 41]]
    array([0, 1, 0, 1])
    """
    rng, n = np.random.default_rng(0), tables[0].shape[0]
    keys = np.zeros(n)
    for X in tables:  # unlike BLAS, both products give equal rows the same last bit
        direction = rng.normal(size=X.shape[1])
        keys += X @ direction if sp.issparse(X) else np.einsum("ij,j->i", X, direction)
    numbers = pd.factorize(keys)[0]
    if max(np.sqrt(n), k or 0) < (count := numbers.max() + 1) < n:
        variety = sum(np.inf if sp.issparse(X) else entropies(X).sum() for X in tables)
        if variety > VARIETY * np.log(count):
            return numbers
    return np.arange(n)


def _neighbour_graph(views: Sequence[View], seed: int) -> Sparse:
    """The k-NN graph in the coordinates of these views, among the nodes that they describe."""
    X = np.hstack([view.coordinates for view in views])
    rows = np.flatnonzero(np.any([view.present for view in views], axis=0))
    k = int(np.clip(np.sqrt(len(rows)), 1, constants.NEIGHBOURS))
    W = (
        knn_graph(X[rows].astype(np.float32), k, overwrite=True, seed=seed)
        .astype(np.float32)
        .tocoo()
    )
    return as_csr(sp.csr_array((W.data, (rows[W.row], rows[W.col])), (len(X), len(X))))


def _has_clusters(view: View, seed: int) -> bool:
    """Whether k-means, for some K, finds a partition with positive evidence in this view alone."""
    return any(evidence_in([view], c) > 0 for c in nested_partitions(view.coordinates, seed))
