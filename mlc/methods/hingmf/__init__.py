"""HINGMF: the multiplicative updates, the priors and the initialisation."""

from mlc.methods.hingmf.method import hingmf
from mlc.methods.hingmf.priors import NEIGHBOURS, Penalty, graph_penalties
from mlc.methods.hingmf.updates import FLOOR, settled

__all__ = [
    "FLOOR",
    "NEIGHBOURS",
    "Penalty",
    "graph_penalties",
    "hingmf",
    "settled",
]
