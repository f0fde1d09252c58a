"""auto on kinds of data that mislead one criterion or another."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_breast_cancer, load_digits, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity

import mlc
from mlc import Multilayer
from mlc.datasets import planted, planted_blocks
from mlc.methods.auto.valleys import joined

pytestmark = pytest.mark.filterwarnings("ignore::mlc.CollapseWarning")


def ari(truth, data, k=None):
    return adjusted_rand_score(truth, mlc.cluster(data, k).labels)


def table(X):
    return Multilayer.from_views([X])


def weighted(W, draw):
    upper = sp.triu(W, 1, format="csr")
    upper.data = draw(upper.nnz)
    return upper + upper.T


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("sizes", [[950, 50], [600, 300, 5]])
def test_small_groups_far_out_are_kept_and_the_large_one_is_not_halved(sizes, told):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = 10 * np.eye(4)[y] + np.random.default_rng(0).normal(size=(len(y), 4))
    assert ari(y, table(X), len(sizes) if told else None) == 1


@pytest.mark.parametrize("seed", range(3))
def test_one_correlated_cloud_in_two_views_is_one_cluster(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1000, 4)) @ rng.normal(size=(4, 4))
    assert mlc.cluster(Multilayer.from_views([X[:, :2], X[:, 2:]])).n_clusters == 1


@pytest.mark.parametrize("seed", range(10))
def test_a_flat_cloud_in_two_wide_views_is_one_cluster(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 2)) @ rng.normal(size=(2, 30)) + 0.3 * rng.normal(size=(500, 30))
    assert mlc.cluster(Multilayer.from_views([X[:, :15], X[:, 15:]])).n_clusters == 1


@pytest.mark.parametrize("seed", range(4))
def test_rings_of_few_points_are_not_cut_at_chance_gaps(seed):
    X, y = make_circles(200, noise=0.04, factor=0.4, random_state=seed)
    assert ari(y, table(X)) == 1


@pytest.mark.parametrize("seed", range(12))
def test_noisy_moons_with_a_few_points_between_them_stay_apart(seed):
    X, y = make_moons(800, noise=0.1, random_state=seed)
    assert ari(y, table(X)) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_far_groups_on_both_sides_do_not_dent_the_cloud_between_them(seed):
    y = np.repeat(np.arange(4), [5000, 240, 240, 240])
    centres = np.array([[2.7, 8.1, -7], [4.3, -10.2, -8], [9.1, -1.6, 5.4], [3.9, -2.5, -11]])
    X = centres[y] + np.random.default_rng(seed).normal(0, 0.8, (len(y), 3))
    assert ari(y, table(X)) > 0.95


@pytest.mark.skipif("MLC_DATA" not in os.environ, reason="needs the data sets")
def test_a_few_outlying_leaves_do_not_make_one_cluster_of_the_rest():
    leaves = mlc.datasets.load("leaves100_uci")
    shapes = leaves.views[leaves.view_names.index("shape")]
    labels = mlc.cluster(table(shapes)).labels
    assert np.bincount(labels).max() < len(labels) / 2


@pytest.mark.parametrize("other", [3, 4, 5, 7])
def test_with_k_one_style_of_a_digit_is_not_set_against_the_rest(other):
    X, y = load_digits(return_X_y=True)
    pair = np.isin(y, [1, other])
    assert ari(y[pair], table(X[pair]), 2) > 0.7


def test_long_groups_side_by_side_have_a_valley_and_their_halves_have_none():
    rng, y = np.random.default_rng(0), np.arange(1200) % 2
    along, across = rng.uniform(0, 10, 1200), 3 * y + rng.normal(0, 0.35, 1200)
    X, complete = np.c_[along + across, along - across], sp.csr_array(np.ones((1200, 1200)))
    assert adjusted_rand_score(y, joined(complete, X, 2 * y + (along < 5))) == 1


def test_two_rings_are_not_doubted():
    X, y = make_circles(500, noise=0.04, factor=0.4, random_state=0)
    result = mlc.cluster(table(X), 2)
    assert adjusted_rand_score(y, result.labels) == 1
    assert "no cluster structure" not in result.details["summary"]


@pytest.mark.parametrize("curves", [make_moons, partial(make_circles, factor=0.4)])
def test_a_long_curve_is_parted_from_a_short_one_and_not_halved(curves):
    X, y = curves((1200, 200), noise=0.04, random_state=0)
    assert ari(y, table(X), 2) == 1


@pytest.mark.parametrize("seed", range(3))
def test_idle_answers_do_not_outvote_the_measurements(seed):
    rng, y = np.random.default_rng(seed), np.arange(900) % 3
    measured = 5 * np.eye(3)[y] + rng.normal(size=(900, 3))
    X = np.c_[measured, rng.integers(2, size=(900, 2)), rng.integers(3, size=900)]
    assert ari(y, table(X), 3) > 0.98


@pytest.mark.parametrize("depth", [0.3, 3, 300])
def test_counts_are_clustered_by_type_at_any_depth(depth):
    rng, y = np.random.default_rng(0), np.arange(240) % 3
    rates = rng.lognormal(0, 1, 300) * rng.lognormal(0, 0.6, (3, 300))
    X = rng.poisson(depth * rates[y] * rng.lognormal(0, 0.7, (240, 1)))
    result = mlc.cluster(table(X))
    assert adjusted_rand_score(y, result.labels) > 0.95
    assert "counts" in result.details["scaling"]["0"]
    assert np.mean(result.predict(X) == result.labels) > 0.95


@pytest.mark.parametrize("distance", [0, 7])
def test_copies_of_rows_are_no_further_evidence(distance):
    rng, y = np.random.default_rng(0), np.arange(150) % 3
    X, rows = distance * np.eye(5)[y] + rng.normal(size=(150, 5)), rng.integers(150, size=1500)
    result = mlc.cluster(table(X[rows]))
    assert adjusted_rand_score(y[rows] * bool(distance), result.labels) == 1
    assert "rows that repeat" in result.details["summary"] or not distance


def test_a_few_patterns_repeated_often_are_the_clusters():
    y = np.arange(300) % 3
    assert ari(y, table(np.random.default_rng(0).normal(size=(3, 6))[y])) == 1


@pytest.mark.parametrize("told", [False, True])
def test_each_tree_of_a_forest_is_a_cluster(told):
    sizes = np.random.default_rng(0).integers(2, 9, 80)
    W = sp.block_diag([np.eye(size, k=1) for size in sizes])
    assert ari(connected_components(W)[1], Multilayer([W]), 80 if told else None) == 1


@pytest.mark.parametrize("k", [2, 3, 5, 12])
@pytest.mark.parametrize("seed", range(4))
def test_with_k_a_few_small_trees_are_not_taken_for_faint_clusters(k, seed):
    sizes = np.random.default_rng(seed).integers(2, 12, k)
    result = mlc.cluster(Multilayer([sp.block_diag([np.eye(size, k=1) for size in sizes])]), k)
    assert np.array_equal(result.labels, np.repeat(np.arange(k), sizes))
    assert result.confidence.mean() > 0.9
    assert "no cluster structure" not in result.details["summary"]


@pytest.mark.parametrize("inside", [0, 0.7])
def test_idle_weights_make_no_clusters_and_hide_none(inside):
    data, rng = planted(3000, 5, inside=[inside], degree=14), np.random.default_rng(0)
    W = weighted(data.layers[0], lambda count: rng.lognormal(0, 1.5, count))
    assert ari(data.labels * bool(inside), Multilayer([W])) > 0.98


def test_weights_alone_tell_the_groups_where_half_the_pairs_are_missing():
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    weights = 1 + (y[:, None] == y) + rng.normal(0, 0.1, (90, 90))
    assert ari(y, Multilayer([np.triu(weights * (rng.random((90, 90)) < 0.5), 1)])) == 1


def test_a_dense_matrix_of_cosines_is_not_cut_to_pieces():
    rng, y = np.random.default_rng(0), np.arange(300) % 4
    X = rng.normal(size=(4, 30))[y] + 0.7 * rng.normal(size=(300, 30))
    assert ari(y, Multilayer([cosine_similarity(X + 2).clip(0)])) > 0.95


@pytest.mark.parametrize("n", [4000, 12_000])
def test_many_faint_communities_are_found_at_any_size(n):
    data = planted(n, n // 40, inside=[0.3], degree=22)
    assert ari(data.labels, data) > 0.85


@pytest.mark.parametrize("seed", range(2))
def test_more_faint_clusters_than_the_first_eigenvectors_are_found(seed):
    data = planted(6000, 20, inside=[0.27], degree=24, seed=seed)
    assert ari(data.labels, data) > 0.7


def test_a_ring_of_small_cliques_is_cut_between_them():
    y = np.arange(400) // 4
    W = (y[:, None] == y) + np.eye(400, k=5) * (np.arange(400) % 4 == 0)[:, None]
    assert ari(y, Multilayer([W])) == 1


@pytest.mark.parametrize("seed", range(3))
def test_faint_links_between_clusters_lose_no_cluster(seed):
    data = planted_blocks([750] * 4, [1 - 0.95 * np.eye(4)] * 3, seed=seed)
    assert ari(data.labels, data, 4) > 0.98


def test_hundreds_of_thin_layers_add_up():
    data = planted(1000, 4, inside=[0.7] * 200, degree=0.1)
    assert ari(data.labels, data) > 0.98


@pytest.mark.parametrize("seed", range(5))
def test_a_near_tie_shows_in_the_confidence_and_the_summary(seed):
    result = mlc.cluster(table(load_breast_cancer().data), seed=seed)
    assert "not clear-cut" in result.details["summary"]
    assert result.confidence.mean() < 0.9


@pytest.mark.parametrize("fault", ["truncated", "no folder"])
def test_it_runs_whatever_the_state_of_numbas_cache(fault, tmp_path):
    script = f"""
import pathlib, numba.core.caching as caching
from mlc.methods.auto.loops import compiled
def double(x):
    return 2 * x
if {fault!r} == "no folder":
    caching.CacheImpl._locator_classes = []
assert compiled(double)(2) == 4
files = list(pathlib.Path({str(tmp_path)!r}).rglob("*.nb?"))
assert bool(files) == ({fault!r} == "truncated")
for file in files:
    file.write_bytes(file.read_bytes()[:20])
assert compiled(double)(3) == 6
"""
    (tmp_path / "script.py").write_text(script)
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, tmp_path / "script.py"], env=environment, check=True)


@pytest.mark.parametrize("seed", range(3))
def test_thick_noise_hides_no_cluster_of_a_large_graph(seed):
    data = planted(3000, 4, inside=[0.45] * 2 + [0] * 4, degree=[10] * 2 + [30] * 4, seed=seed)
    assert mlc.cluster(data).n_clusters == 4
