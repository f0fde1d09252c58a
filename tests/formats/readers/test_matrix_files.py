"""Matrix Market, NumPy and MATLAB files."""

import tracemalloc

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import mlc
from mlc.formats.options import Options
from mlc.formats.readers.matlab import variables
from mlc.formats.readers.matrices import read_matrices

T = np.kron(np.eye(2), np.ones((3, 3))) - np.eye(6)
X = np.arange(24.0).reshape(6, 4) ** 2
Y = np.array([[1], [1], [1], [2], [2], [2]])
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def cell(*items):
    out = np.empty((1, len(items)), dtype=object)
    out[0] = [None] * len(items)
    for k, item in enumerate(items):
        out[0, k] = item
    return out


def sort(arrays, **options):
    return read_matrices(arrays, "x.mat", Options(**options), first=1)


@pytest.mark.parametrize(
    "text",
    [
        BANNER + "% remark\n\n3 3 2\n1 2 1.0\n3 2 1e0",
        "%%matrixmarket MATRIX Coordinate Pattern Symmetric\n3 3 2\n2 1\n3 2\n",
        "%%MatrixMarket matrix array integer symmetric\n3 3\n0\n1\n0\n0\n1\n0\n",
        "3 3 2\n1 2 1\n2 3 1\n",
    ],
)
def test_matrix_market(read, edges, text):
    assert edges(read(text, "x.mtx")) == {("x", "1", "2"): 1, ("x", "2", "3"): 1}


@pytest.mark.parametrize(
    "text, message",
    [
        (BANNER + "3 3 1\n1 2 1,5\n", "line 3.*decimal point"),
        (BANNER + "3 3 2\n1 2 1\n", "Truncated"),
        (BANNER + "3 3 1\n1 2 1\n2 3 1\n", "Too many lines"),
        (BANNER + "% x\n3 3 1\n0 2 1\n", "Line 4"),
        (BANNER + "3 4 1\n1 2 1\n", "axis="),
        (BANNER.replace("real", "complex") + "3 3 1\n1 2 1 1\n", "complex"),
        (BANNER.replace("general", "skew-symmetric") + "3 3 1\n2 1 1\n", "negative"),
        ("3 3 5\n1 2 1\n", "banner"),
        (BANNER.replace("real", "pattern") + "%3 3 1\n2 1\n", "x.mtx lacks the line of its sizes"),
        (BANNER.replace(" real", "\xa0real") + "3 3 1\n1 2 1\n", "banner"),
    ],
)
def test_bad_matrix_market(read, text, message):
    with pytest.raises(mlc.InputError, match=message):
        read(text, "x.mtx")


def test_absurd_sizes_are_refused_before_allocating(write, tmp_path):
    np.savez(tmp_path / "x.npz", format="coo", shape=[10**12] * 2, data=[1], row=[0], col=[1])
    with h5py.File(tmp_path / "x.mat", "w") as file:
        file.create_dataset("X", (10**6, 10**6), chunks=True, dtype=float)
    paths = [
        write(BANNER + "1000000000 1000000000 1\n1 2 1\n", "a.mtx"),
        write(BANNER + "3 3 900000000\n1 2 1\n", "b.mtx"),
        write(BANNER.replace("coordinate", "array") + "30000 30000\n1\n", "c.mtx"),
        tmp_path / "x.npz",
        tmp_path / "x.mat",
    ]
    tracemalloc.start()
    for path in paths:
        with pytest.raises(mlc.InputError, match="limit|declares"):
            mlc.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


def test_npz(tmp_path):
    path, W = tmp_path / "x.npz", sp.csr_array(T)
    parts = {"data": W.data, "indices": W.indices, "indptr": W.indptr, "shape": W.shape}
    for save in [
        lambda: sp.save_npz(path, W.tocoo()),
        lambda: np.savez(path, **parts),
        lambda: np.savez(path, W=T.astype(">f2")),
    ]:
        save()
        assert np.array_equal(mlc.read(path).layers[0].toarray(), T)
    np.savez(path, a=X, b=X[:, :2], y=Y.ravel(), nodes=list("abcdef"))
    data = mlc.read(path, n_neighbors=2)
    assert (data.view_sizes, data.nodes[5], data.labels[5]) == ([4, 2], "f", 2)
    np.savez(path, a=X, y=np.repeat([b"u", b"v"], 3), ids=np.array(list("abcdef"), dtype="S"))
    data = mlc.read(path, n_neighbors=2)
    assert (data.nodes[5], data.class_names) == ("f", ["u", "v"])
    np.save(tmp_path / "x.npy", np.dstack([T, 2 * T]))
    assert mlc.read(tmp_path / "x.npy").layers[1].max() == 2
    np.savez(path, **parts | {"indices": W.indices + 9})
    with pytest.raises(mlc.InputError, match="indices"):
        mlc.read(path)


def test_pickles_are_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.savez(tmp_path / "x.npz", index=np.array([Trap()]))
    for opener in (mlc.read, mlc.load):
        with pytest.raises(mlc.InputError):
            opener(tmp_path / "x.npz")
    assert not (tmp_path / "sprung").exists()


def test_matlab_5(tmp_path):
    views = cell(X.T, sp.csc_array(X[:, :3].T), T.astype(np.uint8))
    scipy.io.savemat(tmp_path / "x.mat", {"data": views, "truelabel": cell(Y, Y), "about": "text"})
    data = mlc.read(tmp_path / "x.mat", n_neighbors=2)
    assert np.array_equal(data.views[0].toarray(), X) and data.view_sizes == [4, 3]
    assert np.array_equal(data.layers[0].toarray(), T) and data.n_layers == 3
    assert data.labels.tolist() == Y.ravel().tolist() and data.nodes[0] == 1


