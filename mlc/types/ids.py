"""When two node ids are the same, and how pandas objects are joined by them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.base.errors import InputError

#: Sources that share less than this part of the smaller one most likely spell their ids apart.
LEAST_OVERLAP = 0.15
#: Usual names of a column of ids. A name of a later tier counts only without an earlier one.
ID = (
    ["node", "nodeid"],
    ["id"],
    ["name", "nodename", "vertex", "actor", "sample", "sampleid", "cell", "barcode", "userid"],
)


def as_text(value: Any) -> str:
    """A value as a file would spell it; nothing for a missing one.

    >>> [as_text(value) for value in (7.0, 0.5, None, "007")]
    ['7', '0.5', '', '007']
    """
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if whole and abs(value) < 2**63 else value)


def plain(name: object) -> str:
    """A column's name without case, spaces and punctuation.

    >>> plain(" Source_ID ")
    'sourceid'
    """
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def keys(ids: Iterable[Any], ignore_case: bool = False) -> pd.Index:
    """What ids are matched by: their text, with accents composed. 7 is "7", but not "007".

    >>> keys([7, "007", "Zoe\\u0308"]).tolist()
    ['7', '007', 'Zoë']
    """
    values = ids.tolist() if isinstance(ids, pd.Index) else ids
    texts = [str(i) if type(i) in (str, int) else as_text(i) for i in values]
    if not "".join(texts).isascii():
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    return pd.Index([text.casefold() for text in texts] if ignore_case else texts, dtype=object)


def as_ids(ids: Any, n: int | None = None, what: str = "nodes") -> pd.Index:
    """An index of `n` distinct ids; 0 … n − 1 if none are given."""
    index = pd.RangeIndex(n or 0) if ids is None else ids
    if not isinstance(index, pd.Index) or isinstance(index, pd.MultiIndex):
        index = pd.Index(index, tupleize_cols=False)
    if n not in (None, len(index)):
        raise InputError(f"{what} has {len(index)} ids for {n} nodes; pass one id a node.")
    if not index.is_unique:
        twice = index[index.duplicated()].tolist()[0]
        raise InputError(f"{what} has the id {twice!r} more than once; make the ids distinct.")
    return index


def counts_rows(index: pd.Index) -> bool:
    """Whether an index is 0, 1, 2, …, as pandas makes for rows that have no ids."""
    return index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def is_numbering(ids: Iterable[Any]) -> bool:
    """Whether the ids are 0 … n − 1 or 1 … n, in any order, as numbers or as text."""
    texts = set(map(as_text, ids))
    return any(texts == set(map(str, range(first, first + len(texts)))) for first in (0, 1))


def sorted_order(ids: pd.Index) -> Array:
    """The positions of the ids in rising order: whole numbers by value, all else by its text."""
    return np.asarray((ids if ids.dtype.kind in "iu" else keys(ids)).argsort())


def places(wanted: pd.Index, ids: pd.Index) -> Array:
    """The position of each wanted id among the distinct `ids`; −1 where it is not there."""
    if wanted.dtype.kind in "iu" and ids.dtype.kind in "iu":
        return ids.get_indexer(wanted)
    texts = keys(ids)
    return texts.get_indexer(keys(wanted)) if texts.is_unique else ids.get_indexer(wanted)


def too_few_shared(shared: int, *sizes: int) -> bool:
    """Whether sources of these sizes share too few ids to be about the same nodes."""
    return shared < LEAST_OVERLAP * min(sizes)


def strangers(shared: int, sources: Mapping[str, pd.Index]) -> str:
    """The start of a message about two sources that share too few ids."""
    (a, first), (b, second) = sources.items()
    first, second = (
        ids[~keys(ids).isin(keys(other))][:3] for ids, other in [(first, second), (second, first)]
    )
    count = f"only {shared} of its ids" if shared else "no id"
    return f"{a} shares {count} with {b}: it has {listed(first)}, against {listed(second)}"


def is_measured(column: pd.Series) -> bool:
    """Whether a column has numbers with fractions, which are neither ids nor classes."""
    return column.dtype.kind == "f" and bool((column.dropna() % 1).any())


def indexed(table: Any) -> Any:
    """A Series as a table, and a table whose index only counts rows by its column of ids, if any.

    >>> indexed(pd.DataFrame({"age": [9, 7], "id": ["b", "a"]})).index.tolist()
    ['b', 'a']
    """
    table = table.to_frame() if isinstance(table, pd.Series) else table
    if not isinstance(table, pd.DataFrame) or not counts_rows(table.index):
        return table
    titles = [plain(name) for name in table]
    usual = [table.columns[titles.index(name)] for tier in ID for name in tier if name in titles]
    usual = [name for name in usual if table.columns.is_unique and not is_measured(table[name])]
    if not usual or not (ids := pd.Index(table[usual[0]])).is_unique:
        return table
    if counts_rows(ids.sort_values() if ids.dtype.kind in "iu" else ids) and not counts_rows(ids):
        raise InputError(
            f"A table's index and its column {usual[0]!r} number its rows differently; pass it "
            f"with .set_index({usual[0]!r}), or drop that column."
        )
    return table.set_index(usual[0])


def rows_for(nodes: pd.Index, index: pd.Index, what: str) -> Array:
    """For each node, its row in a pandas object that has this index; −1 if it has none.

    An index that only counts the rows gives their order, unless the ids are those same numbers.
    """
    if index.equals(nodes):
        return np.arange(len(nodes))
    rows = places(nodes, as_ids(index.to_flat_index(), what=what))
    shared = int(np.count_nonzero(rows >= 0))
    if counts_rows(index) and len(index) == len(nodes):
        return rows if shared == len(nodes) else np.arange(len(nodes))
    if too_few_shared(shared, len(nodes), len(index)):
        raise InputError(
            f"{strangers(shared, {what: index, 'the nodes': nodes})}. Spell them alike or, to "
            "join by position, pass .to_numpy()."
        )
    return rows


def as_series(values: Any) -> Any:
    """A dict as a Series by id, in which a tuple is one id; all else as it is."""
    if isinstance(values, Mapping):
        return pd.Series(list(values.values()), pd.Index(list(values), tupleize_cols=False))
    return values


def on_nodes(values: Any, nodes: pd.Index, what: str) -> Any:
    """A Series or DataFrame with one row a node, empty where it has none; all else as it is.

    >>> on_nodes(pd.Series({"b": 2, "a": 1}), pd.Index(["a", "b", "c"]), "x").tolist()
    [1.0, 2.0, nan]
    """
    if not isinstance(values, pd.Series | pd.DataFrame):
        return values
    rows = rows_for(nodes, values.index, what)
    return values.reset_index(drop=True).reindex(rows).set_axis(nodes)


def all_ids(matrices: Mapping[str, Any], labels: Any = None, given: Any = None) -> pd.Index | None:
    """The `given` ids, or those in the DataFrames among `matrices`, in the order met, or None.

    Arrays have no ids, so beside them the pandas objects must agree on one order.
    """
    if given is not None:
        return as_ids(given)
    tables = {what: X.index for what, X in matrices.items() if isinstance(X, pd.DataFrame)}
    arrays = [what for what in matrices if what not in tables]
    if not tables and isinstance(labels, pd.Series | pd.DataFrame):
        tables = {"labels": labels.index}
    indexes = {what: ids.to_flat_index() for what, ids in tables.items() if not counts_rows(ids)}
    if not indexes:
        return None
    nodes = next(iter(indexes.values()))
    if not nodes.is_unique and all(ids.equals(nodes) for ids in indexes.values()):
        return None  # such as the row numbers that pd.concat leaves
    renumbered = nodes.dtype.kind in "iu" and counts_rows(nodes.sort_values())
    if renumbered and len(indexes) < len(tables):
        return pd.RangeIndex(len(nodes))
    for what, ids in indexes.items():
        if arrays and (renumbered or not ids.equals(nodes)):
            raise InputError(
                f"{arrays[0]} has no ids, and {what} lists its own in another order, so their rows "
                f"cannot be matched; pass the ids of the rows of {arrays[0]} as nodes=."
            )
        rows = rows_for(as_ids(nodes, what=what), ids, what)
        new = np.setdiff1d(np.arange(len(ids)), rows)
        nodes = nodes.append(ids[new]) if new.size else nodes
    return nodes
