import numpy as np
import pytest

import mlc
from mlc.datasets import planted_star


def test_noise_is_the_share_of_links_drawn_from_all_attribute_nodes():
    data = planted_star(2000, 4, sizes=(8, 40, 40), links=10, noise=(0, 0.4, 1))
    for X, noise in zip(data.relations.values(), (0, 0.4, 1), strict=True):
        links = X.tocoo()
        inside = np.average(data.labels[links.row] == links.col % 4, weights=links.data)
        assert inside == pytest.approx(1 - noise * 3 / 4, abs=0.02)
        assert (X.sum(axis=1) == 10).all()


@pytest.mark.parametrize("options", [{"noise": 2}, {"sizes": [3]}, {"links": (1, 2, 3)}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(mlc.InputError):
        planted_star(**options)
