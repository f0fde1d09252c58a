"""A result laid over the data: its labels in the data's order, and its clusters as a matrix."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.advice import listed
from mlc.base.arrays import Array, Sparse, selection
from mlc.base.errors import InputError
from mlc.contract import Data, check_data
from mlc.types import Clustering, Multilayer, Star
from mlc.types.ids import as_series, rows_for
from mlc.types.nodes import as_labels


def as_graph(data: Data) -> Multilayer:
    """The data's layers: a `Star` gets one for each relation."""
    check_data(data)
    return data.to_multilayer() if isinstance(data, Star) else data


def as_counts(W: Sparse) -> Sparse:
    """W in units such that Σw² = Σw, in which a sum of weights is as noisy as a count of edges."""
    return W * float(ratio(W.data.sum(), W.data @ W.data, 0))


def clusters_of(data: Data, result: Any) -> pd.DataFrame:
    """The "cluster", and any "confidence", of each of the data's nodes, in the data's order.

    A `Clustering`, a Series and a dict are joined by node id; other labels are taken in order.

    >>> data = Multilayer([np.ones((2, 2))], nodes=["a", "b"])
    >>> clusters_of(data, {"b": 1, "a": 0})["cluster"].tolist()
    [0, 1]
    """
    check_data(data)
    nodes = data.nodes.to_flat_index().rename("node")
    match result:
        case Clustering(nodes=None):
            return clusters_of(data, result.labels)
        case Clustering():
            table = result.to_frame()
        case pd.Series() | Mapping():
            table = pd.DataFrame({"cluster": as_labels(as_series(result))}, as_series(result).index)
        case _:
            return pd.DataFrame({"cluster": as_labels(result, len(nodes))}, nodes)
    rows = rows_for(nodes, table.index, "The result")
    if (rows < 0).any():
        raise InputError(
            f"The result lacks the nodes {listed(nodes[rows < 0], 3)}; pass the data that it came "
            "from."
        )
    return table.iloc[rows].set_axis(nodes)


class Partition:
    """Labels as the positions 0 … K − 1 of their `clusters`, with −1 for unplaced nodes."""

    def __init__(self, labels: Array) -> None:
        self.placed = labels >= 0
        if not self.placed.any():
            raise InputError("Every node is unplaced (-1), so there is no cluster to look at.")
        self.clusters = pd.Index(np.unique(labels[self.placed]), name="cluster")
        self.codes = self.clusters.get_indexer(labels)
        self.indicator = selection(self.codes, len(self.clusters))
        self.sizes = np.bincount(self.codes[self.placed])


def ratio(above: Any, below: Any, otherwise: float = np.nan) -> Array:
    """`above / below`, with `otherwise` where `below` is not positive."""
    above, below = np.broadcast_arrays(above, below)
    return np.divide(above, below, out=np.full(above.shape, float(otherwise)), where=below > 0)
