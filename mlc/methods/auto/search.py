"""The search: propose partitions in several cheap ways, one family after another."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import compress

import numpy as np

from mlc.base.arrays import Sparse
from mlc.base.progress import progress_bar
from mlc.methods.auto import multilevel
from mlc.methods.auto.budget import ROUNDING_WORK, WIDTH, Budget
from mlc.methods.auto.embeddings import Embedding, one_step, smoothed, two_step
from mlc.methods.auto.layer_model import variance
from mlc.methods.auto.partitions import MANY, consecutive
from mlc.methods.auto.pool import Pool
from mlc.methods.auto.selection import Candidate, Choice, fits, significant_gain
from mlc.methods.auto.sources import Sources

FAMILIES = ("multilevel", "sum", "features", "two-step", "single", "reweighted")


class Search(Pool):
    """A pool that fills itself with proposals.

    >>> from mlc.types import Multilayer
    >>> sources = Sources.of(Multilayer([np.kron(np.eye(2), np.ones((4, 4)))]))
    >>> Search(sources).run().best.fit.k
    2
    """

    def __init__(
        self,
        sources: Sources,
        k: int | None = None,
        most: int | None = None,
        steps: int = 20,
        seed: int = 0,
    ) -> None:
        super().__init__(sources, k, most, steps)
        self.budget, self.seed, self.rng = Budget.of(sources.n), seed, np.random.default_rng(seed)
        self.faint: list[Candidate] = []  # the likeliest to be real, should none have evidence
        self._local_structure = False

    def run(self, families: Collection[str] = FAMILIES) -> Choice:
        """Try the proposals of those families, and choose."""
        steps = {
            "multilevel": self._multilevel,
            "sum": self._sum,
            "features": self._features,
            "two-step": self._two_step,
            "single": self._single,
            "reweighted": self._reweighted,
        }
        chosen = [family for family in FAMILIES if family in families and self.most > 1]
        for family in progress_bar(chosen, "clustering"):
            if not self._done():
                steps[family]()
        if self.k in (None, 1):
            self.enter("one cluster", np.zeros(self.sources.n, int))
            if self.budget.thorough:
                self.merge_pairs()
        elif not self.candidates:
            self._local_moving("local moving", self.sources.graph)
        self.refine_finalists(self.budget.finalists)
        return self.choice()

    def _hurried(self) -> bool:
        """Whether the data is large, and something has evidence already."""
        return not self.budget.thorough and self.supported

    def _done(self) -> bool:
        return self._hurried() and fits(self.model, self.peak.fit, flat=True)

    def _multilevel(self) -> None:
        """Levels of local moving on the fused graph, and the best cut through them."""
        W, thorough = self.sources.graph, self.budget.thorough
        # If local moving has nothing to grow from, a few eigenvectors may hold all there is.
        barren = not thorough and (self.k or 0) <= MANY and multilevel.treelike(W, self.rng)
        if barren and self._sum() and self._done():
            return
        levels = multilevel.hierarchy(W, self.rng)
        best_cut = partial(multilevel.best_cut, components=self.sources.components, phi=variance(W))
        cut = best_cut(levels)
        self._local_structure = len(np.unique(cut[self.model.present & (cut >= 0)])) > 1
        if self.k is not None:
            self._local_moving("local moving", W, levels)
        if (fit := self.enter("local moving, best cut", cut)) and thorough:
            # Refinement sharpens the clusters; a second round sees which to split or join.
            again = multilevel.hierarchy(W, self.rng, fit.labels)
            self.enter("local moving, second round", best_cut(again))
        if self.k is None and not self._done() and (thorough or self._local_structure):
            for level in levels:
                if level.resolution <= 2:
                    self._enter_level("local moving", W, level)

    def _local_moving(self, name: str, W: Sparse, levels: Iterable[multilevel.Level] = ()) -> None:
        """The level that modularity prefers or, with k, the coarsest that can be merged to k."""
        levels = levels or multilevel.hierarchy(W, self.rng)
        fine = [level for level in levels if level.resolution >= 1]
        if self.k is None:
            self._enter_level(name, W, fine[-1])
            return
        enough = [level.labels for level in fine if np.count_nonzero(level.sizes > 1) >= self.k]
        labels = enough[-1] if enough else np.arange(W.shape[0])
        known = W.sum(axis=1) > 0
        labels = consecutive(np.where(known | (known.sum() < self.k), labels, -1))
        self.enter(name, multilevel.merged_to(W, labels, self.k))

    def _enter_level(self, name: str, W: Sparse, level: multilevel.Level) -> None:
        labels = multilevel.move_nodes(W, level.labels, level.resolution, self.rng)
        self.enter(f"{name}, resolution {level.resolution:g}", np.where(W.sum(axis=1), labels, -1))

    def _sum(self) -> bool:
        """Eigenvectors of the fused graph; whether they reached down to the noise."""
        name = "sum of the layers"
        if any(candidate.name == name for candidate in self.candidates):
            return False
        return self._spectral(name, partial(one_step, self.sources.graph), self.budget.guesses)

    def _features(self) -> None:
        features, layers = self.sources.features, self.sources.layers
        if not features.views:
            return
        if features.graph is not None and layers:
            self._local_moving("neighbours in the features", features.graph)
            self._spectral("neighbours in the features", partial(one_step, features.graph))
        scanned = range(2, self.budget.scan + 1)
        self._round("k-means on the features", Embedding(features.coordinates), scanned)
        if measured := features.measurements():
            self._round("k-means on the measurements", Embedding(np.hstack(measured)))
        if links := [layers[name] for name in self.sources.observed]:
            Y = smoothed(features.coordinates, sum(links[1:], links[0]))
            self._round("features smoothed over the layers", Y)

    def _two_step(self) -> None:
        layers = [self.sources.layers[name] for name in self.sources.observed]
        if len(layers) > 1 or (layers and not self._hurried()):
            self._spectral("two-step walks", partial(two_step, layers))

    def _single(self) -> None:
        """Eigenvectors of each layer, but for those that the best so far already describes."""
        layers, views = self.sources.layers, self.sources.features.views
        if len({*layers, *views}) < 2:
            return
        names = list(layers)
        if self.supported:
            if fits(self.model, self.peak.fit, flat=True):
                gains = self.model.source_gains(self.peak.fit)
                described = set(compress(self.model.sources, gains > significant_gain()))
                names = [name for name in names if name not in described]
            names = names[: self.budget.layers]
        for name in names:
            self._spectral(f"layer {name!r} alone", partial(one_step, layers[name]))

    def _reweighted(self) -> None:
        """Fuse again, weighing each layer by what an edge of it says under the best fit so far."""
        observed, fitted = self.sources.observed, [c.fit for c in self.candidates if c.fit.k > 1]
        if len(observed) > 1 and fitted:
            weights = max(fitted, key=lambda fit: fit.evidence).couplings[: len(observed)].clip(0)
            if weights.any():
                W = self.sources.fused(dict(zip(observed, weights, strict=True)))
                self._local_moving("reweighted sum", W)
                self._spectral("reweighted sum", partial(one_step, W))

    def _spectral(self, name: str, embed: Callable[..., Embedding], guesses: int = 1) -> bool:
        """Round eigenvectors to k clusters, or to as many as their eigenvalues suggest.

        It returns whether they held all that stands clear of the noise, or all that was asked for.
        """
        solve = partial(embed, steps=self.budget.solver_steps, seed=self.seed)
        if self.k is not None:
            if self._affordable(self.k):
                self._round(name, solve(self.k))
            return True
        width = max([WIDTH, *(k + 1 for k in self._leading_count() if k <= MANY)])
        while True:
            Y = solve(min(width, self.most + 1, self.sources.n))
            clear = Y.clear_count()
            first, *others = [clear] * bool(clear) + [*Y.gap_counts(), 2]
            worth_testing = clear or (self.budget.thorough and not self.faint)
            if self.enter(name, Y.partition(first, self.seed)) and worth_testing:
                self.faint.append(self.candidates[-1])
            self._round(name, Y, others[: guesses - 1])
            if self.supported or not Y.saturated or width > min(self.most, MANY):
                return not Y.saturated
            width *= 3

    def _round(self, name: str, Y: Embedding, counts: Iterable[int] = ()) -> None:
        """Enter k-means on an embedding, for these counts and for that of the best so far."""
        widest = self.most if Y.values is None else min(self.most, len(Y.values))
        for k in [self.k] if self.k else dict.fromkeys([*counts, *self._leading_count()]):
            if k <= widest and self._affordable(k):
                self.enter(name, Y.partition(k, self.seed))

    def _leading_count(self) -> list[int]:
        return [self.choice().best.fit.k] if self.supported else []

    def _affordable(self, k: int) -> bool:
        needed = not (self.supported or self._local_structure)
        return needed or k <= MANY or self.sources.n * k**2 <= ROUNDING_WORK
