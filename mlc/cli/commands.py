"""`mlc cluster`, `info`, `compare`, `track` and `reproduce`."""

import inspect
import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import mlc
from mlc.base.errors import InputError
from mlc.cli.arguments import GRAPH_SUFFIXES
from mlc.cli.messages import printable, say
from mlc.cli.output import check_outputs, write_table
from mlc.cli.reading import as_flags, read_options, what_was_read
from mlc.contract import Data
from mlc.dispatch import resolve
from mlc.formats.options import Options
from mlc.formats.readers.muxviz import files_behind
from mlc.formats.readers.pairs import read_pairs

REPORT_KINDS = ["html", "csv", "ipynb"]
MAX_LINES = 40
EXPONENT = re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$")
SET_BY_FLAGS = ["data", "n_clusters", "method", "seed"]


def cluster(args: Namespace) -> None:
    """Cluster, and write the table, the saved result and the report that are asked for."""
    options = _method_options(args)
    report = {kind: args.report / f"report.{kind}" for kind in REPORT_KINDS if args.report}
    as_graph = args.output and args.output.suffix.lower() in GRAPH_SUFFIXES
    data = _start(args, [args.output, args.save], list(report.values()))
    if as_graph:
        from mlc.findings.export import check_size, write_graph

        check_size(data)
    if args.must_link:
        options["must_link"] = read_pairs(args.must_link, data.nodes, _settings(args))
        _tell(args, f"Pairs that must link: {len(options['must_link'])}")
    _tell(args, f"Clustering with {args.method} …")
    result = mlc.cluster(data, args.n_clusters, args.method, seed=args.seed, **options)
    _tell(args, repr(result), *_table_lines(result.summary()), *result.notes)
    if data.labels is not None and (known := int((data.labels >= 0).sum())):
        scores = ", ".join(
            f"{k} {v:.3f}" for k, v in mlc.scores(data.labels, result.labels).items()
        )
        _tell(args, f"Scores on the {known} labelled nodes of {data.n_nodes}: {scores}")
    if args.save:
        result.save(args.save)
    if as_graph:
        write_graph(data, result, args.output)
    else:
        write_table(result.to_frame(), args.output, exact_ids=args.exact_ids)
    if report:
        _tell(args, "Making the report …")
        from mlc.cli.report import write_report

        write_report(report, args, data, result, options)
        _tell(args, f"The report is {report['html']}")


def info(args: Namespace) -> None:
    """Print the layers and the notes on standard output."""
    data = mlc.read(args.files, **read_options(args))
    print(*map(printable, _described(data, args, None)), sep="\n")


def compare(args: Namespace) -> None:
    """Print one row a method, then the agreement of each pair."""
    data = _start(args, [args.output])
    found = mlc.compare(
        data, args.n_clusters, args.methods, seed=args.seed,
        started=lambda name: _tell(args, f"Running {name} …"),
    )  # fmt: skip
    say(*(f"{name}: {as_flags(remark)}" for name, remark in found.remarks.items()))
    print(found.table.reset_index().to_string(index=False, float_format="%.3f", na_rep="-"))
    if data.labels is not None and "nmi" in found.table:
        print(f"Scores are on the {(data.labels >= 0).sum()} labelled nodes of {data.n_nodes}.")
    print("\nAgreement of each pair (adjusted Rand index); above, its mean over the others:")
    print(found.agreement.to_string(float_format="%.2f", line_width=100))
    if args.output:
        write_table(found.labels, args.output, exact_ids=args.exact_ids)


def track(args: Namespace) -> None:
    """Write a row for each node in each layer and, if asked, the events."""
    data = _start(args, [args.output, args.events])
    tracks = mlc.track(data, ordered=args.ordered, seed=args.seed)
    _tell(args, *_table_lines(tracks.summary()), *tracks.notes)
    write_table(tracks.to_frame(), args.output, exact_ids=args.exact_ids)
    if args.events:
        write_table(tracks.events.set_index("layer"), args.events, exact_ids=args.exact_ids)


def reproduce(args: Namespace) -> None:
    """Run the notebooks through papermill."""
    import yaml

    from mlc.book import reproduce as book

    class Loader(yaml.SafeLoader):
        """Also takes 1e-4 for a number, as YAML 1.2 does."""

    Loader.add_implicit_resolver("tag:yaml.org,2002:float", EXPONENT, list("-+0123456789"))
    try:
        parameters = dict(yaml.load(args.parameters or "{}", Loader))
    except (yaml.YAMLError, TypeError, ValueError):
        raise InputError("--parameters takes a YAML mapping, such as 'seed: 3'.") from None
    if failed := book.reproduce(args.out, args.profile, args.only, parameters):
        raise InputError(f"{failed} of the notebooks failed; see their copies in {args.out}.")


def _start(args: Namespace, files: list[Path | None], report: Sequence[Path] = ()) -> Any:
    """Check the outputs, then read the data and say what it is."""
    behind = [file for path in args.files for file in files_behind(path, _settings(args))]
    named = [*(args.features or []), args.labels, getattr(args, "must_link", None)]
    check_outputs(files, report, [*behind, *(Path(name) for name in named if name)])
    data = mlc.read(args.files, **read_options(args))
    _tell(args, *_described(data, args, MAX_LINES))
    return data


def _settings(args: Namespace) -> Options:
    """What the flags say of the files beside the data."""
    return Options(encoding=args.encoding or "utf-8", ignore_case=bool(args.ignore_case))


def _tell(args: Namespace, *lines: str) -> None:
    if not args.quiet:
        say(*lines)


def _method_options(args: Namespace) -> dict[str, Any]:
    """The options of the method, after the checks that need no data."""
    known, options = inspect.signature(resolve(args.method)).parameters, dict(args.option)
    if args.preset:
        options["preset"] = args.preset
    if flagged := [name for name in options if name in SET_BY_FLAGS]:
        raise InputError(f"--option cannot set {flagged[0]!r}; see --help for its own flag.")
    if args.n_clusters is None and known["n_clusters"].default is not None:
        raise InputError(f"{args.method} cannot choose the number of clusters; pass -k.")
    if args.must_link and "must_link" not in known:
        raise InputError(f"{args.method} takes no --must-link; add --method hingmf or nmf_lse.")
    return options


def _table_lines(table: pd.DataFrame, most: int | None = MAX_LINES) -> list[str]:
    """A table as lines for the terminal."""
    flat = table.rename(index=lambda name: printable(str(name))).reset_index()
    return flat.to_string(index=False, max_rows=most).split("\n")


def _described(data: Data, args: Namespace, most: int | None) -> list[str]:
    """What was read, a table of at most that many layers, and the notes."""
    notes = [f"note: {as_flags(note)}" for note in data.notes]
    return [what_was_read(data, args), *_table_lines(data.summary(), most), *notes]
