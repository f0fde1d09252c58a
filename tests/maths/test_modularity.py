"""Modularity against NetworkX's."""

import networkx as nx
import numpy as np
import pytest

from mlc.datasets import planted
from mlc.maths.modularity import modularity


@pytest.mark.parametrize("first_label", [0, -1])
def test_modularity_is_networkx_s(first_label):
    data = planted(120, 4, inside=[0.5, 0.5])
    W = data.layers[0] + 2 * data.layers[1]
    groups = [np.flatnonzero(data.labels == c) for c in range(4)]
    expected = nx.community.modularity(nx.from_scipy_sparse_array(W), groups)
    assert modularity(W, data.labels + first_label) == pytest.approx(expected)
