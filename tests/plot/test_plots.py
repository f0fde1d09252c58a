import io

import matplotlib
import matplotlib.pyplot as plt
import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text

import mlc
from mlc.plot.style import literals

matplotlib.use("agg")
BAD_MATHS = r"$\nosuch{$"


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def example(n):
    planted = mlc.datasets.planted(n, 3, inside=[0.9, 0.0], degree=4)
    data = mlc.Multilayer(
        dict(zip([BAD_MATHS, "b"], planted.layers, strict=True)), labels=planted.labels
    )
    tried = pd.DataFrame({"n_clusters": [1, 2, 3, 4], "score": [0, 5, 9, 8]})
    Y = np.eye(3)[data.labels] + np.random.default_rng(0).normal(0, 0.1, (n, 3))
    return data, mlc.Clustering(
        data.labels, Y, np.array([0.8, 0.2]), {BAD_MATHS: 0.5 ** np.arange(20)},
        details={"k_evidence": tried}, nodes=data.nodes, layer_names=data.layer_names,
    )  # fmt: skip


def test_every_plot_draws_on_the_given_axes_and_stays_small_at_100_000_nodes():
    data, result = example(100_000)
    figure, ax = plt.subplots(2, 4)
    ax = ax.ravel()
    assert list(mlc.plot.layers(data, result, ax=ax[:2])) == list(ax[:2])
    assert mlc.plot.adjacency(data, result, layer=0, ax=ax[2]) is ax[2]
    assert (
        mlc.plot.confusion(np.array([BAD_MATHS, "u", "v"])[data.labels], result, ax=ax[3]) is ax[3]
    )
    for name, panel in zip(
        ["embedding", "layer_weights", "convergence", "evidence"], ax[4:], strict=True
    ):
        assert getattr(mlc.plot, name)(result, ax=panel) is panel
    figure.savefig(drawing := io.BytesIO(), format="svg")  # typesetting BAD_MATHS would raise
    assert drawing.tell() < 2e6
    assert sum("nosuch" in text.get_text() for text in figure.findobj(Text)) >= 5
    assert "2,000 of" in ax[0].get_title() and "10,000 of 100,000" in ax[4].get_title()


def test_adjacency_is_the_matrix_sorted_by_cluster_and_joined_by_id():
    data, result = example(30)
    order = np.argsort(data.labels[::-1], kind="stable")
    backwards = data.take(np.arange(30)[::-1])
    image = mlc.plot.adjacency(backwards, result, layer="b").images[0].get_array()
    assert np.array_equal(image, backwards.take(order).layers[1].toarray())


def test_layers_colour_by_cluster_and_draw_every_edge_of_a_small_graph():
    data, result = example(30)
    lines, points = mlc.plot.layers(data, result)[0].collections
    assert len(lines.get_segments()) == data.layers[0].nnz // 2
    assert np.unique(points.get_facecolors(), axis=0, return_counts=True)[1].tolist() == [10] * 3
    assert len(mlc.plot.layers(data)) == len(mlc.plot.layers(mlc.Star([np.eye(30)] * 2))) == 2


def test_confusion_skips_unknown_classes_but_not_unplaced_nodes():
    ax = mlc.plot.confusion([5, 5, 6, 6, -1], [1, 1, 0, -1, 0])
    assert ax.images[0].get_array().sum() == 4
    assert sorted(label.get_text() for label in ax.get_xticklabels()) == ["-1", "0", "1"]


@pytest.mark.parametrize("name", ["embedding", "layer_weights", "convergence", "evidence"])
def test_a_result_without_that_part(name):
    with pytest.raises(mlc.InputError):
        getattr(mlc.plot, name)(mlc.Clustering(np.zeros(3, int)))


def named(labels=None):
    data, result = example(30)
    data = mlc.Multilayer(data.layers, nodes=[f"n{i}" for i in range(30)], labels=labels)
    return data, mlc.Clustering(result.labels, result.embedding, nodes=data.nodes)


def test_layers_take_networkxs_positions_and_name_the_nodes_and_the_colours():
    data, result = named()
    positions = networkx.circular_layout(list(data.nodes[::-1]))
    panels = mlc.plot.layers(data, result, positions=positions, key={1: "the lab"})
    assert {t.get_text(): tuple(t.xy) for t in panels[0].texts} == {
        node: tuple(xy) for node, xy in positions.items()
    }
    key, dots = panels[-1].get_legend(), panels[-1].collections[1]
    assert [text.get_text() for text in key.texts] == ["0", "the lab", "2"]
    in_lab = np.isclose(dots.get_facecolors()[:, :3], key.legend_handles[1].get_color()).all(axis=1)
    expected = {tuple(positions[node]) for node in data.nodes[result.labels == 1]}
    assert set(map(tuple, dots.get_offsets()[in_lab].tolist())) == expected
    panels[0].figure.savefig(drawing := io.BytesIO(), format="svg")
    assert b"<image" not in drawing.getvalue()
    with pytest.raises(mlc.InputError, match="each of the 30 nodes"):
        mlc.plot.layers(data, positions={"n0": (0, 0)})


def test_classes_keep_their_names_and_are_joined_by_id():
    trees = np.array(["oak", "ash", "elm"])[named()[1].labels]
    data, result = named(trees)
    for truth in (data.take(np.arange(30)[::-1]), pd.Series(trees, data.nodes)[::-1]):
        ax = mlc.plot.confusion(truth, result)
        assert np.array_equal(ax.images[0].get_array(), 10 * np.eye(3))
        pairs = zip(ax.get_xticklabels(), ax.get_yticklabels(), strict=True)
        assert {x.get_text(): y.get_text() for x, y in pairs} == {
            "0": "oak",
            "1": "ash",
            "2": "elm",
        }
        key = mlc.plot.embedding(result, truth).get_legend()
        assert {text.get_text() for text in key.texts} == {"oak", "ash", "elm"}


def test_the_consensus_of_clear_clusters_is_their_blocks():
    data = mlc.datasets.planted(60, 3, inside=[0.95] * 2)
    found = mlc.stability(data, data.labels, method="spectral", n_runs=2, share=1)
    image = mlc.plot.consensus(found).images[0].get_array()
    assert np.array_equal(image, np.kron(np.eye(3), np.ones((20, 20))))


def test_markers_show_each_marking_features_effect_in_every_cluster():
    labels, rng = np.arange(60) % 3, np.random.default_rng(0)
    rna = pd.DataFrame(rng.normal(size=(60, 3)) + 9 * np.eye(3)[labels], columns=["a", "b", "c"])
    data = mlc.Multilayer.from_views({"rna": rna, "protein": rna[["a"]] ** 2})
    ax = mlc.plot.markers(mlc.describe(data, labels, top=2))
    rows = dict(
        zip(map(Text.get_text, ax.get_yticklabels()), ax.images[0].get_array(), strict=True)
    )
    assert set(rows) == {"rna: a", "protein: a", "b", "c"}
    effects = [(rna["b"][labels == k].mean() - rna["b"][labels != k].mean()) for k in range(3)]
    assert rows["b"].tolist() == pytest.approx(effects / rna["b"].std(ddof=0))
    with pytest.raises(mlc.InputError, match="No feature marks"):
        mlc.plot.markers(mlc.describe(*example(30)))


@given(st.lists(st.text("ab_", min_size=8, max_size=30), unique=True, max_size=12))
@settings(derandomize=True, max_examples=40, deadline=None)
def test_long_names_stay_distinct(names):
    short = literals(["_" * 9 + name + "_" * 9 for name in names], 12)
    assert len(set(short)) == len(names) and all(len(name) <= 16 for name in short)
