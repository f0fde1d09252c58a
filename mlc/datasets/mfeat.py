"""The packaged Mfeat digits (UCI Multiple Features, R. P. W. Duin, CC BY 4.0)."""

from collections.abc import Callable
from importlib.resources import files

import numpy as np

from mlc.types import Multilayer

VIEWS = ["fou", "fac", "kar", "pix", "zer", "mor"]


def mfeat(build: Callable[..., Multilayer]) -> Multilayer:
    """2,000 handwritten digits, sorted by class, with one k-NN layer for each of six views."""
    with (files("mlc.datasets") / "mfeat.npz").open("rb") as file, np.load(file) as tables:
        return build({name: tables[name] for name in VIEWS}, labels=tables["digit"])
