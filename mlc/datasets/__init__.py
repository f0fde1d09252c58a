"""Public data sets and generators."""

from mlc.datasets.catalogue import NAMES, load
from mlc.datasets.clouds import clouds
from mlc.datasets.dblp import dblp_venue_labels
from mlc.datasets.planted import planted
from mlc.datasets.planted_blocks import planted_blocks
from mlc.datasets.planted_star import planted_star
from mlc.datasets.store import Unavailable

__all__ = [
    "NAMES",
    "Unavailable",
    "clouds",
    "dblp_venue_labels",
    "load",
    "planted",
    "planted_blocks",
    "planted_star",
]
