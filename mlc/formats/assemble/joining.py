"""The caller's features and labels, joined to a network by node id."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed, remark
from mlc.base.errors import InputError
from mlc.formats.assemble.columns import (
    as_feature,
    as_features,
    class_rows,
    label_column,
)
from mlc.formats.assemble.network import POSITION, Network, Nodes, Rows, positions
from mlc.formats.assemble.side_tables import side_table
from mlc.formats.opening import is_path, suffix_of, title_of
from mlc.formats.options import Options
from mlc.formats.questions import AXES, KINDS
from mlc.formats.readers.matrix_market import read_matrix_market
from mlc.formats.readers.node_table import has_row_names
from mlc.formats.readers.numpy_files import load_npy, read_npy, read_npz
from mlc.formats.tables.decimals import hold_numbers
from mlc.formats.tables.names import CLASS_FILE, FEATURE
from mlc.formats.tables.table import FEW_ROWS, is_distinct
from mlc.types.ids import as_series, is_numbering, plain

MATRIX_FILES = {".npy": read_npy, ".npz": read_npz, ".mtx": read_matrix_market}


def use_tables_as_views(network: Network, labels: Any, options: Options) -> None:
    """With nothing else to cluster, each node table is a view; one of classes gives the labels."""
    tables = [nodes for nodes in network.attributes if nodes.title]
    views = [n for n in tables if n.ids.name == POSITION or not (network.layers or network.views)]
    network.notes += remark(
        "tables of nodes, used only as features or labels name them",
        [n.title for n in tables if n not in views],
    )
    # Labels, or other columns for the same rows, show that the rows are the nodes.
    vouched = labels is not None or len({tuple(nodes.table.names) for nodes in tables}) > 1
    for nodes in views:
        column = _classes_among_views(nodes, options)
        unsaid = options.axis is None and options.id_column is None and nodes.id_column == 0
        if unsaid and _may_have_genes_in_rows(nodes, vouched or column is not None):
            nodes.table.ask("its rows may be features, such as genes; where are the nodes?", AXES)
        if column is not None:
            network.labels = network.labels or class_rows(nodes, column)
        if nodes.columns != [column]:
            network.absorb(
                Network(views={nodes.title: as_features(nodes, options, column)}), "view"
            )


def _may_have_genes_in_rows(nodes: Nodes, vouched: bool) -> bool:
    """Whether the corner names a feature or, in a file of many columns of numbers, is blank."""
    table, (corner, *names) = nodes.table, nodes.table.names
    blank = (
        not (corner or vouched or table.typed) and len(names) > FEW_ROWS and has_row_names(table)
    )
    named = not is_numbering(re.sub("^[VX]", "", name) for name in names)
    return plain(corner) in FEATURE or blank and named and all(hold_numbers(table, nodes.columns))


def _classes_among_views(nodes: Nodes, options: Options) -> int | None:
    """The column of classes, if any. A table of one column of words may well be just that."""
    column, table = label_column(nodes, options), nodes.table
    lone = column is None and len(nodes.columns) == 1 and options.kind != "features"
    if lone and not CLASS_FILE.search(nodes.title) and not hold_numbers(table, nodes.columns)[0]:
        table.ask(
            "does its one column hold the classes, or a feature?",
            table.choices("label_column", nodes.columns, "classes")
            | {"a feature": KINDS["features"]},
        )
    return nodes.columns[0] if lone and CLASS_FILE.search(nodes.title) else column


def join_features(network: Network, features: Any, labels: Any, options: Options) -> None:
    """Add node tables, matrices, or columns of the network's own attributes as features."""
    several = isinstance(features, list | tuple) and all(
        is_path(item) or getattr(item, "ndim", None) == 2 for item in features
    )
    unnamed = [("", item) for item in (features if several else [features]) if item is not None]
    for name, item in features.items() if isinstance(features, Mapping) else unnamed:
        if found := _attribute(network, item, "features"):
            name, view = name or item, as_feature(*found, options)
        elif _is_table(item):
            network.attributes.append(nodes := side_table(network, item, options))
            same = (
                item is labels or is_path(item) and is_path(labels) and Path(item) == Path(labels)
            )
            by_number = str(options.label_column).isdecimal() and not same  # of the labels' table
            own = replace(options, label_column=None) if by_number else options
            view = as_features(nodes, options, label_column(nodes, own))
        else:
            view = _by_position(
                network, _matrix(Path(item), options) if is_path(item) else item, "features"
            )
        name = str(name) or (title_of(Path(item)) if is_path(item) else "features")
        network.absorb(Network(features={name: view}), "more")


