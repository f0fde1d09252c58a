"""Bare matrices: which are graphs, views, labels or a mask, and which axis holds the nodes."""

import re
from collections.abc import Iterator, Mapping
from os.path import basename
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed, remark
from mlc.base.arrays import Array, Matrix, dense
from mlc.base.errors import InputError
from mlc.formats.assemble.network import Network, Nodes, Rows, positions
from mlc.formats.opening import MAX_NODES, check_size
from mlc.formats.options import Options
from mlc.formats.questions import AXES, KINDS, Question
from mlc.formats.readers.square import as_layer, is_graph_like
from mlc.formats.tables.table import Table
from mlc.types.ids import is_measured, plain

#: Usual names of variables, in order of trust.
LABELS = [
    "truelabels?", "gt", "gnd", "(ground)?truth", "labels?", "class(es)?", "y", "c", "groups?",
    "communit(y|ies)", "membership", "clusters?", "targets?", r"(y|gt|gnd)(train|val|test|\d+)",
    ".*(label|class|group|truth|communit|member|onehot).*",
]  # fmt: skip
MASKS = ["mask", "masks", "present", "ind", "index", "indicator", "folds"]
IDS = ["nodes", "ids", "names", "nodeids", "nodenames"]


def read_matrices(
    variables: Mapping[str, Any], origin: str, options: Options, first: int = 0
) -> Network:
    """Sort named arrays, lists of them (cells) and dicts of them (structures) into a network.

    Nodes are numbered from `first`. Sources that count from 0 are Python's, where nodes are rows
    unless the shapes say otherwise; others may have them either way.
    """
    network, found = Network(), dict(_fields(variables))
    vectors = {name: np.ravel(value) for name, value in found.items() if _is_vector(value)}
    labels = _pop_labels(found, options, network.notes)
    names = [vectors[name] for name in _called(vectors, IDS)][:1]
    masks = [dense(found.pop(name)) for name in _called(found, MASKS) if _is_binary(found[name])]
    matrices = _matrices(found, origin, options, network.notes)
    n = _count_nodes(matrices, [*names, *labels.values()], origin, options.axis, first)
    ids = pd.Index(names[0]) if names else positions(n, first)
    mask = _oriented(masks[0], n, len(matrices), origin) if masks else None
    graphs = [name for name, X in matrices.items() if _is_graph(X, name, origin, options)]
    for v, (name, X) in enumerate(matrices.items()):
        turned = name not in graphs and (options.take("axis") == "columns" or X.shape[0] != n)
        network.notes += remark("transposed, so that nodes are rows", [name] * turned)
        rows, X = ids, X.T if turned else X
        if mask is not None:
            rows, X = ids[mask[v]].rename(None), (X.tocsr() if sp.issparse(X) else X)[mask[v]]
        if name in graphs:
            W = X if mask is None else X[:, mask[v]]
            network.layers[name] = as_layer(rows, W, f"{basename(origin)}: {name!r}", options)
        else:  # beside a graph, a matrix is a layer too only if it is in a cell
            group = network.features if graphs and not name.endswith("}") else network.views
            group[name] = Rows(rows, X)
    named = {k: v for k, v in (vectors | labels).items() if k in found or options.label_column}
    known = pd.DataFrame({k: v for k, v in named.items() if len(v) == n}, range(n))
    network.nodes, network.attributes = [ids], [Nodes(ids, Table.of_frame(origin, known))]
    network.labels = next((Rows(ids, values) for values in labels.values()), None)
    return network


