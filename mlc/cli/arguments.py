"""The commands' flags. Nothing numerical is imported here, so help and usage errors are quick."""

import argparse
import ast
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import mlc
from mlc.cli.reading import names, reading_flags

WORDS = {"true": True, "false": False, "none": None}
TEXT_SUFFIXES = ["", ".csv", ".tsv", ".txt"]
PACKED_SUFFIXES = [".gz", ".bz2", ".xz", ".zip"]
GRAPH_SUFFIXES = [".graphml", ".gexf"]
MAIN_METHODS = ["auto", "spectral", "geometric", "orthonet", "hingmf", "subspace"]


class Parser(argparse.ArgumentParser):
    """Reports bad usage in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help.\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The command and its flags; on bad usage, one line and exit status 2."""
    top = Parser(prog="mlc", description="Cluster multilayer graphs.")
    top.add_argument("--version", action="version", version=f"mlc {mlc.__version__}")
    _add_commands(top.add_subparsers(dest="command", required=True))
    args = top.parse_args(argv)
    if getattr(args, "reruns", None) is not None and not args.report:
        top.error("--reruns is for the report, so add --report DIR")
    return args


def _add_commands(commands: Any) -> None:
    def command(name: str, summary: str, *shared: argparse.ArgumentParser) -> Any:
        """Make a command that has the `shared` flags; return the way to add its own."""
        return commands.add_parser(
            name, help=summary, description=summary, parents=shared
        ).add_argument

    reading, running, counting = reading_flags(), Parser(add_help=False), Parser(add_help=False)
    counting.add_argument("-k", "--n-clusters", type=int, metavar="K",
                          help="by default the method auto chooses")  # fmt: skip
    running.add_argument("--seed", type=int, default=0, metavar="N", help="by default 0")
    running.add_argument("--exact-ids", action="store_true",
                         help="put no ' before an id that looks like a formula")  # fmt: skip
    running.add_argument("-q", "--quiet", action="store_true",
                         help="print no summary or progress, only warnings")  # fmt: skip

    add = command("cluster", "Print each node's cluster as CSV.", counting, running, reading)
    add("-o", "--output", type=partial(_output, graphs=True), metavar="FILE",
        help="write the table (.csv, .tsv, .xlsx) or the graph (.graphml, .gexf) here")  # fmt: skip
    add("-m", "--method", default="auto", metavar="NAME",
        help=f"{', '.join(MAIN_METHODS)}, a rival such as scml, or module:function")  # fmt: skip
    add("--preset", choices=["paper"], help="run the method as its paper prints it")
    add("--option", action="append", type=_option, default=[], metavar="NAME=VALUE",
        help="an option of the method; may be repeated")  # fmt: skip
    add("--must-link", type=Path, metavar="FILE", help="pairs of nodes that share a cluster")
    add("--save", type=Path, metavar="FILE", help="also save the whole result, for mlc.load")
    add("--report", type=Path, metavar="DIR", help="also leave a page of findings here")
    add("--reruns", type=_reruns, metavar="N", help="for the report's stability; 0 skips that")

    command("info", "Describe the layers, and the rules applied in reading them.", reading)

    add = command("compare", "Run the methods that fit; show their agreement and scores.",
                  counting, running, reading)  # fmt: skip
    add("-o", "--output", type=_output, metavar="FILE",
        help="also write each method's clusters here (.csv, .tsv or .xlsx)")  # fmt: skip
    add("-m", "--methods", type=names, metavar="A,B",
        help="names, or module:function; by default all of mlc's")  # fmt: skip

    add = command("track", "Follow clusters from layer to layer; print them as CSV.",
                  running, reading)  # fmt: skip
    add("-o", "--output", type=_output, metavar="FILE", help="write the table here")
    add("--events", type=_output, metavar="FILE",
        help="also write the births, deaths, splits and merges here")  # fmt: skip
    add("--ordered", action=argparse.BooleanOptionalAction,
        help="whether the layers are a sequence; by default the data decides")  # fmt: skip

    add = command("reproduce", "Run the book's notebooks.")
    add("only", nargs="*", metavar="NAME", help="those whose names start so; by default all")
    add("--profile", choices=["quick", "full"], default="quick", help="full has the papers' sizes")
    add("--out", type=Path, default="build", metavar="DIR", help="by default build")
    add("--parameters", metavar="YAML", help="for the notebooks, such as 'seed: 3'")


def _output(text: str, *, graphs: bool = False) -> Path | None:
    path = Path(text)
    suffix, others = path.suffix.lower(), [".xlsx", *GRAPH_SUFFIXES * graphs]
    unpacked = Path(path.stem).suffix.lower() if suffix in PACKED_SUFFIXES else suffix
    if unpacked not in TEXT_SUFFIXES and suffix not in others:
        raise argparse.ArgumentTypeError(f"{text} must end in .csv, .tsv, {' or '.join(others)}")
    return None if text == "-" else path


def _reruns(text: str) -> int:
    if not text.isdecimal() or int(text) == 1:
        raise argparse.ArgumentTypeError(f"pass 0, or a whole number from 2, not {text!r}")
    return int(text)


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    try:
        return name.replace("-", "_"), ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name.replace("-", "_"), WORDS.get(value.lower(), value)
