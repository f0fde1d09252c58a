"""auto on planted data of every kind, against the truth or the best that can be done."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import make_circles, make_moons

import mlc
from mlc import Multilayer
from mlc.base.graphs import gaussian_graph
from mlc.datasets import planted, planted_blocks, planted_star
from mlc.methods.auto.sources import Sources


def nmi(data, result):
    return mlc.scores(data.labels, result.labels)["nmi"]


def blocks(k, inside):
    return 1 + (inside - 1) * np.eye(k)


def triangles(count):
    return np.kron(np.eye(count), np.ones((3, 3)))


def one_from_the_rest(a):
    member = np.arange(3) == a
    return np.where(member[:, None] == member, 8, 1)


PLANTED = {
    "noise layers": lambda: planted(480, 3, inside=[0.55, 0.55, 0, 0], degree=[10, 10, 40, 40]),
    "one from the rest": lambda: planted_blocks([160] * 3, [*map(one_from_the_rest, range(3))]),
    "missing nodes": lambda: planted_blocks([160] * 3, [blocks(3, 8)] * 3, degree=14, missing=0.4),
    "heavy tails": lambda: planted_blocks([160] * 3, [blocks(3, 7)] * 3, tail=1.5),
    "unequal sizes": lambda: planted_blocks([300, 120, 60], [blocks(3, 8)] * 3),
    "links between": lambda: planted_blocks([160] * 3, [blocks(3, 0.05)] * 2),
    "within and between": lambda: planted_blocks([240] * 2, [blocks(2, 4), blocks(2, 0.25)]),
}


@pytest.mark.filterwarnings("ignore::mlc.DataWarning")
@pytest.mark.parametrize("name", PLANTED)
def test_it_is_near_the_limit_set_by_starting_from_the_truth(name):
    data = PLANTED[name]()
    data, k = data.take(data.linked), data.labels.max() + 1
    model = Sources(data, k).model
    oracle = model.refine(model.evaluate(data.labels), 1).labels
    assert nmi(data, mlc.cluster(data, k)) > mlc.scores(data.labels, oracle)["nmi"] - 0.04 > 0.7


@pytest.mark.parametrize("background", [10, 100])
def test_a_complete_layer_is_clustered_by_faint_differences_in_weight(background):
    rng, classes = np.random.default_rng(0), np.arange(200) % 4
    noise = np.triu(rng.normal(background, size=(200, 200)), 1)
    noise += noise.T
    result = mlc.cluster(Multilayer([noise + 0.8 * (classes == classes[:, None])]))
    assert mlc.scores(classes, result.labels)["nmi"] > 0.95
    assert mlc.cluster(Multilayer([noise])).n_clusters == 1


@pytest.mark.parametrize("place", [0, 7, 15])
def test_one_good_layer_is_found_among_many(place):
    good = np.arange(16) == place
    data = planted(400, 3, inside=0.8 * good, degree=np.where(good, 8, 30))
    assert nmi(data, mlc.cluster(data, 3)) > 0.9


def test_noise_layers_get_no_weight():
    result = mlc.cluster(PLANTED["noise layers"](), 3)
    assert result.layer_weights.sum() == pytest.approx(1)
    assert result.layer_weights[2:].max() < 0.02
    assert list(result.details["sources"]["followed"]) == [True, True, False, False]
    assert result.details["candidates"]["chosen"].sum() == 1


@pytest.mark.parametrize("inside", [0, 0.2, 0.37, 0.42, 0.5, 0.7])
def test_confidence_is_about_the_share_of_nodes_placed_rightly(inside):
    data = planted(1500, 3, inside=[inside])
    data = data.take(data.linked)
    result = mlc.cluster(data, 3)
    accuracy = mlc.scores(data.labels, result.labels)["accuracy"]
    assert result.confidence.mean() == pytest.approx(accuracy, abs=0.1)


def test_clusters_too_faint_to_name_are_found_on_held_out_edges():
    data = planted(3000, 2, inside=[0.4])
    result = mlc.cluster(data.take(data.linked))
    assert (result.n_clusters, result.details["criterion"]) == (2, "held-out edges")


@pytest.mark.parametrize("k", [2, 5, 9])
def test_k_is_found(k):
    result = mlc.cluster(planted(50 * k, k, inside=[0.6, 0.6]))
    table = result.details["k_evidence"]
    assert result.n_clusters == k == table["n_clusters"][table["score"].idxmax()]


@pytest.mark.parametrize("count", [2, 3, 5])
def test_k_is_found_for_triangles(count):
    assert list(mlc.cluster(Multilayer([triangles(count)])).labels) == sorted([*range(count)] * 3)


@pytest.mark.parametrize("data", [planted(200, 2, inside=[0, 0]), Multilayer([np.ones((20, 20))])])
def test_no_structure_is_reported(data):
    chosen, forced = mlc.cluster(data), mlc.cluster(data, 3)
    assert (chosen.n_clusters, forced.n_clusters) == (1, 3)
    assert all("no cluster structure" in r.details["summary"] for r in (chosen, forced))


def test_reaching_max_clusters_is_reported():
    result = mlc.cluster(planted(300, 6, inside=[0.8]), max_clusters=3)
    assert "raise max_clusters" in result.details["summary"]


@pytest.mark.parametrize("n", [2, 3, 4])
def test_the_smallest_graphs(n):
    path = Multilayer([np.eye(n, k=1)], np.arange(n)[:, None])
    assert [mlc.cluster(path, k).n_clusters for k in range(1, n + 1)] == [*range(1, n + 1)]
    assert len(mlc.cluster(path).labels) == n


def test_extra_components_are_counted_and_none_is_split():
    with pytest.warns(mlc.DataWarning, match="3 components"):
        labels = mlc.cluster(Multilayer([triangles(3)]), 2).labels
    assert not np.ptp(labels.reshape(3, 3), axis=1).any()


def test_small_components_take_no_cluster_from_the_giant():
    giant = planted(300, 3, inside=[0.8])
    W = sp.block_diag([giant.layers[0], *[np.ones((8, 8))] * 20])
    with pytest.warns(mlc.DataWarning, match="21 components"):
        result = mlc.cluster(Multilayer([W]), 3)
    assert mlc.scores(giant.labels, result.labels[:300])["nmi"] > 0.95
    assert not np.ptp(result.labels[300:].reshape(20, 8), axis=1).any()
    assert result.confidence[300:].max() < 0.5


@pytest.mark.parametrize("informative", [True, False])
def test_weights_are_used_only_if_they_help(informative):
    data, rng = (
        planted(400, 2, inside=[0 if informative else 0.7], degree=20),
        np.random.default_rng(0),
    )
    W = sp.triu(data.layers[0], format="coo")
    same = data.labels[W.row] == data.labels[W.col]
    W.data = 1.0 + 9 * same if informative else rng.lognormal(0, 4, W.nnz)
    assert nmi(data, mlc.cluster(Multilayer([W]), 2)) > 0.95


@pytest.mark.parametrize("make", [make_moons, lambda *a, **k: make_circles(*a, factor=0.4, **k)])
def test_unequal_curves_beside_a_view_of_noise(make):
    X, y = make((330, 150), noise=0.05, random_state=0)
    noise = np.random.default_rng(0).normal(size=(len(X), 2))
    result = mlc.cluster(Multilayer.from_views([X, noise]))
    assert mlc.scores(y, result.labels)["nmi"] == pytest.approx(1)
    X, y = make(100, noise=0.03, random_state=1)
    assert mlc.scores(y, result.predict([X, noise[:100]]))["accuracy"] > 0.95


def test_a_complete_graph_of_kernel_weights():
    X, y = make_moons(300, noise=0.05, random_state=0)
    data = Multilayer([gaussian_graph(X, 0.08)], labels=y)
    assert nmi(data, mlc.cluster(data, 2)) == pytest.approx(1)


@pytest.mark.parametrize("layer", [planted(200, 2, inside=[0]).layers[0], np.zeros((200, 200))])
@pytest.mark.filterwarnings("ignore::mlc.DataWarning")
def test_features_decide_where_the_graph_cannot(layer):
    y = np.arange(200) % 4
    X = 8 * np.eye(6)[y] + np.random.default_rng(0).normal(size=(200, 6))
    X = X * 10.0 ** np.arange(6)
    data = Multilayer([layer], {"x": X, "constant": np.full((200, 2), 0.1)}, labels=y)
    assert nmi(data, mlc.cluster(data)) == pytest.approx(1)


def test_a_star_and_new_centre_nodes():
    star = planted_star(500, 3, sizes=[12, 300], noise=0.4)
    old, new = star.take(np.arange(400)), star.take(np.arange(400, 500))
    result = mlc.cluster(old, 3)
    assert nmi(old, result) > 0.95
    assert mlc.scores(new.labels, result.predict(new.relations))["accuracy"] > 0.95


def test_nothing_to_go_by_is_refused():
    with pytest.raises(mlc.InputError, match="nothing to cluster"):
        mlc.cluster(Multilayer([np.zeros((5, 5))], np.ones((5, 2))), 2)


@pytest.mark.parametrize(
    "option", [{"candidates": "sum"}, {"candidates": ["x"]}, {"max_clusters": 1}, {"max_iter": -1}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises(mlc.InputError, match=next(iter(option))):
        mlc.cluster(Multilayer([triangles(2)]), **option)


@pytest.mark.parametrize("inside", [0, 0.6])
def test_layers_that_repeat_edges_are_not_taken_for_structure(inside):
    data, rng = planted(900, 3, inside=[inside]), np.random.default_rng(0)
    whole = sp.triu(data.layers[0], format="coo")
    waves = [
        whole.multiply(sp.coo_array((rng.random(whole.nnz) < 0.75, whole.coords), whole.shape))
        for _ in range(4)
    ]
    data = Multilayer(waves, labels=data.labels)
    assert mlc.cluster(data.take(data.linked)).n_clusters == (3 if inside else 1)


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("values", [2, 3, 6])
def test_an_unrelated_category_changes_nothing(k, values):
    data = planted(750, 3, inside=[0.6])
    column = np.eye(values)[np.random.default_rng(0).integers(values, size=750)]
    result = mlc.cluster(Multilayer(data.layers, column), k)
    assert result.n_clusters == 3
    assert nmi(data, result) > 0.8


@pytest.mark.parametrize("k", [None, 120])
def test_there_is_no_cap_on_the_number_of_clusters(k):
    data = planted(1800, 120, inside=[0.75])
    result = mlc.cluster(data, k)
    assert abs(result.n_clusters - 120) <= 3
    assert nmi(data, result) > 0.97


@pytest.mark.parametrize("k", [6, 250])
def test_a_large_graph_of_few_or_many_clusters(k):
    data = planted(12_000, k)
    result = mlc.cluster(data)
    assert result.n_clusters == k
    assert result.details["candidates"]["candidate"].nunique() == 1
    assert nmi(data, result) > 0.96


def test_islands_and_stray_pairs_are_clusters_of_their_own():
    giant = planted(600, 3, inside=[0.8])
    W = sp.block_diag([giant.layers[0], *[np.ones((25, 25))] * 4, *[np.ones((2, 2))] * 5])
    result = mlc.cluster(Multilayer([W]))
    assert result.n_clusters == 3 + 4 + 5
    assert "10 components" in result.details["summary"]


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("within", [1, 12])
def test_communities_come_before_the_sides_of_a_two_mode_graph(k, within):
    rates = np.kron(1 - np.eye(2), [[within, 1], [1, within]])
    data = planted_blocks([150] * 4, [rates], degree=12)
    side, community = np.divmod(data.labels, 2)
    found = mlc.cluster(data, k).labels
    assert mlc.scores(community if within > 1 else side, found)["ari"] > 0.95


def test_sources_with_different_structures_are_named():
    strong, weak = planted(600, 3, inside=[0.9], seed=1), planted(600, 3, inside=[0.6], seed=2)
    result = mlc.cluster(Multilayer({"work": strong.layers[0], "play": weak.layers[0]}), 3)
    assert nmi(strong, result) > 0.95
    assert result.details["conflicts"] == ["play"]
    assert "different structures; the clusters follow 'work'" in result.details["summary"]
    assert "different" not in mlc.cluster(planted(600, 3, inside=[0.9, 0.6])).details["summary"]


def test_nested_clusters_are_offered_at_both_levels():
    rates = 1 + np.kron(np.eye(3), 6 + 40 * np.eye(3))
    data = planted_blocks([70] * 9, [rates], degree=20)
    result = mlc.cluster(data)
    offered = {result.n_clusters: result.labels, **result.details["levels"]}
    assert mlc.scores(data.labels, np.array(offered[9]))["ari"] > 0.95
    assert mlc.scores(data.labels // 3, np.array(offered[3]))["ari"] > 0.95


def test_the_order_of_the_nodes_and_layers_does_not_matter():
    data = planted(120, 4, inside=[0.2, 0.2], degree=6)
    named = Multilayer(
        dict(zip("ab", data.layers, strict=True)), nodes=[f"n{i}" for i in range(120)]
    )
    other = named.select(["b", "a"]).take(np.random.default_rng(0).permutation(120))
    first, second = (mlc.cluster(d, 4).to_frame().loc[named.nodes] for d in (named, other))
    assert mlc.scores(first["cluster"].to_numpy(), second["cluster"].to_numpy())["ari"] == 1
    assert first["confidence"].equals(second["confidence"])


NOISE = {
    "normal": lambda rng: rng.normal(size=(500, 5)),
    "correlated": lambda rng: rng.normal(size=(500, 5)) @ rng.normal(size=(5, 5)),
    "uniform": lambda rng: rng.random((500, 3)),
    "skewed": lambda rng: rng.lognormal(size=(500, 4)),
    "heavy-tailed": lambda rng: rng.standard_t(2, size=(500, 4)),
    "counts": lambda rng: rng.poisson(2, (500, 5)),
    "answers": lambda rng: rng.random((500, 8)) < 0.3,
    "words": lambda rng: rng.poisson(0.05, (500, 300)),
}


@pytest.mark.parametrize("kind", NOISE)
def test_tables_of_noise_have_one_cluster(kind):
    rng = np.random.default_rng(0)
    assert mlc.cluster(Multilayer.from_views([NOISE[kind](rng) for _ in range(2)])).n_clusters == 1


def spoiled(X):
    X[:2, 0] = 1e5
    return X


TABLES = {
    "as measured": lambda X: X,
    "on a scale": lambda X: np.round(X / 2).clip(-1, 4),
    "as yes or no": lambda X: (X > 3) * 1.0,
    "exponentiated": lambda X: np.exp(X / 2),
    "with wild cells": spoiled,
}


@pytest.mark.parametrize("kind", TABLES)
def test_groups_are_found_however_they_were_recorded(kind):
    y = np.arange(600) % 4  # the first group says no to everything
    X = 6 * np.tile(np.eye(4)[y, 1:], 3) + np.random.default_rng(0).normal(size=(600, 9))
    X = TABLES[kind](X)
    result = mlc.cluster(Multilayer.from_views([X]))
    assert mlc.scores(y, result.labels)["ari"] > 0.95
    assert np.mean(result.predict(X) == result.labels) > 0.98


def test_small_groups_far_out_are_not_taken_for_heavy_tails():
    y = np.repeat([0, 1, 2], [500, 90, 30])
    X = np.array([[0, 0], [8, 0], [0, 8]])[y] + np.random.default_rng(0).normal(size=(620, 2))
    assert mlc.scores(y, mlc.cluster(Multilayer.from_views([X])).labels)["ari"] > 0.97


def test_an_unrelated_category_does_not_mask_the_measurements_beside_it():
    rng, y = np.random.default_rng(0), np.arange(450) % 3
    X = np.c_[6 * np.eye(3)[y] + rng.normal(size=(450, 3)), np.eye(5)[rng.integers(5, size=450)]]
    assert mlc.scores(y, mlc.cluster(Multilayer.from_views([X]), 3).labels)["ari"] > 0.97


def test_many_like_columns_do_not_outweigh_the_few_directions_that_hold_groups():
    rng, y = np.random.default_rng(0), np.arange(280) % 4
    hidden = 5 * np.array([[0, 0], [1, 0], [0, 1], [1, 1]])[y] + rng.normal(size=(280, 2))
    X = hidden @ rng.normal(size=(2, 64)) + rng.normal(size=(280, 64))
    assert mlc.scores(y, mlc.cluster(Multilayer.from_views([X])).labels)["ari"] > 0.9


@pytest.mark.parametrize(
    ("size", "k", "inside", "layers"), [(7, 8, 14, 3), (15, 4, 4, 3), (20, 2, 3, 1)]
)
def test_on_small_graphs_it_does_as_well_as_spectral_clustering(size, k, inside, layers):
    leads = []
    for seed in range(8):
        data = planted_blocks([size] * k, [blocks(k, inside)] * layers, degree=7, tail=2, seed=seed)
        data = data.take(data.linked)
        leads.append(nmi(data, mlc.cluster(data, k)) - nmi(data, mlc.cluster(data, k, "spectral")))
    assert np.mean(leads) > -0.05


@pytest.mark.parametrize("seed", range(4))
def test_given_k_overlapping_clouds_decide_where_the_edges_are_noise(seed):
    data = planted(600, 3, inside=[0], seed=seed)
    X = 2 * np.eye(3)[data.labels] + np.random.default_rng(seed).normal(size=(600, 3))
    best_possible = np.mean(X.argmax(axis=1) == data.labels)
    found = mlc.cluster(Multilayer(data.layers, X), 3).labels
    assert mlc.scores(data.labels, found)["accuracy"] > best_possible - 0.05
