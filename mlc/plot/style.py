"""What the plots share: axes, colours, samples, and text that stays text."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes

from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.types import Clustering
from mlc.types.nodes import as_labels

MAX_POINTS = 10_000
UNPLACED = (0.0, 0.0, 0.0)


def axes(ax: Axes | None, width: float = 4.0, height: float = 3.2) -> Axes:
    """The caller's axes, or those of a new figure."""
    return plt.subplots(figsize=(width, height), layout="constrained")[1] if ax is None else ax


def literal(name: object, most: int = 30) -> str:
    """A user's name for something, shortened, and with no maths in it for matplotlib to typeset.

    >>> print(literal("$x$"))
    \\$x\\$
    """
    text = " ".join(str(name).split())
    return (text if len(text) <= most else text[: most - 1] + "…").replace("$", r"\$")


def colours(labels: Array) -> Array:
    """One RGB row a node: colour-blind-safe up to ten clusters, and black where unplaced."""
    distinct, codes = np.unique(labels, return_inverse=True)
    count = np.count_nonzero(distinct >= 0)
    palette = sns.color_palette("colorblind" if count <= 10 else "husl", count)
    return np.array([UNPLACED] * (len(distinct) - count) + list(palette))[codes]


def sample(n: int, most: int = MAX_POINTS) -> Array:
    """All of 0 … n − 1, or a fixed random choice of `most`, in an order that favours no cluster."""
    return np.random.default_rng(0).choice(n, min(n, most), replace=False)


def labels_of(result: Any, n: int | None = None, nodes: Any = None) -> Array:
    """The labels of a `Clustering`, in the order of `nodes` if given; or a vector of labels."""
    if not isinstance(result, Clustering):
        return as_labels(result, n)
    if nodes is None or result.nodes is None or result.nodes.equals(nodes):
        return as_labels(result.labels, n)
    if ((rows := result.nodes.get_indexer(nodes)) < 0).any():
        raise InputError("The result lacks some of the data's nodes; plot the data it came from.")
    return result.labels[rows]