def test_matlab_73(tmp_path):
    W = sp.csc_array(np.triu(T))
    with h5py.File(tmp_path / "x.mat", "w", userblock_size=512) as file:
        file["#refs#/a"], file["#refs#/b/jc"], file["#refs#/c/jc"] = (
            X.T,
            W.indptr,
            np.zeros(7, "u8"),
        )
        file["#refs#/b/ir"], file["#refs#/b/data"] = W.indices.astype("u8"), W.data
        file["#refs#/b"].attrs["MATLAB_sparse"] = file["#refs#/c"].attrs["MATLAB_sparse"] = 6
        references = [[file[f"#refs#/{name}"].ref for name in "abc"]]
        file.create_dataset("X", data=references, dtype=h5py.ref_dtype)
    dense, sparse, zero = variables(tmp_path / "x.mat")["X"]
    assert np.array_equal(dense, X) and (sparse != W).nnz == 0
    assert zero.shape == (6, 6) and not zero.nnz


def test_a_matlab_file_that_would_crash_the_reader(tmp_path):
    scipy.io.savemat(path := tmp_path / "x.mat", {"X": X})
    content = bytearray(path.read_bytes())
    content[176:178] = b"\xff\x7f"  # the type of the values
    path.write_bytes(content)
    with pytest.raises(mlc.InputError, match="MATLAB"):
        mlc.read(path)


def test_the_axis_comes_from_the_shapes_or_is_asked_for():
    assert sort({"X": [X.T, np.ones((9, 6))]}).views["X{1}"].values.shape == (6, 4)
    assert sort({"X": [X.T, X.T], "gt": Y}).views["X{2}"].values.shape == (6, 4)
    with pytest.raises(mlc.InputError, match="axis="):
        sort({"X": [X.T, X.T]})
    assert sort({"X": [X.T, X.T]}, axis="rows").views["X{1}"].values.shape == (4, 6)


@pytest.mark.parametrize(
    "labels",
    [
        {"y": Y.T},
        {"y0": np.hstack([Y, Y])},
        {"gnd": Y * 2 - 3},
        {"label": np.eye(2)[Y.ravel() - 1]},
        {"C": [np.array([3, 1, 2]), np.array([4, 5, 6])]},
        {"info": {"gt": ["u", "u", "u", "v", "v", "v"]}},
    ],
)
def test_forms_of_labels(labels):
    found = sort({"X1": X, **labels}).labels.values
    assert mlc.scores(found, Y)["ari"] == 1 and -1 not in found.tolist()


def test_graphs_with_features_and_a_choice_of_variables():
    arrays = {"PAP": T, "PLP": sp.csr_array(T), "feature": X}
    network = sort(arrays)
    assert (list(network.layers), list(network.features)) == (["PAP", "PLP"], ["feature"])
    assert list(sort(arrays, variables=["PLP"]).layers) == ["PLP"]
    with pytest.raises(mlc.InputError, match="'PAP', 'PLP'"):
        sort(arrays, variables=["PXP"])


def test_a_mask_marks_absent_nodes(tmp_path):
    mask = np.ones((6, 2))
    mask[0, 1] = 0
    np.savez(tmp_path / "x.npz", a=X, b=X[:, :3], mask=mask)
    assert np.array_equal(mlc.read(tmp_path / "x.npz", n_neighbors=2).present, mask)


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.mtx"])
def test_files_of_features_and_labels_beside_a_matrix(tmp_path, write, name):
    features, path = np.arange(6.0).reshape(3, 2), tmp_path / name
    save = {"x.npy": np.save, "x.npz": np.savez, "x.mtx": scipy.io.mmwrite}[name]
    save(path, features), np.save(tmp_path / "y.npy", [4, 4, 5])
    data = mlc.read([1 - np.eye(3)], features=path, labels=tmp_path / "y.npy")
    assert np.array_equal(data.features, features) and data.labels.tolist() == [4, 4, 5]
    with pytest.raises(mlc.InputError, match="never joined by their order"):
        mlc.read(write("from,to\na,b\nb,c\n"), features=path)


def test_rarer_matrix_files(tmp_path):
    W = sp.coo_array(([2], ([0], [1])), (5, 5), dtype=np.uint32)
    scipy.io.mmwrite(tmp_path / "x.mtx", W)
    scipy.io.savemat(tmp_path / "x.mat", {"W": W.astype(float)}, format="4")
    assert mlc.read(tmp_path / "x.mtx").n_nodes == mlc.read(tmp_path / "x.mat").n_nodes == 5
    groups = np.array([[1, 0], [1, 0], [0, 1], [0, 1], [1, 1.0]])
    layers = np.array([[(W.astype(float),), (W.astype(float),)]], dtype=[("A", object)])
    scipy.io.savemat(tmp_path / "y.mat", {"s": layers, "group": groups, "y_train": groups})
    data = mlc.read(tmp_path / "y.mat")
    assert data.n_layers == 2 and data.features is None and data.labels.tolist() == [0, 0, 1, 1, -1]


def test_a_view_of_one_column(tmp_path):
    np.save(tmp_path / "x.npy", X[:, :1])
    assert np.array_equal(mlc.read(tmp_path / "x.npy", kind="features").features, X[:, :1])


def test_whole_numbers_called_y_that_are_no_classes_stay_a_view():
    assert list(sort({"X": X, "y": X[:, :2]}).views) == ["X", "y"]