def join_labels(network: Network, labels: Any, options: Options) -> None:
    """Set the true classes from a node table, a mapping, a vector or an attribute."""
    labels = as_series(labels)
    if found := _attribute(network, labels, "labels"):
        network.labels = class_rows(*found)
    elif _is_table(labels):
        nodes = side_table(network, labels, replace(options, axis=None))
        network.labels = class_rows(nodes, _class_column(nodes, options))
        network.attributes += [nodes] * (len(nodes.columns) > 1)
        network.notes += nodes.table.notes
    elif labels is not None:
        network.labels = _by_position(
            network, np.ravel(load_npy(Path(labels)) if is_path(labels) else labels), "labels"
        )


def _is_table(item: Any) -> bool:
    return (
        suffix_of(Path(item)) not in MATRIX_FILES
        if is_path(item)
        else isinstance(item, pd.Series | pd.DataFrame)
    )


def _class_column(nodes: Nodes, options: Options) -> int:
    table, columns = nodes.table, nodes.columns
    if options.take("label_column"):
        return table.find(options.label_column, "label_column")
    if not columns:
        raise InputError(f"{table.origin} has ids but no classes; add a column of them.")
    if (column := columns[0] if len(columns) == 1 else label_column(nodes, options)) is None:
        repeating = [c for c in columns if not is_distinct(table.cells(c))] or columns
        table.ask(
            "which column holds the classes?",
            table.choices("label_column", repeating[:10], "classes"),
        )
    table.note("classes are from column", [table.names[column]] * (len(columns) > 1))
    return column


def _matrix(path: Path, options: Options) -> Any:
    """A file's one matrix of features."""
    axis = "columns" if options.take("axis", "columns") else "rows"
    network = MATRIX_FILES[suffix_of(path)](
        path, replace(options, kind="features", axis=axis, variables=None)
    )
    if len(network.views) != 1 or network.positions is None:
        raise InputError(f"{path} is not one plain matrix; pass it with the layers instead.")
    return network.views.popitem()[1].values


def _attribute(network: Network, name: Any, option: str) -> tuple[Nodes, int] | None:
    """The table and column of a node attribute; None for a file, and for all but text."""
    is_name = isinstance(name, str) and not os.path.exists(os.path.expanduser(name))
    for nodes in network.attributes if isinstance(name, str) else ():
        if name in nodes.table.names or is_name and plain(name) in map(plain, nodes.table.names):
            return nodes, nodes.table.find(name, option)
    if is_name:
        known = listed(
            (nodes.table.names[c] for nodes in network.attributes for c in nodes.columns), 20
        )
        raise InputError(
            f"{name!r}, given as ",
            {option: ...},
            f", is neither a file nor one of the node attributes ({known or 'there are none'}).",
        )
    return None


def _by_position(network: Network, values: Any, option: str) -> Rows:
    if network.positions is None or not np.ndim(values):
        raise InputError(
            {option: ...},
            " has no ids, and rows are never joined by their order; pass a file, DataFrame or "
            "Series indexed by node id.",
        )
    return Rows(
        positions(np.shape(values)[0]), values if sp.issparse(values) else np.asarray(values)
    )
