"""From one shared partition to clusters that change, wherever the evidence is for that."""

import warnings
from functools import reduce
from operator import add

import numpy as np

from mlc.base.arrays import Array, Sparse
from mlc.base.errors import CollapseWarning
from mlc.methods.auto import auto, contracted, move_nodes, variance
from mlc.tracking.model import Chains
from mlc.tracking.naming import commonest, matched, renumber
from mlc.types import Multilayer

RESTLESS = 0.05  # chance of a move in a first pass: where nobody has moved, none would be learned
STRETCH = 50  # layers in one pass, so that a node is offered no more clusters as time goes on
MAX_PASSES = 20
SETTLED = 1e-3  # of the cost; a pass that adds less evidence is the last
CLEAR = 3.0  # nats, or odds of 20 to 1


def search(layers: list[Sparse], ordered: bool | None, seed: int) -> Chains:
    """Follow the clusters through layers in which each has an edge, as has each node in one."""
    # Contacts come in bursts, and a pair's hundredth says far less than its first: hence the root.
    # Divided by their variance, weights count as independent edges do.
    layers = [W / variance(W) for W in (W.power(1 / 4) for W in layers)]
    with warnings.catch_warnings(action="ignore", category=CollapseWarning):  # it is only a start
        overall = auto(Multilayer([reduce(add, layers)]), seed=seed)  # which also checks the seed
    length, rng = len(layers), np.random.default_rng(seed)
    # Chance leaves small components in a sparse graph, and those alone are no structure to follow.
    home = overall.labels * (overall.details["candidates"].query("chosen")["n_clusters"].item() > 1)
    _settle(chains := Chains(layers, home, ordered is not False))
    # From single layers up to the two halves, about three times as long in each round. A long
    # window can undo what short ones did, but a short one seldom pays for leaving a long one.
    for count in np.geomspace(length, 2, round(np.log(length) / np.log(3)) + (length > 2)):
        windows = np.array_split(np.arange(length), round(count))
        if sum(_try_window(chains, window[0], window[-1] + 1, rng) for window in windows):
            _settle(chains)
    _settle(chains)
    if ordered is None:  # keep the order only if it clearly shortens the description
        cost, chains.chained[:] = chains.fit(0, length).cost, False
        chains.chained[:-1] = chains.fit(0, length).cost - cost > CLEAR * length
        _settle(chains)
    return chains


def _settle(chains: Chains) -> None:
    """Number the clusters alike in all layers, find each node's home, and let single nodes move."""
    renumber(chains.labels)
    chains.rows[[0, -1]] = commonest(chains.labels, chains.degrees > 0)
    for first in range(0, len(chains.layers), STRETCH):
        _refine(chains, first, min(first + STRETCH, len(chains.layers)), RESTLESS)


def _refine(
    chains: Chains, first: int, end: int, restless: float, repeats: float = 1, bar: float = -np.inf
) -> float:
    """Alternate smoothing and fitting while the evidence rises, and fast enough to reach `bar`."""
    fit = chains.fit(first, end, restless)
    evidence = fit.gain / repeats - fit.cost
    for _ in range(MAX_PASSES):
        chains.smooth(first, end, fit)
        fit, last = chains.fit(first, end), evidence
        evidence = fit.gain / repeats - fit.cost
        if abs(evidence - last) <= max((bar - evidence) / 2, SETTLED * fit.cost):
            break
    return evidence


def _try_window(chains: Chains, first: int, end: int, rng: np.random.Generator) -> bool:
    """Try a window anew. What several layers paid for may then spread to the ones beside them."""
    if (better := _try_anew(chains, first, end, rng)) and end - first > 1:
        for side in (range(first - 1, -1, -1), range(end, len(chains.layers))):
            for t in side:
                if not _try_anew(chains, t, t + 1, rng):
                    break
    return better


def _try_anew(
    chains: Chains, first: int, end: int, rng: np.random.Generator, resolution: float = 1
) -> bool:
    """Cluster a window's layers on their own, and keep that if the evidence is clearly higher."""
    W, fit = reduce(add, chains.layers[first:end]), chains.fit(first, end)
    repeats = max(variance(W), 1)  # a pair that meets in every layer is evidence only once
    linked, better = np.diff(W.indptr) > 0, False
    present = np.unique(chains.labels[first], return_inverse=True)[1]
    # From small groups, to find new clusters; from the present ones, to find that some merged.
    for start in (move_nodes(W, np.arange(len(linked)), resolution, rng), present):
        found, around = _louvain(W, start, resolution, rng), chains.rows[[first, end + 1, 0]]
        if start is present and found.max() == present.max():
            break
        bar, kept = fit.gain / repeats - fit.cost + CLEAR, chains.labels[first:end].copy()
        chains.labels[first:end, linked] = matched(found[linked], around[:, linked])
        if _refine(chains, first, end, 0, repeats, bar) > bar:
            fit, better = chains.fit(first, end), True
        else:
            chains.labels[first:end] = kept
    # Modularity is the likelihood at the resolution V · price / coupling. Many clusters need more.
    volumes, coupling, price = fit.layers
    fitted = price @ volumes.sum(axis=1) ** 2 / (coupling @ volumes.sum(axis=1) or 1)
    return (fitted > 2 * resolution and _try_anew(chains, first, end, rng, fitted)) or better


def _louvain(W: Sparse, start: Array, resolution: float, rng: np.random.Generator) -> Array:
    """Move the clusters of `start` as wholes while modularity rises, and then single nodes."""
    groups = move_nodes(C := contracted(W, start), np.arange(start.max() + 1), resolution, rng)
    if groups.max() + 1 < len(groups):
        groups = _louvain(C, groups, resolution, rng)
    return move_nodes(W, groups[start], resolution, rng)
