"""`Table`: a DataFrame whose rows remember their lines, whatever file or object it came from."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.arrays import ArrowExtensionArray

from mlc.base.advice import Keywords, listed, remark
from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.formats.questions import Question, Readings
from mlc.types.ids import as_text, plain

Cells: TypeAlias = Any  # a pyarrow.ChunkedArray of strings

BLANKS = " \t\n\r\x00\x1a\xa0\u200b\u202f\u3000\ufeff"
SAMPLE_ROWS = 100_000
#: In no more rows than this, a pattern in the values may be mere chance.
FEW_ROWS = 10


def stacked(columns: Iterable[Cells]) -> Cells:
    """Several columns, one below the other."""
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def is_distinct(cells: Cells) -> bool:
    """Whether no cell repeats another."""
    return len(cells.unique()) == len(cells)


def text_frame(columns: Iterable[Any], lines: Any) -> pd.DataFrame:
    """Arrow's columns of text as a DataFrame, without a copy."""
    return pd.DataFrame(dict(enumerate(map(ArrowExtensionArray, columns))), lines, copy=False)


def frame_of_rows(rows: Iterable[Sequence[str]], lines: Any) -> pd.DataFrame:
    """Rows of text as a DataFrame, in which a short row ends in nulls."""
    columns = (pa.array(cells, pa.string()) for cells in zip_longest(*rows))
    return text_frame((pc.utf8_trim(column, BLANKS) for column in columns), lines)


