"""HINGMF: the multiplicative updates, the priors and the initialisation."""

from mlc.methods.hingmf.method import factorise_star, hingmf
from mlc.methods.hingmf.priors import NEIGHBOURS, Penalty, graph_penalties
from mlc.methods.hingmf.updates import FLOOR, NEARLY_EXACT

__all__ = [
    "FLOOR",
    "NEARLY_EXACT",
    "NEIGHBOURS",
    "Penalty",
    "factorise_star",
    "graph_penalties",
    "hingmf",
]
