import os

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances
from threadpoolctl import threadpool_limits

import mlc
from mlc.base import neighbours
from mlc.base.graphs import knn_graph
from mlc.base.neighbours import nearest


def all_distances(X, metric):
    D = pairwise_distances(X, metric=metric)
    np.fill_diagonal(D, np.inf)
    return D


def tied_counts(n=400):
    """Few distinct distances; common and rare columns; repeated and empty rows."""
    rng = np.random.default_rng(0)
    return np.hstack([rng.poisson(0.4, (n, 4)), rng.poisson(0.01, (n, 40))]).astype(float)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("store", [np.array, sp.csr_array])
@pytest.mark.parametrize("k", [1, 7, 399])
def test_it_agrees_with_sorting_all_distances_and_ties_go_to_the_first(metric, store, k):
    X = tied_counts()
    D = all_distances(X, metric)
    distances, indices = nearest(store(X), k, metric=metric)
    assert np.allclose(distances, np.sort(D)[:, :k], atol=1e-7)
    used = X.any(axis=1) | (metric == "euclidean")  # an empty row has no direction
    assert np.array_equal(indices[used], D.round(7).argsort(kind="stable")[used, :k])


def test_the_tree_is_exact():
    X = np.random.default_rng(0).integers(12, size=(neighbours.TREE_ROWS + 500, 3))
    distances, indices = nearest(X, 5)
    D = all_distances(X, "euclidean")
    assert np.allclose(distances, np.sort(D)[:, :5])
    assert np.allclose(distances, np.take_along_axis(D, indices, 1))


@pytest.mark.parametrize(("factor", "offset"), [(1e200, 0), (1e-200, 0), (1, 1e9)])
def test_units_and_origin_do_not_matter(factor, offset):
    X = np.random.default_rng(0).normal(size=(100, 12))
    distances, indices = nearest(X * factor + offset, 5)
    assert np.array_equal(indices, nearest(X, 5)[1])
    assert np.allclose(distances / factor, nearest(X, 5)[0])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_equal_rows_stay_connected(metric):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 20))
    equal = rng.choice(80, 30, replace=False)
    X[equal] = X[equal[0]]
    assert not nearest(X, 10, metric=metric)[0][equal].any()
    assert connected_components(knn_graph(X, 10, metric=metric)[equal][:, equal])[0] == 1


def test_threads_and_blocks_do_not_change_the_result(monkeypatch):
    X = tied_counts()
    with threadpool_limits(1):
        alone = nearest(X, 10, metric="cosine")
    monkeypatch.setattr(neighbours, "BLOCK_ENTRIES", 1)
    monkeypatch.setattr(neighbours, "n_threads", lambda: 3)
    assert all(map(np.array_equal, alone, nearest(X, 10, metric="cosine")))


def test_too_many_neighbours_are_clamped():
    with pytest.warns(mlc.DataWarning, match="using 5"):
        assert nearest(np.eye(6), 10)[1].shape == (6, 5)


def test_bad_input_is_named():
    with pytest.raises(mlc.InputError, match="NaN"):
        nearest([[0.0], [np.nan]], 1)
    with pytest.raises(mlc.InputError, match="metric"):
        nearest(np.eye(3), 1, metric="taxi")


def test_only_large_searches_are_approximate():
    def slow(n, m):
        return neighbours._exact_is_slow(np.broadcast_to(0.0, (n, m)))

    assert not slow(10_000, 1000)
    assert slow(200_000, 100)


def test_rows_that_the_descent_leaves_short_are_searched_exactly(monkeypatch):
    X = np.random.default_rng(0).normal(size=(50, 12))
    exact = nearest(X, 4)[1]
    found = np.column_stack([np.arange(50), exact])
    found[::7, 3:] = -1
    monkeypatch.setattr(neighbours, "_descend", lambda *_: found)
    assert np.array_equal(nearest(X, 4, approximate=True)[1], exact)


@pytest.mark.skipif(not os.environ.get("MLC_SLOW"), reason="compiles for minutes; set MLC_SLOW")
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_descent_is_repeatable_and_close_to_exact_beside_torch(metric):
    import torch

    assert (torch.ones(500, 500) @ torch.ones(500, 500)).max() == 500  # starts its threads
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 12))
    if metric == "cosine":
        X = sp.random_array((2000, 30), density=0.3, rng=rng)
    first, again = (nearest(X, 5, metric=metric, approximate=True, seed=1) for _ in range(2))
    assert np.array_equal(first[1], again[1])
    assert np.isclose(first[0], nearest(X, 5, metric=metric)[0]).mean() > 0.9
