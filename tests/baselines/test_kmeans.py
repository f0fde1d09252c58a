import numpy as np
from sklearn.metrics import pairwise_distances_argmin

import mlc
from mlc.baselines.kmeans import kmeans
from mlc.datasets import clouds


def test_each_node_is_nearest_to_the_mean_of_its_own_cluster():
    data = clouds(200, 4)
    X = (data.features - data.features.mean(axis=0)) / data.features.std(axis=0)
    labels = kmeans(data, 4).labels
    means = [X[labels == k].mean(axis=0) for k in range(4)]
    assert np.array_equal(pairwise_distances_argmin(X, np.array(means)), labels)


def test_without_scaling_the_largest_numbers_decide():
    rng, truth = np.random.default_rng(0), np.arange(100) % 2
    views = [truth[:, None] + rng.normal(0, 0.1, (100, 4)), rng.normal(0, 1e3, (100, 1))]
    data = mlc.Multilayer.from_views(views)
    assert mlc.scores(truth, kmeans(data, 2).labels)["accuracy"] == 1
    assert mlc.scores(truth, kmeans(data, 2, scale=False).labels)["nmi"] < 0.1
