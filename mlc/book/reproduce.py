"""Run the notebooks through papermill, leaving the originals untouched."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import papermill
from traitlets.config import Config

from mlc.base.errors import InputError
from mlc.base.files import atomic

PACKAGE = Path(__file__).parents[1]
#: Inside an installed package; beside it in a clone.
NOTEBOOKS = (
    PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
)
#: The kernel talks over a local port, and a user's data passes through it.
ENCRYPTED = Config(KernelManager={"transport_encryption": "auto"})


def execute(notebook: Path, target: Path, parameters: Mapping[str, Any]) -> None:
    """Run one notebook in this Python, and write the executed copy to `target`, also on failure."""
    target.parent.mkdir(parents=True, exist_ok=True)
    failure = None
    with atomic(target) as scratch:
        try:
            papermill.execute_notebook(
                notebook, scratch, dict(parameters), kernel_name="python3", progress_bar=False,
                cwd=notebook.parent, request_save_on_cell_execute=False, config=ENCRYPTED,
            )  # fmt: skip
        except papermill.PapermillExecutionError as error:
            failure = error
    if failure:
        raise failure


def reproduce(
    out_dir: str | os.PathLike[str] = "build",
    profile: str = "quick",
    only: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
) -> int:
    """Run the notebooks whose names start with one of `only`, or all; return how many failed.

    Executed copies, tables and figures go to `out_dir/profile`. Each of `parameters` goes to the
    notebooks that declare it.
    """
    out, parameters = Path(out_dir, profile).resolve(), parameters or {}
    chosen = [p for p in sorted(NOTEBOOKS.glob("*.ipynb")) if p.name.startswith(tuple(only) or "")]
    if not chosen:
        raise InputError(f"No notebook's name starts with {' or '.join(only)}; see {NOTEBOOKS}.")
    declared = {path: papermill.inspect_notebook(path) for path in chosen}
    if unknown := set(parameters).difference(*declared.values()):
        raise InputError(
            f"No chosen notebook has a parameter {min(unknown)!r}; check its spelling."
        )
    os.environ.setdefault("MLC_CACHE", str(out.parent / "cache"))
    for name in ("MLC_CACHE", "MLC_DATA"):  # the kernels start in another folder
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    failed = 0
    for path in chosen:
        values = {"profile": profile, "out_dir": str(out), **parameters}
        start, outcome = time.perf_counter(), "ok"
        try:
            execute(path, out / path.name, {k: v for k, v in values.items() if k in declared[path]})
        except papermill.PapermillExecutionError as error:
            failed, outcome = failed + 1, f"FAILED in cell {error.exec_count}: {error.evalue}"
        print(f"{path.stem:32} {time.perf_counter() - start:5.0f} s  {outcome}", flush=True)
    headline = out / "05_table_one" / "table_one.md"
    if headline.exists() and any(path.stem == headline.parent.name for path in chosen):
        print(f"\nTable I of the OrthoNet paper beside ours:\n\n{headline.read_text('utf-8')}")
    print(f"Executed notebooks, tables and figures are in {out}")
    return failed
