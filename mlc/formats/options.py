"""What a caller can say about a file when the file itself does not."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from mlc.base.errors import InputError, check_choice, check_count

#: A column's name or number (from 1); False for "there is none"; None to go by the usual names.
Column: TypeAlias = str | int | None


@dataclass(frozen=True)
class Options:
    """The keywords of `mlc.read`, which defines them."""

    source: Column = None
    target: Column = None
    layer: Column = None
    weight: Column = None
    id_column: Column = None
    label_column: Column = None
    header: bool | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    ignore_case: bool = False
    star: bool | str = False
    kind: str | None = None
    axis: str | None = None
    variables: Sequence[str] | None = None
    n_neighbors: int = 10

    def __post_init__(self) -> None:
        check_choice("header", self.header, [None, True, False])
        check_choice("sep", self.sep, [None, ",", ";", "\t", "|", " "])
        check_choice("decimal", self.decimal, [None, ".", ","])
        check_choice("kind", self.kind, [None, "graph", "features"])
        check_choice("axis", self.axis, [None, "rows", "columns"])
        check_count("n_neighbors", self.n_neighbors)
        if isinstance(self.variables, str):
            object.__setattr__(self, "variables", [self.variables])
        try:
            codecs.lookup(self.encoding)
        except (LookupError, TypeError):
            raise InputError(
                f"encoding={self.encoding!r} is not known; try 'utf-8', 'cp1252' or 'utf-16'."
            ) from None
