import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import mlc
from mlc.baselines.hinmf import hinmf
from mlc.datasets import planted, planted_star
from mlc.methods.hingmf import hingmf

pytestmark = pytest.mark.filterwarnings("ignore::mlc.DataWarning")


def easy(n=60, seed=0):
    return planted_star(n, 3, sizes=(9, 30), links=(6, 12), noise=0.2, seed=seed)


def accuracy(data, result):
    return mlc.scores(data.labels, result.labels)["accuracy"]


@pytest.mark.parametrize("start", ["spectral", "aligned", "random"])
@pytest.mark.parametrize("graph", ["joint", "separate"])
@pytest.mark.parametrize("scaling", ["relative", "literal"])
def test_the_objective_never_rises_and_factors_stay_non_negative(start, graph, scaling):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        data = mlc.Star([rng.random((30, m)) * (rng.random((30, m)) < 0.3) for m in (5, 8, 15)])
        lam, alpha = 10 ** rng.uniform(-2, 1, 2)
        options = {"start": start, "graph": graph, "scaling": scaling, "seed": seed}
        result = hingmf(data, 3, lam=lam, alpha=alpha, max_iter=8, tol=0, **options)
        objective = result.history["objective"]
        assert (np.diff(objective) <= 1e-12 * objective[0]).all()
        assert objective[-1] < objective[0]
        for factor in [*result.details["U"].values(), *result.details["V"].values()]:
            assert (factor >= 0).all()
        assert np.exp(-result.layer_weights).sum() == pytest.approx(1)


@pytest.mark.parametrize("factor", [1e-30, 7, 1e30])
def test_scaling_a_relation_changes_nothing(factor):
    data = easy()
    scaled = mlc.Star([factor * data.relations["0"], data.relations["1"]])
    assert np.allclose(hingmf(scaled, 3).embedding, hingmf(data, 3).embedding, rtol=1e-6)


def test_hinmf_is_the_case_without_a_prior():
    plain = hinmf(easy(), 3).embedding
    for options in ({"lam": 0}, {"must_link": []}, {"n_neighbors": 0}):
        assert np.array_equal(hingmf(easy(), 3, **options).embedding, plain)
    assert not np.allclose(hingmf(easy(), 3).embedding, plain)


def test_the_preset_is_the_literal_method_and_hinmf_shares_its_start():
    literal = hingmf(easy(), 3, graph="separate", scaling="literal", start="random")
    assert np.array_equal(hingmf(easy(), 3, preset="paper").embedding, literal.embedding)
    without_prior = hingmf(easy(), 3, preset="paper", lam=0)
    assert np.array_equal(hinmf(easy(), 3, preset="paper").embedding, without_prior.embedding)


@pytest.mark.filterwarnings("error::mlc.ConvergenceWarning")
@pytest.mark.parametrize("method", [hingmf, hinmf])
def test_only_a_run_that_is_cut_short_warns(method):
    with pytest.warns(mlc.ConvergenceWarning, match="raise max_iter"):
        assert not method(easy(), 3, max_iter=1).details["converged"]
    rounds = len(method(easy(), 3).history["objective"]) - 1
    assert method(easy(), 3, max_iter=rounds).details["converged"]


def test_the_prior_makes_neighbours_alike():
    def roughness(lam):
        V = hingmf(easy(), 3, lam=lam).embedding
        return pd.DataFrame(V / V.sum(axis=1)[:, None]).groupby(easy().labels).var().sum().sum()

    assert roughness(3) < roughness(0.1) < roughness(0)


def test_attribute_nodes_follow_their_centre_nodes():
    data = easy(150)
    result = hingmf(data, 3)
    assert accuracy(data, result) == 1
    assert np.array_equal(result.embedding.argmax(axis=1), result.labels)
    cluster_of_class = pd.Series(result.labels).groupby(data.labels).first().to_numpy()
    for labels in result.attribute_labels.values():
        assert np.array_equal(labels, cluster_of_class[labels.index % 3])


@pytest.mark.parametrize("start", ["spectral", "aligned"])
def test_empty_rows_columns_and_relations(start):
    data = easy()
    venues, terms = (X.toarray() for X in data.relations.values())
    venues[:2], terms[0], terms[:, 4] = 0, 0, 0  # node 0 has no link, node 1 only terms
    star = mlc.Star({"venue": venues, "nothing": np.zeros((60, 2)), "term": terms})
    result = hingmf(star, 3, start=start)
    assert result.labels[0] == -1
    assert mlc.scores(data.labels[1:], result.labels[1:])["accuracy"] == 1
    assert result.attribute_labels["term"][4] == -1
    assert result.attribute_labels["nothing"].tolist() == [-1, -1]
    assert (result.layer_weights > 0).tolist() == [True, False, True]


def test_a_single_relation():
    data = easy()
    result = hingmf(mlc.Star([data.relations["1"]]), 3)
    assert accuracy(data, result) == 1
    assert np.array_equal(result.embedding, result.details["V"]["0"])
    assert result.history["objective"][-1] < result.history["objective"][0]


def test_must_link_pulls_a_node_to_its_partners():
    X = np.array([[5, 0]] * 4 + [[0, 5]] * 4 + [[3, 2], [0, 0]])
    data = mlc.Star([X], nodes=list("abcdefghxz"))
    assert hingmf(data, 2).to_frame()["cluster"]["x"] == 0
    pairs = [("x", "e"), ("f", "x"), ("x", "x"), ("z", "a")]  # z has no link
    for given in (pairs, pd.DataFrame(pairs), np.array(pairs), iter(pairs), pd.Series(pairs)):
        labels = hingmf(data, 2, must_link=given, lam=1).labels
        assert labels.tolist() == [0] * 4 + [1] * 5 + [-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"must_link": [(0, 60)]}, "unknown node 60"),
        ({"must_link": [(0, "1")]}, "unknown node '1'"),
        ({"must_link": [0, 1]}, "pairs"),
        ({"must_link": ["01"]}, "pairs"),
        ({"must_link": [(0, 1, 2)]}, "pairs"),
        ({"lam": -1}, "lam"),
        ({"alpha": np.nan}, "alpha"),
        ({"n_neighbors": 1.5}, "n_neighbors"),
        ({"start": "warm"}, "start"),
        ({"use": "edges"}, "use"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(mlc.InputError, match=message):
        hingmf(easy(), 3, **options)


def test_a_multilayer_can_be_factorised_through_its_features():
    data, noise = easy(), planted(60, 3, inside=[0.0]).layers
    features = data.relations["1"].toarray()
    assert accuracy(data, hingmf(mlc.Multilayer(noise, features), 3, use="features")) == 1
    for unusable in (features - 1, None):
        with pytest.raises(mlc.InputError, match='negative.*use="layers"'):
            hingmf(mlc.Multilayer(noise, unusable), 3, use="features")


@pytest.mark.parametrize(("n", "m"), [(300, 100_000), (4000, 4000)])
def test_no_dense_array_of_the_full_size_is_formed(n, m):
    data = mlc.Star([sp.random_array((n, m), density=20 / m, rng=0), sp.eye_array(n)])
    tracemalloc.start()
    hingmf(data, 2, max_iter=1, tol=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * m / 3
