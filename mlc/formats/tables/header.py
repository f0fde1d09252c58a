"""Which row of a table, if any, names its columns."""

from collections.abc import Container, Sequence
from dataclasses import replace
from statistics import multimode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlc.base.advice import listed
from mlc.base.errors import InputError
from mlc.formats.options import Options
from mlc.formats.tables.decimals import hold_numbers, is_missing, is_number, is_whole
from mlc.formats.tables.names import FEATURE, ID_NAMES, LAYER, WEIGHT, usual_ends
from mlc.formats.tables.table import FEW_ROWS, Table, frame_of_rows, is_distinct
from mlc.types.features import CLASS_NAMES
from mlc.types.ids import plain

#: A header is looked for among this many rows, and judged by this many columns.
HEAD_ROWS = HEAD_COLUMNS = 50
USUAL_NAMES = ID_NAMES.union(FEATURE, LAYER[0], WEIGHT[0], CLASS_NAMES)


def with_header(table: Table, options: Options, nodes: Container[str] | None = None) -> Table:
    """The table under its header or, if it has none, with its columns numbered.

    A table that describes known `nodes` follows the caller's `header` only if no other table did:
    it was most likely said of the edges. Its first row is data if it starts with a node.
    """
    if table.names:
        return table
    said = options.take("header") if nodes is None or not options.was_taken("header") else None
    options.take("decimal")
    if said is False:
        return numbered(table)
    rows = _head(table := _with_corner(table))
    for i, row in enumerate(rows):
        given = (
            plain(options.source) in map(plain, row) and not str(options.source or 0).isdecimal()
        )
        if given or usual_ends(row[:HEAD_COLUMNS], sure=True):
            return under(table, i)
    i = _first_full_row(rows)
    found = said or (rows[i][0] not in (nodes or ()) and _is_header(rows[i], table, i, options))
    if found is None and nodes is None:
        table.ask(
            f"is {listed(filter(None, rows[i]))} a header?",
            {"a header": {"header": True}, "no header": {"header": False}},
        )
    return numbered(table) if found is False else under(table, i)


def under(table: Table, i: int) -> Table:
    """The table whose header is row i, without that header's repeats."""
    body = _named(table.keep(slice(i + 1, None)), table.row(i))
    for above in (k for k in range(i) if all(_recurs(body, cell) for cell in table.row(k)[:2])):
        table.fail(above, "this row lies above the header; move the header to the top.")
    names = pa.array([name.lower() for name in body.names])
    repeats = np.full(len(body), len(names) > 1 and not is_number(names).any())
    for c in range(len(names)):
        repeats &= repeats.any() and np.asarray(pc.is_in(pc.utf8_lower(body.cells(c)), names))
    for r in np.flatnonzero(repeats):
        if [cell.lower() for cell in body.row(r)] != names.to_pylist():
            body.fail(r, "the header comes again in another order; give each table a file.")
    table.note("rows skipped, as they lie above the header or repeat it", i + repeats.sum())
    return body.keep(~repeats)


def numbered(table: Table) -> Table:
    """The table without a header; its columns are called 1, 2, …, as far as most rows go."""
    sizes = table.frame.iloc[:HEAD_ROWS].count(axis=1)
    if sizes.nunique() > 2 or (sizes != sizes.mode()[0]).mean() >= 0.5:
        raise InputError(
            f"{table.origin} is no table: its rows have from {sizes.min()} to {sizes.max()} cells. "
            "mlc reads no lists of neighbours, as METIS has them, or of a class's members; save "
            "it with one edge, or one node, a row."
        )
    names = [str(c + 1) for c in range(max(multimode(map(_end, _head(table)))))]
    return replace(_named(table, names), headed=False)


def is_counting(cells: Sequence[str], first: int) -> bool:
    """Whether the cells count up from `first`, as pandas and R call unnamed rows and columns."""
    return all(cell == str(n) for n, cell in enumerate(cells, first))


