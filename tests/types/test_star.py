import numpy as np
import pytest

import mlc
from mlc.datasets import planted_star


@pytest.mark.parametrize(
    ("relations", "options", "message"),
    [
        ({"term": [[1, -1]]}, {}, "'term'.*negative"),
        ({"a": np.ones((3, 2)), "b": np.ones((2, 3))}, {}, "one row a centre node"),
        ({"a": np.ones((3, 0))}, {}, "at least one column"),
        ({"a": np.eye(2)}, {"attribute_nodes": {"b": [1, 2]}}, "the relations are"),
        ({"a": np.eye(2)}, {"attribute_nodes": {"a": [1]}}, "1 ids for 2"),
    ],
)
def test_bad_input_is_named(relations, options, message):
    with pytest.raises(mlc.InputError, match=message):
        mlc.Star(relations, **options)


def test_take_carries_links_ids_and_labels():
    part = mlc.Star([np.diag([1, 2, 3])], nodes=list("abc"), labels=[5, 6, 7]).take([2, 0])
    assert part.relations["0"].toarray().tolist() == [[0, 0, 3], [1, 0, 0]]
    assert (part.nodes.tolist(), part.labels.tolist()) == (["c", "a"], [7, 5])


@pytest.mark.parametrize("size", [6, 90])  # a full relation and a sparse one
def test_graph_methods_cluster_the_linked_centre_nodes(size):
    data = planted_star(90, 3, sizes=[size], links=12, noise=0.05)
    X = np.vstack([data.relations["0"].toarray(), np.zeros((12, size))])
    with pytest.warns(mlc.DataWarning, match="12 nodes have no edge"):
        labels = mlc.cluster(mlc.Star([X]), 3, "spectral").labels
    assert mlc.scores(data.labels, labels[:90])["accuracy"] == 1
    assert (labels[90:] == -1).all()


def test_a_node_absent_from_a_view_has_no_link_in_its_relation():
    features = np.array([[1.0, 2], [3, 4], [np.nan, np.nan]])
    star = mlc.Star.of(mlc.Multilayer([np.ones((3, 3))], features), "features")
    assert star.linked.tolist() == [True, True, False]
