import networkx as nx
import numpy as np
import pytest

from mlc.maths.laplacians import cut, laplacian

rng = np.random.default_rng(0)
W = np.triu(rng.random((12, 12)) * (rng.random((12, 12)) < 0.6), 1)
W += W.T
LABELS = np.arange(12) % 3


def test_the_quadratic_form_sums_over_edges():
    f = rng.normal(size=12)
    assert np.isclose(f @ laplacian(W) @ f, (W * np.subtract.outer(f, f) ** 2).sum() / 2)


def test_the_normalised_laplacians_match_networkx_and_share_a_spectrum():
    expected = nx.normalized_laplacian_matrix(nx.from_numpy_array(W)).toarray()
    assert np.allclose(laplacian(W, "normalized").toarray(), expected)
    walk = np.linalg.eigvals(laplacian(W, "random_walk").toarray())
    assert np.allclose(np.sort(walk.real), np.linalg.eigvalsh(expected))


@pytest.mark.parametrize("kind", ["cut", "ratio", "normalized"])
def test_a_cut_is_half_the_trace_of_its_indicators(kind):
    H = np.eye(3)[LABELS]
    H /= np.sqrt({"cut": 1, "ratio": H.sum(axis=0), "normalized": W.sum(axis=1) @ H}[kind])
    assert np.isclose(cut(W, LABELS, kind), np.trace(H.T @ laplacian(W) @ H) / 2)
