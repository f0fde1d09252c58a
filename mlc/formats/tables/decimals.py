"""Numbers from the cells of a table, with a decimal point or a decimal comma."""

import contextlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.formats.questions import Question
from mlc.formats.tables.table import Cells, Table, stacked

MISSING = ["", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-", "."]
SPACES = " '’\xa0\u202f\u2009"
GROUPING = {".": ",", ",": "."}
#: What columns hold is judged by about this many cells, from their first rows.
SAMPLE_CELLS = 50_000


def is_missing(cells: Cells, words: Sequence[str] = MISSING) -> Array:
    """Mask of the cells that say that there is no value."""
    return np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array(words)))


def is_number(cells: Cells) -> Array:
    """Mask of the cells that are numbers under either decimal mark; "true" is 1 and "false" 0.

    >>> is_number(pa.array(["1.5", "1.234,5", "1e5", "1.2.3", "one"])).tolist()
    [True, True, True, False, False]
    """
    return _fits(cells, ".") | _fits(cells, ",")


def is_whole(cells: Cells) -> bool:
    """Whether all the cells are digits alone."""
    return bool(np.asarray(pc.match_substring_regex(cells, r"^[0-9]{1,18}$")).all())


def has_fractions(cells: Cells) -> bool:
    """Whether the first cells are numbers, not all of them whole: measurements rather than ids."""
    cells = cells[:1000]
    fractional = pc.any(pc.match_substring_regex(cells, r"[.,]\d*[1-9]\d*$|[eE]-")).as_py()
    return bool(fractional and (is_number(cells) | is_missing(cells)).all())


def hold_numbers(table: Table, columns: Sequence[int], least: ArrayLike = 0.5) -> Array:
    """For each of those columns, whether at least this part of its first values are numbers.

    For a list of parts, there is a row of answers for each.
    """
    dtypes = table.frame.dtypes.iloc[list(columns)].tolist()
    part = np.array([dtype.kind in "biuf" for dtype in dtypes], dtype=float)
    if texts := [k for k, t in enumerate(dtypes) if t.kind in "OU" and t.name != "category"]:
        top = table.keep(slice(max(SAMPLE_CELLS // len(texts), 5)))
        cells = stacked(top.cells(columns[k]) for k in texts)
        numbers, known = np.reshape([is_number(cells), ~is_missing(cells)], (2, len(texts), -1))
        part[texts] = 1 - (known & ~numbers).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    return np.less_equal.outer(least, part)


def as_numbers(table: Table, columns: Sequence[int], decimal: str | None) -> Array:
    """Those columns as floats, with NaN for missing cells; one decimal mark holds for them all."""
    part = table.frame.iloc[:, list(columns)]
    if all(dtype.kind in "biuf" for dtype in part.dtypes):
        return part.to_numpy(dtype=float, na_value=np.nan, copy=True)
    cells = stacked(map(table.cells, columns))
    if decimal == "." or (decimal is None and table.sep != ";"):
        with contextlib.suppress(pa.ArrowInvalid):  # plain numbers, with the usual gaps, are quick
            return _floats(cells, np.asarray(pc.is_in(cells, pa.array(["", "NA"]))), len(columns))

    def first(bad: Array) -> str:
        i, c = np.argwhere(bad.reshape(len(columns), -1).T)[0]
        cell = f"{listed([part.iloc[i, c]])} in column {table.names[columns[c]]!r}"
        return f"{table.origin}, {table.unit} {table.frame.index[i]}: {cell}"

    has = {mark: np.asarray(pc.match_substring(cells, mark)) for mark in GROUPING}
    missing = is_missing(cells)
    fits = {mark: _fits(cells, mark) | missing for mark in GROUPING}
    fits[","] &= has[","] | ~has["."] | bool(table.sep)  # a sheet's true numbers have a point
    marked = has[","] | (has["."] & (table.sep == ";"))
    if decimal is None and fits["."].all() and fits[","].all() and marked.any():
        raise Question(
            f"{first(marked)} could have decimals or thousands.",
            {f"the decimal mark {mark!r}": {"decimal": mark} for mark in GROUPING},
        )
    mark = decimal or max(fits, key=lambda mark: fits[mark].sum())
    if not fits[mark].all():
        raise InputError(f"{first(~fits[mark])} is not a number with the decimal mark {mark!r}.")
    for old, new in {
        f"[{GROUPING[mark]}{SPACES}]": "",
        ",": ".",
        "−": "-",
        "true": "1",
        "false": "0",
    }.items():
        cells = pc.replace_substring_regex(cells, f"(?i){old}", new)
    return _floats(cells, missing, len(columns))


def _floats(cells: Cells, missing: Array, width: int) -> Array:
    known = pc.if_else(missing, "nan", cells) if missing.any() else cells
    return np.asarray(known.cast(pa.float64())).reshape(width, -1).T.copy("K")


def _fits(cells: Cells, mark: str) -> Array:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{GROUPING[mark]}{SPACES}]\d{{3}})+)"
    number = rf"[+−-]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf(inity)?)"
    return np.asarray(pc.match_substring_regex(cells, f"(?i)^({number}|true|false)$"))
