"""The candidates found so far: each is refined a little as it enters, and none enters twice."""

import numpy as np
from scipy.spatial.distance import pdist

from mlc.base.arrays import Array, reciprocal
from mlc.maths.modularity import modularity
from mlc.methods.auto.blockmodel import Fit
from mlc.methods.auto.budget import TRIAL_STEPS
from mlc.methods.auto.multilevel import merged_to
from mlc.methods.auto.partitions import MANY, consecutive, contracted, one_hot
from mlc.methods.auto.selection import Candidate, Choice, choose
from mlc.methods.auto.sources import Sources


class Pool:
    """Candidates with k clusters or, if k is None, with any number up to `most`.

    Refinement takes `steps` at most.

    >>> from mlc.types import Multilayer
    >>> pool = Pool(Sources.of(Multilayer([np.kron(np.eye(2), np.ones((4, 4)))])))
    >>> pool.enter("halves", np.arange(8) // 4).evidence > 0
    True
    >>> pool.enter("the same, renumbered", 1 - np.arange(8) // 4) is None
    True
    """

    def __init__(
        self, sources: Sources, k: int | None = None, most: int | None = None, steps: int = 20
    ) -> None:
        self.sources, self.model, self.k, self.steps = sources, sources.model, k, steps
        self.most = k or min(most or sources.n, max(int(self.model.present.sum()) // 2, 1))
        self.candidates: list[Candidate] = []
        self._seen: set[bytes] = set()

    def choice(self) -> Choice:
        """The choice among the candidates so far."""
        return choose(self.model, self.candidates, self.k is not None)

    @property
    def supported(self) -> bool:
        """Whether some candidate explains more than it costs."""
        return any(candidate.fit.evidence > 0 for candidate in self.candidates)

    @property
    def peak(self) -> Candidate:
        """The candidate with the most evidence."""
        return max(self.candidates, key=lambda candidate: candidate.fit.evidence)

    def enter(self, name: str, labels: Array) -> Fit | None:
        """Refine a proposal briefly and keep it, unless it was seen before or is too coarse."""
        labels = consecutive(np.where(self.model.present, labels, -1))
        if labels.max() >= self.most:
            labels = merged_to(self.sources.graph, labels, self.most)
        if labels.max() + 1 < (self.k or 1) or _fingerprint(labels) in self._seen:
            return None
        unplaced = labels[self.model.present].min() < 0
        steps = TRIAL_STEPS if unplaced else min(TRIAL_STEPS, self.steps)
        fit = self.model.refine(self.model.evaluate(labels), steps, keep_all=bool(self.k))
        self._seen.add(_fingerprint(labels))
        self._keep(name, fit)
        return fit

    def refine_finalists(self, count: int) -> None:
        """Enter the leading candidates again after further refinement, if that moves any node."""
        scores = self.choice().scores
        ranked = np.argsort(-scores, kind="stable")[:count]
        finalists = [self.candidates[c] for c in ranked if np.isfinite(scores[c])]
        if self.k is not None and all(c is not self.peak for c in finalists):
            finalists[-1] = self.peak
        for name, fit, _ in finalists:
            after = self.model.refine(fit, self.steps, keep_all=bool(self.k))
            if _fingerprint(after.labels) not in self._seen:
                self._keep(f"{name}, refined", after)

    def merge_pairs(self) -> None:
        """From the peak of the evidence, merge two clusters at a time while that raises it."""
        fit = self.peak.fit
        while 2 < fit.k <= MANY:
            merged = [np.where(fit.labels == b, a, fit.labels) for a, b in self._close_pairs(fit)]
            best = max(merged, key=lambda labels: self.model.evaluate(consecutive(labels)).evidence)
            after = self.enter("two clusters merged", best)
            if after is None or after.evidence <= fit.evidence:
                return
            fit = after

    def _close_pairs(self, fit: Fit) -> list[tuple[int, int]]:
        """The two pairs of clusters that are most linked, and the two nearest in the features."""
        a, b = np.triu_indices(fit.k, 1)
        E, features = contracted(self.sources.graph, fit.labels).toarray(), self.sources.features
        per_volume = reciprocal(E.sum(axis=1))
        distances = [-E[a, b] * per_volume[a] * per_volume[b]]
        if features.views:
            Z = one_hot(fit.labels, fit.k)
            distances.append(pdist(Z.T @ features.coordinates / Z.sum(axis=0)[:, None]))
        closest = np.unique([np.argsort(d, kind="stable")[:2] for d in distances])
        return list(zip(a[closest], b[closest], strict=True))

    def _keep(self, name: str, fit: Fit) -> None:
        self._seen.add(_fingerprint(fit.labels))
        self.candidates.append(Candidate(name, fit, modularity(self.sources.graph, fit.labels)))


def _fingerprint(labels: Array) -> bytes:
    """The same for all numberings of one partition: each node's first fellow member."""
    first = np.empty(labels.max() + 2, np.int32)
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return first[labels].tobytes()
