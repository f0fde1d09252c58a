"""`read`: from any supported source to a `Multilayer` or a `Star`."""

import os
from collections.abc import Callable, Iterator, KeysView, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import remark
from mlc.base.errors import InputError, check_choice
from mlc.formats.assemble.align import align
from mlc.formats.assemble.joining import join_features, join_labels, use_tables_as_views
from mlc.formats.assemble.network import Network
from mlc.formats.assemble.sources import combined
from mlc.formats.kinds import data_files, reader_for
from mlc.formats.opening import is_path, title_of
from mlc.formats.options import OPTIONS, Options
from mlc.formats.questions import KINDS, Question
from mlc.formats.readers.any_table import read_table, read_tables
from mlc.formats.readers.edge_objects import is_edge_list, read_edge_array, read_edge_list
from mlc.formats.readers.graph_objects import read_igraph, read_networkx
from mlc.formats.readers.hetero import read_hetero
from mlc.formats.readers.matrices import read_matrices
from mlc.formats.readers.muxviz import config_rows, files_behind, side_files
from mlc.formats.readers.single_cell import read_annotated
from mlc.formats.tables.files import FRAMES, frame_table
from mlc.types import Multilayer, Star

#: By the package that defines an object's class, so that none of them has to be installed.
OBJECTS: dict[str, Callable[[Any, str, Options], Network]] = {
    "networkx": read_networkx,
    "igraph": read_igraph,
    "anndata": read_annotated,
    "mudata": read_annotated,
}


def read(
    data: Any, *, features: Any = None, labels: Any = None, layers: Any = None, **options: Any
) -> Any:
    """A `Multilayer` (with `star`, a `Star`) from files or objects, aligned by node id.

    Direction is ignored, and a pair listed both ways keeps the larger weight; repeats of an edge
    add up; self-loops are dropped. The result's `notes` say what was applied. An option that
    nothing in the input can obey is an error. So is an input with several readings; the error
    gives the options for each.

    Parameters
    ----------
    data : a file or folder; a DataFrame, array or sparse matrix; a networkx or igraph graph; a
        list of edges; an AnnData, MuData or HeteroData; or a list or dict of these.
    features, labels : a file, DataFrame or Series with one row a node, joined by id, or the name
        of a node attribute. `features` may be a list or dict of these. Beside matrices without
        ids, also an array or a matrix file, joined by row.
    layers : the names of the layers and views to keep, as in `Multilayer.select`.
    source, target, layer, weight : an edge table's columns, by name or by number from 1; by
        default those with a usual name. `layer=False` and `weight=False` use none.
    time, window : the column of times, as numbers or dates, and the length of a window: a number,
        a duration such as "1h", or "week", "month", "quarter" or "year". Each window becomes a
        layer, in order; without `window`, each distinct time does.
    id_column, label_column : the same for a node table's ids and classes. `id_column=False` reads
        a table as a bare matrix.
    header, sep, decimal, encoding, sheet : how a table is written, where that is unclear.
    ignore_case : whether "Ann" and "ann" are one node.
    disjoint : whether to accept sources that share few ids or none.
    star : whether sources and targets are different kinds of node, such as papers and authors;
        for a HeteroData, the type to cluster.
    kind : whether a square matrix is a "graph", "features" or "distances".
    axis : whether the nodes of a matrix or table are its "rows" or "columns"; or a list of these,
        one for each source.
    variables : the matrices to use from a .mat or .npz file, AnnData or MuData.
    n_neighbors : for the layer that each view of features becomes.

    >>> edges = pd.DataFrame({"from": ["007", "7"], "to": ["7", "NA"], "type": ["mail", "call"]})
    >>> data = read(edges)
    >>> data.nodes.tolist(), data.layer_names
    (['007', '7', 'NA'], ['mail', 'call'])
    """
    for name in options:
        check_choice("option", name, [option.name for option in OPTIONS])
    data, settings = _as_edges(data), Options(**options)
    try:
        found = _read(data, features, labels, settings)
    except Question as question:
        raise question.tried(
            lambda more: _read(data, features, labels, Options(**options | dict(more), trial=True))
        ) from None
    settings.refuse_unused()
    return found if layers is None else found.select(layers)


