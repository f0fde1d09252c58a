"""Each likelihood against its definition, written out in full."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import entr
from scipy.stats import gamma, multivariate_normal, skew

from mlc import Multilayer
from mlc.datasets import planted, planted_blocks
from mlc.methods.auto.blockmodel import BlockModel, Term
from mlc.methods.auto.columns import View
from mlc.methods.auto.layer_model import Links
from mlc.methods.auto.overlap import overlaps
from mlc.methods.auto.partitions import MANY, Memberships, one_hot
from mlc.methods.auto.sources import Sources
from mlc.methods.auto.view_models import Draws, Measurements, shrunk

DATA = planted(90, 3, inside=[0.5])
W, TRUTH = DATA.layers[0], Memberships.of(DATA.labels, 3)


def field(said):
    local = 0 if said.local is None else said.local
    return said.left @ said.right.T + local


def gain_of_view(X, labels):
    view = View(X, np.ones(len(X), bool))
    memberships = Memberships.of(labels, labels.max() + 1)
    return sum(term.evaluate(memberships).gain for term in view.terms) / len(X)


def test_the_gain_of_links_is_a_poisson_likelihood_ratio():
    A, layer, apart = W.toarray(), Links(W), ~np.eye(90, dtype=bool)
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
    assert layer.evaluate(TRUTH).gain == pytest.approx(ratio / phi - charge, 1e-4)


def test_a_pattern_between_clusters_gets_a_rate_for_each_pair():
    data = planted_blocks([100] * 3, [[[1, 9, 1], [9, 1, 1], [1, 1, 1]]])
    said = Links(data.layers[0]).evaluate(Memberships.of(data.labels, 3))
    assert said.coupling < 0
    assert np.mean(field(said).argmax(axis=1) == data.labels) > 0.8


def test_units_do_not_change_the_gain():
    assert Links(1e3 * W).evaluate(TRUTH).gain == pytest.approx(Links(W).evaluate(TRUTH).gain, 1e-4)


def test_the_dispersion_is_one_only_for_the_true_partition():
    data = planted(600, 2, inside=[0.8], degree=30)
    mixed = np.where(np.arange(600) < 200, 1 - data.labels, data.labels)
    true, false = (
        Links(data.layers[0]).evaluate(Memberships.of(c, 2)) for c in (data.labels, mixed)
    )
    assert true.dispersion == 1 < 2 < false.dispersion


def test_only_nested_clusters_are_patchy():
    def patchiness(B):
        data = planted_blocks([60] * 8, [B], degree=20)
        return Links(data.layers[0]).evaluate(Memberships.of(data.labels, 8)).patchiness

    flat = 1 + 20 * np.eye(8)
    assert patchiness(flat) == 1 < 5 < patchiness(flat + np.kron(np.eye(2), np.full((4, 4), 4)))


def test_the_field_of_measurements_is_a_normal_log_density():
    X = np.random.default_rng(0).normal(size=(90, 4)) + np.eye(4)[DATA.labels]
    X -= X.mean(axis=0)
    view = Measurements(X, np.ones(90, bool))
    means, within = view.moments(TRUTH.Z)
    density = np.column_stack([multivariate_normal(m, shrunk(within)).logpdf(X) for m in means])
    assert np.allclose(np.diff(field(view.evaluate(TRUTH))), np.diff(density), atol=1e-4)
    residuals = X - [X[DATA.labels == c].mean(axis=0) for c in DATA.labels]
    assert np.allclose(within, residuals.T @ residuals / 90, atol=0.03)


def test_cutting_a_bell_in_half_gains_less_than_it_costs():
    X = np.random.default_rng(0).normal(size=(20_000, 1))
    gain = gain_of_view(X, (X[:, 0] > 0).astype(int))
    assert gain == pytest.approx(-np.log(1 - 2 / np.pi) / 2, abs=0.03)
    assert gain < np.log(2)


def test_draws_leave_the_node_out():
    X = np.random.default_rng(0).poisson(0.5, (90, 12)).astype(float)
    said, overall = Draws(sp.csr_array(X), np.zeros(12, int)).evaluate(TRUTH), X.sum(0) / X.sum()
    expected = []
    for i in range(90):
        table = np.delete(TRUTH.Z, i, 0).T @ np.delete(X, i, 0) + 12 * overall
        expected.append(np.log(table / table.sum(1, keepdims=True) / overall) @ X[i])
    assert np.allclose(field(said), expected, atol=1e-4)
    assert said.gain == pytest.approx((np.array(expected) * TRUTH.Z).sum(), abs=1e-3)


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
        return Sources.of(Multilayer(layers)).model.evaluate(DATA.labels).gains.sum()

    assert evidence(W, W, W) == pytest.approx(evidence(W), rel=0.1)
    layers = planted(2000, 4).layers
    assert overlaps(layers, sum(layers)) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("size", [12, 500, 4000])
def test_independent_layers_with_the_same_hubs_and_communities_do_not_overlap(size):
    layers = planted_blocks([size] * 4, [1 + 12 * np.eye(4)] * 3, degree=6, tail=3).layers
    assert overlaps(layers, sum(layers)).mean() == pytest.approx(1, abs=0.03 + 2 / size)
    assert overlaps([layers[0]] * 3, layers[0]) == pytest.approx(3)


def test_a_neighbour_graph_is_no_evidence_beside_its_view():
    X = np.random.default_rng(0).normal(size=(90, 4)) + 4 * np.eye(4)[DATA.labels]
    fit = Sources.of(Multilayer.from_views([X])).model.evaluate(DATA.labels)
    assert fit.gains.all()
    assert fit.evidence == pytest.approx(90 * gain_of_view(X, DATA.labels) - fit.cost)


def test_many_clusters_get_the_posterior_that_the_dense_formula_gives():
    k = MANY + 8
    data = planted(1200, k, inside=[0.4])
    X = np.random.default_rng(0).normal(size=(1200, 3)) + data.labels[:, None] % 3
    terms = [Links(data.layers[0]), Measurements(X - X.mean(axis=0), np.ones(1200, bool))]
    posterior = BlockModel([Term("", term) for term in terms]).evaluate(data.labels).posterior
    Z = one_hot(data.labels, k)
    whole = sum(field(term.evaluate(Memberships(data.labels, Z, Z))) for term in terms)
    whole = np.exp(whole - whole.max(axis=1, keepdims=True)) * (
        (data.layers[0] @ Z + Z).toarray() > 0
    )
    assert np.allclose(posterior.toarray(), whole / whole.sum(axis=1, keepdims=True), atol=0.011)
