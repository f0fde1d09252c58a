"""`--report`: the book's chapter on your own data, run on the user's files."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbconvert import HTMLExporter

from mlc.base.errors import InputError
from mlc.base.files import atomic
from mlc.book.reproduce import NOTEBOOKS, execute

CHAPTER = "14_your_own_data.ipynb"
#: Cells with this tag teach on the book's sample, and have no place in a report.
LESSON = "lesson"


def write_report(notebook: Path, page: Path, parameters: Mapping[str, Any]) -> None:
    """Write the executed notebook and its HTML copy: both, or neither."""
    chapter = nbformat.read(NOTEBOOKS / CHAPTER, as_version=4)
    chapter.cells = [c for c in chapter.cells if LESSON not in c.metadata.get("tags", [])]
    with tempfile.TemporaryDirectory() as folder:
        source, executed = Path(folder, CHAPTER), Path(folder, notebook.name)
        nbformat.write(chapter, source)
        # In a process of its own: Jupyter takes over Ctrl-C, and its kernel prints tracebacks.
        child = subprocess.run(
            [sys.executable, "-m", __name__, source, executed],
            input=json.dumps(parameters, default=list).encode(),
            capture_output=True,
        )
        if child.returncode:
            cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"The report failed: {cause or 'it was stopped'}")
        done = nbformat.read(executed, as_version=4)
    html, _ = HTMLExporter().from_notebook_node(done, {"metadata": {"name": "Your own data"}})
    notebook.parent.mkdir(parents=True, exist_ok=True)
    with atomic(notebook) as first, atomic(page) as second:
        nbformat.write(done, first)
        second.write_text(html, encoding="utf-8")


if __name__ == "__main__":
    try:
        execute(Path(sys.argv[1]), Path(sys.argv[2]), json.load(sys.stdin))
    except papermill.PapermillExecutionError as error:
        sys.exit(" ".join(f"{error.ename}: {error.evalue}".split()))
