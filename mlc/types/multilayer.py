"""`Multilayer`: several undirected graphs on the same nodes, with optional features."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed
from mlc.base.arrays import (
    Array,
    Matrix,
    Sparse,
    as_csr,
    as_weights,
    selection,
    side_by_side,
    split_columns,
)
from mlc.base.errors import InputError
from mlc.base.views import view_graph
from mlc.types.features import View, as_views
from mlc.types.ids import all_ids, as_ids, counts_rows, indexed, places, rows_for, sorted_order
from mlc.types.nodes import NodeData, as_named, chosen_names


class Multilayer(NodeData):
    """S weighted, undirected layers on the same N nodes.

    Input is copied and made canonical here, and methods trust it. Repeated entries of a sparse
    matrix add up, a pair linked in both directions keeps the larger weight, and self-loops are
    dropped; `notes` says what was applied. DataFrames and Series are joined by their index, and
    arrays by position.

    Parameters
    ----------
    layers : list or dict of N × N matrices, dense or sparse, with weights ≥ 0.
    features : N × M matrix, or a dict of them (views). A row of NaN marks an absent node; other
        NaN cells get their column's median or, among counts, 0. A DataFrame's columns of
        categories become one column a category; ids, free text and categories named as classes
        are go to `attributes`, with a warning.
    nodes : N distinct ids; by default those of the DataFrames, or 0 … N − 1.
    labels : N true classes, for scoring only; −1, None or NaN is unknown.
    present : N × S mask of the nodes that each layer knows of; all of them by default.
    attributes : a table of what else is known of the nodes. No method sees it.
    notes : remarks on how the data was prepared.

    Attributes
    ----------
    n_nodes : N.
    layers : list of symmetric float64 CSR arrays, named by `layer_names`.
    features : the views side by side, or None; `views` splits them again.
    described : N × V mask of the nodes that each view describes.
    missing : sparse N × M mask of the single cells of `features` that were filled in, or None.
    class_names : the name of each number in `labels`; None if the classes were given as numbers.
    times : each layer's start, if the layers are windows of time; else None.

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
        attributes: Any = None,
        notes: Sequence[str] = (),
    ) -> None:
        named, notes = as_named(layers, "layer"), list(notes)
        several = features if isinstance(features, Mapping) else {"features": features}
        views = {} if features is None else _named_views(several)
        ids = all_ids(_titled(named, "layer") | _titled(views, "view"), labels, nodes)
        self.layer_names = list(named)
        self.times: pd.Index | None = None
        self.layers, known = [], []
        for what, matrix in _titled(named, "layer").items():
            W, members = _placed(matrix, ids, what)
            self.layers.append(_undirected(W, what, notes))
            known.append(members)
        shapes = {W.shape: name for name, W in zip(named, self.layers, strict=True)}
        if len(shapes) > 1:
            raise InputError(
                ", ".join(f"layer {name!r} has shape {shape}" for shape, name in shapes.items()),
                "; give all layers the same nodes, or let mlc.read align them by id.",
            )
        super().__init__(as_ids(ids, self.layers[0].shape[0]), labels, attributes, notes)
        self.present = np.column_stack(known) if present is None else np.array(present, dtype=bool)
        if self.present.shape != (shape := (self.n_nodes, len(named))):
            raise InputError(f"present has shape {self.present.shape}; pass a mask of {shape}.")
        self._set_views(as_views(views, self.nodes, labels))

    @classmethod
    def from_views(
        cls,
        views: Any,
        n_neighbors: int | None = None,
        *,
        scale: bool = True,
        weight: str = "binary",
        nodes: Any = None,
        labels: Any = None,
        attributes: Any = None,
        notes: Sequence[str] = (),
    ) -> Self:
        """One k-NN layer for each N × Mᵥ view; the views are kept, unscaled, as the features.

        `n_neighbors` is 10 by default, or a quarter of the nodes if that is less.
        With `scale`, measurements are z-scored, and counts (non-negative, at least 70% zeros) get
        TF-IDF and cosine neighbours. `weight` is "binary", "gaussian" or "inverse" (1/distance).

        >>> Multilayer.from_views([np.arange(8.0).reshape(4, 2)], n_neighbors=1).n_nodes
        4
        """
        named = _named_views(views)
        nodes = all_ids(_titled(named, "view"), labels, nodes)
        checked = as_views(named, nodes, labels)
        present = np.column_stack([view.described for view in checked.values()])
        nodes = as_ids(nodes, len(present))
        order = sorted_order(nodes)  # ties between neighbours go by id, and not by row
        layers = {
            name: view_graph(
                view.values, order[view.described[order]], n_neighbors, scale=scale, weight=weight
            )
            for name, view in checked.items()
        }
        return cls(
            layers,
            checked,
            nodes=nodes,
            labels=labels,
            present=present,
            attributes=attributes,
            notes=notes,
        )

    def _set_views(self, views: Mapping[str, View]) -> None:
        self.view_names = list(views)
        self.view_sizes = [view.values.shape[1] for view in views.values()]
        self.column_names = {name: view.names for name, view in views.items() if view.names}
        own = [view.values for view in views.values()]
        self.features = side_by_side(own) if len(own) > 1 else own[0].copy() if own else None
        masks = [view.described for view in views.values()]
        self.described = np.array(masks, dtype=bool).reshape(len(views), self.n_nodes).T
        holes = [view.missing for view in views.values()]
        self.missing = sp.hstack(holes, format="csr") if any(H.nnz for H in holes) else None
        for view in views.values():
            self.notes += view.notes
            for name, column in view.attributes.items():
                if name not in self.attributes:
                    self.attributes[name] = column

    @property
    def n_layers(self) -> int:
        """S."""
        return len(self.layers)

    @property
    def views(self) -> list[Matrix]:
        """The features, one matrix a view."""
        return split_columns(self.features, self.view_sizes)

    @property
    def feature_names(self) -> list[str] | None:
        """A name for each column of `features`; None if no view came with names.

        Beside views that did, the columns of a view "x" that did not are "x[0]", "x[1]", ….
        """
        if not self.column_names:
            return None
        return [
            name
            for view, size in zip(self.view_names, self.view_sizes, strict=True)
            for name in self.column_names.get(view) or [f"{view}[{j}]" for j in range(size)]
        ]

    @property
    def linked(self) -> Array:
        """Mask of the nodes with an edge in some layer."""
        return np.any([np.diff(W.indptr) > 0 for W in self.layers], axis=0)

    def take(self, indices: Any) -> Self:
        """Those nodes, in that order, with their edges, features, ids and labels."""
        part, rows = self._taken(indices)
        part.layers = [as_csr(W[rows][:, rows]) for W in self.layers]
        part.features = None if self.features is None else self.features[rows]
        part.present, part.described = self.present[rows], self.described[rows]
        part.missing = None if self.missing is None else self.missing[rows]
        return part

    def select(self, names: Any) -> Self:
        """Those layers and views, in that order, with all the nodes.

        >>> W = [[0, 1], [1, 0]]
        >>> Multilayer({"work": W, "lunch": W, "chess": W}).select(["lunch", "work"]).layer_names
        ['lunch', 'work']
        """
        chosen = chosen_names(names, [*self.layer_names, *self.view_names], "layer or view")
        layers = [self.layer_names.index(name) for name in chosen if name in self.layer_names]
        if not layers:
            raise InputError(
                f"The selection {listed(chosen)} has features but no layer; add one of "
                f"{listed(self.layer_names, 30)}."
            )
        part = copy.copy(self)
        part.layers = [self.layers[s] for s in layers]
        part.layer_names = [self.layer_names[s] for s in layers]
        part.times = None if self.times is None else self.times[layers]
        part.present = self.present[:, layers]
        none = sp.csr_array((self.n_nodes, sum(self.view_sizes)), dtype=bool)
        holes = split_columns(none if self.missing is None else self.missing, self.view_sizes)
        views = {
            name: View(X, self.described[:, v], holes[v], self.column_names.get(name))
            for v, (name, X) in enumerate(zip(self.view_names, self.views, strict=True))
        }
        part._set_views({name: views[name] for name in chosen if name in views})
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


