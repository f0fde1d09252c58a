"""The multilayer block model: the evidence for a partition, and its refinement."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mlc.base.arrays import Array
from mlc.base.threads import row_blocks
from mlc.methods.auto.columns import View
from mlc.methods.auto.layer_model import Links, Rates
from mlc.methods.auto.partitions import MANY, consecutive, naming_cost, sizes

SETTLED = 0.002  # the share of the nodes that may still move when refinement stops
LONG_BLOCKS = 8  # times the usual rows at once, since a block of sparse counts is a copy


class Fit(NamedTuple):
    """A partition into k clusters under the model."""

    labels: Array  # −1 where no term knows of a node
    k: int
    cost: float  # of naming every node's cluster, in nats
    evidence: float  # gains less cost: above 0, the clusters explain more than they cost
    gains: Array  # of each term, and at least 0: a source is free to ignore the clusters
    rates: Rates
    dispersions: Array  # of each layer: the nodes' variance over that predicted; 1 if it fits
    fields: Sequence[Callable[[slice], Array]]  # of each term of the views


class BlockModel:
    """Likelihood terms that share one partition, so that their logarithms add up.

    The terms are the `layers`, whose sources have those `names`, and then those of the `views`.
    One that is not `independent` describes the same data over again, and helps to place nodes.
    A view's graph of neighbours is no evidence that there are clusters, and a second model of its
    columns counts half.

    >>> import scipy.sparse as sp
    >>> from mlc.methods.auto.stack import Stack
    >>> cliques = Links(Stack([sp.csr_array(np.kron(np.eye(2), 1 - np.eye(5)))]))
    >>> model = BlockModel(cliques, ["cliques"], {})
    >>> model.refine(model.evaluate(np.array([1, 0, 0, 0, 0, 1, 1, 1, 1, 1])), 5).labels
    array([0, 0, 0, 0, 0, 1, 1, 1, 1, 1])
    """

    def __init__(self, layers: Links, names: Sequence[str], views: Mapping[str, View]) -> None:
        terms = [(name, term) for name, view in views.items() for term in view.terms]
        self.layers, self.views = layers, [term for _, term in terms]
        self.present = np.any([term.present for term in [layers, *self.views]], axis=0)
        second = [views[name].counts and term is views[name].terms[1] for name, term in terms]
        self.independent = ~np.array([name in views for name in names] + second)
        self.links = np.arange(len(self.independent)) < len(names)
        self.credit = np.where(self.independent, 1, ~self.links / 2)  # in the evidence
        self.sources = list(dict.fromkeys([*names, *views]))
        self.owners = np.array([*names, *(name for name, _ in terms)])[:, None] == self.sources
        # A source and the terms that repeat it place nodes with one voice between them.
        self.shares = 1 / (1 + self.owners @ self.owners[~self.independent].sum(axis=0))

    def source_gains(self, fit: Fit) -> Array:
        """The gain of each of `sources`, as it enters the evidence."""
        return (fit.gains * self.credit) @ self.owners

    def evaluate(self, labels: Array) -> Fit:
        """Fit every term to a partition."""
        k, cost = int(labels.max()) + 1, naming_cost(labels)
        rates, dispersions = self.layers.evaluate(labels, k)
        said = [term.evaluate(labels, k) for term in self.views]
        gains = np.append(rates.gain, [gain for gain, _ in said]).clip(0) * (k > 1)
        evidence = float(gains @ self.credit - cost)
        return Fit(labels, k, cost, evidence, gains, rates, dispersions, [f for _, f in said])

    def refine(self, fit: Fit, steps: int, *, keep_all: bool = True) -> Fit:
        """Move each node to its likeliest cluster and fit again, `steps` times at most.

        This is mean-field EM, in which a node pulls its neighbours as far as it is sure. A cluster
        that all its nodes leave is dropped or, with `keep_all`, keeps them.
        """
        voices = (fit.labels >= 0).astype(np.float32)
        for _ in range(steps):
            labels = self._visit(fit, voices, move=True)[0]
            while keep_all and (lost := sizes(labels, fit.k) == 0).any():
                labels = np.where(np.append(lost, False)[fit.labels], fit.labels, labels)
            moved = np.mean(labels != fit.labels)
            fit = self.evaluate(consecutive(labels)) if moved else fit
            if moved <= SETTLED:
                break
        return fit

    def probabilities(self, fit: Fit) -> Array:
        """Each node's probability of the cluster that it is in, given the others' clusters."""
        return self._visit(fit, (fit.labels >= 0).astype(np.float32), move=False)[1]

    def field(self, fit: Fit, nodes: slice) -> Array | float:
        """The log-likelihood of those nodes' features in each cluster, by the views that gain."""
        factors = (self.shares * (fit.gains > 0))[~self.links].tolist()
        return sum(f * field(nodes) for f, field in zip(factors, fit.fields, strict=True) if f)

    def _visit(self, fit: Fit, voices: Array, move: bool) -> tuple[Array, Array]:
        """Labels and their probabilities after a visit to each node, and another to those in doubt.

        `voices` are updated. Where layers alone tell `MANY` clusters, a node may join only those of
        its neighbours.
        """
        from mlc.methods.auto.loops import in_lanes, listen

        n, k, labels = len(voices), fit.k, fit.labels.astype(np.int32)
        factors = (self.shares * (fit.gains > 0))[self.links] / fit.dispersions
        *layers, expected = self.layers.pulls(fit.rates, factors, labels, voices)
        log_prior, probabilities = np.log(sizes(labels), dtype=np.float32), np.zeros(n)
        with_views = bool(fit.gains[~self.links].any())
        room = np.tile(np.arange(k + 1, dtype="i4"), (2, 1)), np.zeros((2, k), "f4")
        for nodes in row_blocks(n, k * with_views // LONG_BLOCKS):
            visits, edges = np.r_[nodes], np.ptp(self.layers.stack.node_starts[nodes])
            field = np.broadcast_to(log_prior + self.field(fit, nodes), (len(visits), k))
            read = *layers, nodes.start, field, with_views or k <= MANY, move
            written = expected, labels, voices, probabilities, *room
            for _ in range(2 if move else 1):
                in_lanes(listen, visits, edges, read, written)
        return np.where(self.present, labels, -1), probabilities
