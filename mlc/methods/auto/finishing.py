"""The last step: from the chosen candidate to a label and a confidence for every node."""

from typing import NamedTuple

import numpy as np

from mlc.base.arrays import Array
from mlc.methods.auto import constants
from mlc.methods.auto.confidence import steadiness
from mlc.methods.auto.multilevel import level_at
from mlc.methods.auto.partitions import sizes
from mlc.methods.auto.propagation import Beliefs, has_short_loops, propagate
from mlc.methods.auto.search import Search
from mlc.methods.auto.selection import Choice, fits
from mlc.methods.auto.view_models import Measurements

SURE = 0.95  # the mean confidence above which a node's echo is not worth removing


class Outcome(NamedTuple):
    """The choice, its labels and their confidence, and whether the data supports any clusters."""

    choice: Choice
    labels: Array
    confidence: Array
    supported: bool


def finish(search: Search) -> Outcome:
    """Choose, find how sure each node is, and give those that the search left out a place.

    Confidence is the model's probability, and less where the choice rested on more than that.
    """
    sources, choice, beliefs, supported = search.sources, search.choice(), None, search.supported
    if not sources.observed:
        choice = choice if search.k else _across_valleys(search, choice)
        # Curves have no evidence as clouds, but the valleys between them show all the same.
        supported = supported or (
            search.joined(level_at(sources.levels, 1).labels).max() + 1 == choice.best.fit.k
        )
    elif not supported and search.k != 1:
        choice, beliefs, supported = _faint(search, choice)
    fit, treelike = choice.best.fit, not has_short_loops(sources.graph)
    labels, confidence = fit.labels, sources.model.probabilities(fit)
    in_doubt = search.steps and confidence[labels >= 0].mean() < SURE
    if choice.criterion == "evidence" and in_doubt and treelike and fits(sources, choice.best):
        beliefs = propagate(sources, fit)
    if beliefs:
        believed = np.where(labels >= 0, beliefs.posterior.argmax(axis=1), -1)
        if treelike and sizes(believed, fit.k).all():  # among short loops, refinement does better
            labels = believed
        confidence = beliefs.posterior[np.arange(len(labels)), labels]
    elif choice.odds.any() and fit.k > 1:
        confidence *= steadiness(sources, search.candidates, choice)
    return Outcome(choice, *everyone(search, labels, confidence), supported)


def _across_valleys(search: Search, choice: Choice) -> Choice:
    """If the choice cuts through a cloud or a curve, one of a new candidate that does not.

    Modularity may then also have missed small groups, which the peak of the evidence has. Curves
    may have no evidence at all; they must then be all but unlinked.
    """
    X, best = search.sources.features.coordinates, choice.best
    if not search.supported:
        best = max(search.candidates, key=lambda c: c.modularity)
    if (labels := search.joined(best.fit.labels)).max() + 1 == best.fit.k:
        return choice
    if not labels.max():  # groups that overlap leave no valley, yet they are no single bell either
        gain = Measurements(X, np.ones(len(X), bool)).evaluate(best.fit.labels, best.fit.k)[0]
        if gain > best.fit.cost:
            return choice
    name = "clusters joined where no valley parts them"
    best, fine = search.look(name, labels), search.look(name, search.joined(search.peak.fit.labels))
    if fine.fit.evidence > best.fit.evidence and fine.assortativity >= best.assortativity:
        best = fine
    if not search.supported and best.assortativity < 1 - constants.NEGLIGIBLE:
        return choice
    search.candidates.append(best)
    finer = np.array([c.fit.k > best.fit.k for c in search.candidates])
    scores = np.where(finer, -np.inf, np.append(choice.scores, choice.scores.max()))
    return Choice(best, "valleys", scores, np.append(choice.odds, 1) * ~finer)


def _faint(search: Search, choice: Choice) -> tuple[Choice, Beliefs | None, bool]:
    """Clusters too faint to pay for naming each node may still predict held-out edges.

    The evidence is then no guide, for it prefers whatever is nearest to one cluster. Each contender
    has a bar, which rises with the K − 1 directions in which it could be lucky, and of those that
    clear it the best is chosen. With K there is an answer even if the edges say nothing: the best
    for the views or, without views, the best communities.
    """
    significant = 2 * constants.BY_CHANCE**2  # a gain g varies by √(2g) between samples
    contenders = [(c, significant * max(c.fit.k - 1, 1)) for c in search.faint]
    if search.k is not None:
        ranked = sorted((c for c in search.candidates if c.refined), key=lambda c: c.modularity)
        gainful = max(search.candidates, key=lambda c: c.fit.evidence + c.fit.cost)
        fallback, views = ranked[-1], ~search.model.links
        contenders = [(c, significant * (search.k - 1)) for c in (gainful, ranked[0])]
        if views.any():
            contenders.append((fallback, significant))
            fallback = max(search.candidates, key=lambda c: c.fit.gains[views].sum())
        contenders += [(c, -np.inf) for c in (fallback, *search.faint[: not views.any()])]
        choice = choice._replace(best=fallback, criterion="gain", odds=0 * choice.odds)
    tested = [(propagate(search.sources, c.fit, bar), c) for c, bar in contenders if search.steps]
    if not (passed := [(beliefs, c) for beliefs, c in tested if beliefs]):
        return choice, None, False
    beliefs, best = max(passed, key=lambda pair: pair[0].held_out_gain)
    choice = choice._replace(best=best, criterion="held-out edges")
    return choice, beliefs, beliefs.held_out_gain > significant


def everyone(search: Search, labels: Array, confidence: Array | float = 1.0) -> tuple[Array, Array]:
    """Labels and confidence for all nodes, with their copies.

    Nodes that no source knows join the largest cluster. But with no K and no neighbours in the
    features, no cluster spans two components, if that many clusters are allowed.
    """
    sources, shares = search.sources, sizes(labels) / sizes(labels).sum()
    guessed = labels < 0
    labels = np.where(guessed, shares.argmax(), labels)
    if search.k is None and sources.features.graph is None and sources.n_components > 1:
        linked = np.bincount(sources.components)[sources.components] > 1
        parts = np.where(linked, sources.components, np.bincount(sources.components).argmax())
        apart = np.unique(parts * len(shares) + labels * ~sources.stray, return_inverse=True)[1]
        if apart.max() < search.cap:
            is_component = sizes(apart)[apart] == sizes(parts)[parts]
            labels, confidence = apart, np.where(is_component, 1, confidence)
            guessed &= ~linked
    confidence = np.where(guessed, shares.max(), confidence).astype(float).clip(0, 1)
    return labels[sources.features.original], confidence[sources.features.original]
