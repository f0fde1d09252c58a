"""The commands' flags. Nothing numerical is imported here, so help and usage errors are quick."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import mlc
from mlc.cli.reading import READ_OPTIONS, literal, names

TEXT_SUFFIXES = ["", ".csv", ".tsv", ".txt"]
GRAPH_SUFFIXES = [".graphml", ".gexf"]
MAIN_METHODS = ["auto", "spectral", "geometric", "orthonet", "hingmf", "subspace"]


def _output(text: str, *, graphs: bool = False) -> Path | None:
    others = [".xlsx", *GRAPH_SUFFIXES * graphs]
    if Path(text).suffix.lower() not in TEXT_SUFFIXES + others:
        raise argparse.ArgumentTypeError(f"{text} must end in .csv, .tsv, {' or '.join(others)}")
    return None if text == "-" else Path(text)


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    return name.replace("-", "_"), literal(value)


WITHOUT = {"action": "store_const", "const": False}
COMMANDS = {
    "cluster": "Print each node's cluster as CSV.",
    "info": "Describe the layers, and the rules applied in reading them.",
    "compare": "Run the methods that fit; show their agreement and scores.",
    "track": "Follow clusters from layer to layer; print them as CSV.",
    "reproduce": "Run the book's notebooks.",
}
#: The sections of the help: a title and the commands that have it; then for each flag its help,
#: and how it is parsed.
FLAGS: dict[tuple[str, str], dict[str, tuple[str, dict[str, Any]]]] = {
    ("the number of clusters", "cluster compare"): {
        "-k --n-clusters": ("by default the method auto chooses", {"metavar": "K", "type": int}),
    },
    ("running", "cluster compare track"): {
        "--seed": ("by default 0", {"metavar": "N", "type": int, "default": 0}),
        "--exact-ids": (
            "put no ' before ids that look like formulas",
            {"action": "store_true"},
        ),
        "-q --quiet": ("print no summary or progress, only warnings", {"action": "store_true"}),
    },
    ("method and output", "cluster"): {
        "-o --output": (
            "write the table (.csv, .tsv, .xlsx) or the graph (.graphml, .gexf) here",
            {"metavar": "FILE", "type": partial(_output, graphs=True)},
        ),
        "-m --method": (
            f"{', '.join(MAIN_METHODS)}, a rival such as scml, or module:function",
            {"metavar": "NAME", "default": "auto"},
        ),
        "--preset": ("run the method as its paper prints it", {"choices": ["paper"]}),
        "--option": (
            "an option of the method; may be repeated",
            {"metavar": "NAME=VALUE", "type": _option, "action": "append", "default": []},
        ),
        "--must-link": ("pairs of nodes that share a cluster", {"metavar": "FILE", "type": Path}),
        "--save": ("also save the whole result, for mlc.load", {"metavar": "FILE", "type": Path}),
        "--report": ("also leave a page of findings here", {"metavar": "DIR", "type": Path}),
        "--reruns": ("for the report's stability; 0 skips that", {"metavar": "N", "type": int}),
    },
    ("methods and output", "compare"): {
        "-o --output": (
            "also write each method's clusters here (.csv, .tsv or .xlsx)",
            {"metavar": "FILE", "type": _output},
        ),
        "-m --methods": (
            "names, or module:function; by default all of mlc's",
            {"metavar": "A,B", "type": names},
        ),
    },
    ("tracking", "track"): {
        "-o --output": ("write the table here", {"metavar": "FILE", "type": _output}),
        "--events": (
            "also write the births, deaths, splits and merges here",
            {"metavar": "FILE", "type": _output},
        ),
        "--ordered": (
            "whether the layers are a sequence; by default the data decides",
            {"action": argparse.BooleanOptionalAction},
        ),
    },
    ("notebooks", "reproduce"): {
        "only": ("those whose names start so; by default all", {"metavar": "NAME", "nargs": "*"}),
        "--profile": (
            "full has the papers' sizes",
            {"choices": ["quick", "full"], "default": "quick"},
        ),
        "--out": ("by default build", {"metavar": "DIR", "type": Path, "default": "build"}),
        "--parameters": ("for the notebooks, such as 'seed: 3'", {"metavar": "YAML"}),
    },
    ("reading (a COLUMN is a name, or a number from 1)", "cluster info compare track"): {
        "files": ("files, or a folder", {"metavar": "FILE", "type": Path, "nargs": "+"}),
        **{"--" + name.replace("_", "-"): flag for name, flag in READ_OPTIONS.items()},
        "--no-layer": ("use no layers", {"dest": "layer", **WITHOUT}),
        "--no-weight": ("use no weights", {"dest": "weight", **WITHOUT}),
        "--no-id-column": ("the table is a bare matrix", {"dest": "id_column", **WITHOUT}),
    },
}


class Parser(argparse.ArgumentParser):
    """Reports bad usage in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help.\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The command and its flags; on bad usage, one line and exit status 2."""
    top = Parser(prog="mlc", description="Cluster multilayer graphs.")
    top.add_argument("--version", action="version", version=f"mlc {mlc.__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    for (title, takers), flags in FLAGS.items():
        for name in takers.split():
            section = commands.choices[name].add_argument_group(title)
            for flag, (text, parsing) in flags.items():
                section.add_argument(*flag.split(), help=text, **parsing)
    args = top.parse_args(argv)
    reruns = getattr(args, "reruns", None)
    if reruns is not None and not (args.report and (reruns == 0 or reruns >= 2)):
        top.error("--reruns takes 0 or a whole number from 2, and is for --report DIR")
    return args
