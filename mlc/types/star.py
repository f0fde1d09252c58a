"""`Star`: a heterogeneous network with one centre type linked to several attribute types."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from mlc.base.arrays import Array, as_csr, as_weights
from mlc.base.errors import InputError
from mlc.types.multilayer import Multilayer
from mlc.types.nodes import as_ids, as_labels, as_named, as_positions


class Star:
    """N centre nodes, linked to the nodes of T named attribute types.

    Parameters
    ----------
    relations : dict of N × Mₜ matrices, dense or sparse, with weights ≥ 0.
    nodes, labels, notes : the centre nodes' ids and true classes, and remarks, as in `Multilayer`.
    attribute_nodes : dict of ids, for the attribute types that have them.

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
        notes: Sequence[str] = (),
    ) -> None:
        named = as_named(relations, "relation")
        self.relations = {name: as_weights(X, f"relation {name!r}") for name, X in named.items()}
        shapes = {name: X.shape for name, X in self.relations.items()}
        n, *others = {rows for rows, _ in shapes.values()}
        if others:
            raise InputError(
                f"The relations have shapes {shapes}; give each one row a centre node."
            )
        ids = attribute_nodes or {}
        if unknown := set(ids) - set(named):
            raise InputError(f"attribute_nodes names {unknown}; the relations are {list(named)}.")
        self.nodes = as_ids(nodes, n)
        self.set_aside = self.nodes[:0]  # inside a method: the ids that it is not shown
        self.labels = None if labels is None else as_labels(labels, n)
        self.attribute_nodes = {
            name: as_ids(ids.get(name), m, f"attribute_nodes[{name!r}]")
            for name, (_, m) in shapes.items()
        }
        self.notes = list(notes)

    @property
    def n_nodes(self) -> int:
        """N, the number of centre nodes."""
        return len(self.nodes)

    @property
    def layer_names(self) -> list[str]:
        """The attribute types."""
        return list(self.relations)

    @property
    def linked(self) -> Array:
        """Mask of the centre nodes with a link of some type."""
        return np.any([np.diff(X.indptr) > 0 for X in self.relations.values()], axis=0)

    def take(self, indices: Any) -> Self:
        """Those centre nodes, in that order, with their links, ids and labels."""
        rows = as_positions(indices, self.n_nodes)
        part = copy.copy(self)
        part.nodes = as_ids(self.nodes[rows], len(rows), "take's selection")
        part.relations = {name: as_csr(X[rows]) for name, X in self.relations.items()}
        part.labels = None if self.labels is None else self.labels[rows]
        return part

    def to_multilayer(self, n_neighbors: int = 10) -> Multilayer:
        """One k-NN layer a relation, by `Multilayer.from_views`: what graph methods see."""
        k = max(min(n_neighbors, self.n_nodes - 1), 1)
        return Multilayer.from_views(self.relations, k, nodes=self.nodes, labels=self.labels)

    def summary(self) -> pd.DataFrame:
        """One row a relation: its attribute nodes and links."""
        rows = [(X.shape[1], X.nnz) for X in self.relations.values()]
        index = pd.Index(self.layer_names, name="relation")
        return pd.DataFrame(rows, index=index, columns=["attribute nodes", "links"])

    def __repr__(self) -> str:
        return f"Star({self.n_nodes} centre nodes, {len(self.relations)} relations)"
