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
from mlc.methods.auto.selection import Candidate, Choice, fits
from mlc.methods.auto.valleys import joined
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
        pieces = level_at(sources.levels, 1).labels
        supported = supported or _joined(search, pieces).fit.k == choice.best.fit.k
    elif choice.best.is_apart:  # such as the trees of a forest, which are small but not faint
        supported = supported or bool(choice.best.fit.k <= sources.n_components)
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
    """If the choice cuts through a cloud or a curve, one of a candidate that does not.

    Curves have no evidence once joined; they must then be all but unlinked. A join that keeps only
    some evidence has set a few outlying points apart, and must close nearly all the cut's leaks.
    Else it has joined groups that overlap: they leave no valley, yet are no single bell either. Any
    finer cut of them would gain too, so it takes the best of those that leak about the least.
    """
    cut = choice.best if search.supported else max(search.candidates, key=lambda c: c.modularity)
    best = _joined(search, cut.fit.labels)
    costly = best.fit.evidence < constants.FAR_LESS * cut.fit.evidence > 0
    most_leak = constants.NEGLIGIBLE * (cut.leak if best.fit.evidence > 0 else 1)
    if costly and best.leak > most_leak and _pays_in_one_table(search, cut):
        paying = [
            c for c in search.candidates if c.fit.evidence > -constants.NEGLIGIBLE * c.fit.cost
        ]
        least_leak = min(c.leak for c in paying)
        best = max(paying, key=lambda c: (constants.FAR_LESS * c.leak <= least_leak, c.score))
        return choice._replace(best=best)
    if best.fit.k == cut.fit.k or not (search.supported or best.leak <= constants.NEGLIGIBLE):
        return choice
    search.candidates.append(best)
    finer = np.array([c.fit.k > best.fit.k for c in search.candidates])
    scores = np.where(finer, -np.inf, np.append(choice.scores, choice.scores.max()))
    return Choice(best, "valleys", scores, np.append(choice.odds, 1) * ~finer)


def _joined(search: Search, labels: Array) -> Candidate:
    """Those clusters, joined where no valley parts them.

    A cut through one cloud gains in each view of it, and in many dimensions it makes a slight
    valley of its own. So linked clusters must also pay with those views side by side.
    """
    name, features = "clusters joined where no valley parts them", search.sources.features
    whole = search.look(name, joined(search.sources.graph, features.coordinates, labels))
    doubted = len(features.clustered) > 1 and whole.leak > constants.NEGLIGIBLE
    if doubted and not _pays_in_one_table(search, whole):
        return search.look(name, np.zeros_like(labels))
    return whole


def _pays_in_one_table(search: Search, candidate: Candidate) -> bool:
    X, fit = search.sources.features.coordinates, candidate.fit
    return Measurements(X, np.ones(len(X), bool)).evaluate(fit.labels, fit.k)[0] > fit.cost


def _faint(search: Search, choice: Choice) -> tuple[Choice, Beliefs | None, bool]:
    """Clusters too faint to pay for naming each node may still predict held-out edges.

    The evidence is then no guide, for it prefers whatever is nearest to one cluster. Each contender
    has a bar, which rises with the K − 1 directions in which it could be lucky, and of those that
    clear it the best is chosen. With K there is an answer even if the edges say nothing: the best
    for the views or, without views, the best communities.
    """
    # A gain g varies by √(2g) between samples. And where the model is a little off, long loops
    # bring each pair back to its own messages, which gains up to about √N / 5 on noise.
    significant = max(2 * constants.BY_CHANCE**2, np.sqrt(search.sources.n) / constants.BY_CHANCE)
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
