"""Plots of what a method found."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import PCA

from mlc.base.arrays import Array, dense
from mlc.base.errors import InputError, check_choice
from mlc.findings.attributes import classes
from mlc.findings.partition import clusters_of
from mlc.plot.style import (
    MAX_VECTOR_POINTS,
    add_key,
    axes,
    check_result,
    colours,
    heatmap,
    literals,
    name_ticks,
    sample,
)
from mlc.types import Clustering, Multilayer, Star
from mlc.types.ids import on_nodes
from mlc.types.nodes import as_classes, as_labels

MAX_BARS = 30
MAX_CLASSES = 1000


def embedding(
    result: Clustering,
    labels: Any = None,
    *,
    key: bool | Mapping[int, str] = True,
    ax: Axes | None = None,
) -> Axes:
    """The embedding's first two principal components, coloured by cluster or by `labels`.

    `labels` are classes, or data that has them. `key` is as in `layers`.

    >>> result = Clustering(np.array([0, 1, 1]), np.eye(3))
    >>> embedding(result).get_xlabel()
    'first principal component'
    """
    Y = _part(result, "embedding")
    rows = sample(Y.shape[0])
    codes, known_as = (result.labels, {}) if labels is None else _classes(labels, result)
    rgb = colours(codes)[rows]
    points, names = dense(Y[rows]), ["first coordinate", "second coordinate"]
    if min(points.shape) > 2 and np.ptp(points, axis=0).any():
        points = PCA(2, random_state=0).fit_transform(points)
        names = ["first principal component", "second principal component"]
    elif points.shape[1] == 1:
        points, names = np.column_stack([rows, points]), ["node", "coordinate"]
    ax = axes(ax)
    size, raster = np.clip(4000 / len(rows), 1, 25), len(rows) > MAX_VECTOR_POINTS
    ax.scatter(points[:, 0], points[:, 1], size, rgb, lw=0, alpha=0.8, rasterized=raster)
    if key:
        known_as = key if isinstance(key, Mapping) else known_as
        add_key(ax, codes, known_as, "cluster" if labels is None else "class")
    part = f"{len(rows):,} of {Y.shape[0]:,} nodes" if len(rows) < Y.shape[0] else ax.get_title()
    ax.set(xlabel=names[0], ylabel=names[1], title=part)
    return ax


def layer_weights(result: Clustering, *, ax: Axes | None = None) -> Axes:
    """One bar a layer; of more than 30 layers, the heaviest.

    >>> len(layer_weights(Clustering(np.zeros(3), layer_weights=np.array([0.7, 0.3]))).patches)
    2
    """
    weights = np.asarray(_part(result, "layer_weights"))
    names = result.layer_names or list(map(str, range(len(weights))))
    shown = np.sort(np.argsort(-weights, kind="stable")[:MAX_BARS])
    ax = axes(ax, height=max(2.0, 0.22 * len(shown) + 0.8))
    ax.barh(range(len(shown)), weights[shown])
    name_ticks(ax.yaxis, [names[s] for s in shown], MAX_BARS)
    part = f", the {len(shown)} heaviest of {len(weights)}" if len(shown) < len(weights) else ""
    ax.set(xlabel="weight", ylabel=f"layer{part}", ylim=(len(shown) - 0.5, -0.5))
    return ax


def convergence(result: Clustering, quantity: str | None = None, *, ax: Axes | None = None) -> Axes:
    """One `quantity` of the result's history, by default its first, against the iteration.

    >>> convergence(Clustering(np.zeros(3), history={"cost": np.array([3.0, 2.0])})).get_ylabel()
    'cost'
    """
    history = _part(result, "history")
    check_choice("quantity", quantity := quantity or next(iter(history)), history)
    values = np.asarray(history[quantity])
    ax = axes(ax)
    ax.plot(np.arange(1, len(values) + 1), values, marker="." if len(values) < 30 else "")
    wide = values.size and values.min() > 0 and values.max() > 100 * values.min()
    ax.set(xlabel="iteration", ylabel=literals([quantity])[0], yscale="log" if wide else "linear")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def evidence(result: Clustering, *, ax: Axes | None = None) -> Axes:
    """The score of each number of clusters that "auto" tried, with its choice marked.

    >>> tried = pd.DataFrame({"n_clusters": [1, 2, 3], "score": [0.0, 9.0, 7.0]})
    >>> evidence(Clustering(np.array([0, 1]), details={"k_evidence": tried})).get_xlabel()
    'number of clusters'
    """
    if "k_evidence" not in getattr(result, "details", {}):
        raise InputError('This result did not choose its number of clusters; let "auto" choose.')
    tried = result.details["k_evidence"].dropna(subset="score").sort_values("n_clusters")
    ax = axes(ax)
    ax.plot(tried["n_clusters"], tried["score"], marker="o", ms=4)
    ax.axvline(result.n_clusters, color="C1", ls="--", label=f"chosen: {result.n_clusters}")
    ax.set(xlabel="number of clusters", ylabel="score (higher is better)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False)
    return ax


def confusion(truth: Any, result: Any, *, ax: Axes | None = None) -> Axes:
    """The nodes of each true class by cluster, with the best matching on the diagonal.

    `truth` is labelled data or its labels. Nodes of unknown class are left out.

    >>> confusion(["cat", "cat", "dog"], [1, 1, 0]).images[0].get_array().tolist()
    [[2, 0], [0, 1]]
    """
    if isinstance(truth, Multilayer | Star):
        result = Clustering(clusters_of(truth, result)["cluster"].to_numpy(), nodes=truth.nodes)
    elif not isinstance(result, Clustering):
        ids = result.index if isinstance(result, pd.Series) else None
        result = Clustering(as_labels(result), nodes=ids)
    codes, names = _classes(truth, result)
    known = codes >= 0
    codes, clusters = codes[known], result.labels[known]
    if max(len(pd.unique(codes)), len(pd.unique(clusters))) > MAX_CLASSES:
        raise InputError(f"A confusion matrix shows at most {MAX_CLASSES} classes or clusters.")
    table = pd.crosstab(codes, clusters, rownames=["true class"], colnames=["cluster"])
    i, j = linear_sum_assignment(table.to_numpy(), maximize=True)
    # The matched come first, and then the rest.
    table = table.iloc[pd.unique(np.r_[i, : table.shape[0]]), pd.unique(np.r_[j, : table.shape[1]])]
    return heatmap(axes(ax), table.rename(index=names), "nodes", "d", cmap="Blues", vmin=0)


def _classes(truth: Any, result: Clustering) -> tuple[Array, Mapping[int, str]]:
    """The class of each of the result's nodes, joined by id if it has ids, and their names."""
    if isinstance(truth, Multilayer | Star):
        truth = classes(truth)
    if result.nodes is not None:
        truth = on_nodes(truth, result.nodes.to_flat_index(), "labels")
    n = len(result.labels)
    codes, names = as_classes([-1] * n if truth is None else truth, n)
    if (codes < 0).all():
        raise InputError("There are no true labels to compare with; pass labels= with the data.")
    return codes, dict(enumerate(names or []))


def _part(result: Clustering, name: str) -> Any:
    check_result(result, Clustering, "cluster")
    value = getattr(result, name)
    if value is None or not np.size(value) or (isinstance(value, dict) and not value):
        raise InputError(f"This result of {result.method!r} has no {name}; use another method.")
    return value
