"""Plots of what `mlc.describe` and `mlc.stability` found."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mlc.base.errors import InputError
from mlc.findings import Description, Stability
from mlc.findings.markers import feature_name
from mlc.plot.graphs import MAX_PIXELS, node_matrix
from mlc.plot.style import axes, check_result, heatmap, sample

MAX_MARKERS = 50


def consensus(stability: Stability, *, ax: Axes | None = None) -> Axes:
    """How often each pair of nodes shares a cluster in the reruns; past 200 nodes, a sample.

    Nodes are sorted by cluster, the steadiest first. A stable cluster is a solid block, and
    shading between two blocks means that reruns merge them, or swap their members. A pair that
    no rerun placed is grey.

    >>> import mlc
    >>> data = mlc.datasets.planted(60, 3, inside=[0.9])
    >>> found = mlc.stability(data, mlc.cluster(data, 3, "spectral"), n_runs=3)
    >>> consensus(found).images[0].get_array().shape
    (60, 60)
    """
    check_result(stability, Stability, "stability")
    nodes = stability.nodes.reset_index(drop=True)
    shown = nodes.iloc[sample(len(nodes), MAX_PIXELS)]
    shown = shown.sort_values(["cluster", "stability"], ascending=[True, False])
    ax = axes(ax, 4.2, 3.4)
    together = stability.consensus(shown.index).to_numpy()
    node_matrix(ax, together, shown["cluster"], "share of reruns together", cmap="Blues", vmax=1)
    ax.set_facecolor("0.6")  # it shows where no rerun placed both nodes
    if len(shown) < len(nodes):
        ax.set_title(f"{len(shown)} of {len(nodes):,} nodes")
    return ax


def agreement(description: Description, *, ax: Axes | None = None) -> Axes:
    """Which layers send each node's edges to the same clusters.

    >>> import mlc
    >>> data = mlc.datasets.planted(60, 3)
    >>> agreement(mlc.describe(data, data.labels)).images[0].get_array().shape
    (3, 3)
    """
    check_result(description, Description, "describe")
    table = description.agreement.rename_axis(columns="layer")
    side = np.clip(2 + 0.3 * len(table), 3, 6)
    ax = axes(ax, side + 0.9, side)
    return heatmap(ax, table, "agreement", "z.2f", cmap="RdBu", vmin=-1, vmax=1)


def markers(description: Description, *, ax: Axes | None = None) -> Axes:
    """A heat map of the marking features: each one's effect in every cluster.

    It has room for 50 features and 50 clusters: the largest clusters, and the best of each.

    >>> import mlc
    >>> data = mlc.Multilayer.from_views([np.repeat(np.eye(3), 20, axis=0)])
    >>> markers(mlc.describe(data, np.repeat([0, 1, 2], 20))).images[0].get_array().shape
    (3, 3)
    """
    check_result(description, Description, "describe")
    if description.features.empty:
        raise InputError("No feature marks a cluster; markers need features and two clusters.")
    shown = description.clusters["nodes"].nlargest(MAX_MARKERS).index.sort_values()
    best = description.features[description.features.index.isin(shown)]
    best = best.groupby("cluster").head(MAX_MARKERS // len(shown))
    rows = best.set_index(["view", "feature"]).index.unique()
    names = pd.Index([feature_name(*row) for row in rows])
    names = names.where(~names.duplicated(keep=False), rows.get_level_values(0) + ": " + names)
    table = description.effects.loc[rows, shown].set_axis(names.rename("feature"))
    ax = axes(ax, *marker_inches(description))
    top, label = np.nanmax(table.abs()), "difference from the rest (s.d.)"
    ax.tick_params(labelsize="small")
    return heatmap(ax, table, label, "z.1f", MAX_MARKERS, cmap="RdBu_r", vmin=-top, vmax=top)


def marker_inches(description: Description) -> tuple[float, float]:
    """The size at which every name in the heat map of markers can be read."""
    rows, columns = np.minimum(description.effects.shape, MAX_MARKERS)
    return 4 + 0.2 * columns, 2 + 0.15 * rows
