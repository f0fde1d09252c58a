"""The candidates found so far. Each gets one look, and only the promising ones are refined."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mlc.base.arrays import Array, reciprocal
from mlc.methods.auto import constants
from mlc.methods.auto.multilevel import merged_to
from mlc.methods.auto.partitions import MANY, consecutive, sizes
from mlc.methods.auto.selection import Candidate, Choice, choose, fits
from mlc.methods.auto.sources import Sources

TRIAL_STEPS = 4  # of refinement in a thorough search; half with K, when far more are refined
DENSE = 1 / 3  # the share of the pairs linked, above which local moving skips most values of K
DENSE_NODES = 1500  # up to which a dense graph is worth a thorough search


class Pool:
    """Candidates with k clusters or, if k is None, with any number up to `most`.

    Refinement takes `steps` at most.

    >>> from mlc.types import Multilayer
    >>> pool = Pool(Sources(Multilayer([np.kron(np.eye(2), np.ones((4, 4)))])))
    >>> pool.enter("halves", np.arange(8) // 4)[0].fit.evidence > 0
    True
    >>> pool.enter("the same, renumbered", 1 - np.arange(8) // 4)
    []
    """

    def __init__(
        self, sources: Sources, k: int | None = None, most: int | None = None, steps: int = 20
    ) -> None:
        k = k and min(k, int(sources.model.present.sum()))  # the rest have only constant features
        self.sources, self.model, self.k, self.steps = sources, sources.model, k, steps
        self.cap = most or sources.n
        self.most = k or min(self.cap, max(int(self.model.present.sum()) // 2, 1))
        self.candidates: list[Candidate] = []
        self._seen: set[bytes] = set()
        self.proposed = 0  # with those that came again, which is a confirmation
        self.finer_evidence = 0.0  # of the groups that were merged to k

    def choice(self) -> Choice:
        """The choice among the candidates so far."""
        return choose(self.sources, self.candidates, self.k is not None, self.finer_evidence)

    @property
    def supported(self) -> bool:
        """Whether some candidate explains more than it costs."""
        return any(candidate.fit.evidence > 0 for candidate in self.candidates)

    @property
    def peak(self) -> Candidate:
        """The candidate with the most evidence."""
        return max(self.candidates, key=lambda candidate: candidate.fit.evidence)

    @property
    def thorough(self) -> bool:
        """Whether more proposals and refinement are likely to pay.

        They seldom do on real data: once it shows clusters that the model misfits, other proposals
        only give other near ties. A given K, a dense graph, and one cluster with most of the
        nodes are hard on local moving.
        """
        n, edges = self.sources.n, self.sources.graph.nnz
        hard = self.k or (n <= DENSE_NODES and edges > DENSE * n**2 and self.sources.observed)
        return bool(
            hard
            or not self.supported
            or fits(self.sources, self.peak, flat=2 * sizes(self.peak.fit.labels).max() < n)
        )

    def enter(self, name: str, *proposals: Array) -> list[Candidate]:
        """Take one look at some proposals, and briefly refine the best by each criterion.

        Unless the search is `thorough`, it must come near the best so far, and takes one step.
        It returns those refined.
        """
        self.proposed += len(proposals)
        if not (looks := [self.look(name, labels) for labels in self._new(proposals)]):
            return []
        self.candidates += [c for c in looks if c.fit.labels[self.model.present].min() >= 0]
        peak = max(looks, key=lambda c: c.fit.evidence)
        *others, top = sorted(looks, key=lambda c: c.score)
        finer = [c for c in others if c.fit.k > top.fit.k][-1:]  # refinement has more to mend there
        hopeful, steps = [peak, top, *finer], TRIAL_STEPS // 2 if self.k else TRIAL_STEPS
        if not self.thorough:
            near, steps = 1 - constants.NEAR_TIE, 1
            bar = near * max(c.score for c in self.candidates)
            has_evidence = peak.fit.evidence > near * self.peak.fit.evidence
            hopeful = [c for c in hopeful if c.score > bar or (c is peak and has_evidence)]
        return [self.refine(c, steps) for c in {id(c): c for c in hopeful}.values()]

    def _new(self, proposals: Iterable[Array]) -> Iterable[Array]:
        for proposal in proposals:
            labels = consecutive(np.where(self.model.present, proposal, -1))
            versions = [labels]
            if labels.max() >= self.most:
                versions = [merged_to(self.sources.graph, labels, self.most, p) for p in (1, 1 / 2)]
            for version in versions:
                key = pd.factorize(np.append(-1, version))[0].tobytes()  # the same, if renumbered
                if (self.k or 1) <= version.max() + 1 <= self.most and key not in self._seen:
                    self._seen.add(key)
                    yield version

    def look(self, name: str, labels: Array) -> Candidate:
        """A partition as it is, with the model fitted to it."""
        return Candidate.of(name, self.model.evaluate(labels), self.sources, bool(self.k))

    def refine(self, candidate: Candidate, steps: int) -> Candidate:
        """Add a refined copy of a candidate. It takes one step anyway if a node lacks a cluster."""
        unplaced = int(candidate.fit.labels[self.model.present].min() < 0)
        steps = max(min(steps, self.steps), unplaced)
        fit = self.model.refine(candidate.fit, steps, keep_all=bool(self.k))
        if fit is not candidate.fit:
            candidate = Candidate.of(candidate.name, fit, self.sources, bool(self.k))
        self.candidates.append(candidate._replace(refined=True))
        return self.candidates[-1]

    def coarsen(self) -> bool:
        """Merge clusters of the best candidate, two or many at once; whether the choice follows."""
        best, criterion, *_ = self.choice()
        labels, k, merged = best.fit.labels, best.fit.k, []
        if 2 < k <= MANY:  # the two that are most linked, for their volumes
            E = best.blocks.toarray()
            per_volume = reciprocal(E.sum(axis=1))
            a, b = divmod(np.triu(E * per_volume * per_volume[:, None], 1).argmax(), k)
            merged.append(np.where(labels == b, a, labels))
        if criterion == "modularity" and k > 3:
            groups = merged_to(best.blocks, np.arange(k), 2 * k // 3)
            merged.append(np.append(groups, -1)[labels])
        self.enter("clusters merged", *merged)
        return self.choice().best.fit.k < k
