import pytest
import scipy.sparse as sp

import mlc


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
