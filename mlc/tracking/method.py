"""`track`: from data to `Tracks`."""

import numpy as np
import pandas as pd

from mlc.base.errors import InputError, check_choice, warn
from mlc.maths.modularity import modularity
from mlc.tracking.naming import commonest
from mlc.tracking.result import Tracks
from mlc.tracking.search import search
from mlc.types import Multilayer
from mlc.types.ids import sorted_order


def track(data: Multilayer, *, ordered: bool | None = None, seed: int = 0) -> Tracks:
    """Follow clusters from layer to layer: maximise Σₜ gainₜ − the cost of the nodes' moves.

    gainₜ is the log-likelihood that the clusters add in layer t, under a block model. Each node's
    clusters form a Markov chain, whose chances are learned for each step, and a move costs minus
    the logarithm of its chance. So the clusters change only where the edges pay for it.

    `ordered` says whether the layers are a sequence. By default they are if they have `times` or
    rising numbers for names, as a plain list has, or if each clearly says more about the next than
    the shared partition does.

    A node is absent, with the label −1, where `data.present` says so, in a layer without edges,
    and everywhere if it has no edge at all. Only the layers are used, and no features.

    >>> pairs = np.kron(np.eye(2), np.ones((8, 8)))
    >>> track(Multilayer([pairs, pairs, pairs]))
    Tracks(16 nodes, 3 layers)
    One partition, of 2 clusters, serves all layers: no node moves.
    """
    if not isinstance(data, Multilayer) or not data.linked.any():
        raise InputError(
            "Tracking needs layers with edges; wrap a list of graphs in mlc.Multilayer, or open a "
            "file of edges with mlc.read."
        )
    check_choice("ordered", ordered, [None, True, False])
    if unused := [name for name in data.view_names if name not in data.layer_names]:
        warn(f"Tracking follows the edges alone, so it does not use {unused[0]!r}.")
    numbered = pd.to_numeric(pd.Index(data.layer_names), errors="coerce").is_monotonic_increasing
    ordered = True if ordered is None and (numbered or data.times is not None) else ordered
    # Ties and random draws go by position, so the nodes are put in the order of their ids.
    nodes = (order := sorted_order(data.nodes))[data.linked[order]]
    layers = np.flatnonzero([W.nnz for W in data.layers])
    chains = search([data.layers[t][nodes][:, nodes] for t in layers], ordered, seed)

    labels, confidence = np.full(data.present.shape, -1), np.zeros(data.present.shape)
    cells, shared = np.ix_(nodes, layers), np.full(data.n_nodes, -1)
    present = data.present[cells] | (chains.degrees.T > 0)
    number = pd.Index(pd.unique(chains.labels[present.T])).get_indexer  # by first appearance
    labels[cells] = np.where(present, number(chains.labels.T.ravel()).reshape(present.shape), -1)
    confidence[cells] = chains.confidence.T * present
    shared[nodes] = number(commonest(chains.labels, chains.degrees > 0))
    fits = np.array([modularity(W, z) for W, z in zip(data.layers, labels.T, strict=True)])
    return Tracks(
        labels, confidence, shared, fits, bool(chains.chained[0]), data.nodes, data.layer_names
    )
