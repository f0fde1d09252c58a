"""Agreement between true classes and clusters."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from mlc.base.errors import InputError
from mlc.types.nodes import as_labels


def scores(truth: Any, labels: Any) -> dict[str, float]:
    """Purity, NMI = 2I / (H₁ + H₂), adjusted Rand index, and accuracy under the best matching.

    Nodes whose true class is unknown (−1) are skipped. Unplaced nodes (−1 in `labels`) never are:
    they count as wrong in purity and accuracy, and as one more cluster in NMI and ARI.

    >>> scores([0, 0, 1, 1, -1], [1, 1, 0, 0, 0])
    {'purity': 1.0, 'nmi': 1.0, 'ari': 1.0, 'accuracy': 1.0}
    """
    if truth is None:
        raise InputError("The data has no true labels to score against; pass labels= with it.")
    truth = as_labels(truth)
    labels = as_labels(labels, len(truth))
    known = truth >= 0
    if not known.any():
        raise InputError("Every true label is unknown (-1), so there is nothing to score.")
    truth, labels = truth[known], labels[known]
    table = contingency_matrix(truth, labels)[:, np.unique(labels) >= 0]
    matched = table[linear_sum_assignment(table, maximize=True)]
    return {
        "purity": float(table.max(axis=0).sum() / len(truth)),
        "nmi": float(normalized_mutual_info_score(truth, labels)),
        "ari": float(adjusted_rand_score(truth, labels)),
        "accuracy": float(matched.sum() / len(truth)),
    }
