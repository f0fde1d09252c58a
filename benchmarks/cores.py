"""The default call on one core and on two, by the clock. It needs an idle machine.

python benchmarks/cores.py [NODES]
"""

import sys

import graphs
from default import WARM_UP_NODES
from measuring import CORES, afresh, peak_gib, show, timed

CALLS = 4  # the first also pays the system for its fresh memory


def measure(graph, n_nodes):
    """The seconds of each call, the labels, their ARI and the peak of memory."""
    import mlc

    draw = getattr(graphs, graph)
    mlc.cluster(draw(WARM_UP_NODES))
    data, seconds = draw(n_nodes), []
    for _ in range(CALLS):
        labels, taken = timed(lambda: mlc.cluster(data).labels)
        seconds.append(taken)
    return seconds, labels, mlc.scores(data.labels, labels)["ari"], peak_gib()


def rows(graph, n_nodes):
    found = {cores: afresh(measure, graph, n_nodes, cores=cores) for cores in CORES}
    alone, labels_alone, *_ = found[1]
    for cores, (seconds, labels, ari, peak) in found.items():
        yield {
            "graph": graph,
            "on": CORES[cores],
            "first call, seconds": f"{seconds[0]:.2f}",
            f"least of {CALLS}": f"{min(seconds):.2f}",
            "times one core": f"{min(alone) / min(seconds):.2f}",
            "peak GiB": f"{peak:.2f}",
            "ARI": f"{ari:.3f}",
            "labels that differ": (labels != labels_alone).sum(),
        }


if __name__ == "__main__":
    n = int(sys.argv[1]) if sys.argv[1:] else 400_000
    show([*rows("weak", n), *rows("unequal", n)])
