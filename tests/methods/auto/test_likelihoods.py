"""Each likelihood against its definition, written out in full."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import entr, softmax
from scipy.stats import gamma, multivariate_normal, skew

from mlc import Multilayer
from mlc.datasets import planted, planted_blocks
from mlc.methods.auto import constants
from mlc.methods.auto.blockmodel import BlockModel
from mlc.methods.auto.columns import View
from mlc.methods.auto.layer_model import Links, variance
from mlc.methods.auto.partitions import MANY, contracted, one_hot
from mlc.methods.auto.selection import patchiness
from mlc.methods.auto.sources import Sources
from mlc.methods.auto.stack import Stack
from mlc.methods.auto.view_models import Draws, Measurements, shrunk

DATA = planted(90, 3, inside=[0.5])
W, TRUTH = DATA.layers[0], np.eye(3)[DATA.labels]


def field(view, labels):
    return view.evaluate(labels, labels.max() + 1)[1](slice(None))


def links(*layers):
    return Links(Stack(layers))


def overlaps(layers):
    model = Sources(Multilayer(layers)).model.layers
    return model.phi / model.variance


def gain_of_view(X, labels):
    view = View(X, np.ones(len(X), bool))
    return sum(term.evaluate(labels, labels.max() + 1)[0] for term in view.terms) / len(X)


def test_the_gain_of_links_is_a_poisson_likelihood_ratio():
    A, layer, apart = W.toarray(), links(W), ~np.eye(90, dtype=bool)
    chance = np.outer(A.sum(0), A.sum(0)) * apart
    chance *= A.sum() / chance.sum()
    same = DATA.labels[:, None] == DATA.labels
    inside, between = (A[pairs].sum() / chance[pairs].sum() for pairs in (same, ~same))
    rates = chance * np.where(same, inside, between)
    # As a function of its rate, the Poisson likelihood of a weight is this density.
    ratio = (
        gamma.logpdf(rates[apart], A[apart] + 1) - gamma.logpdf(chance[apart], A[apart] + 1)
    ).sum() / 2
    phi = 1 - A[apart].mean()
    charge = 1 + np.log1p(min(A[same].sum(), A[~same].sum()) / 2 / phi) / 2
    assert layer.evaluate(DATA.labels, 3)[0].gain == pytest.approx(ratio / phi - charge, 1e-4)


def test_a_pattern_between_clusters_gets_a_rate_for_each_pair():
    data = planted_blocks([100] * 3, [[[1, 9, 1], [9, 1, 1], [1, 1, 1]]])
    model = BlockModel(links(data.layers[0]), ["links"], {})
    fit = model.evaluate(data.labels)
    assert fit.rates.contrast < 1
    assert np.mean(model.refine(fit, 1).labels == data.labels) > 0.8


@pytest.mark.parametrize("k", [3, MANY + 8])
def test_stacked_layers_gain_what_each_gains_alone(k):
    data = planted(1200, k, inside=[0.6, 0.3, 0], degree=[8, 1, 4])
    gains = [links(W).evaluate(data.labels, k)[0].gain[0] for W in data.layers]
    assert links(*data.layers).evaluate(data.labels, k)[0].gain == pytest.approx(gains)


def test_units_do_not_change_the_gain():
    weighted = W.multiply(1 + np.add.outer(*[np.arange(90) % 3] * 2))
    fits = [Sources(Multilayer([unit * weighted])).model.evaluate(DATA.labels) for unit in (1, 1e3)]
    assert fits[0].evidence == pytest.approx(fits[1].evidence, 1e-4)


def test_the_dispersion_is_one_only_for_the_true_partition():
    data = planted(600, 2, inside=[0.8], degree=30)
    mixed = np.where(np.arange(600) < 200, 1 - data.labels, data.labels)
    true, false = (links(data.layers[0]).evaluate(c, 2)[1] for c in (data.labels, mixed))
    assert true == 1 < 2 < false


def test_only_nested_clusters_are_patchy():
    def of(B):
        data = planted_blocks([60] * 8, [B], degree=20)
        return patchiness(contracted(data.layers[0], data.labels), variance(data.layers[0]))

    flat = 1 + 20 * np.eye(8)
    assert of(flat) == 1 < 5 < of(flat + np.kron(np.eye(2), np.full((4, 4), 4)))


def test_the_field_of_measurements_is_a_normal_log_density():
    X = np.random.default_rng(0).normal(size=(90, 4)) + np.eye(4)[DATA.labels]
    X -= X.mean(axis=0)
    view = Measurements(X, np.ones(90, bool))
    means, within = view.moments(DATA.labels, 3)
    density = np.column_stack([multivariate_normal(m, shrunk(within)).logpdf(X) for m in means])
    assert np.allclose(np.diff(field(view, DATA.labels)), np.diff(density), atol=1e-4)
    residuals = X - [X[DATA.labels == c].mean(axis=0) for c in DATA.labels]
    assert np.allclose(within, residuals.T @ residuals / 90, atol=0.03)


def test_cutting_a_bell_in_half_gains_less_than_it_costs():
    X = np.random.default_rng(0).normal(size=(20_000, 1))
    gain = gain_of_view(X, (X[:, 0] > 0).astype(int))
    assert gain == pytest.approx(-np.log(1 - 2 / np.pi) / 2, abs=0.03)
    assert gain < np.log(2)


def test_draws_leave_the_node_out():
    X = np.random.default_rng(0).poisson(0.5, (90, 12)).astype(float)
    draws, overall = Draws(sp.csr_array(X), np.zeros(12, int)), X.sum(0) / X.sum()
    expected = []
    for i in range(90):
        table = np.delete(TRUTH, i, 0).T @ np.delete(X, i, 0) + 12 * overall
        expected.append(np.log(table / table.sum(1, keepdims=True) / overall) @ X[i])
    assert np.allclose(field(draws, DATA.labels), expected, atol=1e-4)
    held_out = (np.array(expected) * TRUTH).sum() - np.log(6) - constants.CHARGE
    assert draws.evaluate(DATA.labels, 3)[0] == pytest.approx(held_out, abs=1e-3)


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.4, 0.3, 0.2, 0.1]])
@pytest.mark.parametrize("coding", ["one-hot", "dummies", "numbers"])
def test_a_category_gains_its_entropy_and_no_more(shares, coding):
    values = np.random.default_rng(0).choice(len(shares), 4000, p=shares)
    hot = np.eye(len(shares))[values]
    X = {"one-hot": hot, "dummies": hot[:, 1:], "numbers": values[:, None] * 1.0}[coding]
    entropy = entr(hot.mean(axis=0)).sum()
    assert entropy - 0.05 < gain_of_view(X, values) < entropy + 0.01


def test_skewed_columns_are_bent_and_normal_ones_are_not():
    Z = np.random.default_rng(0).normal(size=(1000, 3))
    X = np.column_stack([np.exp(Z[:, 0]), -np.exp(Z[:, 1]), 5 + Z[:, 2]])
    Y = View(X, np.ones(1000, bool)).coordinates
    assert np.abs(skew(Y)).max() < 0.4 < 2 < np.abs(skew(X)).max()
    assert np.corrcoef(Y[:, 2], Z[:, 2])[0, 1] > 0.99999


def test_copies_of_a_layer_are_no_more_evidence_than_one():
    def evidence(*layers):
        return Sources(Multilayer(layers)).model.evaluate(DATA.labels).gains.sum()

    assert evidence(W, W, W) == pytest.approx(evidence(W), rel=0.1)
    layers = planted(2000, 4).layers
    assert overlaps(layers) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("size", [12, 500, 4000])
def test_independent_layers_with_the_same_hubs_and_communities_do_not_overlap(size):
    layers = planted_blocks([size] * 4, [1 + 12 * np.eye(4)] * 3, degree=6, tail=3).layers
    assert overlaps(layers).mean() == pytest.approx(1, abs=0.03 + 2 / size)
    assert overlaps([layers[0]] * 3) == pytest.approx(3)


def test_a_neighbour_graph_is_no_evidence_beside_its_view():
    X = np.random.default_rng(0).normal(size=(90, 4)) + 4 * np.eye(4)[DATA.labels]
    fit = Sources(Multilayer.from_views([X])).model.evaluate(DATA.labels)
    assert fit.gains.all()
    assert fit.evidence == pytest.approx(90 * gain_of_view(X, DATA.labels) - fit.cost)


@pytest.mark.parametrize("with_view", [False, True])
@pytest.mark.parametrize("k", [3, MANY + 8])
def test_each_node_in_turn_gets_the_posterior_of_the_dense_formula(k, with_view):
    data = planted(10 * (MANY + 8), k, inside=[0.5, 0.3])
    n, labels = data.n_nodes, data.labels
    X = np.random.default_rng(0).normal(size=(n, 3)) + labels[:, None] % 3
    views = {"x": View(X, np.ones(n, bool))} if with_view else {}
    model = BlockModel(links(*data.layers), ["a", "b"], views)
    fit = model.evaluate(labels)
    assert fit.gains.all()
    omega = fit.rates.omega
    if k > MANY:
        omega = np.where(np.eye(k), omega, fit.rates.between)
    Q, expected = np.eye(k)[labels], []
    for i, own in enumerate(labels):
        logs = np.log(np.bincount(labels)) + sum(f(slice(None))[i] for f in fit.fields)
        Q[i] = 0
        for W, rates, phi in zip(
            data.layers, omega, model.layers.phi * fit.dispersions, strict=True
        ):
            d = W.sum(axis=1)
            chance = d[i] * d * d.sum() / (d.sum() ** 2 - d @ d)
            logs += (W[[i]].toarray()[0] @ Q @ np.log(rates) - chance @ Q @ rates) / phi
        if k > MANY and not with_view:
            near = [own, *labels[sum(data.layers)[[i]].indices]]
            logs[~np.isin(np.arange(k), near)] = -np.inf
        p = softmax(logs)
        Q[i, own] = max(p[own] - np.delete(p, own).max(), 0)
        expected.append(p[own])
    assert model.probabilities(fit) == pytest.approx(expected, abs=1e-3)


def test_contraction_is_a_product_with_the_memberships():
    labels = np.random.default_rng(0).integers(-1, 7, 90)
    Z, weighted = one_hot(labels, 7), sp.csr_array(W.multiply(np.arange(90) % 4))
    assert np.allclose(contracted(weighted, labels).toarray(), (Z.T @ weighted @ Z).toarray())
