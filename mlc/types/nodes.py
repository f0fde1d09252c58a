"""What `Multilayer` and `Star` share: their nodes, and the checks of matrices, labels and names."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.types.display import Summarised
from mlc.types.ids import as_ids, as_series, as_text, on_nodes


class NodeData(Summarised):
    """Nodes by id, with their true classes and other attributes, and notes on the data."""

    def __init__(self, nodes: pd.Index, labels: Any, attributes: Any, notes: Sequence[str]) -> None:
        self.nodes = nodes
        self.set_aside = nodes[:0]  # inside a method: the ids that it is not shown
        self.labels: Array | None = None
        self.class_names: list[str] | None = None
        if labels is not None:
            self.labels, self.class_names = as_classes(
                on_nodes(as_series(labels), nodes, "labels"), len(nodes)
            )
        self.attributes = node_attributes(attributes, nodes)
        self.notes = list(notes)

    @property
    def n_nodes(self) -> int:
        """N."""
        return len(self.nodes)

    def _taken(self, indices: Any) -> tuple[Self, Array]:
        """A copy with those nodes, whose matrices are still to be cut, and their positions."""
        try:
            rows = np.arange(self.n_nodes)[np.asarray(indices)].reshape(-1)
        except IndexError as error:
            raise InputError(
                f"take needs positions or a mask among {self.n_nodes} nodes: {error}."
            ) from None
        part = copy.copy(self)
        part.nodes = as_ids(self.nodes[rows], len(rows), "take's selection")
        part.labels = None if self.labels is None else self.labels[rows]
        part.attributes = self.attributes.iloc[rows]
        return part, rows


def as_named(matrices: Any, kind: str) -> dict[str, Any]:
    """A dict of matrices from a dict, a sequence or a single matrix."""
    if isinstance(matrices, Mapping):
        named = {str(name): matrix for name, matrix in matrices.items()}
        if len(named) < len(matrices):
            raise InputError(f"Two of the {kind} names {list(matrices)} read alike; rename one.")
    elif sp.issparse(matrices) or getattr(matrices, "ndim", None) == 2:
        named = {"0": matrices}
    else:
        several = np.iterable(matrices) and not isinstance(matrices, str)
        named = {str(i): matrix for i, matrix in enumerate(matrices if several else ())}
    if not named:
        raise InputError(
            f"There is no {kind} in this {type(matrices).__name__}; pass a list or dict with one "
            f"matrix a {kind} or, to open a file, use mlc.read."
        )
    return named


def as_classes(labels: Any, n: int | None = None) -> tuple[Array, list[str] | None]:
    """Integer class labels, with −1 for unknown (given as −1, None or NaN), and their names.

    Whole numbers are kept, and have no names; other values are numbered in sorted order.

    >>> as_classes(["oak", None, "ash", "oak"])
    (array([ 1, -1,  0,  1]), ['ash', 'oak'])
    """
    values = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1 or n not in (None, len(values)):
        raise InputError(f"labels has shape {values.shape}; pass one label for each of {n} nodes.")
    series = pd.Series(values).infer_objects()
    if series.dtype.kind in "iufb":
        known = series.dropna().astype(float)
        if ((known % 1 == 0) & (known >= -1)).all():
            return series.fillna(-1).to_numpy(dtype=np.int64, copy=True), None
    series = series.mask(series == -1)
    series = series if series.dtype.kind in "if" else series.map(as_text, na_action="ignore")
    codes, names = pd.factorize(series, sort=True)
    return codes.astype(np.int64), [as_text(name) for name in names]


def as_labels(labels: Any, n: int | None = None) -> Array:
    """The integer labels of `as_classes`."""
    return as_classes(labels, n)[0]


def node_attributes(attributes: Any, nodes: pd.Index) -> pd.DataFrame:
    """A table with one row a node, joined by id; without attributes it has no column."""
    if attributes is None:
        return pd.DataFrame(index=nodes)
    return on_nodes(pd.DataFrame(attributes), nodes, "attributes")


def chosen_names(names: Any, known: Sequence[str], kind: str) -> list[str]:
    """One name or several, each of which must be known."""
    chosen = list(dict.fromkeys(map(str, names if pd.api.types.is_list_like(names) else [names])))
    unknown = [name for name in chosen if name not in known]
    if unknown or not chosen:
        raise InputError(
            f"There is no {kind} {listed(unknown) or 'in the selection'}; choose among "
            f"{listed(dict.fromkeys(known), 30)}."
        )
    return chosen
