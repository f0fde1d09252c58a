"""Papers with their words: Cora and CiteSeer with citations, and Cora with authors."""

import io
import pickle
from pathlib import Path
from typing import Any, NoReturn

import scipy.sparse as sp
from sklearn.preprocessing import MultiLabelBinarizer

from mlc.datasets.store import fetch
from mlc.formats.readers.matlab import variables
from mlc.types import Multilayer, Star


def citations(name: str, progress: bool) -> Multilayer:
    """A layer of citations and a k-NN layer of the words, which are also the features."""
    (path,) = fetch(name, progress).values()
    file = variables(path)
    cited, words = (sp.csr_array(X) for X in file["X"][:2])
    layers = {"citations": cited, "words": Multilayer.from_views([words]).layers[0]}
    return Multilayer(layers, {"words": words}, labels=file["y"] - 1)


def cora_authors(progress: bool) -> Star:
    """Cora's papers, linked to their authors and to their words."""
    paths = fetch("cora_authors", progress)
    papers_of = _plain_pickle(paths["hypergraph.pickle"])
    words = citations("cora", progress).features
    authors = MultiLabelBinarizer(classes=range(2708)).fit_transform(papers_of.values()).T
    return Star(
        {"author": authors, "term": words},
        labels=_plain_pickle(paths["labels.pickle"]),
        attribute_nodes={"author": list(papers_of)},
    )


class _NoGlobals(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"Only plain data is read, not {module}.{name}.")


def _plain_pickle(path: Path) -> Any:
    return _NoGlobals(io.BytesIO(path.read_bytes())).load()