@dataclass(eq=False)
class Table:
    """A table's cells; `names` stays empty until it is known whether there is a header.

    The frame's index holds each row's place in `origin`, counted in `unit`s. A file's cells are
    trimmed text, split by `sep`. An object's are `typed`; if it is
    `indexed`, its index has become column 0, which the caller does not count.
    The first `annotations` rows describe the columns, as in GCT files.
    """

    origin: str
    frame: pd.DataFrame
    names: list[str] = field(default_factory=list)
    headed: bool = True
    unit: str = "row"
    sep: str = ""
    typed: bool = False
    indexed: bool = False
    annotations: int = 0
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_frame(cls, origin: str, frame: pd.DataFrame) -> Self:
        """The columns of a DataFrame, whose index names the rows in messages."""
        return cls(origin, frame, [as_text(name).strip() for name in frame], typed=True)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def sample(self) -> Self:
        """Rows from all along the table, since a sorted one shows few of its values at the top."""
        return self.keep(slice(None, None, len(self) // SAMPLE_ROWS + 1))

    def cells(self, column: int) -> Cells:
        """A column as text, as a file would spell it."""
        values = self.frame.iloc[:, column]
        if not self.typed:
            texts = values.array.__arrow_array__()
        elif isinstance(values.dtype, np.dtype) and values.dtype.kind in "iu":
            texts = pa.chunked_array([np.asarray(values)]).cast(pa.string())
        else:
            codes, found = pd.factorize(values.map(as_text) if values.dtype == object else values)
            texts = pc.utf8_trim(pa.array([*map(as_text, found), ""], pa.string()), BLANKS)
            texts = pa.chunked_array([texts.take(codes % len(texts))])
        return texts.fill_null("") if texts.null_count else texts

    def row(self, i: Any) -> list[str]:
        """The cells of row i."""
        return [as_text(cell) for cell in self.frame.iloc[i]]

    def keep(self, rows: Any) -> Self:
        """The rows in a slice or a mask."""
        return (
            replace(self, frame=self.frame.iloc[rows])
            if isinstance(rows, slice) or not rows.all()
            else self
        )

    def fail(self, i: Any, *problem: str | Keywords) -> NoReturn:
        """Refuse the table because of row i."""
        raise InputError(f"{self.origin}, {self.unit} {self.frame.index[i]}: ", *problem)

    def ask(self, question: str, readings: Readings) -> NoReturn:
        """Refuse a table that has several readings, and give the options for each."""
        raise Question(f"{self.origin}: {question}", readings)

    def note(self, text: str, found: Any) -> None:
        """Record a count or names of what was applied to the table, if there are any."""
        self.notes += remark(f"{os.path.basename(self.origin)}: {text}", found)

    def without_blanks(self) -> Self:
        """Without the rows, and the outer columns, that are empty throughout."""
        lengths = pc.binary_length(stacked(map(self.cells, range(self.frame.shape[1]))))
        filled = np.asarray(lengths).reshape(self.frame.shape[::-1]) > 0
        if not (used := np.flatnonzero(filled.any(axis=1))).size:
            raise InputError(f"{self.origin} is empty; export it again.")
        return replace(self, frame=self.frame.iloc[:, used[0] : used[-1] + 1]).keep(
            filled.any(axis=0)
        )

    def find(self, wanted: object, option: str) -> int:
        """The position of the column that the caller named, or numbered from 1, as `option`."""
        columns = list(enumerate(self.names))
        found = (
            [c for c, name in columns if name == str(wanted).strip()]
            or [c for c, name in columns if plain(name) == plain(wanted)]
            or [c for c, _ in columns[self.indexed :] if str(c + 1 - self.indexed) == str(wanted)]
        )
        if len(found) != 1:
            raise InputError(
                f"{self.origin} has {len(found) or 'no'} columns that fit ",
                {option: wanted},
                f"; it has {listed(self.names, 20)}.",
            )
        return found[0]

    def reference(self, column: int) -> str | int:
        """What a caller passes for `find` to give this column."""
        named = (self.headed or self.names[0] == "0") and self.names.count(self.names[column]) == 1
        return named and self.names[column] or column + 1 - self.indexed

    def choices(self, option: str, columns: Iterable[int], role: str) -> dict[str, Keywords]:
        """The readings that give each of these columns to an option."""
        return {f"{role} in column {self.names[c]!r}": {option: self.reference(c)} for c in columns}

    def usual(self, option: str, *tiers: Iterable[str], taken: Sequence[Any] = ()) -> int | None:
        """The one column that has a usual name, from the first tier of names that has any."""
        words = {c: plain(name) for c, name in enumerate(self.names) if c not in taken}
        found = next(filter(None, ([c for c in words if words[c] in tier] for tier in tiers)), [])
        if len(found) > 1:
            self.ask(
                f"the columns {listed(self.names[c] for c in found)} could each be meant.",
                {f"column {c + 1}": {option: self.reference(c)} for c in found},
            )
        return found[0] if found else None

    def encoded(self, *columns: int) -> tuple[Array, pd.Index]:
        """Codes for the cells of id columns, one row of codes a column, and the distinct ids.

        Ids are numbered as a reader meets them, row by row.
        """
        coded = stacked(map(self.cells, columns)).dictionary_encode()
        texts = coded.chunks[-1].dictionary
        codes = np.concatenate([chunk.indices for chunk in coded.chunks]).reshape(len(columns), -1)
        if (bad := np.asarray(pc.or_(pc.equal(texts, ""), pc.match_substring(texts, "\n")))).any():
            i, c = np.argwhere(bad[codes.T])[0]
            self.fail(
                i, f"column {self.names[columns[c]]!r} is empty or spans lines; mend the row."
            )
        first = np.full(len(texts), codes.size, np.uint32)  # each id's first cell
        for k, row in enumerate(codes):
            np.minimum.at(first, row, np.arange(k, codes.size, len(columns), dtype=np.uint32))
        order = np.argsort(first)
        if self.typed:
            rows, ends = np.divmod(first[order].astype(int), len(columns))
            ids = self.frame.iloc[rows, list(columns)].to_numpy(object)[range(len(rows)), ends]
        else:
            ids = texts.take(order).to_numpy(zero_copy_only=False)
        return np.argsort(order).astype(np.int32)[codes], pd.Index(ids).infer_objects()