def _read(data: Any, features: Any, labels: Any, options: Options) -> Any:
    if isinstance(data, Multilayer | Star) or hasattr(data, "edge_types"):
        if features is not None or labels is not None:
            raise InputError(f"A {type(data).__name__} brings its own features and labels.")
        return data if isinstance(data, Multilayer | Star) else read_hetero(data, options)
    if isinstance(labels, str) and not os.path.exists(os.path.expanduser(labels)):
        options = replace(options, label_column=labels)  # so that it never becomes a feature
    try:
        network = _network(data, labels, options)
        use_tables_as_views(network, labels, options)
        join_features(network, features, labels, options)
        join_labels(network, labels, options)
    except OSError as error:
        raise InputError(
            f"{error.filename or data} cannot be opened: {error.strerror}; check the path."
        ) from None
    return align(network, options)


def _is_matrix(item: Any) -> bool:
    return isinstance(item, np.ndarray) or sp.issparse(item)


def _as_edges(item: Any) -> Any:
    """What can only be iterated over, such as a zip or networkx's view of edges, as a list."""
    view = type(item).__name__.endswith(("EdgeView", "EdgeDataView"))
    return list(item) if view or isinstance(item, Iterator | KeysView) else item


def _network(data: Any, labels: Any, options: Options) -> Network:
    if isinstance(data, list | tuple | Mapping) and not is_edge_list(data):
        return _several(data, labels, options)
    if not _is_matrix(data):
        return _source(data, "0", options)
    square = isinstance(data, np.ndarray) and data.shape == data.shape[:1] * 2
    if square and options.kind is None and options.source is None:
        raise Question(f"What is the array of shape {data.shape}?", KINDS)
    return read_edge_array(data, "0", options, "the array") or _several([data], labels, options)


def _several(items: Any, labels: Any, options: Options) -> Network:
    """A dict's key names a source of one layer, and leads the names in any other."""
    titled, parts = isinstance(items, Mapping), []
    named = {str(k): item for k, item in (items.items() if titled else enumerate(items))}
    one_each = isinstance(options.axis, list | tuple) and len(options.axis) == len(named)
    if (
        named
        and all(map(_is_matrix, named.values()))
        and not isinstance(options.axis, list | tuple)
    ):
        vector = isinstance(labels, list | tuple | np.ndarray)  # its length tells the axis
        return read_matrices(
            named | ({"truelabel": np.ravel(labels)} if vector else {}), "the data", options
        )
    for k, (title, item) in enumerate(named.items()):
        own = replace(options, axis=options.take("axis")[k]) if one_each else options
        part = _source(item, title, own)
        for nodes in part.attributes:
            nodes.title = title if titled and nodes.title else nodes.title
        if is_path(item) and not titled:
            path = Path(item)
            title = path.parent.name if title_of(path) in part.layers else title_of(path)
        parts.append((title or "more", str(item) if is_path(item) else f"source {title!r}", part))
    return combined(parts, options, titled=titled)


def _source(item: Any, name: str, options: Options) -> Network:
    if is_path(item) and (path := Path(item).expanduser()).is_dir():
        return _folder(path, options)
    if isinstance(options.axis, list | tuple):
        raise InputError({"axis": options.axis}, " must have one entry for each source.")
    if is_path(item):
        return reader_for(path, options)(path, options)
    if isinstance(item, pd.DataFrame):
        return read_table(frame_table(item), name, options)
    if _is_matrix(item):
        return read_matrices({name: item}, "the data", options)
    if is_edge_list(item := _as_edges(item)):
        return read_edge_list(item, name, options)
    for cls in type(item).__mro__:
        if reader := OBJECTS.get(cls.__module__.partition(".")[0]):
            return reader(item, name, options)
    raise InputError(
        f"mlc cannot read a {type(item).__name__}; pass a path, DataFrame, array, graph, list of "
        "edges or AnnData, or a list or dict of them."
    )


def _folder(folder: Path, options: Options) -> Network:
    """Every file of data, in the order of their names; or those of a muxViz configuration."""
    if folder.suffix in FRAMES or any(folder.glob("part-*.parquet")):
        return read_tables(folder, options)
    files = data_files(folder)
    sides = {side for file in files for side in side_files(file)}
    chosen = [f for f in files if config_rows(f, options)] or [f for f in files if f not in sides]
    network = _several(chosen, None, options)
    opened = {behind.name for file in chosen for behind in files_behind(file, options)}
    network.notes += remark(
        "files not read", sorted({f.name for f in folder.glob("[!.]*")} - opened)
    )
    return network
