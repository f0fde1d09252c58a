import numpy as np
import pytest
import scipy.sparse as sp

import mlc
from mlc.maths import operators
from mlc.maths.operators import Operator, matrix_function

A = sp.random_array((40, 40), density=0.2, rng=0)
A = (A @ A.T).tocsr()
X = np.random.default_rng(0).normal(size=(40, 3))


@pytest.mark.parametrize("device", [None, "cpu"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_polynomial_is_reproduced_in_the_blocks_precision(device, dtype):
    product = matrix_function(A, lambda x: x**3 - 2 * x + 1, 30.0, 3, device)
    found = Operator(40, product, device=device) @ X.astype(dtype)
    assert found.dtype == dtype
    assert np.allclose(found, A @ A @ A @ X - 2 * A @ X + X, atol=1e5 * np.finfo(dtype).eps)


def test_threads_give_the_same_product(monkeypatch):
    monkeypatch.setattr(operators, "PARALLEL_ENTRIES", 0)
    monkeypatch.setattr(operators, "_openmp_effective_n_threads", lambda: 3)
    assert np.array_equal(Operator.of(A) @ X, A @ X)


def test_a_missing_device_is_named():
    with pytest.raises(mlc.InputError, match="device='abacus'"):
        Operator.of(A, "abacus") @ X
