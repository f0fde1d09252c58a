"""Public data sets and generators."""

from mlc.datasets.mfeat import mfeat
from mlc.datasets.planted import planted
from mlc.types import Multilayer, Star

__all__ = ["Unavailable", "load", "planted"]


class Unavailable(OSError):
    """A data set is neither on this machine nor to be downloaded."""


def load(name: str, *, progress: bool = True) -> Multilayer | Star:
    """The data set of that name."""
    return {"mfeat": mfeat}[name]()
