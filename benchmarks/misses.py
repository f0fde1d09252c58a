"""How often each method is far behind the best plain one, on random problems.

python benchmarks/misses.py [PROBLEMS]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from measuring import show
from peers import METHODS
from problems import draw
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from mlc.base.arrays import dense
from mlc.base.views import rescale

SOLVED, FAR_BEHIND = 0.85, 0.15  # in ARI
MOST_EIGENVECTORS = 30  # beyond, scikit-learn's spectral clustering takes minutes
DIRECTIONS = 20
COLUMNS = ["mlc", "igraph Leiden", "Infomap", "HDBSCAN", "k-means", "scikit-learn"]


def trials(seed):
    """The scores without K and with it, where some peer solves the problem."""
    kind, data = draw(seed)
    k = len(set(data.labels))
    free = {name: METHODS[name](data, None, seed)() for name in ["igraph Leiden", "Infomap"]}
    told = (
        {"scikit-learn": METHODS["scikit-learn"](data, k, seed)()} if k <= MOST_EIGENVECTORS else {}
    )
    if data.features is not None:
        X = dense(rescale(data.features))
        X = PCA(min(DIRECTIONS, X.shape[1]), random_state=seed).fit_transform(X)
        free["HDBSCAN"] = HDBSCAN(min_cluster_size=10).fit_predict(X)
        told["k-means"] = KMeans(k, n_init=10, random_state=seed).fit_predict(X)
    for given, found in [(None, free), (k, free | told)]:
        scores = {name: adjusted_rand_score(data.labels, labels) for name, labels in found.items()}
        if (best := max(scores.values())) >= SOLVED:
            scores["mlc"] = adjusted_rand_score(data.labels, METHODS["mlc"](data, given, seed)())
            yield {
                "kind": kind,
                **{name: float(s < best - FAR_BEHIND) for name, s in scores.items()},
            }


def row(title, misses):
    shares = misses[COLUMNS].mean().map(lambda share: "" if np.isnan(share) else f"{share:.1%}")
    return {"kind": title, "trials": len(misses), **shares}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    count = int(sys.argv[1]) if sys.argv[1:] else 165
    misses = pd.DataFrame(trial for seed in range(count) for trial in trials(seed))
    show([*(row(*group) for group in misses.groupby("kind", sort=False)), row("all", misses)])
