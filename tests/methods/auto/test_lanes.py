"""Work that is shared among threads: the same sums as in one piece, on any number of cores."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mlc
from mlc.base import threads
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian
from mlc.methods.auto.partitions import contracted, one_hot
from mlc.methods.auto.sources import Sources

DATA = mlc.datasets.planted(3000, 6, inside=[0.35] * 3)


@pytest.fixture(autouse=True)
def lanes_for_any_size(monkeypatch):
    monkeypatch.setattr(threads, "LANE_ENTRIES", 0)


@pytest.mark.parametrize("used", [[0], [0, 1, 2], [-1, 0, 4, 7]])
def test_contraction_is_the_product_with_the_memberships(used):
    labels, W = np.random.default_rng(0).choice(used, DATA.n_nodes), DATA.layers[0]
    Z = one_hot(labels, labels.max() + 1)
    np.testing.assert_allclose(contracted(W, labels).toarray(), (Z.T @ W @ Z).toarray())


def test_the_evidence_is_that_of_one_pass(monkeypatch):
    model = Sources(DATA).model
    shared = model.evaluate(DATA.labels).evidence
    monkeypatch.setattr(threads, "LANES", 1)
    assert shared == pytest.approx(model.evaluate(DATA.labels).evidence, rel=1e-9)


def test_the_eigenvalues_are_lapacks():
    L = laplacian(sum(DATA.take(np.arange(1200)).layers), "normalized")
    expected = np.linalg.eigvalsh(L.toarray())[:6]
    np.testing.assert_allclose(lowest_eigenpairs(L, 6, tol=1e-4)[0], expected, atol=1e-5)


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    results = []
    for count in (1, 4):
        monkeypatch.setattr(threads, "n_threads", lambda count=count: count)
        results.append(mlc.cluster(DATA))
    np.testing.assert_array_equal(results[0].labels, results[1].labels)
    np.testing.assert_array_equal(results[0].confidence, results[1].confidence)
    monkeypatch.setattr(threads, "LANES", 1)
    assert adjusted_rand_score(results[0].labels, mlc.cluster(DATA).labels) > 0.97
