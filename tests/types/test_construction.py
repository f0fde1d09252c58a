"""What `Multilayer` accepts, makes canonical and refuses."""

import numpy as np
import pytest
import scipy.sparse as sp

import mlc

T = np.kron(np.eye(2), 1 - np.eye(3))


@pytest.mark.parametrize("value, cause", [(-1, "negative"), (np.nan, "NaN"), (np.inf, "infinite")])
def test_a_bad_weight_names_its_layer_and_place(value, cause):
    W = T.copy()
    W[4, 1] = value
    with pytest.raises(mlc.InputError, match=f"'work'.*{cause}.*row 4, column 1"):
        mlc.Multilayer({"home": T, "work": W})


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"layers": [T, T[:5, :5]]}, r"\(6, 6\).*layer '1'.*\(5, 5\)"),
        ({"layers": [T[:5]]}, "square"),
        ({"layers": []}, "no layer"),
        ({"layers": [T], "features": np.ones((5, 2))}, "features"),
        ({"layers": [T], "features": np.where(T, np.inf, 1)}, "features.*infinite"),
        ({"layers": [T], "nodes": list("abcdea")}, "'a' more than once"),
        ({"layers": [T], "labels": [0, 1]}, "labels"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(mlc.InputError, match=cause):
        mlc.Multilayer(**arguments)


def test_layers_become_symmetric_without_loops_or_overflow():
    values = np.array([200, 200, 7, 9, 0], dtype=np.uint8)
    W = sp.coo_array((values, ([0, 0, 1, 2, 2], [1, 1, 0, 2, 0])), (3, 3))
    data = mlc.Multilayer([W])
    assert data.layers[0].toarray().tolist() == [[0, 400, 0], [400, 0, 0], [0, 0, 0]]
    assert data.layers[0].nnz == 2
    assert W.nnz == 5
    assert len(data.notes) == 2


def test_take_carries_everything():
    data = mlc.Multilayer([T], np.arange(6.0)[:, None], nodes=list("abcdef"), labels=list("xxxyyy"))
    part = data.take([4, 0, 3])
    assert list(part.nodes) == ["e", "a", "d"]
    assert part.labels.tolist() == [1, 0, 1]
    assert part.features.ravel().tolist() == [4, 0, 3]
    assert part.layers[0].toarray().tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


def test_views_ignore_units_and_storage():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(40, 3)), rng.poisson(0.2, size=(40, 60))
    one = mlc.Multilayer.from_views([X, counts], 4)
    other = mlc.Multilayer.from_views([X * [1, 1e6, 1e-3] + 5, sp.csr_array(counts)], 4)
    assert all((A != B).nnz == 0 for A, B in zip(one.layers, other.layers, strict=True))


def test_a_row_of_nan_is_absent_from_that_view():
    X = np.random.default_rng(0).normal(size=(20, 3))
    data = mlc.Multilayer.from_views([X, np.where(np.arange(20)[:, None] == 7, np.nan, X)], 3)
    assert data.present[7].tolist() == [True, False]
    assert data.layers[1][[7]].nnz == 0
    assert np.isfinite(data.features).all()
