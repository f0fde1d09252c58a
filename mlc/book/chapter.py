"""`Chapter`: a notebook's link to its profile, its data and its output folder."""

import io
import json
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython.display import Markdown, display
from threadpoolctl import threadpool_limits

from mlc import datasets
from mlc.base.errors import check_choice
from mlc.base.files import atomic, write_text
from mlc.contract import Data
from mlc.runner import export, run_grid
from mlc.runner.tables import markdown

VERDICTS = ["holds", "partly", "fails", "cannot be tested"]


def published() -> pd.DataFrame:
    """The figures printed in the papers' tables, one row a method and data set."""
    text = (files("mlc.book") / "published.csv").read_text(encoding="utf-8")
    return pd.read_csv(io.StringIO(text))


def verdict_of(checks: Iterable[Any]) -> str:
    """Whether a claim "holds" in all of its checks, "partly" or "fails"; without any, that it
    "cannot be tested".

    >>> verdict_of([True, False])
    'partly'
    """
    passed = [bool(check) for check in checks]
    if not passed:
        return "cannot be tested"
    return "holds" if all(passed) else "partly" if any(passed) else "fails"


class Chapter:
    """Shows a notebook's results and, given an `out_dir`, also writes them to `out_dir/name`.

    Making one sets the book's plot style and puts the notebook on one thread, so that its numbers
    do not depend on the number of cores; `run` still spreads its cells over all of them.
    """

    def __init__(self, name: str, profile: str = "quick", out_dir: str | None = None) -> None:
        check_choice("profile", profile, ["quick", "full"])
        self.name, self.profile = name, profile
        self.folder = Path(out_dir, name) if out_dir else None
        self.missing: list[str] = []
        self.failures: list[str] = []
        self.verdicts: dict[tuple[str, int], dict[str, Any]] = {}
        sns.set_theme("paper", "ticks", "colorblind", rc={"figure.dpi": 90})
        plt.rcParams.update({"figure.constrained_layout.use": True, "image.cmap": "viridis"})
        threadpool_limits(1)

    @property
    def full(self) -> bool:
        """Whether this run has the papers' sizes and repeats."""
        return self.profile == "full"

    def load(self, *names: str) -> dict[str, Data]:
        """The data sets that can be had. It says which cannot; the full profile fails instead."""
        found, reasons = {}, []
        for name in names:
            try:
                found[name] = datasets.load(name, progress=False)
            except datasets.Unavailable as error:
                if self.full:
                    raise
                self.missing.append(name)
                reasons.append(f"- {error}")
        if reasons:
            display(Markdown("\n".join(["**Missing data.** This run leaves out:", "", *reasons])))
        return found

    def run(self, *grid: Any, **options: Any) -> pd.DataFrame:
        """`mlc.runner.run_grid`, remembering failed cells for `finish`."""
        runs = run_grid(*grid, **options)
        failed = runs[runs["error"] != ""]
        self.failures += [f"{r.method} on {r.dataset}: {r.error}" for r in failed.itertuples()]
        return runs

    def table(self, name: str, table: pd.DataFrame, digits: int = 3) -> None:
        """Show a table, and write it as CSV, Markdown and LaTeX."""
        note = f"\nMissing data sets: {', '.join(self.missing)}." if self.missing else ""
        display(Markdown(markdown(table, digits) + note))
        if self.folder:
            command = f"make reproduce PROFILE={self.profile} ONLY={self.name}"
            export(table, self.folder / name, digits=digits, command=command, missing=self.missing)

    def figure(self, name: str) -> None:
        """Show the current figure, and write it as a PNG."""
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic(self.folder / f"{name}.png") as path:
                plt.savefig(path, dpi=130)
        plt.show()

    def verdict(
        self, paper: str, number: int, claim: str, verdict: str, ours: str, theirs: str = ""
    ) -> None:
        """Show and record the `verdict` on a claim, with our measurement and the paper's figure."""
        check_choice("verdict", verdict, VERDICTS)
        self.verdicts[paper, number] = {
            "paper": paper, "number": number, "claim": claim, "verdict": verdict,
            "ours": ours, "theirs": theirs, "notebook": self.name, "profile": self.profile,
        }  # fmt: skip
        figure = f" The paper: {theirs}." if theirs else ""
        display(Markdown(f"**Claim {number}: {verdict}.** *{claim}* Ours: {ours}.{figure}"))

    def finish(self) -> None:
        """Write the verdicts; then fail if any cell of a grid did."""
        if self.folder and self.verdicts:
            text = json.dumps(list(self.verdicts.values()), indent=1, ensure_ascii=False)
            write_text(self.folder / "verdicts.json", text + "\n")
        if self.failures:
            raise RuntimeError("Failed cells:\n" + "\n".join(dict.fromkeys(self.failures)))
