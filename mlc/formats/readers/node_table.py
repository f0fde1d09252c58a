"""Tables with one row a node: their ids, and their other layouts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlc.base.errors import InputError
from mlc.formats.assemble.network import Nodes, positions
from mlc.formats.opening import check_size
from mlc.formats.options import Options
from mlc.formats.tables.decimals import as_numbers, has_fractions, hold_numbers, is_whole
from mlc.formats.tables.names import ANNOTATION, FEATURE, WEIGHT
from mlc.formats.tables.table import Table, is_distinct
from mlc.types.ids import ID, is_measured, plain

TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
MAX_LONG_CELLS = 200_000_000


def has_row_names(table: Table) -> bool:
    """Whether the first column is a named index, or has more than row numbers under no name."""
    return table.indexed if table.names[0] else not is_whole(table.sample.cells(0))


def id_column(table: Table, options: Options) -> int | None:
    """The caller's column; else row names, a column with a usual name, or the first.

    None stands for the rows' own numbers.
    """
    if options.take("id_column") is False:
        return 0 if table.indexed else None
    if options.id_column is not None:
        return table.find(options.id_column, "id_column")
    usual = 0 if has_row_names(table) else table.usual("id_column", *ID)
    if usual is not None and not is_measured(table.frame.iloc[:, usual]):
        return usual
    if table.typed and not table.indexed:
        words = len(table.names) > 1 and not hold_numbers(table, [0])[0]
        return 0 if words and is_distinct(table.cells(0)) else None
    if options.axis != "columns" and has_fractions(table.cells(0)):
        table.ask(
            f"column {table.names[0]!r} holds measurements, not ids.",
            {"a matrix without ids": {"id_column": False}},
        )
    return 0


def by_node(table: Table, options: Options) -> Nodes:
    """The table by the ids in a column, or with `axis="columns"` by those in its header."""
    if is_long(table, column := id_column(table, options)):
        return _pivoted(table, column or 0, options)
    if options.take("axis") == "columns":
        return _transposed(table, column)
    if column is None:
        return Nodes(table.frame.index if table.typed else positions(len(table), 1), table)
    table = replace(table.keep(slice(table.annotations, None)), annotations=0)
    (codes,), ids = table.encoded(column)
    if (twice := pd.Index(codes).duplicated()).any():
        table.fail(
            twice.argmax(),
            f"the id {ids[codes[twice][0]]!r} is on more than one row; keep one row a node, "
            "choose the ids with ", {"id_column": ...}, ", or name an edge's ends with ",
            {"source": ..., "target": ...}, ".",
        )  # fmt: skip
    if not table.typed and len(ids) > 2 and plain(ids[-1]) in TOTALS:
        table.fail(
            -1, f"{ids[-1]!r} seems to sum up the table; remove it or, if a node, move it up."
        )
    return Nodes(ids, table, column)


def _transposed(table: Table, column: int | None) -> Nodes:
    """A table with one column a node, and the names of the features in `column`."""
    others = Nodes(pd.Index([]), table, column).columns
    numeric = hold_numbers(table.keep(slice(table.annotations, None)), others)
    kept = [c for c in np.compress(numeric, others) if plain(table.names[c]) not in ANNOTATION]
    if not kept:
        raise InputError(f"{table.origin} has no column of numbers to take as a node.")
    table.note("columns that are no nodes", [table.names[c] for c in sorted({*others} - {*kept})])
    cells = range(1, len(table) + 1) if column is None else table.cells(column).to_pylist()
    frame = table.frame.iloc[:, kept].T.infer_objects()
    names = [str(name) or "unnamed" for name in cells]
    frame.index = frame.index if table.typed else [table.names[c] for c in kept]
    return Nodes(
        frame.index, replace(table, frame=frame, names=names, unit="column", indexed=False)
    )


def is_long(table: Table, column: int | None = 0) -> bool:
    """Whether the table is `node, feature, value`, with several rows a node."""
    key, *rest = [plain(name) for c, name in enumerate(table.names) if name and c != column] or [""]
    valued = bool(rest) and any(rest[-1] in tier for tier in WEIGHT)
    usual = len(rest) <= 1 + valued and (key in FEATURE or valued and key in ("key", "name"))
    return usual and column is not None and not is_distinct(table.cells(column))


def _pivoted(table: Table, column: int, options: Options) -> Nodes:
    """One column a feature. Pairs that are not listed are 0 unless most pairs are listed."""
    key, *value = Nodes(pd.Index([]), table, column).columns
    if len(value) > 1:
        raise InputError(
            f"{table.origin} is a long table, `node, feature, value`, with the further column "
            f"{table.names[value[0]]!r}; save each view in a file of those three columns."
        )
    ((rows,), ids), ((columns,), names) = table.encoded(column), table.encoded(key)
    check_size(table.origin, len(ids) * len(names), MAX_LONG_CELLS, "nodes × features")
    if (twice := pd.DataFrame({"i": rows, "j": columns}).duplicated()).any():
        table.fail(twice.argmax(), "this node and feature come a second time; keep one row.")
    values = as_numbers(table, value, options.decimal)[:, 0] if value else np.ones(len(table))
    mostly_listed = 2 * len(table) > len(ids) * len(names) and len(np.unique(values)) > 1
    X = np.full((len(ids), len(names)), np.nan if mostly_listed else 0.0)
    X[rows, columns] = values
    table.note(
        f"pairs not listed, taken as {'missing' if mostly_listed else 0}", X.size - len(table)
    )
    return Nodes(
        ids, replace(Table.of_frame(table.origin, pd.DataFrame(X, ids, names)), notes=table.notes)
    )
