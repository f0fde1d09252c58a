import os

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, laplacian

import mlc
from mlc.baselines.gmc import _embedding, gmc
from mlc.datasets import clouds, load
from mlc.runner.cell import run_cell

real = pytest.mark.skipif(not os.environ.get("MLC_DATA"), reason="MLC_DATA is not set")


def test_the_clusters_are_the_components_of_a_stochastic_graph():
    result = gmc(clouds(200, 4, spread=0.3), 4)
    U = result.details["graph"]
    assert U.min() == 0 and np.allclose(U.sum(axis=1), 1)
    assert np.array_equal(connected_components(U, directed=False)[1], result.labels)


def test_the_components_together_give_the_lowest_eigenvectors():
    rng = np.random.default_rng(0)
    U = sp.csr_array(sp.block_diag([rng.random((n, n)) for n in (9, 2, 6)]))
    Y = _embedding(U, connected_components(U)[1], 7, 0)
    V = np.linalg.eigh(laplacian((U + U.T).toarray()))[1][:, :7]
    assert np.allclose(Y @ Y.T, V @ V.T)


@pytest.mark.filterwarnings("ignore::mlc.DataWarning")
def test_equal_rows_a_constant_view_and_absent_nodes():
    truth = np.arange(60) // 30
    partial = np.random.default_rng(0).normal(size=(60, 2)) + 9 * truth[:, None]
    partial[::7] = np.nan
    data = mlc.Multilayer.from_views([truth[:, None], partial, np.full((60, 1), np.nan)])
    assert np.array_equal(gmc(data, 2).labels, truth)


def test_too_many_components_are_joined_whole():
    truth = np.arange(60) // 20
    X = np.array([0, 10, 100])[truth, None] + np.random.default_rng(0).random((60, 1))
    with pytest.warns(mlc.ConvergenceWarning, match="components"):
        labels = gmc(mlc.Multilayer.from_views([X]), 2, max_iter=3).labels
    assert np.array_equal(labels, truth == 2)


@pytest.mark.parametrize("name", ["mfeat", pytest.param("leaves100", marks=real)])
def test_the_published_scores_are_reproduced(name):
    from mlc.book import published

    paper = published().query("table == 'II' and method == 'gmc' and dataset == @name").iloc[0]
    ours = run_cell(load(name), 0, gmc, {})
    for mine, theirs in [("accuracy", "purity"), ("nmi", "nmi"), ("ari", "ari")]:
        assert ours[mine] == pytest.approx(paper[theirs], abs=0.005)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_only_the_printed_method_z_scores_a_narrow_view_away():
    truth = np.arange(60) // 30  # the clusters lie along the diagonal, which z-scoring removes
    data = mlc.Multilayer.from_views(
        [np.random.default_rng(0).random((60, 2)) + 9 * truth[:, None]]
    )
    assert np.array_equal(gmc(data, 2).labels, truth)
    assert mlc.scores(truth, gmc(data, 2, preset="paper").labels)["nmi"] < 0.2
