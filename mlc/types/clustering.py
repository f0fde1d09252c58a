"""`Clustering`: what every method returns."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.types.archive import read_archive, write_archive
from mlc.types.display import Summarised
from mlc.types.examples import Examples
from mlc.types.predictor import Predictor


@dataclass(eq=False, repr=False)
class Clustering(Summarised):
    """A partition of the nodes, with whatever else the method found; None where it has none.

    Attributes
    ----------
    labels : the cluster of each node, in the order of `nodes`. Clusters are numbered from 0 in
        the order of their first members; −1 is a node with no edge and no feature.
    embedding : N × d, the rows that were rounded to labels.
    layer_weights : one weight a layer, in the order of `layer_names`.
    history : for each quantity that an iteration tracks, its values in order.
    confidence : for each node, from 0 to 1.
    attribute_labels : for each attribute type of a `Star`, its nodes' clusters by id.
    details : findings particular to the method, as its docstring lists them.

    >>> Clustering(np.array([0, 0, 1])).to_frame()["cluster"].tolist()
    [0, 0, 1]
    """

    labels: Array
    embedding: Array | None = None
    layer_weights: Array | None = None
    history: dict[str, Array] | None = None
    confidence: Array | None = None
    predictor: Predictor | None = None
    attribute_labels: dict[str, pd.Series] | None = None
    details: dict[str, Any] = field(default_factory=dict)
    nodes: pd.Index | None = None
    layer_names: list[str] = field(default_factory=list)
    method: str = ""

    @property
    def n_clusters(self) -> int:
        """The number of clusters found."""
        return len(np.unique(self.labels[self.labels >= 0]))

    def place(self, new: Any) -> pd.DataFrame:
        """The `cluster` and `confidence` of new nodes, by id, from their features alone.

        `new` is one table, a dict or list of views, or a `Multilayer`. A view may be left out,
        be None, or lack some nodes. Confidence comes from the votes of the nearest clustered
        nodes in each view that a node has, and these also choose its cluster if it lacks a view.
        A node far outside the clustered data gets a confidence of 0, and a warning.
        """
        return self._predictor().place(new)

    def predict(self, X: Any) -> Array:
        """The clusters that `place` gives, as an array in the order of the first view's rows."""
        return self._predictor()(X)

    def _predictor(self) -> Predictor:
        if self.predictor is None:
            raise InputError(
                f"This result of {self.method!r} has no map of the features to predict with; "
                'cluster data that has features with method="auto" or "orthonet".'
            )
        return self.predictor

    def to_frame(self) -> pd.DataFrame:
        """The clusters, and the confidence where there is one, indexed by node id."""
        ids = None if self.nodes is None else self.nodes.to_flat_index()
        frame = pd.DataFrame({"cluster": self.labels}, index=ids).rename_axis("node")
        return frame if self.confidence is None else frame.assign(confidence=self.confidence)

    def summary(self) -> pd.DataFrame:
        """One row a cluster: its size, its first members, and its mean confidence if known."""
        groups = self.to_frame().reset_index().groupby("cluster")
        first = groups["node"].apply(lambda ids: ", ".join(str(i)[:20] for i in ids[:3]))
        table = pd.DataFrame({"nodes": groups.size(), "first members": first})
        if self.confidence is not None:
            table["confidence"] = groups["confidence"].mean().round(2)
        return table

    @property
    def notes(self) -> list[str]:
        """What the method says of its own result, and the layers' weights, as lines of text."""
        lines = str(self.details.get("summary", "")).splitlines()
        if self.layer_weights is not None and 1 < len(self.layer_names) <= 30:
            pairs = zip(self.layer_names, self.layer_weights, strict=False)
            lines.append("Layer weights: " + ", ".join(f"{name} {w:.2f}" for name, w in pairs))
        return lines

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all of the result to one file, atomically and without pickle, for `mlc.load`."""
        write_archive(path, self, SAVED)

    def __repr__(self) -> str:
        return f"Clustering({self.method!r}, {len(self.labels)} nodes, {self.n_clusters} clusters)"


SAVED: dict[str, type] = {kind.__name__: kind for kind in (Clustering, Predictor, Examples)}


def load(path: str | os.PathLike[str]) -> Clustering:
    """The result that `Clustering.save` wrote.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Clustering(np.array([0, 0, 1])).save(f"{folder}/result.mlc")
    ...     load(f"{folder}/result.mlc").labels
    array([0, 0, 1])
    """
    return read_archive(path, SAVED)
