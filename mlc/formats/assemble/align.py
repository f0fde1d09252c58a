"""A `Network` aligned by node id: the one place where the rules for edges are applied."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse, as_csr, as_matrix, dense, selection
from mlc.base.errors import InputError
from mlc.base.graphs import default_neighbours
from mlc.base.views import is_counts
from mlc.formats.assemble.columns import attribute
from mlc.formats.assemble.ids import Numbering, match_positions, warn_of_odd_ids
from mlc.formats.assemble.network import Edges, Network, Rows
from mlc.formats.opening import MAX_LAYERS, check_size
from mlc.formats.options import Options
from mlc.types import Multilayer, Star
from mlc.types.features import View, matrix_view, table_view

MAX_NODES_TIMES_LAYERS = 500_000_000
REPEATS = "repeats of an edge, added to its weight"


def align(network: Network, options: Options) -> Multilayer | Star | None:
    """The union of all nodes, each absent from the layers and views that do not list it.

    A trial ends, with nothing, before the search for neighbours.
    """
    if not any(len(part.ids) for part in (network.layers | network.views).values()):
        raise InputError("The input is empty, or has no layer and no view; pass edges or features.")
    match_positions(network)
    if options.take("star", True):
        return _star(network, options)
    number = Numbering(network.id_lists, options.take("ignore_case"))
    count, applied = len(network.layers) + len(network.views), Counter[str]()
    check_size("The network", count, MAX_LAYERS, "layers")
    check_size("The network", len(number.nodes) * count, MAX_NODES_TIMES_LAYERS, "nodes × layers")
    placed = {name: _layer(layer, number, applied) for name, layer in network.layers.items()}
    known = _of_nodes(network, number, applied)
    views, features = (
        {name: _view(name, rows, number, known["labels"]) for name, rows in group.items()}
        for group in (network.views, network.features)
    )
    if options.trial:
        return None
    if views:
        near = Multilayer.from_views(views, options.take("n_neighbors"), nodes=number.nodes)
        placed |= zip(views, zip(near.layers, near.present.T, strict=True), strict=True)
        k = options.n_neighbors or default_neighbours(len(number.nodes))
        known["notes"].append(f"each view links a node to its {k} nearest neighbours")
    layers = {name: W for name, (W, _) in placed.items()}
    present = np.column_stack([members for _, members in placed.values()])
    data = Multilayer(layers, (views | features) or None, present=present, **known)
    data.times = _times(network, options)
    return data


def _times(network: Network, options: Options) -> pd.Index | None:
    """Each layer's start, if they are windows of time."""
    starts = [layer.time for layer in network.layers.values() if layer.time is not None]
    if starts and (network.views or len({id(part.ids) for part in network.layers.values()}) > 1):
        raise InputError(
            {"time": options.time},
            " cuts one table of edges into layers; join the sources into one.",
        )
    return pd.Index(starts) if starts else None


def _layer(edges: Edges, number: Numbering, applied: Counter[str]) -> tuple[Sparse, Array]:
    """The weights, and the mask of the nodes that the layer knows of."""
    n, rows = len(number.nodes), number(edges.ids)
    i, j, known = rows[edges.i], rows[edges.j], np.zeros(n, dtype=bool)
    known[i] = known[j] = known[rows[edges.members]] = True
    real = (edges.weights > 0) & (i != j)
    W = as_csr(sp.coo_array((edges.weights[real].astype(float), (i[real], j[real])), (n, n)))
    both = W.maximum(W.T)
    applied.update(
        {
            "rows of weight 0, which are no edges": (edges.weights == 0).sum(),
            "self-loops dropped": ((edges.weights > 0) & (i == j)).sum(),
            REPEATS: real.sum() - W.nnz,
            "pairs listed in both directions, which keep the larger weight": W.nnz - both.nnz // 2,
        }
    )
    return both, known


def _view(name: str, view: Rows, number: Numbering, labels: pd.Series | None) -> View:
    """The view with a row for every node; those that it lacks are marked as absent."""
    what, n = f"view {name!r}", len(number.nodes)
    rows = number(view.ids, what)
    if isinstance(view.values, pd.DataFrame):
        table = view.values.set_axis(rows).reindex(range(n))
        return table_view(table, view.values.attrs.get("origin", what), labels)
    X = as_matrix(view.values, what)
    if sp.issparse(X) and (len(rows) == n or is_counts(X)):
        full = as_csr(selection(rows, n).T @ X)
    else:
        full = np.full((n, X.shape[1]), np.nan)
        full[rows] = dense(X)
    return replace(matrix_view(full, what), names=view.names)


def _of_nodes(network: Network, number: Numbering, applied: Counter[str]) -> dict[str, Any]:
    """The ids, labels, attributes and notes, as keywords of `Multilayer` and `Star`."""
    everyone, labels = pd.RangeIndex(len(number.nodes)), None
    if (classes := network.labels) is not None:
        rows, name = number(classes.ids, "The table of labels"), (classes.names or [None])[0]
        labels = pd.Series(classes.values, rows, name=name).reindex(everyone).set_axis(number.nodes)
    columns: dict[str, pd.Series] = {}
    for nodes in network.attributes:
        for c in sorted(set(nodes.columns) - set(nodes.measurements)):
            values = attribute(nodes.table, c).set_axis(number(nodes.ids))
            values, name = values[~values.index.duplicated()], nodes.table.names[c]
            columns[name] = columns[name].combine_first(values) if name in columns else values
    notes = [*network.notes, *(note for nodes in network.attributes for note in nodes.table.notes)]
    notes += ["edges are read as undirected"] * ("self-loops dropped" in applied)
    notes += [f"{rule}: {count}" for rule, count in applied.items() if count]
    return {
        "nodes": number.nodes,
        "labels": labels,
        "attributes": pd.DataFrame(columns, everyone).set_axis(number.nodes),
        "notes": list(dict.fromkeys(notes + warn_of_odd_ids(number.keys))),
    }


def _star(network: Network, options: Options) -> Star:
    """Sources are the centre nodes, and each layer's targets are nodes of a type of their own."""
    parts, applied = {}, Counter[str]()
    for name, edges in network.layers.items():
        (i, centres), (j, others) = pd.factorize(edges.i), pd.factorize(edges.j)
        kind = Numbering([targets := edges.ids[others]], options.ignore_case)
        shape = len(centres), len(kind.nodes)
        X = sp.csr_array((edges.weights.astype(float), (i, kind(targets)[j])), shape)
        parts[name] = Rows(edges.ids[centres], X, kind.nodes.tolist())
        applied[REPEATS] += len(i) - X.nnz
    for name, rows in (network.views | network.features).items():
        if isinstance(rows.values, pd.DataFrame):
            view = table_view(rows.values, f"relation {name!r}")
            rows = Rows(rows.ids, view.values, view.names)
            network.notes += view.notes
        X = as_csr(as_matrix(rows.values, name))
        parts[name] = replace(rows, values=X.sign() if options.take("weight", False) else X)
    network = replace(network, layers={}, views=parts, features={})
    number = Numbering(network.id_lists, options.take("ignore_case"))
    relations = {
        name: selection(number(rows.ids), len(number.nodes)).T @ rows.values
        for name, rows in parts.items()
    }
    kinds = {k: r.names for k, r in parts.items() if r.names and len(set(r.names)) == len(r.names)}
    return Star(relations, attribute_nodes=kinds, **_of_nodes(network, number, applied))
