import itertools

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import mlc
from mlc.cli.arguments import parse
from mlc.cli.reading import read_options

CLIQUES = [*itertools.combinations(range(1, 5), 2), *itertools.combinations(range(5, 9), 2), (4, 5)]
RINGS = [(1, 2), (2, 3), (3, 4), (1, 4), (5, 6), (6, 7), (7, 8), (5, 8)]
LAYERED = [(1, *edge) for edge in CLIQUES] + [(2, *edge) for edge in RINGS]
SAMPLES = [f"P{i:02}" for i in range(12)]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 5)).round(2), SAMPLES, list("abcde"))


def lines(rows, sep=" "):
    return "".join(sep.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file of the given name, and return its path."""

    def write(content, name="edges.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, name="edges.csv", **options: mlc.read(write(content, name), **options)


@pytest.fixture
def edges():
    """A network as {(layer, id, id): weight}, whatever the order of its nodes."""

    def edges(data):
        found = {}
        for name, W in zip(data.layer_names, data.layers, strict=True):
            for (i, j), weight in sp.triu(W).todok().items():
                found[name, *sorted([str(data.nodes[i]), str(data.nodes[j])])] = weight
        return found

    return edges


@pytest.fixture
def facts():
    def facts(data):
        """All that was read, whatever the order of the nodes, layers and features."""
        ids = data.nodes.map(str)
        if isinstance(data, mlc.Star):
            return {name: sorted(R.data) for name, R in data.relations.items()}, sorted(ids)
        found = {}
        for name, W in zip(data.layer_names, data.layers, strict=True):
            found[name] = {(ids[i], ids[j]): w for (i, j), w in W.todok().items()}
        if data.features is not None:
            values = sp.csr_array(data.features).toarray().round(9)
            found["features"] = pd.DataFrame(values, ids, data.feature_names).to_dict()
        if data.labels is not None:
            names = data.class_names or range(data.labels.max() + 1)
            found["labels"] = {i: names[k] for i, k in zip(ids, data.labels, strict=True) if k >= 0}
        return found, sorted(ids)

    return facts


@pytest.fixture
def from_command_line():
    def from_command_line(*words):
        args = parse(["info", *map(str, words)])
        return mlc.read(args.files, **read_options(args))

    return from_command_line
