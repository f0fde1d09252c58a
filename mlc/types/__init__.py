"""The data that methods take and the result that they return."""

from mlc.types.clustering import Clustering
from mlc.types.multilayer import Multilayer
from mlc.types.predictor import Predictor
from mlc.types.star import Star

__all__ = ["Clustering", "Multilayer", "Predictor", "Star"]
