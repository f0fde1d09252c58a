"""The search: propose partitions in several cheap ways, one family after another."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from mlc.base.arrays import Array, Sparse
from mlc.base.progress import progress_bar
from mlc.methods.auto import constants, multilevel
from mlc.methods.auto.embeddings import Embedding, one_step, rounded, two_step
from mlc.methods.auto.features import evidence_in
from mlc.methods.auto.kmeans import nested_partitions
from mlc.methods.auto.layer_model import variance
from mlc.methods.auto.partitions import MANY, consecutive
from mlc.methods.auto.pool import TRIAL_STEPS, Pool
from mlc.methods.auto.selection import Candidate, fits
from mlc.methods.auto.sources import Sources

FAMILIES = ("multilevel", "sum", "features", "two-step", "single", "reweighted")
WORK = 1e6  # edges and rows of the stack × proposals, spent on making sure once one of them fits
FEW = 3  # proposals; with less effort than that, the first proposal is judged alone
ROUNDING_WORK = 3e7  # N K², above which many clusters are left to local moving
RESOLUTIONS = (2, 1, 1 / 2)  # of the levels that are proposed
WIDTH = 14  # eigenvectors to start with when K is not known; most data has fewer large clusters
UNSETTLED = 2  # of the last eigenvalues, which a rough solver overstates
GUESSES = 3  # values of K taken from a spectrum
SOLVER_STEPS = 15, 60  # of the eigensolver: for a rough proposal, and at most for faint clusters


class Search(Pool):
    """A pool that fills itself with proposals.

    Once a candidate fits, the `effort` spent on rivals falls as the graph grows.

    >>> from mlc.types import Multilayer
    >>> search = Search(Sources(Multilayer([np.kron(np.eye(2), np.ones((4, 4)))])))
    >>> search.run()
    >>> search.choice().best.fit.k
    2
    """

    def __init__(
        self, sources: Sources, k: int | None = None, most: int | None = None, steps: int = 20
    ) -> None:
        super().__init__(sources, k, most, steps)
        self.seed, self.rng = sources.seed, np.random.default_rng(sources.seed + 1)
        self.effort = WORK / max(sources.graph.nnz + self.model.layers.stack.degrees.nnz, 1)
        self.faint: list[Candidate] = []  # from eigenvectors, should no candidate have evidence
        self.affordable = not k or k <= MANY or sources.n * k**2 <= ROUNDING_WORK  # to round
        self.done = False

    def run(self, families: Collection[str] = FAMILIES) -> None:
        """Try the proposals of those families, and refine the best further."""
        steps = {
            "multilevel": lambda: self._communities("local moving", self.sources.graph),
            "sum": self._sum,
            "features": self._features,
            "two-step": self._two_step,
            "single": self._single,
            "reweighted": self._reweighted,
        }
        chosen = [family for family in FAMILIES if family in families and self.most > 1]
        # If local moving has nothing to grow from, a few eigenvectors may hold all there is.
        if self.effort < FEW and multilevel.treelike(self.sources.graph, self.rng):
            chosen.sort(key=lambda family: family != "sum")
        for family in progress_bar(chosen, "clustering"):
            if not self.done or family == "reweighted":  # idle layers can hide a cluster from all
                steps[family]()
        if self.k in (None, 1) and not self.done:
            self.enter("one cluster", np.zeros(self.sources.n, int))
            if fits(self.sources, self.peak):  # or merges would win by their further steps alone
                self.refine(self.peak, self.steps)
            while self.coarsen():
                continue
        elif not self.candidates:
            self.enter("local moving", *self._levels(self.sources.graph, self.sources.levels))
        if (best := self.choice().best) is not self.peak and self.k:
            self.refine(self.peak, self.steps)
        self.refine(best, self.steps if self.thorough else TRIAL_STEPS)

    @property
    def _spent(self) -> bool:
        """Whether a candidate has evidence, and the effort for its rivals is used up."""
        return self.proposed > self.effort and self.supported

    def _explained(self) -> bool:
        """Whether the effort is spent, and the model leaves nothing for a rival to explain."""
        return self._spent and fits(self.sources, self.peak, flat=True)

    def _communities(self, name: str, W: Sparse) -> None:
        """The best cut through the levels of W; unless that is clear, again after some polish."""
        sources, known = self.sources, np.diff(W.indptr) > 0
        levels = sources.levels if W is sources.graph else multilevel.hierarchy(W, self.rng)
        phi = sources.phi if W is sources.graph else variance(W)
        best_cut = partial(multilevel.best_cut, components=sources.components, phi=phi)
        if self.effort < FEW or self.k:
            self.enter(name, best_cut(levels))
            if self._explained() and self.peak.fit.evidence > self.peak.fit.cost:
                self.done = True
                return
        proposals = []
        if sources.observed:  # in a graph of neighbours, the first round finds all there is
            labels, levels = multilevel.polished(W, levels, self.rng)
            proposals.append(np.where(known, labels, -1))
        cut = best_cut(levels)
        if np.mean(cut < 0) > constants.SMALL:  # what it leaves out may be one large cluster
            proposals.append(np.where(known, cut + 1, -1))
        self.enter(name, cut, *proposals, *self._levels(W, levels))
        self.done = self._explained()
        if not (self.done or self.k) and self.thorough:
            self.enter(name, np.where(known, levels[0].labels, -1))

    def _levels(self, W: Sparse, levels: list[multilevel.Level]) -> list[Array]:
        """The levels at some resolutions or, with k, the coarsest that can be merged to k."""
        known = np.diff(W.indptr) > 0
        if self.k is None:
            starts = {r: multilevel.level_at(levels, r).labels for r in RESOLUTIONS}
            moved = [multilevel.move_nodes(W, start, r, self.rng) for r, start in starts.items()]
            return [np.where(known, labels, -1) for labels in moved]
        enough = [
            level.labels
            for level in levels
            if level.resolution >= 1 and np.count_nonzero(level.sizes > 1) >= self.k
        ]
        if not enough:
            return [np.where(known | (known.sum() < self.k), np.arange(W.shape[0]), -1)]
        # Merging is only as good as the groups that it starts from, so those are refined first.
        groups = self.model.evaluate(consecutive(np.where(known, enough[-1], -1)))
        groups = self.model.refine(groups, min(TRIAL_STEPS // 2, self.steps))
        self.finer_evidence = max(self.finer_evidence, groups.evidence)
        return [groups.labels]

    def _sum(self) -> None:
        """Eigenvectors of the fused graph, in a thorough search."""
        if self.thorough:
            self._spectral("sum of the layers", partial(one_step, self.sources.graph))

    def _features(self) -> None:
        """k-means, for a given K or for groups too small to show in the neighbours."""
        features = self.sources.features
        for name, X in features.tables().items():
            if self.k:
                self.enter(name, *nested_partitions(X, self.seed, self.k))
                self.enter(name, *([rounded(X, self.k, self.seed)] if self.affordable else []))
            elif self.thorough or not self.sources.observed:
                evidence = partial(evidence_in, features.views.values())
                self.enter(name, *sorted(nested_partitions(X, self.seed), key=evidence)[-1:])

    def _two_step(self) -> None:
        """For edges that run between clusters, which the other families find in part at best."""
        layers = [W for W in self.sources.layers if W.nnz > self.sources.n]
        communities = self.supported and self.peak.modularity > 0
        if layers and (not communities or (self.thorough and not self.k)):
            self._spectral("two-step walks", partial(two_step, layers))

    def _idle(self, band: int) -> bool:
        """Whether no candidate has evidence, or the best says next to nothing of this band.

        Less is asked of a band with fewer edges than nodes.
        """
        share = constants.NEGLIGIBLE * min(self.sources.layers[band].nnz / self.sources.n, 1)
        return not self.supported or self.peak.fit.gains[band] < share * self.peak.fit.cost

    def _single(self) -> None:
        """Eigenvectors of each idle band with edges enough for them to mean something."""
        sources = self.sources
        for s, W in enumerate(sources.layers if len(self.model.links) > 1 else []):
            if W.nnz > sources.n and self._idle(s) and not self._spent:
                self._spectral(f"layer {sources.names[s]!r} alone", partial(one_step, W))

    def _reweighted(self) -> None:
        """Fuse again, weighing each band by what an edge of it says under the best fit so far."""
        count, fitted = len(self.sources.layers), [c.fit for c in self.candidates if c.fit.k > 1]
        wanted = (not self.done and self.thorough) or any(map(self._idle, range(count)))
        if count > 1 and fitted and wanted:
            fit = max(fitted, key=lambda fit: fit.evidence)
            odds = np.log(fit.rates.contrast) / (self.model.layers.phi * fit.dispersions)
            if (factors := odds[:count].clip(0)).any():
                self._communities("reweighted sum", W := self.sources.fused(factors))
                if self.thorough or self.peak.fit.k < WIDTH:
                    self._spectral("reweighted sum", partial(one_step, W))

    def _spectral(self, name: str, embed: Callable[[int, int, int], Embedding]) -> None:
        """Round eigenvectors to k clusters, or to as many as their eigenvalues suggest."""
        steps = int(np.clip(0 if self.supported else self.effort, *SOLVER_STEPS))
        width = self.k or WIDTH
        while self.affordable:
            Y = embed(min(width, self.most + 1, self.sources.n), steps, self.seed)
            counts = [self.k] if self.k else Y.counts()[: int(np.clip(self.effort, 1, GUESSES))]
            first, *others = [rounded(Y.rows[:, :k], min(k, self.most), self.seed) for k in counts]
            found = self.enter(name, first)
            if self.k or not self.faint or 1 < Y.clear < len(Y.values):
                self.faint += found
            self.enter(name, *others)
            # If about all stand clear of the noise, there may be more clusters than eigenvectors.
            saturated = not self.k and Y.clear >= width - UNSETTLED
            self.done = not saturated and self._explained()
            misfit = self.supported and not fits(self.sources, self.peak, flat=True)
            if not saturated or misfit or width > min(self.most, MANY):
                break
            width *= 3
