"""Where the nodes go in a drawing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian, mean_graph
from mlc.types import Multilayer
from mlc.types.ids import on_nodes

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def given(positions: Any, nodes: pd.Index) -> Array:
    """N × 2 from an array in the nodes' order, or by id from a dict or a DataFrame."""
    if isinstance(positions, Mapping):
        positions = [positions.get(node, (np.nan, np.nan)) for node in nodes]
    xy = np.asarray(on_nodes(positions, nodes, "positions"), dtype=float)
    if xy.shape != (len(nodes), 2) or np.isnan(xy).any():
        raise InputError(f"positions must give x and y for each of the {len(nodes)} nodes.")
    return xy


def discs(labels: Array) -> Array:
    """Discs on a circle, each with an area in proportion to its cluster, filled as a sunflower."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    radii = np.sqrt(sizes)
    angles = 2 * np.pi * (np.cumsum(radii) - radii / 2) / radii.sum()
    # Discs touch on a ring of 1/π of the sum of their radii, if they are many; leave room between.
    ring = max(0.48 * radii.sum(), 1.3 * radii.max()) * (len(sizes) > 1)
    rank = np.argsort(np.argsort(codes, kind="stable")) - (np.cumsum(sizes) - sizes)[codes]
    z = ring * np.exp(1j * angles[codes]) + np.sqrt(rank + 0.5) * np.exp(1j * GOLDEN_ANGLE * rank)
    return np.column_stack([z.real, z.imag])


def spectral(graph: Multilayer) -> Array:
    """Two eigenvectors of the mean layer, as ranks so that no outlier squeezes the rest."""
    if graph.n_nodes < 4:
        return discs(np.arange(graph.n_nodes))
    L = laplacian(mean_graph(graph.layers), "normalized")
    return lowest_eigenpairs(L, 3, tol=0.5)[1][:, 1:].argsort(axis=0).argsort(axis=0)
