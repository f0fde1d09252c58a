"""Time and peak memory of `hingmf`, its k-NN prior included, on a large planted star network.

python benchmarks/star.py [CENTRE_NODES]
"""

import resource
import sys
import time

import mlc
from mlc.datasets import planted_star

n = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
data = planted_star(n, 4, sizes=(20, max(n // 10, 4)), links=(5, 21), noise=0.5)
links = sum(X.nnz for X in data.relations.values())

print("| method | centre nodes | links | seconds | CPU seconds | peak GiB | accuracy | NMI |")
print("|---" * 8 + "|")
for method in ("hinmf", "hingmf"):  # the peak is the process's, so the smaller goes first
    wall, cpu = time.perf_counter(), time.process_time()
    result = mlc.cluster(data, 4, method)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 2**30 if sys.platform == "darwin" else 2**20
    scores = mlc.scores(data.labels, result.labels)
    print(
        f"| {method} | {n:,} | {links:,} | {wall:.1f} | {cpu:.1f} | {peak:.2f} "
        f"| {scores['accuracy']:.3f} | {scores['nmi']:.3f} |",
        flush=True,
    )
