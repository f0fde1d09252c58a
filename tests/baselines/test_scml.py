import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from sklearn.preprocessing import normalize

from mlc.baselines.scml import scml
from mlc.datasets import planted


@pytest.mark.parametrize("alpha", [0, 0.5, 3])
def test_the_embedding_is_that_of_the_dense_formula(alpha):
    data = planted(90, 3, inside=[0.7, 0.4], degree=16)
    Ls = [laplacian(W.toarray(), normed=True) for W in data.layers]
    Us = [np.linalg.eigh(L)[1][:, :3] for L in Ls]
    expected = normalize(np.linalg.eigh(sum(Ls) - alpha * sum(U @ U.T for U in Us))[1][:, :3])
    Y = scml(data, 3, alpha=alpha).embedding
    assert np.allclose(Y @ Y.T, expected @ expected.T, atol=1e-6)
