import numpy as np
import pytest

import mlc
from mlc.baselines.netclus import _fit, _log_rankings, netclus
from mlc.datasets import planted_star


def test_rankings_are_distributions():
    data = planted_star(50, 2, sizes=[12], links=4)
    ranks = np.exp(_log_rankings(data.relations["0"], np.eye(2)[data.labels], 0.3))
    assert np.allclose(ranks.sum(axis=0), 1)


def test_disjoint_stars_are_a_fixed_point():
    data = planted_star(60, 3, sizes=(6, 30), links=3, noise=0)
    labels, _, likelihood = _fit(list(data.relations.values()), data.labels, 3, 0.3, 30)
    assert np.array_equal(labels, data.labels) and len(likelihood) == 1


def test_it_finds_centre_and_attribute_clusters():
    data = planted_star(150, 3, sizes=(9, 30), links=(6, 12), noise=0.2)
    result = netclus(data, 3)
    truth = np.append(data.labels, np.arange(30) % 3)
    found = np.append(result.labels, result.attribute_labels["1"])
    assert mlc.scores(truth, found)["accuracy"] == 1


@pytest.mark.parametrize("smoothing", [0, 1, "much"])
def test_smoothing_is_a_share(smoothing):
    with pytest.raises(mlc.InputError, match="smoothing"):
        netclus(planted_star(20, 2), 2, smoothing=smoothing)
