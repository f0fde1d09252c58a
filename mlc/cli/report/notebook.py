"""The report's notebook: the calls behind the page, with their outputs, to be run again."""

import os
import pprint
from typing import Any

from mlc.cli.reading import read_options
from mlc.cli.report.study import Study

INTRODUCTION = """\
# The calls behind the report

Run this notebook to get the same findings in Python, and carry on from there."""


def make_notebook(study: Study) -> dict[str, Any]:
    """A notebook in Jupyter's format 4, whose `parameters` cell holds the command's flags."""
    args = study.args
    call = {
        "files": [str(path.resolve()) for path in args.files],
        "read_options": read_options(args)
        | {
            "features": args.features and [_absolute(name) for name in args.features],
            "labels": args.labels and _absolute(args.labels),
        },
        "n_clusters": args.n_clusters,
        "method": args.method,
        "method_options": study.options,
        "seed": args.seed,
        "n_runs": study.n_runs,
    }
    values = "\n".join(f"{name} = {pprint.pformat(value)}" for name, value in call.items())
    steps: dict[str, Any] = {
        "import mlc\n\ndata = mlc.read(files, **read_options)\ndata": study.data,
        "result = mlc.cluster(data, n_clusters, method, seed=seed, **method_options)\n"
        "result": study.result,
        "description = mlc.describe(data, result)\ndescription": study.description,
    }
    if study.stability:
        steps[
            "stability = mlc.stability(\n"
            "    data, result, n_runs=n_runs, n_clusters=n_clusters, method=method, seed=seed,\n"
            "    **method_options,\n"
            ")\nstability"
        ] = study.stability
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": INTRODUCTION},
        _code(values) | {"metadata": {"tags": ["parameters"]}},
        *(_code(source, shown) for source, shown in steps.items()),
        _code("mlc.plot.layers(data, result);"),
    ]
    return {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
        },
        "cells": cells,
    }


def _absolute(name: str) -> str:
    """A file by its full path, so that it holds anywhere; an attribute's name as it is."""
    return os.path.abspath(name) if os.path.isfile(name) else name


def _code(source: str, *shown: Any) -> dict[str, Any]:
    outputs = [
        {
            "output_type": "display_data",
            "metadata": {},
            "data": {"text/plain": repr(value), "text/html": value._repr_html_()},
        }
        for value in shown
    ]
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": source,
        "outputs": outputs,
    }
