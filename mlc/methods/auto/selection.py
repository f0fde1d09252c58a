"""Model selection: by the evidence where the block model fits, and else with modularity."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtri, ndtr

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.methods.auto import constants
from mlc.methods.auto.blockmodel import Fit
from mlc.methods.auto.partitions import contracted, rows_of, sizes
from mlc.methods.auto.sources import Sources

ROUNDING = 1e-5  # of a share of the weight, in single precision


class Candidate(NamedTuple):
    """A partition, with the fused graph's weight between each two clusters as `blocks`.

    Its `leak` is the weight between clusters, over what chance would put there.
    """

    name: str
    fit: Fit
    blocks: Sparse
    modularity: float
    leak: float
    score: float
    refined: bool = False

    @classmethod
    def of(cls, name: str, fit: Fit, sources: Sources, k_given: bool) -> Self:
        """Its score is modularity × √(Σₛ gainₛ / (gainₛ + 8 cost)), summed over the sources.

        A model that misfits overstates each gain by an unknown factor, so gain less cost means
        little. Their ratio still ranks partitions, and is bounded so that no one source can decide
        alone. Modularity adds the demand that clusters be set apart. A view's neighbours gain from
        any cut, so they do not count. A view's second model favours more clusters, so it counts
        only with K. Nearly empty clusters are cheap, and would be a way around a given K. So the
        cost is then taken halfway, on a log scale, to that of equal clusters.
        """
        model, blocks = sources.model, contracted(sources.graph, fit.labels)
        shares = np.bincount(blocks.indices, blocks.data) / sources.volume
        chance = shares @ shares
        Q = float(blocks.diagonal().sum(dtype=float) / sources.volume - chance) * (fit.k > 1)
        gains = (fit.gains * (model.credit if k_given else model.independent)) @ model.owners
        cost = np.sqrt(fit.cost * len(fit.labels) * np.log(fit.k)) if k_given else fit.cost
        support = gains / (gains + constants.HALF_SUPPORT * max(cost, 1))
        leak = max(1 - Q / max(1 - chance, 1e-9), ROUNDING)
        return cls(name, fit, blocks, Q, leak, Q * np.sqrt(support.sum()))

    @property
    def is_apart(self) -> bool:
        """Whether the clusters are all but unlinked, and none is tiny beside the others."""
        counts = sizes(self.fit.labels)
        return bool(self.leak < constants.NEGLIGIBLE < counts.min() / counts.mean())


class Choice(NamedTuple):
    """The `best` candidate, and the `scores` of all under the `criterion`; −∞ rules one out.

    `odds` are those that each would win in its place, were the data a little different.
    """

    best: Candidate
    criterion: str
    scores: Array
    odds: Array


def fits(sources: Sources, candidate: Candidate, *, flat: bool = False) -> bool:
    """Whether the model describes the data: the layers give most of the gain, and vary as it says.

    To be `flat`, the clusters must also have no order among themselves, as nested ones or the
    pieces of a continuum do.
    """
    links, gains = sources.model.links, candidate.fit.gains * sources.model.independent
    return bool(
        2 * gains[links].sum() > gains.sum()
        and candidate.fit.dispersions[gains[links] > 0].mean() <= 1 + constants.TOLERANCE
        and (not flat or patchiness(candidate.blocks, sources.phi) <= 1 + constants.TOLERANCE)
    )


def patchiness(blocks: Sparse, phi: float) -> float:
    """Pearson's statistic for the weights between clusters, over its mean were they random.

    `phi` is the variance of a weight over its mean.
    """
    rows = rows_of(blocks)
    w = blocks.data.astype(float) * (rows != blocks.indices)
    leaving = np.bincount(rows, w, blocks.shape[0])
    if (k := np.count_nonzero(leaving)) < 4:  # any weights between three clusters fit
        return 1.0
    # Find the s for which sₐ s_b, summed over b ≠ a, is the weight that leaves a.
    s = leaving / np.sqrt(leaving.sum())
    for _ in range(10):
        s = np.sqrt(s * leaving * reciprocal(s.sum() - s))
    statistic = (w * w * reciprocal(s[rows] * s[blocks.indices])).sum() - w.sum()
    freedom = k * (k - 3) / 2
    by_chance = chdtri(freedom, ndtr(-constants.BY_CHANCE)) - freedom
    return float(max((statistic / (2 * phi) - by_chance) / freedom, 1))


def _outdone(candidates: Sequence[Candidate]) -> Array:
    """Those beside which another has as much evidence and leaks less: far less, or far cheaper.

    Modularity wants even sizes, so it would halve a large cluster sooner than keep a small one.
    Groups smaller than a list of neighbours must leak, so clear evidence beside none may leak more.
    """
    leak, cost, k, evidence = np.array(
        [(c.leak, c.fit.cost, c.fit.k, c.fit.evidence) for c in candidates]
    ).T[..., None]  # the others are in rows
    cheaper = cost < constants.FAR_LESS * cost.T
    tighter = (leak < constants.FAR_LESS * leak.T) & (k <= k.T)
    as_good = evidence > evidence.T - constants.NEAR_TIE * cheaper * abs(evidence.T)
    slack = np.where((evidence > cost) & (evidence.T < 0), constants.FAR_LESS, 1)
    return (as_good & (slack * leak <= leak.T) & (cheaper | tighter)).any(axis=0)


def _leaky(sources: Sources, candidates: Sequence[Candidate]) -> Array:
    """Those that leak several times more than one that `is_apart`.

    Evidence and modularity would both halve a long curve sooner than part it from a short one. But
    a column of few values parts the neighbours too, and then leaks say nothing.
    """
    leak, features = np.array([c.leak for c in candidates]), sources.features
    coarse = any(features.views[name].coarse for name in features.clustered)
    apart = [c.is_apart and not coarse for c in candidates]
    return leak > constants.LEAKY * leak.min(where=apart, initial=np.inf)


def choose(
    sources: Sources, candidates: Sequence[Candidate], k_given: bool, finer_evidence: float = 0
) -> Choice:
    """The candidate with the most evidence, if the model fits it.

    Real data never fits, and then every further split adds evidence. The choice is then by score,
    among the supported partitions that are no finer than that one; one that was not refined must
    win by more than a near tie. Without K, the evidence decides among scores too close for so few
    nodes to tell apart. Either way, clusters that link to others, like the two sides of a two-mode
    graph, are chosen only if no communities are supported.

    With K, the `_leaky` are never chosen. And if more than K groups have a far higher
    `finer_evidence`, each cluster must hold several. The evidence would then set the tightest one
    against the rest, so the score decides.
    """
    evidence, cost, k, Q, scores, refined = np.array(
        [
            (c.fit.evidence, c.fit.cost, c.fit.k, c.modularity, c.score, c.refined)
            for c in candidates
        ]
    ).T
    leaky = _leaky(sources, candidates) if k_given else np.zeros(len(k), bool)
    evidence[leaky] = -np.inf
    if (communities := (evidence > 0) & (Q > 0)).any():
        evidence[(evidence > 0) & ~communities] = -np.inf
    peak = candidates[int(evidence.argmax())]
    scores *= np.where(refined, 1, 1 - constants.NEAR_TIE)
    too_few = max(peak.fit.evidence, 0) < constants.FAR_LESS * finer_evidence
    outdone = _outdone(candidates) & (not too_few)
    allowed = (k_given | communities & (k <= peak.fit.k)) & ~outdone & ~leaky
    eligible = np.where(allowed, scores, -np.inf)
    if min(peak.modularity, eligible.max()) > 0 and (
        too_few or not _settles(sources, peak, k_given)
    ):
        gap = 2 * constants.NEAR_TIE
        rivals = allowed | (evidence > peak.fit.evidence - gap * cost)
        odds = (scores / eligible.max()).clip(0, 1) ** (1 / gap) * rivals
        error = 0 if k_given else constants.SCORE_ERROR / np.sqrt(sources.n)
        tied = eligible >= eligible.max() * (1 - error)
        best = candidates[int(np.where(tied, evidence, -np.inf).argmax())]
        return Choice(best, "modularity", eligible, odds)
    # Under each one's own dispersion, a split would gain merely by lowering that.
    links, independent = sources.model.links, sources.model.independent
    for place in np.flatnonzero((evidence > 0) & (k <= peak.fit.k)).tolist():
        fit = candidates[place].fit
        evidence[place] += (fit.gains * independent)[links] @ (
            fit.dispersions / peak.fit.dispersions - 1
        )
    ranks = np.where(evidence > evidence.max() - 1, Q, -np.inf) if k_given else evidence
    return Choice(candidates[int(ranks.argmax())], "evidence", evidence, np.zeros(len(ranks)))


def _settles(sources: Sources, peak: Candidate, k_given: bool) -> bool:
    """Whether the evidence can choose. K clouds of points fit if their neighbours do."""
    if k_given and not sources.observed:
        return peak.fit.evidence > 0 and peak.fit.dispersions.mean() <= 1 + constants.TOLERANCE
    return fits(sources, peak, flat=not k_given)