def _named(table: Table, names: Sequence[str]) -> Table:
    """The table with these column names, which every row must fit."""
    if not len(table):
        raise InputError(f"{table.origin} has no rows under its header; export it again.")
    width, beyond = _end(names), table.frame.iloc[:, _end(names) :].fillna("")
    if (odd := table.frame.iloc[:, width - 1].isna() | (beyond != "").any(axis=1)).any():
        row = table.frame.iloc[odd.argmax()].dropna()
        table.fail(
            odd.argmax(),
            f"the row ({listed(row)}) has {len(row)} cells, and the table {width} columns; mend or "
            "remove it. A cell that holds the separator needs quotes.",
        )
    return replace(table, frame=table.frame.iloc[:, :width], names=list(names[:width]))


def _head(table: Table) -> list[list[str]]:
    columns = (table.cells(c)[:HEAD_ROWS].to_pylist() for c in range(table.frame.shape[1]))
    return [list(row) for row in zip(*columns, strict=True)]


def _end(row: Sequence[str]) -> int:
    return next(c for c in range(len(row), 0, -1) if row[c - 1])


def _first_full_row(rows: list[list[str]]) -> int:
    """The first row that is as wide as most, and at least half full, which a title is not."""
    width = max(multimode(map(_end, rows)))
    full = [
        _end(row) >= width and 2 * sum(map(bool, row)) >= max(width, 3) - (not row[0])
        for row in rows
    ]
    return int(np.argmax(full))


def _recurs(table: Table, cell: str, own: int = 0) -> bool:
    """Whether a cell's text is in its own column or in the first two, where ids usually are."""
    columns = {0, min(table.frame.shape[1] - 1, 1), own}
    return bool(cell) and any(pc.index(table.cells(c), cell).as_py() >= 0 for c in columns)


def _with_corner(table: Table) -> Table:
    """R's write.table leaves out the header's cell above the row names; put it back."""
    short = table.frame.iloc[:, -1].isna().to_numpy()
    if len(table) < 3 or not short[0] or short[1:].any():
        return table
    header, body = table.row(0)[:-1], table.keep(slice(1, None))
    # The last column may be what lacks a name, and a decimal comma also makes a cell too many.
    if usual_ends(header, sure=True):
        fits = is_whole(body.cells(0)) and (table.sep != "," or body.row(0)[0] == "1")
    else:
        fits = len(header) > 2 or not (is_number(pa.array(header)).any() or table.sep == ",")
    if not (fits and all(header) and is_distinct(body.cells(0))) or usual_ends(body.row(0)):
        return table
    top = frame_of_rows([["", *header]], table.frame.index[:1])
    return replace(table, frame=pd.concat([top.set_axis(body.frame.columns, axis=1), body.frame]))


def _is_header(row: list[str], table: Table, i: int, options: Options) -> bool | None:
    """Whether row i names the columns; None if the file does not settle it.

    It does under a blank corner, with a word above numbers, or with a usual name. It does not if
    it starts with an id that comes again, or with numbers, unless those count up or give a size.
    """
    row, body = row[: min(_end(row), HEAD_COLUMNS)], table.keep(slice(i + 1, None))
    if not len(body) or not row[0] and (options.id_column is not False or is_counting(row[1:], 0)):
        return plain(row[0]) in {"", *ID_NAMES}
    words = ~is_number(pa.array(row)) & ~is_missing(pa.array(row))
    usual = [
        (plain(cell) in USUAL_NAMES or cell in (options.id_column, options.label_column))
        and not _recurs(body, cell, c)
        for c, cell in enumerate(row)
    ]
    counting = len(row) > 1 and is_counting(row, 0)  # as pandas calls unnamed columns
    if (words & (hold_numbers(body, range(len(row)), least=1) | usual)).any() or (
        counting and not is_whole(body.cells(0)[:1000])
    ):
        return True
    sizes = row[-1] == str(len(body)) and len(body) > FEW_ROWS
    if sizes or counting and (len(row) > 3 or options.id_column is False):
        return None
    recurs = any(_recurs(body, cell, c) for c, cell in enumerate(row) if c < 2 or words[c])
    may_name = words.all() or words[0] and all(map(str.isdecimal, row[1:])) or counting  # as years
    return (bool(usual_ends(row)) or None) if may_name and not recurs else False
