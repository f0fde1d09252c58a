import copy
import tracemalloc
from functools import partial

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import torch
from sklearn.datasets import make_moons
from torch import nn

import mlc
from mlc.datasets import clouds, planted
from mlc.maths.means import printed_step
from mlc.maths.merging import MEANS, merge
from mlc.maths.networks import dense_network, network_steps
from mlc.methods.orthonet import orthonet
from mlc.methods.orthonet.network import GraphPReLU
from mlc.methods.orthonet.training import WINDOW
from mlc.types.predictor import Predictor

BRIEF = {"tol": 0, "max_iter": 20}


def blobs(n=60):
    return clouds(n, 3, 2, spread=0.05)


def accuracy(truth, labels):
    return mlc.scores(truth, labels)["accuracy"]


@pytest.mark.parametrize("batch_size", ["all", 30])
def test_training_reaches_the_lowest_eigenvectors(batch_size):
    data = mlc.Multilayer(planted(60, 3, inside=[0.7, 0.7]).layers, np.eye(60))
    values, U = np.linalg.eigh(merge(data.layers, 3).toarray())
    result = orthonet(data, 3, batch_size=batch_size, tol=0, max_iter=150)
    U = U[:, :3] / np.linalg.norm(U[:, :3], axis=1, keepdims=True)
    assert scipy.linalg.subspace_angles(U, result.embedding).max() < 0.05
    assert result.history["cost"].shape == (150,)
    assert result.history["cost"][-1] == pytest.approx(values[:3].sum(), abs=0.02)


def test_new_points_follow_a_curved_border_also_after_saving(tmp_path):
    X, moon = make_moons(600, noise=0.05, random_state=0)
    orthonet(mlc.Multilayer.from_views([X[:400]]), 2).save(tmp_path / "moons.npz")
    assert accuracy(moon[400:], mlc.load(tmp_path / "moons.npz").predict(X[400:])) == 1


@pytest.mark.parametrize("mean", MEANS)
def test_every_mean(mean):
    data = blobs()
    assert accuracy(data.labels, orthonet(data, 3, mean=mean, **BRIEF).labels) == 1


def test_a_callers_module_is_copied_and_its_dropout_is_seeded():
    data = blobs()
    network = nn.Sequential(nn.Linear(4, 32), nn.Dropout(0.1), nn.GELU(), nn.Linear(32, 3)).double()
    before, state = copy.deepcopy(network.state_dict()), torch.get_rng_state()
    with torch.no_grad():
        first, second = (orthonet(data, 3, network=network) for _ in range(2))
    assert torch.equal(state, torch.get_rng_state())
    assert all(torch.equal(before[name], w) for name, w in network.state_dict().items())
    assert np.array_equal(first.embedding, second.embedding)
    assert accuracy(data.labels, first.predict(data.features)) == 1


def test_graph_convolutions_tell_apart_nodes_with_equal_features():
    graph = planted(90, 3, inside=[0.95], degree=20)
    X = np.eye(3)[graph.labels] * (np.arange(90) % 2)[:, None] - 0.5  # half say nothing
    data = mlc.Multilayer(graph.layers, X)
    assert accuracy(graph.labels, orthonet(data, 3, network="graph", **BRIEF).labels) == 1
    assert accuracy(graph.labels, orthonet(data, 3, **BRIEF).labels) < 0.8


def test_nodes_without_features_follow_their_neighbours():
    data = blobs()
    X = data.features.copy()
    X[:9] = np.nan
    assert accuracy(data.labels, orthonet(mlc.Multilayer(data.layers, X), 3, **BRIEF).labels) == 1


def test_features_of_too_low_a_rank_give_fewer_clusters_and_no_nan():
    data = blobs()
    with pytest.warns(mlc.DataWarning, match="found 2 clusters"):
        result = orthonet(mlc.Multilayer(data.layers, (data.labels == 0)[:, None] - 0.5), 3)
    assert np.isfinite(result.embedding).all()
    assert accuracy(data.labels == 0, result.labels) == 1


def test_a_large_graph_with_sparse_features_makes_no_large_dense_array():
    n = 10_000
    graph = planted(n, 2, inside=[0.9])
    words = 2 * np.random.default_rng(0).integers(10, size=n) + graph.labels
    data = mlc.Multilayer(graph.layers, sp.csr_array((np.ones(n), (range(n), words)), (n, 5000)))
    tracemalloc.start()
    labels = orthonet(data, 2, **BRIEF).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy(graph.labels, labels) == 1
    assert peak < n * 5000 * 4  # the features in float32, and half of an N × N array


@pytest.mark.parametrize("batch_size", ["all", 30])
@pytest.mark.parametrize("mean", ["printed", "log"])
def test_a_device_takes_the_processors_steps(batch_size, mean):
    here, there = (
        orthonet(blobs(), 3, mean=mean, batch_size=batch_size, device=device, **BRIEF)
        for device in (None, "cpu")
    )
    assert np.allclose(here.history["cost"][:5], there.history["cost"][:5], rtol=1e-3)
    assert np.array_equal(here.labels, there.labels)


