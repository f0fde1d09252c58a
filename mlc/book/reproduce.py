"""Run the notebooks through papermill, leaving the originals untouched."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets.config import Config

from mlc.base.errors import InputError
from mlc.base.files import atomic
from mlc.book.record import NOTEBOOKS

#: The tables with which a run ends, by chapter. The book's own run has "mfeat" instead.
HEADLINES = {
    "05_table_one": ("table_one", "Table I of the OrthoNet paper"),
    "06_table_two": ("table_two", "Table II of the OrthoNet paper"),
}
COMPUTED = "on Mfeat: seed 0 of this run, the mean of the full profile's seeds, and the paper"


class ThisPython(AsyncKernelManager):
    """Starts the running interpreter, whatever kernels are installed, without progress bars."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        assert self.kernel_spec is not None
        self.kernel_spec.env["TQDM_DISABLE"] = "1"


#: Arguments for papermill or nbclient. A user's data passes through the kernel's local port, so
#: the traffic is encrypted.
KERNEL: dict[str, Any] = {
    "kernel_name": "python3",
    "kernel_manager_class": ThisPython,
    "config": Config(KernelManager={"transport_encryption": "auto"}),
}


def reproduce(
    out_dir: str | os.PathLike[str] = "build",
    profile: str = "quick",
    only: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
) -> int:
    """Run the notebooks whose names start with one of `only`, or all; return how many failed.

    Executed copies, tables and figures go to `out_dir/profile`. Each of `parameters` goes to the
    notebooks that declare it; files and modules that it names are sought in the working directory.
    """
    out, parameters = Path(out_dir, profile).resolve(), parameters or {}
    declared = _chosen(only)
    if unknown := set(parameters).difference(*declared.values()):
        known = sorted(set().union(*declared.values()) - {"profile", "out_dir"})
        raise InputError(
            f"No chosen notebook has a parameter {min(unknown, key=str)!r}; they take "
            f"{', '.join(known) or 'none'}."
        )
    cache = os.environ.get("MLC_CACHE") or str(out.parent / "cache")
    values = {"profile": profile, "out_dir": str(out), **parameters}
    start = time.time()
    out.mkdir(parents=True, exist_ok=True)
    resumes = parameters or profile != "quick"  # else it computes all that it shows as its own
    with TemporaryDirectory() as new, patch.dict(os.environ, MLC_CACHE=cache if resumes else new):
        failed = sum(_fails(path, out, names, values) for path, names in declared.items())
    written = [file for file in sorted(out.glob("*/*.md")) if file.stat().st_mtime > start]
    _print_tables(out, written, custom=bool(parameters))
    print(f"Executed notebooks, tables and figures are in {out}")
    return failed


def _chosen(only: Sequence[str]) -> dict[Path, set[str]]:
    """The notebooks to run, with the parameters that each declares."""
    every = sorted(NOTEBOOKS.glob("*.ipynb"))
    for start in only:
        if not any(path.name.startswith(start) for path in every):
            names = ", ".join(path.stem for path in every)
            raise InputError(f"No notebook's name starts with {start}; there are {names}.")
    chosen = [path for path in every if path.name.startswith(tuple(only) or "")]
    return {path: set(papermill.inspect_notebook(_literal(path))) for path in chosen}


def _literal(path: Path) -> str:
    """papermill reads a path as a format string."""
    return str(path).replace("{", "{{").replace("}", "}}")


def _fails(path: Path, out: Path, declared: set[str], values: Mapping[str, Any]) -> bool:
    """Run a notebook in this Python and this folder, with the values that it declares.

    It prints how that went. The executed copy in `out` holds all that ran, also after a failure.
    """
    start, outcome = time.perf_counter(), "ok"
    parameters = {name: value for name, value in values.items() if name in declared}
    with atomic(out / path.name) as copy:
        try:
            papermill.execute_notebook(
                _literal(path), _literal(copy), parameters, progress_bar=False, **KERNEL
            )
        except papermill.PapermillExecutionError as error:
            outcome = f"FAILED in cell {error.exec_count}: {error.evalue}"
        except RuntimeError as error:  # its kernel died
            outcome = f"FAILED: {error}. If memory ran out, use smaller sets or sparse methods."
    print(f"{path.stem:32} {time.perf_counter() - start:5.0f} s  {outcome}", flush=True)
    return outcome != "ok"


def _print_tables(out: Path, written: list[Path], *, custom: bool) -> None:
    """Print the headline tables that this run wrote; for a reader's own run, list the others."""
    for chapter, (name, title) in HEADLINES.items():
        file = out / chapter / f"{name if custom else 'mfeat'}.md"
        if file in written:
            heading = "with your parameters" if custom else COMPUTED
            print(f"\n{title} {heading}:\n\n{file.read_text(encoding='utf-8')}")
    if custom and written:
        print("Your tables, each also as .csv and .tex, with a row for each run in runs.csv:")
        print(*(f"  {file}" for file in written), sep="\n")
