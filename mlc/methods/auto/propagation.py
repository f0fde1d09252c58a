"""Confidence by belief propagation, in which no node hears the echo of its own label."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import Array, Sparse
from mlc.base.progress import progress_bar
from mlc.methods.auto.blockmodel import Fit
from mlc.methods.auto.layer_model import fit_rates
from mlc.methods.auto.partitions import rows_of, sizes
from mlc.methods.auto.sources import Sources

MOST_MESSAGES = 20_000_000  # numbers, one for each cluster and end of an edge
MOST_WORK = 10 * MOST_MESSAGES  # such numbers, summed over the steps: a few seconds
MOST_STEPS = 60  # beliefs that have not settled by then seldom do
DAMPING = 0.25  # the share of the old message that is kept, against oscillation
MEMORY = 10  # steps, over which beliefs that do not settle are averaged
BALANCING_STEPS = 10
CONVERGED = 2e-4  # the mean change of a probability


class Beliefs(NamedTuple):
    """Each node's probabilities, and the nats gained in predicting each pair from all others."""

    posterior: Array
    held_out_gain: float


def propagate(sources: Sources, fit: Fit, give_up: float = -np.inf) -> Beliefs | None:
    """Pass messages along the observed layers, and refit their rates.

    The message from i to j holds i's probabilities as if the pair (i, j) were hidden, in all layers
    at once. So the two messages of a pair predict it without having seen it, which is
    leave-one-out cross-validation. The views speak as they do in refinement.

    It returns None if the messages are too many, if most pairs are linked, or once the held-out
    gain falls below `give_up`.

    A. Decelle, F. Krzakala, C. Moore, L. Zdeborová, Asymptotic analysis of the stochastic block
    model for modular networks and its algorithmic applications, 2011.
    """
    model, stack, phi = (
        sources.model,
        sources.stack,
        sources.model.layers.phi[: len(sources.layers)],
    )
    messages = len(stack.neighbours) * fit.k
    if messages > MOST_MESSAGES or sources.model.layers.variance.min() < 1 / 2:
        return None
    # One message arrives along each stored entry of `pairs`, at the node of its row.
    pairs = stack.fused(np.ones(len(phi)))
    keys, receivers = _keys(pairs), rows_of(pairs)
    reverse = np.argsort(pairs.indices, kind="stable")  # as the pairs are symmetric
    places = [np.searchsorted(keys, _keys(W)) for W in sources.layers]
    by_receiver = sp.csr_array((np.ones(pairs.nnz, np.float32), np.arange(pairs.nnz), pairs.indptr))

    own = model.probabilities(fit).clip(0, 1)[:, None].astype(np.float32)
    Q = np.where(
        fit.labels[:, None] == np.arange(fit.k), own, (1 - own) / max(fit.k - 1, 1)
    ) + np.float32(1e-9)
    features = model.field(fit, slice(None))
    # The sizes of clusters that have no evidence are an accident, so those are taken to be equal.
    shares = sizes(fit.labels, fit.k) if fit.evidence > 0 else np.ones(fit.k)
    incoming, rates = Q[pairs.indices], np.ones((len(phi), fit.k, fit.k), np.float32)
    direction = (Q - Q[model.present].mean(axis=0)) * model.present[:, None]
    mean = Beliefs(Q, 0.0)
    for step in progress_bar(range(min(MOST_STEPS, MOST_WORK // messages)), "confidence"):
        E, masses, gain = np.zeros(rates.shape), np.zeros(rates.shape[:2], np.float32), 0.0
        arriving = [incoming.take(place, axis=0) for place in places]
        for s, (place, there) in enumerate(zip(places, arriving, strict=True)):
            here = incoming.take(reverse[place], axis=0)
            predicted = np.einsum("ij,ij->i", there @ rates[s], here)  # each edge's rate
            E[s] = rates[s] * (here.T @ (there / predicted[:, None]))  # as the messages see it
            masses[s] = mass = np.ones(len(place), np.float32) @ there / len(place)
            surplus = len(place) * (mass @ rates[s] @ mass - 1)
            gain += (np.log(predicted).sum(dtype=float) - surplus) / (2 * phi[s])
        E = (E + E.mT) / 2  # or rounding errors would grow
        within, squares = np.einsum("saa->sa", E), stack.degrees.power(2).T @ Q
        rates[:] = fit_rates(within, E.sum(axis=2), squares, phi, E).omega
        heard = np.zeros_like(incoming)
        for s, (place, there) in enumerate(zip(places, arriving, strict=True)):
            heard[place] += np.log(there @ rates[s]) / float(phi[s])
        expected = np.einsum("sab,sb->sa", rates, masses) / phi[:, None]
        field = features - stack.degrees @ expected.astype(np.float32)
        if step and gain < give_up:
            return None
        field += by_receiver @ heard + lean(direction, Q) * fit.k / 2
        field += _prior(field[model.present], shares)
        outgoing = softmax_rows(field.take(receivers, axis=0) - heard)
        incoming = DAMPING * incoming + (1 - DAMPING) * outgoing.take(reverse, axis=0)
        before, Q = Q, DAMPING * Q + (1 - DAMPING) * softmax_rows(field)
        if step and np.abs(Q - before).mean() < CONVERGED:
            return Beliefs(Q, float(gain))
        # Near the limit of detection the messages wander for ever, and their mean is what counts.
        weight = 1 / np.clip(step - MEMORY, 1, MEMORY)
        mean = Beliefs(
            weight * Q + (1 - weight) * mean.posterior,
            float(weight * gain + (1 - weight) * mean.held_out_gain),
        )
    return mean


def softmax_rows(field: Array) -> Array:
    """exp(field), scaled so that rows sum to 1; it overwrites the field."""
    field -= np.take_along_axis(field, field.argmax(axis=1)[:, None], axis=1)
    np.exp(np.maximum(field, -40, out=field), out=field)  # tinier numbers are slow in float32
    return field / (field @ np.ones((field.shape[1], 1), field.dtype))


def has_short_loops(W: Sparse) -> bool:
    """Whether two steps from a node reach about all others, so that messages are a rough guide.

    >>> has_short_loops(sp.csr_array(1 - np.eye(5))), has_short_loops(sp.csr_array(np.eye(9, k=1)))
    (True, False)
    """
    edges = np.diff(W.indptr).astype(float)
    return bool((edges @ edges / edges.sum()) ** 2 > np.count_nonzero(edges))


def lean(direction: Array, Q: Array) -> Array:
    """A faint field in a direction of the beliefs Q, which corrects for the graph's finite size.

    Let m be how far the beliefs go that way, with the posterior exp(−F(m)). Messages settle where
    F′(m) = 0, and near the limit of detection that is at m = 0, or nowhere. But m varies, and
    integrating by parts shows that m F′(m) has the mean 1. The field 1 / m makes them settle there
    instead. It is one nat shared by all nodes, so clear clusters do not feel it. K clusters have up
    to K − 1 such directions, and `propagate` allows for K / 2.

    >>> Q = np.array([[0.9, 0.1], [0.1, 0.9]] * 50)
    >>> round(float(np.vdot(lean(Q - 0.5, Q), Q)), 6)
    1.0
    """
    return direction / max(np.vdot(direction, Q), 1)


def _prior(field: Array, shares: Array) -> Array:
    """The log-prior under which the clusters' expected sizes are in these proportions.

    Left to drift, the sizes would let one cluster swallow the others, and seem sure of it.
    """
    P, prior = softmax_rows(field), np.ones(len(shares), np.float32)
    for _ in range(BALANCING_STEPS):
        prior = (shares / (P.T @ (1 / (P @ prior)))).astype(np.float32)
        prior /= prior.max()
    return np.log(prior + 1e-30)


def _keys(W: Sparse) -> Array:
    """One number for each stored pair (i, j), which rises in the order of storage."""
    return rows_of(W).astype(np.int64) * W.shape[0] + W.indices
