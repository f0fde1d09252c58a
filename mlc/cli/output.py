"""What the commands write: tables that never replace an input."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from mlc.base.errors import InputError, warn
from mlc.base.files import atomic
from mlc.base.spreadsheets import guarded

SHEET_ROWS = 2**20


def check_outputs(
    files: Iterable[Path | None], report: Sequence[Path], inputs: Iterable[Path]
) -> None:
    """Refuse, before any work, a file that cannot be written or that is or would be an input.

    The folder of the `report`'s files need not exist yet.
    """
    existing, seen = [path for path in inputs if path.exists()], set()
    for output in filter(None, [*files, *report]):
        target = output.resolve()
        folder = next(f for f in target.parents if f.exists() or output not in report)
        special = target.exists() and not target.is_file()
        if special or not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(
                f"{output} cannot be written; name a plain file in a folder that you can use."
            )
        places = [place for place in (target, target.parent) if place.exists()]
        if any(place.samefile(path) for place in places for path in existing):
            raise InputError(f"{output} is an input, or in a folder of inputs; write it elsewhere.")
        if target in seen:
            raise InputError(f"{output} is named for two outputs; give each its own file.")
        seen.add(target)


def write_table(frame: pd.DataFrame, path: Path | None, *, exact_ids: bool) -> None:
    """Write a table and its index: as CSV to standard output, or to a file by its suffix."""
    ids = pd.Index(map(str, frame.index), name=frame.index.name or "node")
    table = frame.round(4).set_axis(ids).reset_index()
    if path and path.suffix.lower() == ".xlsx":
        _write_workbook(table, path)
        return
    if not exact_ids and (changed := sum(guarded(text) != text for text in ids.unique())):
        warn(
            f"{changed} ids start like a formula, so they have a ' in front; for the ids as typed, "
            "write an .xlsx file or pass --exact-ids."
        )
    for name in [] if exact_ids else table.select_dtypes(exclude="number"):
        table[name] = table[name].map(guarded)
    tabs = path and path.suffix.lower() == ".tsv"
    with atomic(path) if path else nullcontext(sys.stdout) as target:
        table.to_csv(target, sep="\t" if tabs else ",", index=False, lineterminator="\n")


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def as_cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    if len(table) >= SHEET_ROWS or ILLEGAL_CHARACTERS_RE.search(table.to_csv()):
        raise InputError(
            f"A sheet holds fewer than {SHEET_ROWS:,} rows, and no control codes; write a .csv."
        )
    book = Workbook(write_only=True)
    with closing(book.create_sheet("Sheet")) as sheet:
        for row in chain([table.columns], table.itertuples(index=False)):
            sheet.append([as_cell(value) for value in row])
    book.save(packed := io.BytesIO())
    with atomic(path) as scratch:
        scratch.write_bytes(packed.getvalue())
