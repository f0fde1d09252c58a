"""The compiled loops over edges. Numba is slow to import, so callers import this on first use.

None of them allocates, which would triple the time to compile: callers pass the room to work in.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from mlc.base.arrays import Array
from mlc.base.threads import in_threads, lanes

CERTAIN = 0.999  # a node so sure of its cluster is not visited again
APART = 64  # entries around a thread's arrays; two cores that write to one cache line both crawl
NO_CHANCE = 15  # nats behind the best cluster


def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """The loop in machine code, which is kept on disk if it can be. The cache never stops a run."""
    fresh = current = numba.njit(nogil=True)(loop)
    with suppress(RuntimeError):  # no folder can be written
        current = numba.njit(cache=True, nogil=True)(loop)

    def call(*arguments: Any) -> Any:
        nonlocal current
        try:
            return current(*arguments)
        except Exception:  # the loops raise nothing themselves: the cache is damaged, or disk full
            current = fresh
            return current(*arguments)

    return call


def in_lanes(
    loop: Callable[..., Any],
    visits: Array,
    edges: int,
    read: Sequence[Any],
    written: Sequence[Array],
) -> None:
    """Run `loop(visits, *read, *written)`, in threads if the visits pass many `edges`.

    Each lane of them writes to copies of its own, and the changes are added up afterwards. So it
    sees its own moves at once and the others' only next time, however many cores there are.
    """
    if len(parts := lanes(len(visits), edges)) == 1:
        return loop(visits, *read, *written)

    def changes(part: slice) -> list[Array]:
        copies = [np.pad(x.ravel(), APART)[APART:-APART].reshape(x.shape) for x in written]
        loop(visits[part], *read, *copies)
        return [np.subtract(copy, x, out=copy) for copy, x in zip(copies, written, strict=True)]

    for lane in in_threads(changes, parts):
        for x, change in zip(written, lane, strict=True):
            x += change


@compiled
def sweep(
    starts: Array,
    neighbours: Array,
    weights: Array,
    degrees: Array,
    price: float,
    order: Array,
    labels: Array,
    volumes: Array,
    stale: Array,
    links: Array,
    seen: Array,
) -> None:
    """Move each `stale` node, in `order`, to the neighbouring cluster that pays most.

    Node i gains its weight to a cluster, and pays `price` × dᵢ × the cluster's volume. The graph
    is in CSR form. `labels`, `volumes` and `stale` are updated. `links` (zeros) and `seen` are room
    to work in.
    """
    for i in order:
        if not stale[i]:
            continue
        stale[i] = False
        count = 0
        for edge in range(starts[i], starts[i + 1]):
            if neighbours[edge] != i:
                cluster = labels[neighbours[edge]]
                seen[count] = cluster
                count += links[cluster] == 0
                links[cluster] += weights[edge]
        own = best = labels[i]
        volumes[own] -= degrees[i]
        most = links[own] - price * degrees[i] * volumes[own]
        for place in range(count):
            cluster = seen[place]
            gain = links[cluster] - price * degrees[i] * volumes[cluster]
            links[cluster] = 0
            if gain > most:
                best, most = cluster, gain
        volumes[best] += degrees[i]
        if best != own:
            labels[i] = best
            for edge in range(starts[i], starts[i + 1]):
                stale[neighbours[edge]] |= labels[neighbours[edge]] != best


@compiled
def contract(
    firsts: Array,
    members: Array,
    starts: Array,
    neighbours: Array,
    weights: Array,
    labels: Array,
    links: Array,
    sums: Array,
    others: Array,
    ends: Array,
) -> None:
    """Fill the CSR arrays `sums`, `others` and `ends` with the weights from some clusters to all.

    Row r sums over `members[firsts[r]:firsts[r + 1]]`. `links` (zeros) is room to work in.
    """
    for row in range(len(firsts) - 1):
        count, links[-1] = ends[row], 1  # so that the label −1 is never listed
        for i in members[firsts[row] : firsts[row + 1]]:
            for edge in range(starts[i], starts[i + 1]):
                cluster = others[count] = labels[neighbours[edge]]
                count += links[cluster] == 0
                links[cluster] += weights[edge]
        for entry in range(ends[row], count):
            sums[entry], links[others[entry]] = links[others[entry]], 0
        ends[row + 1] = count


@compiled
def tally(
    rows: Array,
    starts: Array,
    neighbours: Array,
    nodes: Array,
    layers: Array,
    labels: Array,
    links: Array,
    sums: Array,
    blocks: Array,
) -> None:
    """Sum over some rows of a stack of layers, by the row's layer and its node's cluster.

    `sums` gets the edges within the cluster, all edges, the squared degree, 1, and Σ (edges to a
    cluster)² / degree. Unless it has no columns, `blocks` gets the edges to each cluster. The
    last label stands for no cluster. `links` (zeros) is room to work in.
    """
    for row in rows:
        own, layer = labels[nodes[row]], layers[row]
        degree, squares = starts[row + 1] - starts[row], 0
        for edge in range(starts[row], starts[row + 1]):
            cluster = labels[neighbours[edge]]
            squares += 2 * links[cluster] + 1
            links[cluster] += 1
        placed = degree - links[-1]
        sums[layer, own, 0] += links[own]
        sums[layer, own, 1] += placed
        sums[layer, own, 2] += float(placed) ** 2
        sums[layer, own, 3] += placed > 0
        sums[layer, own, 4] += (squares - links[-1] ** 2) / (placed + 1e-30)
        for cluster in range(blocks.shape[2]):
            blocks[layer, own, cluster] += links[cluster]
            links[cluster] = 0
        if not blocks.shape[2]:
            for edge in range(starts[row], starts[row + 1]):
                links[labels[neighbours[edge]]] = 0


@numba.njit(inline="always")
def _spread(out: Array, line: int, table: Array, layer: int, cluster: int, weight: float) -> None:
    """Add a row of a K × K table, times a weight. A table of one column is the diagonal alone."""
    first = numba.uint32(cluster if table.shape[2] == 1 and cluster > 0 else 0)
    for b in range(numba.uint32(table.shape[2])):  # type: ignore[call-overload]
        out[line, first + b] += weight * table[layer, cluster, b]


@compiled
def listen(
    nodes: Array,
    first_rows: Array,
    starts: Array,
    neighbours: Array,
    layers: Array,
    per_edge: Array,
    excess: Array,
    first: int,
    field: Array,
    anywhere: bool,
    move: bool,
    expected: Array,
    labels: Array,
    voices: Array,
    probabilities: Array,
    options: Array,
    room: Array,
) -> None:
    """Weigh the clusters for each of the nodes in turn, and `move` it to the likeliest.

    Node i starts from field[i − first]. An edge to j adds voices[j] × per_edge[layer, labels[j]].
    It pays its degree × expected[layer], the sum of degree × voice × excess[layer, label] over the
    other nodes. It may join a cluster `anywhere`, or only those of its neighbours. Its voice is the
    lead of its probability over the next. `options` and `room` are to work in; each has two rows,
    and their first rows hold 0 to K, and K zeros.
    """
    links, score, marks = room[0], room[1], options[1]
    marks[:] = -1
    for i in nodes:
        if probabilities[i] > CERTAIN:
            continue
        rows, own, count = range(first_rows[i], first_rows[i + 1]), labels[i], len(score)
        if not anywhere:
            options[0, 0], marks[own], marks[-1], count = own, i, i, int(own >= 0)
            for edge in range(starts[rows.start], starts[rows.stop]):
                cluster = options[0, count] = labels[neighbours[edge]]
                count += marks[cluster] != i
                marks[cluster] = i
        for place in range(count):
            score[options[0, place]] = field[i - first, options[0, place]]
        for row in rows:
            layer, degree = layers[row], numba.float32(starts[row + 1] - starts[row])
            _spread(expected, layer, excess, layer, own, -degree * voices[i])
            for edge in range(starts[row], starts[row + 1]):
                links[labels[neighbours[edge]]] += voices[neighbours[edge]]
            for place in range(count):
                cluster = options[0, place]
                score[cluster] -= degree * expected[layer, cluster]
                if links[cluster]:
                    _spread(room, 1, per_edge, layer, cluster, links[cluster])
                    links[cluster] = 0
        if not count:
            continue
        best, total, rival = options[0, 0], 0.0, 0.0
        for place in range(count):
            if score[options[0, place]] > score[best]:
                best = options[0, place]
        labels[i] = best if move else own
        for place in range(count):
            gap = score[options[0, place]] - score[best]
            if gap > -NO_CHANCE:
                total += math.exp(gap)
                rival = max(rival, math.exp(gap) * (options[0, place] != labels[i]))
        probabilities[i] = math.exp(score[labels[i]] - score[best]) / total
        voices[i] = max(probabilities[i] - rival / total, 0)
        for row in rows:
            degree = numba.float32(starts[row + 1] - starts[row])
            _spread(expected, layers[row], excess, layers[row], labels[i], degree * voices[i])
