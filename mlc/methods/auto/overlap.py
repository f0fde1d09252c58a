"""Layers that repeat one another's edges, as the waves of a survey do, are fewer sources."""

from collections.abc import Callable

import numpy as np

from mlc.base.arrays import Array, reciprocal
from mlc.methods.auto.multilevel import Level
from mlc.methods.auto.stack import Stack

PROBED_EDGES = 100_000  # about; each layer is judged on its share of them
SLIGHT = 0.03  # an overlap below this is not worth a search for its cause


def overlaps(stack: Stack, owners: Array, communities: Callable[[], Level]) -> Array:
    """How many times over the stack holds the edges of each of its layers, beyond chance.

    Layers with the same hubs and `communities` share some edges however independent they are, as
    many as a block model of their sum predicts. Layers with the same number in `owners` are parts
    of one, and share none.
    """
    if not np.ptp(owners):
        return np.ones(len(owners))
    edges = np.arange(0, len(stack.neighbours), 1 + len(stack.neighbours) // PROBED_EDGES)
    rows = np.searchsorted(stack.starts.astype(int), edges, side="right") - 1
    i, j, layer = stack.nodes[rows], stack.neighbours[edges], stack.layers[rows]
    others = stack.summed(np.ones(len(stack.neighbours), np.float32))[i, j] - 1
    d = np.diff(stack.node_starts).astype(float)
    volumes = np.bincount(owners[stack.layers], stack.degrees.data)
    shares = 1 - volumes[owners] / d.sum()
    room = len(volumes) - 1  # each other layer holds a pair once at most

    def beyond(rates: Array | float) -> Array:
        chance = np.minimum(d[i] * d[j] / d.sum() * rates * shares[layer], room)
        sums = [np.bincount(layer, x, len(owners)) for x in (others - chance, 1 - chance / room)]
        return 1 + np.clip(sums[0] * reciprocal(sums[1]), 0, room)

    if (repeats := beyond(1.0)).max() < 1 + SLIGHT:
        return repeats
    level = communities()
    labels, (inside, _, between) = level.labels, level.rates()
    return beyond(np.where(labels[i] == labels[j], inside[labels[i]], between))
