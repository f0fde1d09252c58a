"""The sources of evidence: layers and views made comparable, and fused into one graph."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from mlc.base.arrays import Array, Sparse, as_csr
from mlc.base.errors import InputError
from mlc.methods.auto import constants
from mlc.methods.auto.blockmodel import BlockModel
from mlc.methods.auto.features import Features
from mlc.methods.auto.layer_model import Links, variance
from mlc.methods.auto.multilevel import Level, hierarchy, level_at
from mlc.methods.auto.overlap import overlaps
from mlc.methods.auto.stack import Stack
from mlc.methods.auto.view_models import Measurements
from mlc.types import Multilayer


class Sources:
    """The layers of edges, the `features`, and their block `model`.

    A layer with the name of a view was made from it; the others are `observed`. The model takes
    each of those as one or two yes/no `layers`, its `bands`. The fused `graph` gives up to half of
    its weight to them, and the rest to the features.

    >>> Sources(Multilayer({"a": np.eye(3, k=1), "b": np.eye(3, k=2)})).names.tolist()
    ['a', 'b']
    """

    def __init__(self, data: Multilayer, k: int | None = None, seed: int = 0) -> None:
        self.features = features = Features(data, k, seed)
        if not (features.observed or features.views):
            raise InputError(
                "No layer has an edge and no feature varies: there is nothing to cluster."
            )
        self.n, self.seed = len(features.rows), seed
        self._stack({name: tempered(W) for name, W in features.observed.items()})
        self.components = connected_components(self.graph, connection="strong")[1]
        self.n_components = np.count_nonzero(np.bincount(self.components) > 1)
        self.stray = _stray(self.graph, self.components, k) & (features.graph is None)
        if self.stray.any():
            keep = sp.diags_array(~self.stray, dtype=np.float32)
            self._stack({name: as_csr(keep @ W) for name, W in self.observed.items()})
        self.volume = self.graph.data.sum(dtype=float) or 1.0
        # Among answers alone, most rows have copies, and neighbours are arbitrary.
        derived = {
            name: W
            for name, W in features.layers.items()
            if isinstance(features.views[name].terms[-1], Measurements)
        }
        if not (derived or self.observed):
            derived = {next(iter(features.views)): sp.csr_array((self.n, self.n))}
        links = Links(Stack([*self.layers, *derived.values()]) if derived else self.stack)
        if self.observed:
            repeats = overlaps(self.stack, self.owners, lambda: level_at(self.levels, 1))
            # A pair that is in one band is not in another, so absent edges are no fresh evidence.
            banded, count = np.bincount(self.owners)[self.owners] > 1, len(repeats)
            links.phi[:count] = repeats * np.where(banded, 1, links.variance[:count])
        self.model = BlockModel(links, [*self.names, *derived], features.views)

    def _stack(self, observed: dict[str, Sparse]) -> None:
        self.observed = {name: W for name, W in observed.items() if W.nnz}
        parts = [bands(W) for W in self.observed.values()]
        self.layers = [W for part in parts for W in part]
        self.owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        self.names = np.array(list(self.observed), object)[self.owners]
        if parts:
            self.stack = Stack(self.layers)
        # These factors give all layers the same variance.
        factors = np.array([W.data.sum() ** -0.5 for W in self.observed.values()])
        self.graph = self.fused(factors[self.owners], weighted=True)

    @cached_property
    def levels(self) -> list[Level]:
        """Nested communities of the fused graph."""
        return hierarchy(self.graph, np.random.default_rng(self.seed))

    @cached_property
    def phi(self) -> float:
        """The variance of a weight of the fused graph, over its mean."""
        return variance(self.graph)

    def fused(self, factors: Array, *, weighted: bool = False) -> Sparse:
        """One graph of all sources, in which the bands have these factors."""
        joint, derived = self.features.graph, self.features.layers.values()
        graphs = [self.stack.fused(factors, weighted=weighted)] if self.observed else []
        if joint is None:
            return graphs[0]
        # Any graph with few edges has high modularity, so it counts only as far as it has them.
        shares = [min(W.nnz / joint.nnz, 1) for W in graphs]
        shares += [1 / 2, *(1 / (2 * len(derived)) for _ in derived)] if derived else [1]
        graphs += [joint, *map(tempered, derived)]
        terms = [W * np.float32(s / W.data.sum()) for W, s in zip(graphs, shares, strict=True) if s]
        return sum(terms[1:], terms[0])


def tempered(W: Sparse) -> Sparse:
    """W with weights log(1 + w / mean), in units such that Σw² = Σw, as if binary.

    Most often each further contact says less than the one before.

    >>> tempered(sp.csr_array([[0, 1e6], [1e6, 0]])).data
    array([1., 1.], dtype=float32)
    """
    w = np.ones(W.nnz, np.float32)
    if np.ptp(W.data):
        scaled = W.data / W.data.max()
        read = np.log1p(scaled / scaled.mean())
        w[:] = np.maximum(read * (read.sum() / (read @ read)), 1e-15)  # its square must not vanish
    return sp.csr_array((w, W.indices, W.indptr), W.shape)


def bands(W: Sparse) -> list[Sparse]:
    """The light edges and the heavy ones, each with about half the weight; W, if all are equal.

    Whether weights tell the clusters or are idle, no model of their distribution is then needed.

    >>> [band.nnz for band in bands(sp.csr_array([[0, 1, 1], [1, 0, 3], [1, 3, 0]]))]
    [4, 2]
    """
    values, counts = np.unique(W.data[:: 1 + W.nnz // 10_000], return_counts=True)
    if len(values) == 1:
        return [W]
    below = np.cumsum(values * counts)
    heavy = W.data > values[abs(below[:-1] - below[-1] / 2).argmin()]
    parts = [(W.data * mask, W.indices.copy(), W.indptr.copy()) for mask in (~heavy, heavy)]
    return [as_csr(sp.csr_array(part, W.shape)) for part in parts]


def _stray(W: Sparse, components: Array, k: int | None) -> Array:
    """The nodes of small components, which the search leaves out.

    With K clusters, that is only if there are more components, so that some must share one.
    """
    counts = np.bincount(components)
    linked = counts > 1
    if k is not None:
        small = (counts < constants.SMALL * counts.max() / k) & (linked.sum() > k)
    else:
        volumes = np.bincount(components, W.sum(axis=1))
        edges = np.bincount(components, np.diff(W.indptr)) / 2
        gain = edges * np.log(volumes.sum() / np.where(linked, volumes, 1))
        cost = counts * np.log(len(components) / counts) + np.log(counts)
        small = (counts < constants.SMALL * counts.max()) & (gain < cost)
    return (small & linked)[components]
