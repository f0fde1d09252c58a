"""Plots of the layers."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.sparse as sp
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mlc.base.arrays import Array, Sparse
from mlc.base.errors import InputError, check_choice
from mlc.contract import Data
from mlc.findings.partition import as_graph, clusters_of
from mlc.maths.laplacians import mean_graph
from mlc.plot import layouts
from mlc.plot.style import (
    MAX_COLOURS,
    MAX_KEYS,
    MAX_VECTOR_POINTS,
    add_key,
    axes,
    colours,
    fonts,
    literals,
    sample,
)
from mlc.types import Multilayer

MAX_EDGES = 2000
MAX_PANELS = 12
MAX_PIXELS = 200
MAX_NAMED_NODES = 80
MAX_NUMBERED_DISCS = 60


def layers(
    data: Data,
    result: Any = None,
    *,
    positions: Any = None,
    names: bool | None = None,
    key: bool | Mapping[int, str] = True,
    ax: Any = None,
) -> Array:
    """The layers side by side, with each node in one place and coloured by its cluster.

    `result` is a `Clustering` or labels. `positions` is N × 2, or a dict by node id as networkx's
    layouts give; without it each cluster fills a disc, numbered if they are more than ten, or with
    no result the layout is spectral.
    `names` writes the nodes' ids, by default if they have some and are at most 80. `key` says
    which colour is which cluster; a dict gives clusters your own names. `ax` holds one axes a
    layer; without it the first 12 layers are drawn. A title says so when its edges are a sample.

    >>> from mlc.datasets import planted
    >>> data = planted(60, 3)
    >>> len(layers(data, data.labels))
    3
    """
    graph = as_graph(data)
    n, labels = graph.n_nodes, _labels(graph, result)
    if positions is None:
        xy = layouts.spectral(graph) if result is None else layouts.discs(labels)
    else:
        xy = layouts.given(positions, graph.nodes)
    if names is None:
        names = n <= MAX_NAMED_NODES and graph.nodes.tolist() != list(range(n))
    panels = _panels(graph.n_layers, roomy=names) if ax is None else np.ravel(ax)
    if ax is not None and len(panels) < graph.n_layers:
        raise InputError(
            f"ax has {len(panels)} axes; pass one for each of {graph.n_layers} layers."
        )
    rgb, shown = colours(labels), sample(n)
    size, raster = np.clip(2000 / len(shown), 0.5, 30), n > MAX_VECTOR_POINTS
    titles, ids = literals(graph.layer_names), np.array(literals(graph.nodes if names else [], 12))
    for s, panel in enumerate(panels[: graph.n_layers]):
        panel.update_datalim(xy)  # the same frame, whichever nodes the layer has
        remark = _draw_edges(panel, graph.layers[s], xy)
        nodes = shown[graph.present[shown, s]]
        panel.scatter(*xy[nodes].T, size, rgb[nodes], lw=0, zorder=2, rasterized=raster)
        if names:
            _write_names(panel, ids[nodes], xy[nodes], n)
        if positions is None and len(set(labels) - {-1}) > MAX_COLOURS:
            _number_discs(panel, labels, xy)
        panel.set_title(titles[s] + remark, family=fonts())
        panel.set_aspect("equal")
        panel.set_axis_off()
    if key and result is not None:
        add_key(panel, labels, key if isinstance(key, Mapping) else {})
    return panels


def adjacency(
    data: Data, result: Any = None, *, layer: str | int | None = None, ax: Axes | None = None
) -> Axes:
    """The weights of one `layer`, or the mean of all, with the nodes sorted by cluster.

    Past 200 nodes a pixel is the mean weight between two groups of nodes.

    >>> from mlc.datasets import planted
    >>> data = planted(60, 3)
    >>> adjacency(data, data.labels).images[0].get_array().shape
    (60, 60)
    """
    graph = as_graph(data)
    n, names = graph.n_nodes, graph.layer_names
    check_choice("layer", layer, [None, *names, *range(len(names))])
    s = names.index(layer) if isinstance(layer, str) else layer
    W = mean_graph(graph.layers) if s is None else graph.layers[s]
    labels = _labels(graph, result)
    pixels = min(n, MAX_PIXELS)
    pixel = np.argsort(np.argsort(labels, kind="stable")) * pixels // n
    mean = sp.csr_array((1 / np.bincount(pixel)[pixel], (pixel, np.arange(n))))
    image = (mean @ W @ mean.T).toarray()
    top = np.quantile(image[image > 0], 0.95) if image.any() else 1
    ax = axes(ax, 4.2, 3.4)
    node_matrix(ax, image, labels, "weight", "max", cmap="Greys", vmax=top)
    ax.set_title("mean of the layers" if s is None else literals(names)[s], family=fonts())
    return ax


def node_matrix(
    ax: Axes, image: Array, labels: Any, quantity: str, extend: str = "neither", **scale: Any
) -> None:
    """Show a matrix of nodes that are sorted by cluster, ruled off and numbered by cluster."""
    clusters, sizes = np.unique(labels, return_counts=True)
    ends, n = np.cumsum(sizes), len(labels)
    shown = ax.imshow(image, vmin=0, extent=(0, n, n, 0), interpolation="none", **scale)
    ax.figure.colorbar(shown, ax=ax, label=quantity, shrink=0.8, extend=extend)
    if 1 < len(clusters) <= MAX_KEYS:
        ax.hlines(ends[:-1], 0, n, "C1", lw=0.6)
        ax.vlines(ends[:-1], 0, n, "C1", lw=0.6)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(ends - sizes / 2, list(map(str, clusters)))
        label = "nodes of each cluster"
    else:
        ax.locator_params(nbins=4 if n < 10_000 else 2, integer=True)
        label = "node" if len(clusters) == 1 else "node, sorted by cluster"
    ax.set(xlabel=label, ylabel=label)


def _labels(graph: Multilayer, result: Any) -> Array:
    if result is None:
        return np.zeros(graph.n_nodes, int)
    return clusters_of(graph, result)["cluster"].to_numpy()


def _draw_edges(ax: Axes, W: Sparse, xy: Array) -> str:
    """Draw the edges, or a sample of them; return what the title should say of that."""
    upper = sp.triu(W)
    drawn = sample(upper.nnz, MAX_EDGES)
    segments = np.stack([xy[upper.row[drawn]], xy[upper.col[drawn]]], axis=1)
    alpha = min(0.5, 5 / np.sqrt(len(drawn) + 1))
    ax.add_collection(LineCollection(list(segments), colors="0.4", lw=0.5, alpha=alpha, zorder=1))
    return f"\n{len(drawn):,} of {upper.nnz:,} edges" if len(drawn) < upper.nnz else ""


def _write_names(ax: Axes, names: Array, xy: Array, n_nodes: int) -> None:
    size = np.clip(45 / np.sqrt(n_nodes), 6, 10)  # in points; fewer names can be larger
    style: dict[str, Any] = {"ha": "center", "va": "bottom", "size": size, "family": fonts()}
    for name, place in zip(names, xy, strict=True):
        ax.annotate(name, place, (0, 2), textcoords="offset points", **style)


def _number_discs(ax: Axes, labels: Array, xy: Array) -> None:
    """Write the largest clusters' numbers outside the ring of discs."""
    for k in pd.Series(labels).value_counts().index[:MAX_NUMBERED_DISCS]:
        outwards = (centre := xy[labels == k].mean(axis=0)) / np.hypot(*centre)
        rim = outwards * (xy[labels == k] @ outwards).max()
        style: dict[str, Any] = {"ha": "center", "va": "center", "annotation_clip": False}
        ax.annotate(str(k), rim, 9 * outwards, textcoords="offset points", size=7, **style)


def _panels(n_layers: int, *, roomy: bool) -> Array:
    count = min(n_layers, MAX_PANELS)
    inches, across = (3.9, 3) if roomy else (2.7, 4)
    rows = -(-count // across)
    columns = -(-count // rows)
    figure = plt.figure(figsize=(inches * columns + 0.6, inches * rows), layout="constrained")
    if count < n_layers:
        figure.suptitle(f"the first {count} of {n_layers} layers")
    return np.array([figure.add_subplot(rows, columns, s + 1) for s in range(count)])
