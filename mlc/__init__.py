"""Clustering multilayer graphs: the algorithms behind the notebooks."""

import importlib
from types import ModuleType

from mlc import datasets
from mlc.base.errors import ConvergenceWarning, DataWarning, InputError
from mlc.comparison import compare
from mlc.dispatch import METHODS, cluster
from mlc.estimator import MultilayerClustering
from mlc.formats import read
from mlc.maths.means import geometric_mean
from mlc.maths.scores import scores
from mlc.types import Clustering, Multilayer, Star
from mlc.types.clustering import load

__version__ = "0.1.0"
__all__ = [
    "METHODS",
    "Clustering",
    "ConvergenceWarning",
    "DataWarning",
    "InputError",
    "Multilayer",
    "MultilayerClustering",
    "Star",
    "cluster",
    "compare",
    "datasets",
    "geometric_mean",
    "load",
    "read",
    "scores",
]


def __getattr__(name: str) -> ModuleType:
    """Load `mlc.plot` and `mlc.book`, and with them matplotlib, on first use."""
    if name in ("plot", "book"):
        return importlib.import_module(f"mlc.{name}")
    raise AttributeError(f"module 'mlc' has no attribute {name!r}")
