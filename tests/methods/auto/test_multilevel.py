"""Local moving against NetworkX's modularity, and the cut against planted communities."""

import networkx as nx
import numpy as np
import pytest

import mlc
from mlc.datasets import planted, planted_blocks
from mlc.methods.auto import multilevel


def networkx_modularity(W, labels, resolution=1):
    groups = [np.flatnonzero(labels == c) for c in np.unique(labels)]
    return nx.community.modularity(nx.from_scipy_sparse_array(W), groups, resolution=resolution)


@pytest.mark.parametrize("resolution", [0.7, 2])
def test_after_local_moving_no_single_move_pays(resolution):
    W, rng = planted(40, 4, inside=[0.7], degree=6).layers[0], np.random.default_rng(0)
    labels = np.arange(40)
    for _ in range(3):
        labels = multilevel.move_nodes(W, labels, resolution, rng)
    reached = networkx_modularity(W, labels, resolution)
    for i, cluster in {(i, labels[j]) for i, j in zip(*W.nonzero(), strict=True)}:
        moved = np.where(np.arange(40) == i, cluster, labels)
        assert networkx_modularity(W, moved, resolution) <= reached + 1e-9


def test_the_best_cut_keeps_large_clusters_whole_and_small_ones_apart():
    sizes = np.array([900] + [12] * 40)
    data = planted_blocks(sizes, [1 + np.diag(4 * sizes.sum() / sizes)], degree=14)
    W, rng = data.layers[0], np.random.default_rng(0)
    levels = multilevel.hierarchy(W, rng)
    cut = multilevel.best_cut(levels, np.zeros(W.shape[0], int), 1)
    scores = [mlc.scores(data.labels, c + 1)["nmi"] for c in [cut, *(lv.labels for lv in levels)]]
    assert scores[0] > max(0.9, *scores[1:])


def test_merging_joins_the_halves_of_each_cluster():
    data = planted(600, 10, inside=[0.8])
    halves = 2 * data.labels + np.arange(600) % 2
    merged = multilevel.merged_to(data.layers[0], halves, 10)
    assert mlc.scores(data.labels, merged)["ari"] == 1


def test_a_few_large_clusters_are_treelike_and_many_small_ones_are_not():
    few, many = (planted(3000, k, inside=[0.7]).layers[0] for k in (3, 150))
    assert multilevel.treelike(few, np.random.default_rng(0))
    assert not multilevel.treelike(many, np.random.default_rng(0))
