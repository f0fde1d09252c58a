"""The tables in a file: of text, a workbook, Parquet or Feather."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlc.base.errors import InputError, check_choice
from mlc.formats.opening import (
    check_archive,
    check_size,
    parsing,
    read_bytes,
    read_text,
    suffix_of,
    title_of,
)
from mlc.formats.options import Options
from mlc.formats.tables.delimited import parse_delimited
from mlc.formats.tables.header import under
from mlc.formats.tables.names import usual_ends
from mlc.formats.tables.table import Table, frame_of_rows
from mlc.types.ids import as_text, counts_rows

WORKBOOKS, FRAMES = [".xlsx", ".xlsm"], [".parquet", ".pq", ".feather"]
MAX_SHEET_CELLS, MAX_PARQUET_CELLS = 50_000_000, 500_000_000
#: GCT's version; then its numbers of rows and columns, and in 1.3 of the annotations of each.
GCT = re.compile(rb"#1\.[23]\s+\d+\s+\d+(?:[ \t]+(\d+)[ \t]+(\d+))?[ \t]*\n")


def load_tables(path: Path, options: Options) -> dict[str, Table]:
    """By title. Only a workbook has several; where the format does not say, a header is a row."""
    if suffix_of(path) in WORKBOOKS:
        return _sheets(path, options)
    typed = suffix_of(path) in FRAMES or path.is_dir()
    return {title_of(path): _frame(path) if typed else load_text(path, options)}


def load_text(path: Path, options: Options) -> Table:
    """The table in a text file."""
    data = read_text(path, options)
    if data.startswith((b"!Series_", b"*Vertices")):  # a GEO matrix; a Pajek partition
        data = re.sub(rb"(?m)^[!*].*", b"#", data)
    if not (gct := GCT.match(data)):
        return parse_delimited(data, str(path), options.take("sep"), options.header)
    table = under(parse_delimited(b"\n\n" + data[gct.end() :], str(path), "\t"), 0)
    kept = [0, *range(1 + int(gct[1] or 1), len(table.names))]
    names = ["gene", *(table.names[c] for c in kept[1:])]
    return replace(
        table, frame=table.frame.iloc[:, kept], names=names, annotations=int(gct[2] or 0)
    )


def _frame(path: Path) -> Table:
    """A file, or a folder that holds the parts of one Parquet table, as Spark writes it."""
    from pyarrow import feather
    from pyarrow.dataset import dataset

    kind = "feather" if suffix_of(path) == ".feather" else "parquet"
    with parsing(path, kind.title()):
        if kind == "feather" and path.is_file() and read_bytes(path, 4) == b"FEA1":  # version 1
            return frame_table(feather.read_feather(path), str(path))
        found = dataset(path, format=kind, partitioning="hive")
        check_size(path, found.count_rows() * len(found.schema), MAX_PARQUET_CELLS, "cells")
        frame = found.to_table().to_pandas()
        for name in (c.name for c in found.schema if c.type == "binary" and c.name in frame):
            frame[name] = frame[name].str.decode("utf-8", "replace")  # as Impala stores text
        return frame_table(frame, str(path))


def frame_table(frame: pd.DataFrame, origin: str = "the DataFrame") -> Table:
    """A DataFrame as the table that it would save, with any index of ids as the first column."""
    if frame.empty:
        raise InputError(f"{origin} has no rows or no columns; pass one row an edge or a node.")
    if frame.columns[0] == "Unnamed: 0":  # as pd.read_csv calls a blank corner
        frame = frame.set_index("Unnamed: 0").rename_axis(None)
    if frame.index.nlevels > 1 and usual_ends([str(name) for name in frame.index.names]):
        frame = frame.reset_index()
    on_both_axes = set(frame.columns) == set(frame.index[: frame.shape[1] + 1]) and not counts_rows(
        frame.columns
    )
    if counts_rows(frame.index) and frame.index.name is None and not on_both_axes:
        return Table.of_frame(origin, frame)
    ids = pd.Series(frame.index.to_flat_index(), frame.index, name=frame.index.name or "")
    return replace(Table.of_frame(origin, pd.concat([ids, frame], axis=1)), indexed=True)


def _sheets(path: Path, options: Options) -> dict[str, Table]:
    """The visible sheets that hold anything, or the one that `options` names."""
    import openpyxl

    quiet = warnings.catch_warnings(action="ignore")  # about styles, which hold no data
    with parsing(path, "an Excel workbook"), path.open("rb") as stream, quiet:
        check_archive(path)
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        check_choice("sheet", options.take("sheet"), [None, *book.sheetnames])
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        titles = visible if options.sheet is None else [options.sheet]
        tables = {title: _sheet(book[title], f"{path}, sheet {title!r}") for title in titles}
        filled = [title for title in titles if len(tables[title])] or titles
        return {title: tables[title].without_blanks() for title in filled}


def _sheet(sheet: Any, origin: str) -> Table:
    sheet.reset_dimensions()  # the stated size can be wrong, either way
    rows, width = {}, 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        check_size(origin, number, 2**20, "rows")
        if "".join(row := [_shown(cell) for cell in cells]).strip():
            rows[number], width = row, max(width, len(row))
            check_size(origin, len(rows) * width, MAX_SHEET_CELLS, "cells")
    return Table(origin, frame_of_rows(rows.values(), list(rows)).fillna(""))


def _shown(cell: Any) -> str:
    """A cell's text; 7 under the number format 000 is 007, and an error such as #N/A is empty."""
    if type(cell.value) is int and re.fullmatch("0+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.data_type == "e" else as_text(cell.value).removesuffix(" 00:00:00")
