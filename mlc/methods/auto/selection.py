"""Model selection: by the evidence where the block model fits, and else with modularity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlc.base.arrays import Array
from mlc.methods.auto import constants
from mlc.methods.auto.blockmodel import BlockModel, Fit
from mlc.methods.auto.partitions import MANY


class Candidate(NamedTuple):
    """A refined proposal, with its modularity on the fused graph."""

    name: str
    fit: Fit
    modularity: float


class Choice(NamedTuple):
    """The `best` candidate, and the `scores` of all under the `criterion`; −∞ rules one out."""

    best: Candidate
    criterion: str
    scores: Array


def significant_gain() -> float:
    """The nats above which a gain is beyond chance: a gain g varies by √(2g) between samples."""
    return 2 * constants.BY_CHANCE**2


def fits(model: BlockModel, fit: Fit, *, flat: bool = False) -> bool:
    """Whether the model describes the data: judged on the layers, if they give most of the gain.

    To be `flat`, the clusters must also have no order among themselves, as nested ones or the
    pieces of a continuum do. Many clusters are modelled as flat, and are judged on that alone.
    """
    gaining = model.independent & (fit.gains > 0)
    layers = gaining & model.links
    led_by_layers = 2 * fit.gains[layers].sum() > fit.gains[gaining].sum()
    judged = layers if led_by_layers else gaining

    def tolerable(misfits: Array) -> bool:
        return bool(misfits[judged].sum() <= (1 + constants.TOLERANCE) * judged.sum())

    if led_by_layers and fit.k > MANY:
        return tolerable(fit.patchiness)
    return tolerable(fit.dispersions) and (not flat or tolerable(fit.patchiness))


def weighted_modularity(model: BlockModel, candidate: Candidate) -> float:
    """Modularity × √(Σₛ gainₛ / (gainₛ + 4 cost)), summed over the sources.

    A model that misfits overstates each gain by an unknown factor, so gain less cost means little.
    Their ratio still ranks partitions, and is bounded here so that no one source can decide alone.
    Modularity adds the demand that clusters be set apart from one another.
    """
    gains = (candidate.fit.gains * model.shares) @ model.owners
    support = gains / (gains + constants.HALF_SUPPORT * max(candidate.fit.cost, 1))
    return candidate.modularity * float(np.sqrt(support.sum()))


def choose(model: BlockModel, candidates: Sequence[Candidate], k_given: bool) -> Choice:
    """The candidate with the most evidence, if the model fits it.

    Real data never fits, and then every further split adds evidence. The choice is then by
    `weighted_modularity`, among the supported partitions that are no finer than that one. Either
    way, clusters that link to others, like the two sides of a two-mode graph, are chosen only if
    no communities are supported.
    """
    evidence = np.array([c.fit.evidence for c in candidates])
    communities = np.array([_as_communities(model, c.fit) > 0 for c in candidates])
    if communities.any():
        between = np.array([_as_communities(model, c.fit) < c.fit.evidence for c in candidates])
        evidence[between & ~communities] = -np.inf
    peak = candidates[int(evidence.argmax())]
    scores = np.array([weighted_modularity(model, c) for c in candidates])
    if not k_given:
        scores[(evidence <= 0) | [c.fit.k > peak.fit.k for c in candidates]] = -np.inf
    # Modularity cuts up any graph of neighbours, even where the views stop splitting far sooner.
    pieces = max(candidates, key=lambda c: c.modularity).fit.k
    stops = not (model.links & model.independent).any() and 2 * peak.fit.k <= pieces
    if stops or fits(model, peak.fit, flat=not k_given) or min(peak.modularity, scores.max()) <= 0:
        return Choice(peak, "evidence", evidence)
    return Choice(candidates[int(scores.argmax())], "modularity", scores)


def _as_communities(model: BlockModel, fit: Fit) -> float:
    """The evidence without the layers that have fewer links within clusters than chance gives."""
    return float(fit.evidence - fit.gains[model.independent & (fit.couplings < 0)].sum())
