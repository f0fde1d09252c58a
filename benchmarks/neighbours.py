"""Time and recall of approximate 10-NN search, beside mlc's exact search and scikit-learn's.

    python benchmarks/neighbours.py

Recall is the share of the neighbours found that are no farther than the true tenth. PyNNDescent
compiles its code on first use, which is timed apart: for dense rows once after installation,
for sparse rows in every process. The sizes keep exact search short; `nearest` itself turns to
the approximation only on larger inputs.
"""

import time

import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mlc.base.neighbours import nearest
from mlc.datasets import planted_star

K = 10
rng = np.random.default_rng(0)
curved = np.tanh(rng.normal(size=(30_000, 16)) @ rng.normal(size=(16, 100)) / 4)
star = planted_star(8000, sizes=(20, 2000))
cases = {
    "dense, near a 16-dimensional surface": curved + 0.1 * rng.normal(size=curved.shape),
    "dense, pure noise (the worst case)": rng.normal(size=(15_000, 100)),
    "sparse counts, cosine": sp.hstack([normalize(X) for X in star.relations.values()], "csr"),
}


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), f"{time.perf_counter() - start:.1f} s"


print("| rows | shape | scikit-learn | exact | approximate | recall | loading and compiling |")
print("|---" * 7 + "|")
for name, X in cases.items():
    metric = "cosine" if sp.issparse(X) else "euclidean"
    _, peer = timed(NearestNeighbors(n_neighbors=K, metric=metric).fit(X).kneighbors)
    (true, _), exact = timed(nearest, X, K, metric=metric, approximate=False)
    _, compiling = timed(nearest, X[:500], K, metric=metric, approximate=True)
    (found, _), approximate = timed(nearest, X, K, metric=metric, approximate=True)
    recall = np.mean(found <= true[:, [-1]] + 1e-9)
    shape = f"{X.shape[0]:,} × {X.shape[1]:,}"
    print(f"| {name} | {shape} | {peer} | {exact} | {approximate} | {recall:.3f} | {compiling} |")