def _titled(matrices: Mapping[str, Any], kind: str) -> dict[str, Any]:
    return {f"{kind} {name!r}": matrix for name, matrix in matrices.items()}


def _named_views(views: Any) -> dict[str, Any]:
    return {name: indexed(view) for name, view in as_named(views, "view").items()}


def _placed(matrix: Any, nodes: pd.Index | None, what: str) -> tuple[Sparse, Array]:
    """A layer's weights in the order of `nodes`, and the mask of those that it knows of."""
    W = as_weights(matrix, what)
    if W.shape[0] != W.shape[1] or W.shape[0] == 0:
        raise InputError(
            f"{what} has shape {W.shape}, but a layer is square and has nodes; for a table of "
            "features use Multilayer.from_views."
        )
    if nodes is None or not isinstance(matrix, pd.DataFrame):
        return W, np.ones(W.shape[0], dtype=bool)
    if not counts_rows(matrix.columns) or matrix.index.dtype.kind in "iu":
        columns = places(matrix.index, as_ids(matrix.columns, what=what))
        if (columns >= 0).all():
            W = W[:, columns]
        elif not counts_rows(matrix.columns) and not counts_rows(matrix.index):
            raise InputError(
                f"{what} has the rows {listed(matrix.index[columns < 0], 3)} but no such columns; "
                "give both the same ids or, to join by position, pass .to_numpy()."
            )
    rows = rows_for(nodes, matrix.index, what)
    choice = selection(rows, W.shape[0])
    return as_csr(choice @ W @ choice.T), rows >= 0


def _undirected(W: Sparse, what: str, notes: list[str]) -> Sparse:
    if loops := np.count_nonzero(W.diagonal()):
        notes.append(f"{what}: {loops} self-loops dropped")
        W = as_csr(W - sp.diags_array(W.diagonal()))
    transposed = W.T.tocsr()
    if (transposed != W).nnz:
        notes.append(f"{what}: directed; each pair keeps the larger of its two weights")
        W = as_csr(W.maximum(transposed))
    return W
