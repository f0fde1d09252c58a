"""Plots of the layers."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import scipy.sparse as sp
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mlc.base.arrays import Array
from mlc.base.errors import InputError, check_choice
from mlc.contract import Data
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian, mean_graph
from mlc.plot.style import axes, colours, labels_of, literal, sample
from mlc.types import Multilayer, Star

MAX_EDGES = 2000
MAX_PANELS = 12
MAX_PIXELS = 200
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def layers(data: Data, result: Any = None, *, positions: Any = None, ax: Any = None) -> Array:
    """The layers side by side, with each node in one place and coloured by its cluster.

    `result` is a `Clustering` or labels. Without N × 2 `positions`, each cluster fills a disc, or
    with no result the layout is spectral. `ax` holds one axes a layer; without it the first 12
    layers are drawn. A layer's title says so when its edges are a sample.

    >>> from mlc.datasets import planted
    >>> data = planted(60, 3)
    >>> len(layers(data, data.labels))
    3
    """
    graph = _graph(data)
    n = graph.n_nodes
    labels = np.zeros(n, int) if result is None else labels_of(result, n, graph.nodes)
    if positions is None:
        positions = _spectral_layout(graph) if result is None else _discs(labels)
    xy = np.asarray(positions, dtype=float)
    if xy.shape != (n, 2):
        raise InputError(f"positions has shape {xy.shape}; pass {(n, 2)}, one row a node.")
    panels = _panels(graph.n_layers) if ax is None else np.ravel(ax)
    if ax is not None and len(panels) < graph.n_layers:
        raise InputError(
            f"ax has {len(panels)} axes; pass one for each of {graph.n_layers} layers."
        )
    rgb, shown = colours(labels), sample(n)
    for s, (panel, name, W) in enumerate(
        zip(panels, graph.layer_names, graph.layers, strict=False)
    ):
        upper = sp.triu(W)
        drawn = sample(upper.nnz, MAX_EDGES)
        segments = np.stack([xy[upper.row[drawn]], xy[upper.col[drawn]]], axis=1)
        alpha = min(0.6, 6 / np.sqrt(len(drawn) + 1))
        panel.add_collection(LineCollection(list(segments), colors="0.4", lw=0.5, alpha=alpha))
        nodes = shown[graph.present[shown, s]]
        size = np.clip(2000 / len(shown), 0.5, 30)
        panel.scatter(*xy[nodes].T, size, rgb[nodes], lw=0, zorder=2, rasterized=n > 1000)
        part = f"\n{len(drawn):,} of {upper.nnz:,} edges" if len(drawn) < upper.nnz else ""
        panel.update_datalim([xy.min(axis=0), xy.max(axis=0)])
        panel.set(title=literal(name) + part, aspect="equal")
        panel.autoscale_view()
        panel.set_axis_off()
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
    graph = _graph(data)
    n, names = graph.n_nodes, graph.layer_names
    check_choice("layer", layer, [None, *names, *range(len(names))])
    s = names.index(layer) if isinstance(layer, str) else layer
    W = mean_graph(graph.layers) if s is None else graph.layers[s]
    labels = np.zeros(n, int) if result is None else labels_of(result, n, graph.nodes)
    pixels = min(n, MAX_PIXELS)
    pixel = np.argsort(np.argsort(labels, kind="stable")) * pixels // n
    mean = sp.csr_array((1 / np.bincount(pixel)[pixel], (pixel, np.arange(n))))
    image = (mean @ W @ mean.T).toarray()
    top = np.quantile(image[image > 0], 0.95) if image.any() else 1
    ax = axes(ax, 4.2, 3.4)
    shown = ax.imshow(image, "Greys", vmin=0, vmax=top, extent=(0, n, n, 0), interpolation="none")
    ax.figure.colorbar(shown, ax=ax, label="weight", shrink=0.8, extend="max")
    borders = np.cumsum(np.unique(labels, return_counts=True)[1])[:-1]
    if len(borders) < 50:
        ax.hlines(borders, 0, n, "C0", lw=0.6)
        ax.vlines(borders, 0, n, "C0", lw=0.6)
    ax.locator_params(nbins=4 if n < 10_000 else 2, integer=True)
    axis = "node" if result is None else "node, sorted by cluster"
    ax.set(xlabel=axis, ylabel=axis, title="mean of the layers" if s is None else literal(names[s]))
    return ax


def _graph(data: Data) -> Multilayer:
    if not isinstance(data, Multilayer | Star):
        raise InputError(f"data is a {type(data).__name__}; pass a Multilayer or a Star first.")
    return data.to_multilayer() if isinstance(data, Star) else data


def _panels(n_layers: int) -> Array:
    count = min(n_layers, MAX_PANELS)
    rows = -(-count // 4)
    columns = -(-count // rows)
    figure = plt.figure(figsize=(2.7 * columns, 2.8 * rows), layout="constrained")
    if count < n_layers:
        figure.suptitle(f"the first {count} of {n_layers} layers")
    return np.array([figure.add_subplot(rows, columns, s + 1) for s in range(count)])


def _discs(labels: Array) -> Array:
    """Discs on a circle, each with an area in proportion to its cluster, filled as a sunflower."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    radii = np.sqrt(sizes)
    angles = 2 * np.pi * (np.cumsum(radii) - radii / 2) / radii.sum()
    ring = max(0.55 * radii.sum(), 1.3 * radii.max()) * (len(sizes) > 1)
    rank = np.argsort(np.argsort(codes, kind="stable")) - (np.cumsum(sizes) - sizes)[codes]
    z = ring * np.exp(1j * angles[codes]) + np.sqrt(rank + 0.5) * np.exp(1j * GOLDEN_ANGLE * rank)
    return np.column_stack([z.real, z.imag])


def _spectral_layout(graph: Multilayer) -> Array:
    """Two eigenvectors of the mean layer, as ranks so that no outlier squeezes the rest."""
    if graph.n_nodes < 4:
        return _discs(np.arange(graph.n_nodes))
    L = laplacian(mean_graph(graph.layers), "normalized")
    return lowest_eigenpairs(L, 3, tol=0.5)[1][:, 1:].argsort(axis=0).argsort(axis=0)