def _fields(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The variables, with structures taken apart. Stacks become cells, and texts vectors."""
    for name, value in variables.items():
        kinds = set(map(type, value)) if isinstance(value, list) else set()
        if isinstance(value, Mapping):
            yield from _fields(value, f"{prefix}{name}.")
        elif kinds & {dict, list}:
            yield from _fields({f"{name}({k})": item for k, item in enumerate(value, 1)}, prefix)
        elif isinstance(value, np.ndarray) and value.ndim == 3:
            last = value.shape[0] == value.shape[1] != value.shape[2]
            yield prefix + name, list(np.moveaxis(value, 2, 0) if last else value)
        else:
            yield prefix + name, np.array(value) if kinds == {str} else value


def _called(found: Mapping[str, Any], roles: list[str]) -> list[str]:
    """The variables whose names, without case and punctuation, match these patterns in turn."""
    return [k for role in roles for k in found if re.fullmatch(role, plain(k.rpartition(".")[2]))]


def _pop_labels(found: dict[str, Any], options: Options, notes: list[str]) -> dict[str, Array]:
    """Take out all that is named as classes are, and holds such. The first are the true labels."""
    chosen = _called(found, [plain(options.label_column)] if options.label_column else [])
    usual = [k for k in _called(found, LABELS) if k not in (options.variables or ())]
    classes = {k: v for k in chosen + usual if (v := as_label_vector(found[k])) is not None}
    options.take("label_column", options.label_column if classes.keys() & chosen else None)
    notes += remark("classes, of which the first are the true labels", classes)
    for name in classes:
        del found[name]
    return dict(list(classes.items())[:1])


def as_label_vector(value: Any) -> Array | None:
    """From a vector, a matrix of 0 and 1, a cell of lists of members, or a copy for each view.

    In a matrix of 0 and 1, a node in several classes is unknown.
    """
    if isinstance(value, list) and value and all(isinstance(v, np.ndarray) for v in value):
        members = np.concatenate([v.ravel() for v in value])
        if len(value) > 1 and np.array_equal(np.sort(members), np.arange(len(members)) + 1):
            return np.repeat(np.arange(len(value)), [v.size for v in value])[np.argsort(members)]
        value = (
            value[0]
            if len({v.shape for v in value}) == 1 and value[0].shape[:1] != value[0].shape[1:]
            else None
        )
    if _is_matrix(value) and value.shape[0] != value.shape[1]:
        tall = value if value.shape[0] > value.shape[1] else value.T
        copies = not sp.issparse(tall) and (tall == tall[:, :1]).all()
        if _is_binary(tall) and not copies:
            hot = sp.csr_array(tall, dtype=float)
            return np.where(hot.sum(axis=1) == 1, hot.argmax(axis=1), -1)
        value = tall[:, 0] if copies else None
    if not _is_vector(value) or is_measured(pd.Series(vector := np.ravel(value))):
        return None
    return (vector > 0).astype(int) if set(vector.tolist()) == {-1, 1} else vector


def _is_vector(value: Any) -> bool:
    return (
        isinstance(value, np.ndarray)
        and value.dtype.kind in "biufUO"
        and 1 < value.size == max(value.shape)
    )


def _is_matrix(value: Any, least: int = 2) -> bool:
    numeric = hasattr(value, "dtype") and value.dtype.kind in "biufc" and value.ndim == 2
    return numeric and min(value.shape) >= least and max(value.shape) > 1


def _is_binary(value: Any) -> bool:
    return _is_matrix(value) and set(
        np.unique(value.tocoo().data if sp.issparse(value) else value)
    ) <= {0, 1}


def _matrices(
    found: dict[str, Any], origin: str, options: Options, notes: list[str]
) -> dict[str, Matrix]:
    """The matrices that the caller chose, or all, with cells taken apart.

    A single column is a view only in a cell, or if it is all that there is and `kind` says so.
    """
    every, lone = dict[str, Any](), len(found) == 1 and options.kind == "features"
    for name, value in found.items():
        cell = (
            {f"{name}{{{v}}}": X for v, X in enumerate(value, 1)} if isinstance(value, list) else {}
        )
        every |= cell or {name: value.reshape(-1, 1) if lone and _is_vector(value) else value}
    matrices = {k: X for k, X in every.items() if _is_matrix(X, 1 if lone or k not in found else 2)}
    notes += remark(
        "variables not used", [k for k in every if k not in matrices and not _called({k: 0}, IDS)]
    )
    if (wanted := options.take("variables")) is not None:
        parts = {
            w: [k for k in matrices if re.match(rf"{re.escape(w)}($|[{{(.])", k)] for w in wanted
        }
        if unknown := [name for name in parts if not parts[name]]:
            raise InputError(f"{origin} has no matrix {listed(unknown)}, only {listed(matrices)}.")
        matrices = {key: matrices[key] for keys in parts.values() for key in keys}
    if not matrices:
        raise InputError(f"{origin} holds no matrix of numbers with two or more rows and columns.")
    check_size(origin, max(max(X.shape) for X in matrices.values()), MAX_NODES, "rows or columns")
    return matrices


def _count_nodes(
    matrices: dict[str, Matrix], vectors: list[Array], origin: str, axis: str | None, first: int
) -> int:
    """The size that the matrices share with each other, and with any ids and labels."""
    axes = {"rows": [0], "columns": [1], None: [0, 1]}[axis]
    sizes = set.intersection(
        *({X.shape[a] for a in axes} for X in matrices.values()), *({len(v)} for v in vectors)
    )
    shown = ", ".join(f"{name!r} {X.shape}" for name, X in list(matrices.items())[:8])
    if not sizes:
        more = "".join(f" and {len(vector)} ids or labels" for vector in vectors)
        raise InputError(
            f"{origin} has the shapes {shown}{more}, which share no number of nodes; choose "
            "matrices of the same nodes with ",
            {"variables": ...},
            ".",
        )
    heights = {X.shape[0] for X in matrices.values()}
    if len(sizes) > 1 and (first or len(heights) > 1):
        raise Question(f"{origin} has the shapes {shown}: are the nodes rows or columns?", AXES)
    return min(sizes if len(sizes) == 1 else heights)


def _oriented(mask: Array, n: int, n_views: int, origin: str) -> Array:
    """Views × nodes."""
    if mask.shape not in [(n, n_views), (n_views, n)]:
        raise InputError(
            f"{origin} has a mask of shape {mask.shape} for {n} nodes and {n_views} views; give it "
            "one column a view."
        )
    return (mask.T if mask.shape == (n, n_views) else mask).astype(bool)


def _is_graph(X: Matrix, name: str, origin: str, options: Options) -> bool:
    square = not options.take("kind", "features") and not options.star and X.shape[0] == X.shape[1]
    unsaid = square and not options.kind and not sp.issparse(X)
    if unsaid and 2 * np.count_nonzero(X) >= X.size and not is_graph_like(X):
        raise Question(f"{origin}: is the square matrix {name!r} a graph or features?", KINDS)
    return square
