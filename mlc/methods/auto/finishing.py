"""The last step: from the chosen candidate to a label and a confidence for every node."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlc.base.arrays import Array
from mlc.methods.auto.blockmodel import Fit
from mlc.methods.auto.continuum import rejoined
from mlc.methods.auto.partitions import sizes
from mlc.methods.auto.propagation import Beliefs, has_short_loops, propagate
from mlc.methods.auto.search import Search
from mlc.methods.auto.selection import Candidate, Choice, fits, significant_gain

SURE = 0.95  # the mean confidence above which a node's echo is not worth removing


class Outcome(NamedTuple):
    """The choice, its final fit, and whether the data supports any clusters at all."""

    choice: Choice
    fit: Fit
    supported: bool


def finish(search: Search, choice: Choice) -> Outcome:
    """Rejoin what is one continuum and, where the model fits, pass messages."""
    model, sources, fit = search.model, search.sources, choice.best.fit
    if search.k == 1:
        return Outcome(choice, fit, False)
    # Modularity may choose among cuts of a neighbour graph, but in faint layers it follows noise.
    if not search.supported and (sources.observed or choice.criterion == "evidence"):
        return _faint(search, choice)
    if not (search.k or sources.observed):
        joined = rejoined(sources.graph, sources.features.coordinates, fit.labels)
        fit = model.evaluate(joined) if joined.max() + 1 < fit.k else fit
    in_doubt = fit.posterior.max(axis=1).sum() < SURE * model.present.sum()
    echoes = in_doubt and not has_short_loops(sources.graph)
    if search.steps and echoes and fits(model, fit) and (beliefs := propagate(model, fit)):
        fit = _believed(fit, beliefs)
    return Outcome(choice, fit, search.supported)


def _faint(search: Search, choice: Choice) -> Outcome:
    """Clusters too faint to pay for naming each node may still predict held-out edges.

    The evidence is then no guide, for it prefers whatever is nearest to one cluster. Each contender
    has a bar, and of those that clear it the best is chosen.
    """
    significant = significant_gain()
    contenders = [(c, significant) for c in search.faint]
    if search.k is not None:
        gainful = max(search.candidates, key=lambda c: c.fit.evidence + c.fit.cost)
        contenders = _contenders(search, search.k, gainful)
        choice = choice._replace(best=gainful, criterion="gain")
    tested = [(propagate(search.model, c.fit, bar), c) for c, bar in contenders if search.steps]
    if not (passed := [(beliefs, c) for beliefs, c in tested if beliefs]):
        return Outcome(choice, choice.best.fit, False)
    beliefs, best = max(passed, key=lambda pair: pair[0].held_out_gain)
    choice = choice._replace(best=best, criterion="held-out edges")
    fit = _believed(best.fit, beliefs)
    if has_short_loops(search.sources.graph):  # there refinement places nodes better
        fit = replace(fit, labels=best.fit.labels)
    return Outcome(choice, fit, beliefs.held_out_gain > significant)


def _contenders(search: Search, k: int, gainful: Candidate) -> list[tuple[Candidate, float]]:
    """Candidates of k clusters, each with the held-out gain that it needs.

    One must be the answer if the edges say nothing: the best for the views or, without views, the
    best communities. Any other pattern of edges has k − 1 directions in which to be lucky.
    """
    *rest, communities = sorted(search.candidates, key=lambda c: c.modularity)
    others = [c for c in rest if c is gainful or (c is rest[0] and c.modularity < 0)]
    first = [(communities, -np.inf)]
    if (views := ~search.model.links).any():
        by_views = max(search.candidates, key=lambda c: c.fit.gains[views].sum())
        first = [(by_views, -np.inf), (communities, significant_gain())]
    once: dict[int, tuple[Candidate, float]] = {}  # one that is named twice keeps its lower bar
    for candidate, bar in [*first, *((c, significant_gain() * (k - 1)) for c in others)]:
        once.setdefault(id(candidate), (candidate, bar))
    return list(once.values())


def _believed(fit: Fit, beliefs: Beliefs) -> Fit:
    """The fit with those probabilities, and with their labels unless a cluster would be empty."""
    labels = np.where(fit.labels >= 0, beliefs.posterior.argmax(axis=1), -1)
    labels = labels if sizes(labels, fit.k).all() else fit.labels
    return replace(fit, labels=labels, posterior=beliefs.posterior)


def everyone(fit: Fit) -> tuple[Array, Array]:
    """Labels and confidence for all nodes; those that no source knows join the largest cluster."""
    shares, placed = sizes(fit.labels) / sizes(fit.labels).sum(), fit.labels >= 0
    labels = np.where(placed, fit.labels, shares.argmax())
    confidence = np.where(placed, fit.posterior[np.arange(len(labels)), labels], shares.max())
    return labels, confidence.astype(float).clip(0, 1)
