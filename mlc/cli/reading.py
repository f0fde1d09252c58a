"""The flags that say how to read the files, and the library's advice spelled as flags.

Nothing numerical is imported here, so that `mlc --help` is quick.
"""

import argparse
import ast
import shlex
from typing import Any

from mlc.base.advice import Keywords, listed, message_of, spelled
from mlc.cli.messages import printable

WORDS = {"true": True, "false": False, "none": None}
SEPARATORS = {"tab": "\t", "space": " "}


def names(text: str) -> list[str]:
    """The names in a list with commas between them."""
    return [name.strip() for name in text.split(",")]


def _axis(text: str) -> str | list[str]:
    return names(text) if "," in text else text


def literal(text: str) -> Any:
    """A number or another of Python's literals; any other text as it is."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return WORDS.get(text.lower(), text)


def _separator(text: str) -> str:
    return SEPARATORS.get(text, text.replace("\\t", "\t"))


COLUMN = {"metavar": "COLUMN"}
LIST = {"metavar": "A,B", "type": names}
SWITCH = {"action": "store_const", "const": True}
#: The keywords of `mlc.read`. Each has a flag of the same name: its help, and how it is parsed.
READ_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "features": ("a node table or a node attribute", {"metavar": "FILE", "action": "append"}),
    "labels": ("true classes to score with: a node table or attribute", {"metavar": "FILE"}),
    "layers": ("keep only these layers and views", LIST),
    "source": ("the source of each edge", COLUMN),
    "target": ("the target of each edge", COLUMN),
    "layer": ("the layer of each edge", COLUMN),
    "weight": ("the weight of each edge", COLUMN),
    "time": ("the time of each edge", COLUMN),
    "window": ("one layer for each 20, 1h, 7D, week, month or year", {"type": literal}),
    "id_column": ("the ids in a node table", COLUMN),
    "label_column": ("the classes in a node table", COLUMN),
    "header": ("whether the table has one", {"action": argparse.BooleanOptionalAction}),
    "sep": ("one of , ; | tab space", {"type": _separator}),
    "decimal": (". or ,", {"metavar": "MARK"}),
    "encoding": ("by default utf-8", {}),
    "sheet": ("of a workbook", {"metavar": "NAME"}),
    "ignore_case": ("Ann and ann are one node", SWITCH),
    "disjoint": ("the files may share few ids or none", SWITCH),
    "star": ("cluster the sources, by their targets", SWITCH),
    "kind": ("what a square matrix is", {"choices": ["graph", "features", "distances"]}),
    "axis": ("rows or columns, where the nodes are; or one a file, as A,B", {"type": _axis}),
    "variables": ("the matrices to use, as in a .mat file", LIST),
    "n_neighbors": (
        "in the layer made of a view; at most 10 by default",
        {"metavar": "N", "type": int},
    ),
}
#: The other keywords that have a flag; any further one is an option of the method.
OTHER_FLAGS = ["n_clusters", "method", "methods", "seed", "must_link"]


def read_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `mlc.read` that the flags give."""
    return {k: v for k, v in vars(args).items() if k in READ_OPTIONS and v is not None}


def what_was_read(data: Any, args: argparse.Namespace) -> str:
    """One line by which a wrong reading shows: the first ids, the layers and the sizes."""
    sizes = data.summary()
    links, layers = ("edges", "layer") if "edges" in sizes else ("links", "relation")
    found = [
        f"{_counted(data.n_nodes, 'node')} ({listed(data.nodes, 3)})",
        f"{_counted(len(sizes), layers)} ({listed(data.layer_names, 3)})",
        _counted(sizes[links].sum(), links[:-1]),
    ]
    if features := sum(getattr(data, "view_sizes", [])):
        found.append(_counted(features, "feature"))
    if data.labels is not None:
        found.append(_counted(len(set(data.labels.tolist()) - {-1}), "class", "classes"))
    return f"Read {listed((path.name for path in args.files), 3)}: {', '.join(found)}."


def _counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def as_flags(said: object) -> str:
    """A note, an error or a warning of the library, with its options as flags ready to paste.

    >>> from mlc.base.advice import Message
    >>> as_flags(Message("Pass ", {"source": "From id", "header": False, "n_clusters": 7}, "."))
    "Pass --source 'From id' --no-header -k 7."
    """
    return spelled(message_of(said).parts, _flags)


def _flags(options: Keywords) -> str:
    return " ".join(_flag(name, value) for name, value in options.items())


def _flag(name: str, value: Any) -> str:
    if name not in (*READ_OPTIONS, *OTHER_FLAGS):
        return "--option " + shlex.quote(f"{name}={'' if value is ... else value}")
    flag = "-k" if name == "n_clusters" else "--" + name.replace("_", "-")
    if value is False:
        return flag.replace("--", "--no-")
    if value is True or value is ...:
        return flag
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"{flag}{'=' if text.startswith('-') else ' '}{shlex.quote(printable(text))}"
