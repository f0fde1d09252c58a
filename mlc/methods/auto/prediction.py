"""A predictor of the clusters of new nodes, built on the coordinates of the views."""

import numpy as np
from sklearn.metrics import euclidean_distances

from mlc.base.arrays import Array
from mlc.base.views import SAMPLE
from mlc.maths.means import spd_function
from mlc.methods.auto.columns import View
from mlc.methods.auto.view_models import Measurements, shrunk
from mlc.types.predictor import Predictor

PROBES = 250  # nodes on which the two are compared


def predictor(views: list[View], labels: Array, seed: int) -> Predictor:
    """Linear discriminants or the nearest example: whichever better recovers these labels."""
    rows = np.flatnonzero(np.any([view.present for view in views], axis=0))
    X = np.hstack([view.coordinates[rows] for view in views])
    names, y = np.unique(labels[rows], return_inverse=True)
    means, within = Measurements(X, np.ones(len(X), bool)).moments(y, len(names))
    # One more coordinate, which is 0 for every node, sets small clusters further off.
    whiten = np.c_[spd_function(shrunk(within), lambda x: x**-0.5), np.zeros(len(within))]
    centres, sizes = means @ whiten, np.bincount(y)
    centres[:, -1] = np.sqrt(2 * np.log(sizes.max() / sizes))
    some = np.random.default_rng(seed).permutation(len(X))[:SAMPLE]
    X, y = X[some], y[some]
    distances = euclidean_distances(X[:PROBES], X, squared=True)
    np.fill_diagonal(distances, np.inf)
    linear = euclidean_distances(X[:PROBES] @ whiten, centres, squared=True).argmin(axis=1)
    if np.sum(y[distances.argmin(axis=1)] == y[:PROBES]) > np.sum(linear == y[:PROBES]):
        whiten, centres, names = np.eye(len(whiten)), X, names[y]

    widths = [view.width for view in views]
    steps = (
        ("views", widths, [view.steps for view in views]),
        ("affine", whiten, np.zeros(whiten.shape[1])),
    )
    return Predictor(sum(widths), steps, centres, names)
