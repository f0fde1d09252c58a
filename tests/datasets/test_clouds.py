import numpy as np
import pytest

import mlc
from mlc.datasets import clouds


def test_weights_are_inverse_distances_to_twenty_neighbours():
    data = clouds(100, 4, 3)
    for W, X in zip(data.layers, data.views, strict=True):
        i, j = W.nonzero()
        assert np.allclose(W[i, j] * np.linalg.norm(X[i] - X[j], axis=1), 1)
        assert np.diff(W.indptr).min() == 20


def test_no_cloud_suffices_but_together_they_do():
    data = clouds(500)

    def nmi(X):
        labels = mlc.cluster(mlc.Multilayer(data.layers, X), 5, "kmeans").labels
        return mlc.scores(data.labels, labels)["nmi"]

    assert max(map(nmi, data.views)) < 0.7 < 0.85 < nmi(data.features)


def test_the_seed_fixes_the_mixtures_at_any_size():
    means = [
        np.eye(5)[data.labels].T @ data.features / (data.n_nodes / 5)
        for data in (clouds(1000), clouds(1500), clouds(1000, seed=1))
    ]
    assert abs(means[0] - means[1]).max() < 0.25 < 1 < abs(means[0] - means[2]).max()


@pytest.mark.parametrize("bad", [{"n_clusters": 0}, {"n_layers": 0}, {"spread": -1}])
def test_bad_options_are_named(bad):
    with pytest.raises(mlc.InputError, match=next(iter(bad))):
        clouds(**bad)
