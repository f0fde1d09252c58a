import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances
from threadpoolctl import threadpool_limits

import mlc
from mlc.base import inverted_file, neighbours, threads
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
    assert np.allclose(distances, np.take_along_axis(D, indices, 1), atol=1e-7)
    assert (np.diff(np.sort(indices), axis=1) > 0).all()
    first = D.round(7).argsort(kind="stable")[:, :k]
    copies = (np.isclose(D, 0, atol=1e-7) | (X[:, None] == X).all(axis=2)).sum(axis=1)
    plain = (copies <= k) & (copies[first] <= k).all(axis=1)  # the seed draws among many copies
    plain &= X.any(axis=1) | (metric == "euclidean")  # an empty row has no direction
    assert np.array_equal(indices[plain], first[plain])
    assert plain.sum() > 30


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


@pytest.mark.parametrize("approximate", [False, True])
def test_threads_do_not_change_the_result(monkeypatch, approximate):
    X = tied_counts(1500)
    monkeypatch.setattr(inverted_file, "QUERIES", 200)
    with threadpool_limits(1):
        alone = nearest(X, 10, metric="cosine", approximate=approximate)
    monkeypatch.setattr(threads, "n_threads", lambda: 3)
    with threadpool_limits(3):
        again = nearest(X, 10, metric="cosine", approximate=approximate)
    assert all(map(np.array_equal, alone, again))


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


def rows_of(kind, n=3000):
    rng = np.random.default_rng(0)
    surface = np.tanh(rng.normal(size=(n, 4)) @ rng.normal(size=(4, 30)))
    return {
        "surface": surface,
        "noise": rng.normal(size=(n, 30)),
        "far apart": surface + 1e5 * rng.normal(size=(3, 30))[rng.integers(3, size=n)],
        "tied": tied_counts(n),
        "sparse": sp.csr_array(np.maximum(surface - 0.7, 0)),
    }[kind]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", ["surface", "noise", "far apart", "tied", "sparse"])
def test_the_approximate_search_keeps_its_recall(kind, metric):
    X = rows_of(kind)
    distances, indices = nearest(X, 8, metric=metric, approximate=True)
    assert np.mean(distances <= nearest(X, 8, metric=metric)[0][:, [-1]] + 1e-12) > 0.96
    with_own = np.column_stack([np.arange(len(indices)), indices])
    assert (np.diff(np.sort(with_own), axis=1) > 0).all()


def test_the_inverted_file_skips_most_cells_on_a_surface(monkeypatch):
    visit, shares = inverted_file._InvertedFile._visit, []

    def counted(cells, queries, visits, best):
        shares.append(visits.mean() * (len(queries) > inverted_file.SAMPLE))
        visit(cells, queries, visits, best)

    monkeypatch.setattr(inverted_file._InvertedFile, "_visit", counted)
    nearest(rows_of("surface"), 8, approximate=True)
    assert 0 < sum(shares) < 0.2


@pytest.mark.parametrize("k", [1, 30, 59])
def test_cells_smaller_than_k_are_merged(k):
    X = np.random.default_rng(0).normal(size=(60, 3))
    assert np.mean(nearest(X, k, approximate=True)[1] == nearest(X, k)[1]) > 0.9


def test_copies_of_a_row_make_no_hub():
    rng = np.random.default_rng(0)
    X = np.vstack([np.zeros((200, 50)), rng.normal(size=(200, 50))])  # zeros are nearest to all
    W = knn_graph(X, 5)
    assert connected_components(W[:200, :200])[0] == 1
    assert not W.diagonal().any()
    assert 5 <= W.sum(axis=1).min() <= W.sum(axis=1).max() < 50
