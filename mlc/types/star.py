"""`Star`: a heterogeneous network with one centre type linked to several attribute types."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse, as_csr, as_weights, selection
from mlc.base.errors import InputError, check_choice
from mlc.base.views import is_counts
from mlc.types.ids import all_ids, as_ids, rows_for
from mlc.types.multilayer import Multilayer
from mlc.types.nodes import NodeData, as_named, chosen_names


class Star(NodeData):
    """N centre nodes, linked to the nodes of S named attribute types.

    Parameters
    ----------
    relations : dict of N × Mₛ matrices, dense or sparse, with weights ≥ 0. DataFrames are joined by
        their index, and arrays by position.
    nodes, labels, attributes, notes : the centre nodes' ids and true classes, a table of what else
        is known of them, and remarks, as in `Multilayer`.
    attribute_nodes : dict of ids, for the attribute types that have them; by default the columns
        of the DataFrames.

    Attributes
    ----------
    n_nodes : N, the number of centre nodes.

    >>> Star({"venue": [[1, 0], [1, 0], [0, 1]]}, nodes=["ann", "bo", "cy"]).take([2]).n_nodes
    1
    """

    def __init__(
        self,
        relations: Any,
        *,
        nodes: Any = None,
        labels: Any = None,
        attribute_nodes: Mapping[str, Any] | None = None,
        attributes: Any = None,
        notes: Sequence[str] = (),
    ) -> None:
        named = as_named(relations, "relation")
        nodes = all_ids({f"relation {name!r}": X for name, X in named.items()}, labels, nodes)
        self.relations = {
            name: _placed(X, nodes, f"relation {name!r}") for name, X in named.items()
        }
        shapes = {name: X.shape for name, X in self.relations.items()}
        n, *others = {rows for rows, _ in shapes.values()}
        if others or any(0 in shape for shape in shapes.values()):
            raise InputError(
                f"The relations have shapes {shapes}; give each one row a centre node, and at "
                "least one column, transposing it if need be."
            )
        tables = {name: X for name, X in named.items() if isinstance(X, pd.DataFrame)}
        ids = {name: X.columns.to_flat_index() for name, X in tables.items() if X.columns.is_unique}
        ids |= attribute_nodes or {}
        if unknown := set(ids) - set(named):
            raise InputError(f"attribute_nodes names {unknown}; the relations are {list(named)}.")
        super().__init__(as_ids(nodes, n), labels, attributes, notes)
        self.attribute_nodes = {
            name: as_ids(ids.get(name), m, f"attribute_nodes[{name!r}]")
            for name, (_, m) in shapes.items()
        }

    @classmethod
    def of(cls, data: "Star | Multilayer", use: str = "layers") -> "Star":
        """What star methods see: a `Star` as it is, or a `Multilayer`'s "layers" or "features".

        A layer becomes a relation whose attribute nodes are the nodes themselves. Each node is
        also linked to itself, by its largest weight, so that the two ends of an edge have
        something in common. A view of the features becomes a relation as it stands.

        >>> Star.of(Multilayer([[[0, 2], [2, 0]]])).relations["0"].toarray()
        array([[2., 2.],
               [2., 2.]])
        """
        check_choice("use", use, ["layers", "features"])
        if isinstance(data, Star):
            return data
        if use == "layers":
            looped = [W + sp.diags_array(W.max(axis=1).toarray().ravel()) for W in data.layers]
            relations = dict(zip(data.layer_names, looped, strict=True))
        elif data.features is None or data.features.min() < 0 or not data.features.max():
            raise InputError(
                'use="features" needs features, none of them negative and some above 0; shift or '
                'clip them, or factorise the graphs with use="layers".'
            )
        else:
            views = zip(data.view_names, data.views, data.described.T, strict=True)
            relations = {name: sp.diags_array(1.0 * rows) @ X for name, X, rows in views}
        star = cls(relations, nodes=data.nodes, labels=data.labels, attributes=data.attributes)
        star.set_aside, star.class_names = data.set_aside, data.class_names
        return star

    @property
    def layer_names(self) -> list[str]:
        """The attribute types."""
        return list(self.relations)

    @property
    def feature_names(self) -> None:
        """None: a star has no features. Its columns are named in `attribute_nodes`."""

    @property
    def linked(self) -> Array:
        """Mask of the centre nodes with a link of some type."""
        return np.any([np.diff(X.indptr) > 0 for X in self.relations.values()], axis=0)

    def take(self, indices: Any) -> Self:
        """Those centre nodes, in that order, with their links, ids and labels."""
        part, rows = self._taken(indices)
        part.relations = {name: as_csr(X[rows]) for name, X in self.relations.items()}
        return part

    def select(self, names: Any) -> Self:
        """Those relations, in that order, with all the centre nodes.

        >>> Star({"venue": [[1]], "term": [[2]]}).select("term").layer_names
        ['term']
        """
        chosen = chosen_names(names, self.layer_names, "relation")
        part = copy.copy(self)
        part.relations = {name: self.relations[name] for name in chosen}
        part.attribute_nodes = {name: self.attribute_nodes[name] for name in chosen}
        return part

    def to_multilayer(self, n_neighbors: int | None = None) -> Multilayer:
        """What graph methods see: one k-NN layer a relation, by `Multilayer.from_views`.

        A relation with at least 70% zeros gets TF-IDF and cosine neighbours, and a fuller one is
        z-scored. A node is absent from the relations in which it has no link.
        """
        views = {
            name: X if is_counts(X) else np.where(X.sum(axis=1)[:, None], X.toarray(), np.nan)
            for name, X in self.relations.items()
        }
        data = Multilayer.from_views(
            views,
            n_neighbors,
            nodes=self.nodes,
            labels=self.labels,
            attributes=self.attributes,
            notes=self.notes,
        )
        data.class_names = self.class_names
        return data

    def counts(self) -> dict[str, Sparse]:
        """The relations that have links, each over its median weight to take away its units."""
        return {name: X / np.median(X.data) for name, X in self.relations.items() if X.nnz}

    def label_attributes(self, affinities: Mapping[str, Array]) -> dict[str, pd.Series]:
        """Each attribute node's top column in its type's Mₛ × K array; −1 if it has no link."""
        labels = {}
        for name, X in self.relations.items():
            top = affinities[name].argmax(axis=1) if X.nnz else -1
            labels[name] = pd.Series(np.where(X.sum(axis=0), top, -1), self.attribute_nodes[name])
        return labels

    def summary(self) -> pd.DataFrame:
        """One row a relation: its attribute nodes and links."""
        rows = [(X.shape[1], X.nnz) for X in self.relations.values()]
        index = pd.Index(self.layer_names, name="relation")
        return pd.DataFrame(rows, index=index, columns=["attribute nodes", "links"])

    def __repr__(self) -> str:
        return f"Star({self.n_nodes} centre nodes, {len(self.relations)} relations)"


def _placed(matrix: Any, nodes: pd.Index | None, what: str) -> Sparse:
    """A relation's weights in the order of `nodes`. A node that a DataFrame lacks has no link."""
    X = as_weights(matrix, what)
    if nodes is None or not isinstance(matrix, pd.DataFrame):
        return X
    return as_csr(selection(rows_for(nodes, matrix.index, what), X.shape[0]) @ X)
