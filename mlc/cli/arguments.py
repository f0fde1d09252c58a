"""The commands' flags."""

import argparse
import ast
import re
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

import mlc
from mlc.formats.opening import unpacked_name
from mlc.formats.options import Options

READ_OPTIONS = [field.name for field in fields(Options)]
WORDS = {"true": True, "false": False, "none": None}


class Parser(argparse.ArgumentParser):
    """Reports bad usage in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help.\n")


def parser() -> Parser:
    """The parser of `mlc` and its four commands."""
    top = Parser(prog="mlc", description="Cluster multilayer graphs.")
    top.add_argument("--version", action="version", version=f"mlc {mlc.__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    cluster = command("cluster", "Print each node's cluster as CSV.")
    _add_running(cluster, "write the clusters here (.csv, .tsv or .xlsx), not to standard output")
    add = cluster.add_argument
    add("-m", "--method", default="auto", metavar="NAME", help=f"one of {', '.join(mlc.METHODS)}")
    add("--option", action="append", type=_option, default=[], metavar="NAME=VALUE",
        help="an option of the method; may be repeated")  # fmt: skip
    add("--must-link", type=Path, metavar="FILE", help="pairs of nodes that share a cluster")
    add("--save", type=Path, metavar="FILE", help="also save the whole result, for mlc.load")
    add("--report", type=Path, metavar="DIR", help="also leave a notebook and its HTML copy here")
    _add_reading(cluster)
    _add_reading(command("info", "Describe the layers, and the rules applied in reading them."))
    compare = command("compare", "Run the methods that fit; show their agreement and scores.")
    _add_running(compare, "also write each method's clusters here (.csv, .tsv or .xlsx)")
    compare.add_argument("--methods", type=_names, metavar="A,B", help="by default all of them")
    _add_reading(compare)
    add = command("reproduce", "Run the book's notebooks.").add_argument
    add("only", nargs="*", metavar="NAME", help="those whose names start so; by default all")
    add("--profile", choices=["quick", "full"], default="quick", help="full has the papers' sizes")
    add("--out", type=Path, default="build", metavar="DIR", help="by default build")
    add("--parameters", metavar="YAML", help="for the notebooks, such as 'seed: 3'")
    return top


def _add_running(command: argparse.ArgumentParser, output: str) -> None:
    add = command.add_argument
    add("-k", "--n-clusters", type=int, metavar="K", help="by default the method auto chooses")
    add("--seed", type=int, default=0, metavar="N", help="by default 0")
    add("-o", "--output", type=_table, metavar="FILE", help=output)
    add("--exact-ids", action="store_true", help="put no ' before an id that looks like a formula")
    add("-q", "--quiet", action="store_true", help="print no summary or progress, only warnings")


def _add_reading(command: argparse.ArgumentParser) -> None:
    command.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files, or a folder")
    add = command.add_argument_group("reading", "A COLUMN is a name, or a number from 1.")
    flag = add.add_argument
    flag("--features", action="append", metavar="FILE", help="a node table or a node attribute")
    flag("--labels", metavar="FILE", help="true classes to score with: a node table or attribute")
    for name in ("source", "target", "layer", "weight"):
        flag(f"--{name}", metavar="COLUMN", help=f"the {name} of each edge")
    for name in ("layer", "weight"):
        flag(f"--no-{name}", dest=name, action="store_const", const=False, help=f"use no {name}s")
    flag("--no-id-column", dest="id_column", action="store_false", default=None,
         help="the table is a bare matrix")  # fmt: skip
    flag("--id-column", metavar="COLUMN", help="the ids in a node table")
    flag("--label-column", metavar="COLUMN", help="the classes in a node table")
    flag("--header", action=argparse.BooleanOptionalAction, help="whether the table has one")
    flag("--sep", type=_separator, help="one of , ; | tab space")
    flag("--decimal", metavar="MARK", help=". or ,")
    flag("--encoding", help="by default utf-8")
    flag("--sheet", metavar="NAME", help="of a workbook")
    flag("--ignore-case", action="store_const", const=True, help="Ann and ann are one node")
    flag("--star", action="store_const", const=True, help="cluster the sources, by their targets")
    flag("--kind", choices=["graph", "features"], help="what a square matrix is")
    flag("--axis", choices=["rows", "columns"], help="where a matrix has its nodes")
    flag("--variables", type=_names, metavar="A,B", help="the matrices to use, as in a .mat file")
    flag("--n-neighbors", type=int, metavar="N", help="in the layer made of a view; by default 10")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _table(text: str) -> Path | None:
    if unpacked_name(Path(text)).suffix.lower() not in ("", ".csv", ".tsv", ".txt", ".xlsx"):
        raise argparse.ArgumentTypeError(f"{text} must end in .csv, .tsv or .xlsx")
    return None if text == "-" else Path(text)


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    try:
        return name.replace("-", "_"), ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name.replace("-", "_"), WORDS.get(value.lower(), value)


def as_flags(message: str) -> str:
    """A message of the library, with its keywords spelled as flags.

    >>> as_flags("Pass source= and target=, or header=False; n_clusters=7 is impossible.")
    'Pass --source and --target, or --no-header; -k 7 is impossible.'
    """

    def flag(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2]
        if value == "False":
            return f"--no-{name}"
        return ("-k" if name == "n-clusters" else f"--{name}") + " " * (
            value is not None and not value
        )

    names = "|".join([*READ_OPTIONS, "features", "labels", "method", "seed", "n_clusters"])
    return re.sub(rf"(?<![\w'\"/-])({names})=(True|False|(?=[\w'\"-]))?", flag, message)
