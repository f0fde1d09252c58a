import numpy as np
import pytest
import scipy.sparse as sp

import mlc
from mlc.maths import operators
from mlc.maths.operators import Operator, matrix_function, multiplier

A = sp.random_array((40, 40), density=0.2, rng=0)
A = (A @ A.T).tocsr()
X = np.random.default_rng(0).normal(size=(40, 3))


@pytest.mark.parametrize("device", [None, "cpu"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_polynomial_is_reproduced_in_the_blocks_precision(device, dtype):
    product = matrix_function(multiplier(A, device), lambda x: x**3 - 2 * x + 1, 30.0, 3)
    found = Operator(40, product, device=device) @ X.astype(dtype)
    assert found.dtype == dtype
    assert np.allclose(found, A @ A @ A @ X - 2 * A @ X + X, atol=1e5 * np.finfo(dtype).eps)


@pytest.mark.parametrize("cached_rows", [4, 1000])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_threads_and_bands_give_the_same_product(monkeypatch, cached_rows, width):
    monkeypatch.setattr(operators, "CACHED_ROWS", cached_rows)
    monkeypatch.setattr(operators, "PARALLEL_ENTRIES", 0)
    monkeypatch.setattr(operators, "n_threads", lambda: 3)
    assert np.allclose(Operator.of(A) @ X[:, :width], A @ X[:, :width], rtol=0, atol=1e-12)


def test_a_missing_device_is_named():
    with pytest.raises(mlc.InputError, match="device='abacus'"):
        Operator.of(A, "abacus") @ X