@pytest.mark.parametrize("batch_size", ["all", 30])
@pytest.mark.parametrize("form", [np.array, sp.csr_array])
def test_no_step_of_the_training_leaves_the_device(transfers, batch_size, form):
    data = blobs()
    data = mlc.Multilayer(data.layers, form(data.features))
    options = {"mean": "printed", "batch_size": batch_size, "device": "cpu", "tol": 0}

    def crossings(steps):
        transfers.clear()
        orthonet(data, 3, max_iter=steps, **options)
        assert all(size != 60**2 for _, size in transfers)  # nor does the merged matrix
        return len(transfers)

    assert crossings(2) == crossings(WINDOW - 1) > 0


@pytest.mark.parametrize("batch_size", ["all", 30])
@pytest.mark.parametrize("device", [None, "cpu"])
def test_equation_22_under_autograd_takes_the_steps_of_equation_19(batch_size, device):
    def rayleigh(Y, L):
        return torch.linalg.solve(Y.T @ Y, Y.T @ (L @ Y)).trace()

    options = {"batch_size": batch_size, "device": device, "tol": 0, "max_iter": 5}
    own, built_in = (orthonet(blobs(), 3, loss=loss, **options) for loss in (rayleigh, None))
    assert np.allclose(own.history["cost"], built_in.history["cost"], rtol=1e-3)


def test_a_callers_loss_settles_and_its_result_predicts_also_after_saving(tmp_path):
    def penalised(Y, L):
        return (Y * L(Y)).sum() / len(Y) + 10 * (Y.T @ Y / len(Y) - torch.eye(3)).square().sum()

    data = blobs(120)
    result = orthonet(data.take(np.arange(0, 120, 2)), 3, loss=penalised, mean="arithmetic")
    costs = result.history["cost"]
    assert len(costs) < 500 and costs[0] > 10 > 0.1 > costs[-1] >= 0
    result.save(tmp_path / "own.mlc")
    assert accuracy(data.labels, mlc.load(tmp_path / "own.mlc").predict(data.features)) == 1


def test_deep_counts_are_placed_by_their_shares_at_any_depth(tmp_path):
    rng, kind = np.random.default_rng(0), np.arange(120) % 2
    rates = rng.lognormal(0, 0.25, (2, 30))[kind] * rng.lognormal(4, 1, (120, 1))
    reads = rng.poisson(rates)
    orthonet(mlc.Multilayer.from_views([reads]), 2, **BRIEF).save(tmp_path / "reads.mlc")
    result = mlc.load(tmp_path / "reads.mlc")
    assert accuracy(kind, result.labels) > 0.95
    assert np.allclose(result.predictor.embed(100 * reads), result.embedding)


def test_running_out_of_steps_is_reported():
    with pytest.warns(mlc.ConvergenceWarning, match="max_iter"):
        orthonet(blobs(), 3, max_iter=5)


@pytest.mark.parametrize(
    "options",
    [
        {"network": "wide"},
        {"network": nn.Linear(4, 2)},
        {"network": nn.Linear(5, 3)},
        {"network": nn.Identity()},
        {"batch_size": 30, "network": "graph"},
        {"loss": "trace"},
        {"loss": lambda Y, L: Y},
        {"loss": lambda Y, L: Y.sum().item()},
        {"loss": lambda Y, L: (-Y.abs()).log().sum()},
        {"batch_size": 3},
        {"batch_size": "half"},
        {"learning_rate": 0},
        {"learning_rate": 1e30},
        {"max_iter": 0},
        {"tol": -1},
        {"device": "abacus"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_a_bad_option_is_named(options):
    with pytest.raises(mlc.InputError, match=next(iter(options))):
        orthonet(blobs(), 3, **options)


def test_features_without_edges_are_refused():
    with pytest.raises(mlc.InputError, match="from_views"):
        orthonet(mlc.Multilayer([np.zeros((6, 6))], np.eye(6)), 2)


def test_the_preset_is_algorithm_1_on_the_printed_step():
    layers = planted(40, 2, inside=[0.9, 0.8], degree=8).layers
    As = [np.diag(W.sum(axis=1)) - W + 1e-3 * np.eye(40) for W in layers]
    values = np.linalg.eigvalsh(printed_step(As))
    costs = orthonet(mlc.Multilayer(layers, np.eye(40)), 2, preset="paper").history["cost"]
    assert len(costs) == 200
    assert costs[-1] == pytest.approx(values[:2].sum(), rel=0.02)


def test_graph_convolutions_predict_a_new_node_as_one_without_edges():
    edgeless = partial(GraphPReLU, sp.csr_array((5, 5)))
    linked = partial(GraphPReLU, sp.csr_array(1 - np.eye(5)))
    f, g = (
        dense_network([5, 4, 2], torch.Generator().manual_seed(0), a) for a in (edgeless, linked)
    )
    exported = Predictor(5, network_steps(g), None, None).embed(np.eye(5))
    assert np.allclose(exported, f(torch.eye(5)).detach(), atol=1e-6)
    assert not torch.allclose(g(torch.eye(5)), f(torch.eye(5)))
