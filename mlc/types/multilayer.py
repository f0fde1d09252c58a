"""`Multilayer`: several undirected graphs on the same nodes, with optional features."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.arrays import Array, Matrix, Sparse, as_csr, as_weights, side_by_side
from mlc.base.errors import InputError
from mlc.base.views import as_view, view_graph
from mlc.types.display import as_html
from mlc.types.nodes import as_ids, as_labels, as_named, as_positions


class Multilayer:
    """S weighted, undirected layers on the same N nodes.

    Input is copied and made canonical here, and methods trust it. Repeated entries of a sparse
    matrix add up, a pair linked in both directions keeps the larger weight, and self-loops are
    dropped; `notes` says what was applied.

    Parameters
    ----------
    layers : list or dict of N × N matrices, dense or sparse, with weights ≥ 0.
    features : N × M matrix, or a dict of them (views). A row of NaN marks an absent node.
    nodes : N distinct ids; 0 … N − 1 by default.
    labels : N true classes, for scoring only; −1, None or NaN is unknown.
    present : N × S mask of the nodes that each layer knows of; all of them by default.
    notes : remarks on how the data was prepared.

    Attributes
    ----------
    layers : list of symmetric float64 CSR arrays, named by `layer_names`.
    features : the views side by side, or None; `views` splits them again.
    described : N × V mask of the nodes that each view describes.

    >>> path = np.array([[0, 1, 0], [1, 0, 2], [0, 2, 0]])
    >>> Multilayer({"friends": path}, nodes=["a", "b", "c"]).take([2, 1]).layers[0].toarray()
    array([[0., 2.],
           [2., 0.]])
    """

    def __init__(
        self,
        layers: Any,
        features: Any = None,
        *,
        nodes: Any = None,
        labels: Any = None,
        present: Any = None,
        notes: Sequence[str] = (),
    ) -> None:
        named = as_named(layers, "layer")
        self.notes = list(notes)
        self.layer_names = list(named)
        self.layers = [_undirected(W, f"layer {name!r}", self.notes) for name, W in named.items()]
        n = self.layers[0].shape[0]
        for name, W in zip(named, self.layers, strict=True):
            if W.shape[0] != n:
                raise InputError(
                    f"layer {name!r} has shape {W.shape} but layer {self.layer_names[0]!r} has "
                    f"{(n, n)}; give all layers the same nodes, or let mlc.read align them by id."
                )
        self.nodes = as_ids(nodes, n)
        self.set_aside = self.nodes[:0]  # inside a method: the ids that it is not shown
        self.labels = None if labels is None else as_labels(labels, n)
        shape = (n, len(named))
        self.present = np.ones(shape, bool) if present is None else np.array(present, dtype=bool)
        if self.present.shape != shape:
            raise InputError(f"present has shape {self.present.shape}; pass a mask of {shape}.")
        self._set_views({} if features is None else _checked_views(features, n))

    @classmethod
    def from_views(
        cls,
        views: Any,
        n_neighbors: int = 10,
        *,
        scale: bool = True,
        weight: str = "binary",
        nodes: Any = None,
        labels: Any = None,
        notes: Sequence[str] = (),
    ) -> Self:
        """One k-NN layer for each N × Mᵥ view; the views are kept, unscaled, as the features.

        With `scale`, measurements are z-scored, and counts (non-negative, at least 70% zeros) get
        TF-IDF and cosine neighbours. `weight` is "binary", "gaussian" or "inverse" (1/distance).

        >>> Multilayer.from_views([np.arange(8.0).reshape(4, 2)], n_neighbors=1).n_nodes
        4
        """
        checked = _checked_views(as_named(views, "view"), None)
        layers = {
            name: view_graph(X, rows, n_neighbors, scale=scale, weight=weight)
            for name, (X, rows) in checked.items()
        }
        present = np.column_stack([rows for _, rows in checked.values()])
        data = cls(layers, nodes=nodes, labels=labels, present=present, notes=notes)
        data._set_views(checked)
        return data

    def _set_views(self, views: dict[str, tuple[Matrix, Array]]) -> None:
        self.view_names = list(views)
        self.view_sizes = [X.shape[1] for X, _ in views.values()]
        self.features = side_by_side([X for X, _ in views.values()]) if views else None
        masks = [rows for _, rows in views.values()]
        self.described = np.array(masks, dtype=bool).reshape(len(views), self.n_nodes).T

    @property
    def n_nodes(self) -> int:
        """N."""
        return len(self.nodes)

    @property
    def n_layers(self) -> int:
        """S."""
        return len(self.layers)

    @property
    def views(self) -> list[Matrix]:
        """The features, one matrix a view."""
        if self.features is None:
            return []
        ends = np.cumsum([0, *self.view_sizes])
        return [self.features[:, a:b] for a, b in zip(ends, ends[1:], strict=False)]

    @property
    def linked(self) -> Array:
        """Mask of the nodes with an edge in some layer."""
        return np.any([np.diff(W.indptr) > 0 for W in self.layers], axis=0)

    def take(self, indices: Any) -> Self:
        """Those nodes, in that order, with their edges, features, ids and labels."""
        rows = as_positions(indices, self.n_nodes)
        part = copy.copy(self)
        part.nodes = as_ids(self.nodes[rows], len(rows), "take's selection")
        part.layers = [as_csr(W[rows][:, rows]) for W in self.layers]
        part.features = None if self.features is None else self.features[rows]
        part.labels = None if self.labels is None else self.labels[rows]
        part.present, part.described = self.present[rows], self.described[rows]
        return part

    def summary(self) -> pd.DataFrame:
        """One row a layer: its nodes, edges, mean degree and isolated nodes."""
        degrees = np.column_stack([np.diff(W.indptr) for W in self.layers])
        nodes = self.present.sum(axis=0)
        columns = {
            "nodes": nodes,
            "edges": degrees.sum(axis=0) // 2,
            "mean degree": (degrees.sum(axis=0) / np.maximum(nodes, 1)).round(1),
            "isolated": (self.present & (degrees == 0)).sum(axis=0),
        }
        return pd.DataFrame(columns, index=pd.Index(self.layer_names, name="layer"))

    def __repr__(self) -> str:
        sizes = f"{self.n_nodes} nodes, {self.n_layers} layers, {sum(self.view_sizes)} features"
        return f"Multilayer({sizes})"

    def _repr_html_(self) -> str:
        return as_html(repr(self), self.summary(), self.notes)


def _undirected(matrix: Any, what: str, notes: list[str]) -> Sparse:
    W = as_weights(matrix, what)
    if W.shape[0] != W.shape[1] or W.shape[0] == 0:
        raise InputError(
            f"{what} has shape {W.shape}, but a layer is square and has nodes; for a table of "
            "features use Multilayer.from_views."
        )
    if loops := np.count_nonzero(W.diagonal()):
        notes.append(f"{what}: {loops} self-loops dropped")
        W = as_csr(W - sp.diags_array(W.diagonal()))
    transposed = W.T.tocsr()
    if (transposed != W).nnz:
        notes.append(f"{what}: directed; each pair keeps the larger of its two weights")
        W = as_csr(W.maximum(transposed))
    return W


def _checked_views(features: Any, n: int | None) -> dict[str, tuple[Matrix, Array]]:
    if isinstance(features, Mapping):
        named = as_named(features, "view")
        views = {name: as_view(X, f"view {name!r}") for name, X in named.items()}
    else:
        views = {"features": as_view(features, "features")}
    for name, (X, _) in views.items():
        n = X.shape[0] if n is None else n
        if X.shape[0] != n:
            raise InputError(
                f"view {name!r} of the features has shape {X.shape} for {n} nodes; pass one row "
                "a node, transposing the matrix if need be."
            )
    return views
