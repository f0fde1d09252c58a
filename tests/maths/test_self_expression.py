import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import Lasso

from mlc.base.errors import ConvergenceWarning
from mlc.maths.rounding import unit_rows
from mlc.maths.self_expression import cluster_affinity, low_rank_codes, sparse_codes

rng = np.random.default_rng(0)
X = rng.standard_normal((25, 3)) @ rng.standard_normal((3, 20)) + rng.standard_normal((25, 20))
X /= np.linalg.norm(X, axis=0)


@pytest.mark.parametrize(("alpha", "short"), [(1.2, True), (8, False)])
def test_sparse_codes_are_each_columns_lasso_whether_short_or_long(alpha, short):
    """Short codes are found by active sets, and long ones by ADMM."""
    Z = sparse_codes(X, alpha, tol=1e-6, max_iter=5000)
    assert (np.count_nonzero(Z, axis=0).max() <= 5) == short
    mu = alpha / np.abs(X.T @ X - np.eye(20)).max(axis=0).min()
    for j in range(20):
        lasso = Lasso(1 / (mu * 25), fit_intercept=False, tol=1e-10)
        assert np.allclose(Z[:, j], lasso.fit(X * (np.arange(20) != j), X[:, j]).coef_, atol=1e-4)


def test_a_column_orthogonal_to_the_rest_gets_no_code():
    Z = sparse_codes(np.array([[1.0, 1.0, 0.0], [0.0, 0.0, 1.0]]), 2)
    assert np.allclose(Z, [[0, 0.5, 0], [0.5, 0, 0], [0, 0, 0]], atol=0.02)


@pytest.mark.parametrize("alpha", [0.7, 1.5])
def test_low_rank_codes_close_the_duality_gap(alpha):
    """Any Y with columns no longer than λ and ‖XᵀY‖₂ ≤ 1 gives the lower bound ⟨X, Y⟩."""
    lam = alpha / np.linalg.svd(X)[1][2] ** 2
    Z = low_rank_codes(X, alpha, 3, tol=1e-9)
    lengths = np.linalg.norm(X - X @ Z, axis=0)
    Y = lam * (X - X @ Z) / lengths
    bound = np.vdot(X, Y) / max(1, np.linalg.norm(X.T @ Y, 2))
    assert np.linalg.norm(Z, "nuc") + lam * lengths.sum() == pytest.approx(bound, rel=1e-3)


def test_without_noise_low_rank_codes_project_on_the_row_space():
    clean = X[:3] / np.linalg.norm(X[:3], axis=0)
    assert np.allclose(low_rank_codes(clean, 50, 3), np.linalg.pinv(clean) @ clean, atol=1e-2)


def test_stopping_early_is_reported():
    with pytest.warns(ConvergenceWarning):
        sparse_codes(X, 4, max_iter=1)
    with pytest.warns(ConvergenceWarning):
        low_rank_codes(X, 2, 3, max_iter=1)


@pytest.mark.parametrize(("contrast", "precision"), [(1, np.float32), (1e-6, np.float64)])
def test_a_large_dense_affinity_is_embedded_exactly_however_even_it_is(contrast, precision):
    points = np.random.default_rng(0).standard_normal((600, 9)) + np.eye(3, 9).repeat(200, 0)
    W = (1 + contrast * np.tanh(points @ points.T / 9)) * (1 - np.eye(600))
    found = cluster_affinity(W.astype(precision), [sp.csr_array(W)], 3, 0, "").embedding
    exact = unit_rows(np.linalg.eigh(sp.csgraph.laplacian(W, normed=True))[1][:, :3])
    assert np.allclose(found @ found.T, exact @ exact.T, atol=0.02)
