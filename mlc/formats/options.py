"""What a caller can say about a file when the file itself does not.

An option is obeyed or refused. The code that obeys one gets it by `Options.take`, and `mlc.read`
ends by refusing each that nothing took, so a reader cannot ignore an option by forgetting it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from mlc.base.advice import Message
from mlc.base.errors import InputError, check_choice, check_count

#: A column's name or number (from 1); False for "there is none"; None to go by the usual names.
Column: TypeAlias = str | int | None


def _option(use: str, default: Any = None, choices: Sequence[Any] = ()) -> Any:
    return field(default=default, metadata={"use": use, "choices": choices})


@dataclass(frozen=True)
class Options:
    """The keywords of `mlc.read`, which defines them. Copies share the record of those taken."""

    source: Column = _option("tables of edges")
    target: Column = _option("tables of edges")
    layer: Column = _option(
        Message("the column of each edge's layer, while ", {"layers": ...}, " keeps some layers")
    )
    weight: Column = _option("the column or edge attribute that holds each edge's weight")
    time: Column = _option("the column or edge attribute that holds each edge's time")
    window: Any = _option("edges with a time; name its column too")
    id_column: Column = _option("tables with one row a node")
    label_column: Column = _option("a column of a table with one row a node")
    header: bool | None = _option("tables in text files and workbooks", choices=[True, False])
    sep: str | None = _option("tables in text files", choices=",;\t| ")
    decimal: str | None = _option("tables in text files and workbooks", choices=".,")
    encoding: str = _option("text files other than XML", "utf-8")
    sheet: str | None = _option("workbooks")
    ignore_case: bool = _option("nodes with ids", False)
    disjoint: bool = _option("several sources with ids", False)
    star: bool | str = _option("links between two kinds of node, and as a name HeteroData", False)
    kind: str | None = _option("matrices and tables", choices=["graph", "features", "distances"])
    axis: Any = _option("matrices and tables of features", choices=["rows", "columns"])
    variables: Any = _option(".mat and .npz files, AnnData and MuData")
    n_neighbors: int | None = _option("views of features and matrices of distances")
    #: Whether a reading is only being tried, on part of a long table, for a `Question`.
    trial: bool = False
    taken: list[tuple[str, Any]] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        for option in OPTIONS:
            name, value, facts = option.name, getattr(self, option.name), option.metadata
            for each in value if name == "axis" and isinstance(value, list | tuple) else [value]:
                check_choice(name, each, [None, *facts["choices"]] if facts["choices"] else [each])
            if option.type is Column and (
                value is True or not isinstance(value, Integral | Column)
            ):
                raise InputError({name: value}, " is no column; it is for ", facts["use"], ".")
        if isinstance(self.variables, str):
            object.__setattr__(self, "variables", [self.variables])
        check_count("n_neighbors", 1 if self.n_neighbors is None else self.n_neighbors)
        try:
            "".encode(self.encoding)
        except (LookupError, TypeError):
            check_choice("encoding", self.encoding, ["utf-8", "cp1252", "utf-16"])

    def take(self, name: str, *only: Any) -> Any:
        """The value of an option, for code that goes on to obey it.

        Code that can obey `only` some values gets whether it has one of those.
        """
        value = getattr(self, name)
        fits = any(type(value) is type(each) and value == each for each in only)
        self.taken.extend([(name, value)] if fits or not only else [])
        return fits if only else value

    def was_taken(self, name: str) -> bool:
        """Whether something has obeyed the option."""
        return any(taken == name and value is getattr(self, name) for taken, value in self.taken)

    def refuse_unused(self) -> None:
        """Fail on an option that differs from its default, and that nothing has obeyed."""
        for option in OPTIONS:
            name, value, use = option.name, getattr(self, option.name), option.metadata["use"]
            if not (np.array_equal(value, getattr(Options, name)) or self.was_taken(name)):
                raise InputError(
                    {name: value},
                    " does not apply to this input, so leave it out; it is for ",
                    use,
                    ".",
                )


OPTIONS = [option for option in fields(Options) if option.metadata]
