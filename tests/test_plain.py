"""A plain function is a method everywhere, under the same contract."""

import sys
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

import mlc
from mlc.datasets import planted_star
from mlc.runner import run_grid

TRUTH = np.repeat([0, 1, 2], 4)
DATA = mlc.Multilayer(
    [TRUTH[:, None] == TRUTH],
    labels=np.array(list("xyz"))[TRUTH],
    attributes={"kind": TRUTH},
    notes=["the classes are x, y and z"],
).take(np.random.default_rng(0).permutation(12))
MODULE = """
from scipy.sparse.csgraph import connected_components

def parts(data, n_clusters, *, seed):
    return connected_components(data.layers[0])[1]
"""


def parts(data, n_clusters, *, seed):
    return connected_components(data.layers[0])[1]


def is_right(labels):
    return mlc.scores(DATA.labels, labels)["accuracy"] == 1


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLC_CACHE", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own.py").write_text(MODULE)
    yield tmp_path
    sys.modules.pop("own", None)


@pytest.mark.parametrize("method", [parts, "own:parts", "own.py:parts"])
def test_every_interface_takes_it(folder, method):
    result = mlc.cluster(DATA, 3, method)
    assert is_right(result.labels) and result.method == "parts"
    assert is_right(mlc.MultilayerClustering(3, method=method).fit_predict(DATA))
    assert mlc.compare(DATA, 3, [method, "spectral"]).table["nmi"].tolist() == [1, 1]
    assert run_grid({"data": DATA}, [method], n_jobs=1)["nmi"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    "method, cause",
    [
        ("other:parts", "other.py in .* No module"),
        ("own:part", "no function 'part'"),
        ("needy:parts", "No module named 'not_installed'"),
        ("json:parts", "rename your file"),
        ("parts", "module:function"),
        (lambda data: 0, "must take"),
    ],
)
def test_a_method_that_cannot_be_had_says_why(folder, method, cause):
    (folder / "needy.py").write_text("import not_installed")
    (folder / "json.py").write_text(MODULE)
    with pytest.raises(mlc.InputError, match=cause):
        mlc.cluster(DATA, 3, method)


def test_it_learns_nothing_of_the_classes_and_cannot_change_the_data():
    def spy(data, k):
        assert data.labels is None and data.class_names is None
        assert data.attributes.empty and not data.notes
        labels = parts(data, k, seed=0)
        data.layers[0].data[:] = 0
        return labels

    assert is_right(mlc.cluster(DATA, 3, spy).labels)
    assert DATA.layers[0].sum() == 36 and list(DATA.attributes) == ["kind"]


@pytest.mark.parametrize(
    "form",
    [
        lambda labels, nodes: [f"group {label}" for label in labels],
        lambda labels, nodes: labels[:, None] * 7.0,
        lambda labels, nodes: pd.Series(labels),
        lambda labels, nodes: pd.Series(labels, nodes).sort_index(),
        lambda labels, nodes: dict(sorted(zip(nodes, labels, strict=True))),
        lambda labels, nodes: mlc.Clustering(list(labels)),
        lambda labels, nodes: mlc.Clustering(np.roll(labels, 1), nodes=nodes[np.arange(-1, 11)]),
    ],
)
def test_labels_may_come_in_any_usual_form(form):
    labels = mlc.cluster(DATA, 3, lambda data, k: form(parts(data, k, seed=0), data.nodes)).labels
    assert is_right(labels) and list(dict.fromkeys(labels)) == [0, 1, 2]


@pytest.mark.parametrize(
    "returned",
    [None, [0, 1], np.eye(12), np.linspace(0, 1, 12), [np.nan] * 12, {0: 1}, [{0}] * 12],
)
def test_what_is_no_labelling_is_refused(returned):
    with pytest.raises(mlc.InputError, match="<lambda> returned"):
        mlc.cluster(DATA, 3, lambda data, k: returned)


def test_arguments_are_checked_and_passed_on():
    def stripes(data, k=None, width=1, *, offset, seed):
        return (np.arange(12) + offset + seed) // width % 2

    result = mlc.cluster(DATA, None, partial(stripes, width=3), offset=1, seed=1)
    assert result.labels[:5].tolist() == [0, 1, 1, 1, 0]
    assert result.details["call"] == {
        "n_clusters": None,
        "options": {"offset": 1},
        "other_options": [],
    }
    for k, method, options, cause in [
        (None, parts, {}, "n_clusters"),
        (13, parts, {}, "n_clusters"),
        (2, stripes, {}, "'offset'"),
        (2, stripes, {"offset": 0, "widht": 1}, "no option 'widht'"),
    ]:
        with pytest.raises(mlc.InputError, match=cause):
            mlc.cluster(DATA, k, method, **options)


def test_its_annotations_are_its_own_affair():
    def annotated(data, k, *, width: Annotated[int, "nodes"], kind: Literal["a"]):
        return np.arange(12) // width

    assert mlc.cluster(DATA, 3, annotated, width=4, kind="b").n_clusters == 3


def test_nodes_with_nothing_are_set_aside():
    data = mlc.Multilayer([sp.block_diag([DATA.layers[0], [[0]]])])
    with pytest.warns(mlc.DataWarning, match="unplaced"):
        labels = mlc.cluster(data, 3, parts).labels
    assert is_right(labels[:12]) and labels[12] == -1


def test_a_star_has_both_its_relations_and_layers():
    star = planted_star(60, 2)

    def both(data, k, **options):
        assert list(data.relations) == star.layer_names
        assert (data.layers[0] != star.to_multilayer().layers[0]).nnz == 0
        assert data.take(np.arange(30)).layers[0].shape == (30, 30)
        assert data.select(data.layer_names[0]).n_layers == 1
        return mlc.cluster(data, k, "hingmf", **options)

    expected = mlc.cluster(star, 2, "hingmf", lam=0).labels
    assert np.array_equal(mlc.cluster(star, 2, both, lam=0).labels, expected)


@pytest.mark.parametrize("k, outside, collapsed", [(2, 4, True), (2, 6, False), (5, 7, True)])
def test_a_collapse_is_reported(k, outside, collapsed, recwarn):
    labels = np.r_[np.arange(outside) % (k - 1) + 1, np.zeros(100 - outside)]
    mlc.cluster(mlc.Multilayer([np.ones((100, 100))]), k, lambda data, k: labels)
    assert [warning.category for warning in recwarn] == [mlc.CollapseWarning] * collapsed
