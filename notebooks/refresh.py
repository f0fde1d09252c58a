"""Rerun the named notebooks in the quick profile, and store their outputs in place."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from mlc.base.files import write_text
from mlc.book.reproduce import ENCRYPTED

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

for path in map(Path, sys.argv[1:]):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook, kernel_name="python3", record_timing=False, config=ENCRYPTED,
        coalesce_streams=True, resources={"metadata": {"path": path.parent}},
    ).execute()  # fmt: skip
    if any("**Missing data.**" in str(cell.get("outputs")) for cell in notebook.cells):
        sys.exit(f"{path} ran without some of its data, so it is left as it was; set MLC_DATA.")
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    write_text(path, nbformat.writes(notebook) + "\n")
    print(path, flush=True)
