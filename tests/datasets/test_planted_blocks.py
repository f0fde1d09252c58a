"""The general planted model has the rates, degrees and absences that were asked for."""

import numpy as np
import pytest

import mlc
from mlc.datasets import planted_blocks


def test_densities_follow_the_block_matrix():
    B, sizes = np.array([[1, 4], [4, 2]]), np.array([2000, 1000])
    data = planted_blocks(sizes, [B], degree=20)
    Z = np.eye(2)[data.labels]
    density = Z.T @ data.layers[0] @ Z / np.outer(sizes, sizes)
    assert np.allclose(density / density[0, 0], B, rtol=0.1)
    assert data.layers[0].nnz / 3000 == pytest.approx(20, rel=0.02)


def test_tails_and_missing_nodes():
    data = planted_blocks([2000], [[[1]]], tail=1.5, missing=0.3)
    degrees = data.layers[0].sum(axis=1)
    assert degrees.max() > 10 * degrees.mean()
    assert data.present.mean() == pytest.approx(0.7, abs=0.03)
    assert not degrees[~data.present[:, 0]].any()


@pytest.mark.parametrize(
    "bad", [{"blocks": [[[1]]]}, {"missing": 1}, {"tail": 0}, {"degree": [1, 2]}]
)
def test_bad_arguments(bad):
    with pytest.raises(mlc.InputError, match=next(iter(bad))):
        planted_blocks([5, 5], **{"blocks": [np.eye(2)], **bad})
