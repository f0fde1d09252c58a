"""`Chapter`: how a notebook shows and records its tables, figures and verdicts."""

import base64
import inspect
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython.display import Markdown, display
from matplotlib.axes import Axes
from threadpoolctl import threadpool_limits

from mlc.base.files import atomic, write_text
from mlc.book import checks
from mlc.book.choices import Choices
from mlc.book.record import RECORD, STORED, Record
from mlc.book.slider import DPI, FRAME_INCHES, slider
from mlc.book.verdicts import Verdict, claim_anchor, erratum_anchor
from mlc.runner import as_text, export, markdown, run_grid
from mlc.runner.exports import as_csv, processor
from mlc.runner.keys import versions
from mlc.runner.summary import with_options

Checks: TypeAlias = Mapping[str, Any] | pd.Series
#: A sentence, or a function that is asked for it only on the book's own data and parameters.
Words: TypeAlias = str | Callable[[], str]
Judge: TypeAlias = Callable[[], tuple[Checks, str] | tuple[Checks, str, Checks]]

STORED_NOTE = "*Stored from the full profile.*"


class Chapter(Choices):
    """Shows a notebook's results and, given an `out_dir`, also writes them to `out_dir/name`.

    The quick profile only checks the code. Where a result depends on the profile, it shows the full
    profile's from `notebooks/results`, and passes its own to nbval unseen. A full run shows its
    own, and puts what is to be stored in `out_dir/stored/name`. A run with any of the reader's
    `parameters` shows its own tables and figures, and judges no claim.

    Making one sets the book's plot style and puts the notebook on one thread, so that its numbers
    do not depend on the number of cores; `run` still spreads its cells over all of them.
    """

    def __init__(
        self, name: str, profile: str = "quick", out_dir: str | None = None, **parameters: Any
    ) -> None:
        super().__init__(profile, **parameters)
        self.name = name
        self.folder = Path(out_dir, name) if out_dir else None
        self.is_reference = self.full and not self.custom
        self.store = Path(out_dir, "stored", name) if out_dir and self.is_reference else None
        self.record, self.stored = Record(), Record.load(STORED / name)
        self.failures: list[str] = []
        self.runs: list[pd.DataFrame] = []
        sns.set_theme(
            "paper",
            "ticks",
            "colorblind",
            rc={"figure.dpi": 90, "figure.constrained_layout.use": True, "image.cmap": "viridis"},
        )
        threadpool_limits(1)

    def run(self, *grid: Any, **options: Any) -> pd.DataFrame:
        """`mlc.runner.run_grid`. Its runs go to runs.csv, and their failures wait for `finish`.

        That a method refuses a set is no failure where the reader chose them.
        """
        runs = run_grid(*grid, **options)
        self.seeds_used.update(runs["seed"].tolist())
        self.runs.append(runs.assign(experiment=len(self.runs) + 1))
        if self.folder:
            write_text(self.folder / "runs.csv", as_csv(pd.concat(self.runs)))
        failed = runs[runs["status"].isin(["failed"] if self.custom else ["failed", "refused"])]
        self.failures += [f"{r.method} on {r.dataset}: {r.error}" for r in failed.itertuples()]
        return runs

    def full_runs(self, name: str, runs: pd.DataFrame, scores: Sequence[str]) -> pd.DataFrame:
        """The runs to draw an experiment's tables and figures from, with the "processor" of each.

        The full profile stores `runs`. The quick one gets those back, and passes the `scores` of
        its own to nbval unseen. A reader's run keeps its own.
        """
        runs = runs.assign(processor=processor())
        if self.store:
            write_text(self.store / f"{name}.runs.csv", as_csv(runs))
        if not (file := self._stored_file(f"{name}.runs.csv")):
            return runs
        check = checks.table_check(as_text(runs[["method", *scores]]), loose=scores)
        stored = pd.read_csv(file).fillna({"warning": "", "error": ""})
        count = f"{len(stored)} runs, with {stored['seed'].nunique()} seeds"
        note = f"*Loaded the full profile's stored results: {count}.*"
        display({"text/markdown": note, checks.MIME: check + checks.file_check(file)}, raw=True)
        return stored

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        digits: int = 3,
        *,
        caption: str = "",
        stored: bool = False,
        loose: Sequence[str] = (),
    ) -> None:
        """Show a table, and write it as CSV, Markdown and LaTeX.

        It is `stored` if it depends on the profile. `loose` has words that name the rows or
        columns whose scores another processor may move by more than the last place. A `caption`
        stands above the table, where a link to "#table-name" lands. In a reader's run each row
        also says which options it had.
        """
        table = with_options(table) if self.custom else table
        text = as_text(table, digits)
        shown, check = markdown(table, digits), checks.table_check(text, loose)
        if self.missing:
            shown += f"\nMissing data sets: {', '.join(self.missing)}.\n"
        if self.folder:
            export(table, self.folder / name, digits=digits, **self._about())
        if stored and self.store:
            write_text(self.store / f"{name}.csv", text.to_csv(index=False, lineterminator="\n"))
        if stored and (file := self._stored_file(f"{name}.csv")):
            shown = markdown(pd.read_csv(file, dtype=str, keep_default_na=False))
            shown += f"\n{STORED_NOTE}\n"
            check += checks.file_check(file)
        if caption:
            shown = f'<a id="table-{name}"></a>{caption}\n\n{shown}'
        display({"text/markdown": shown, checks.MIME: check}, raw=True)

    def figure(self, name: str, alt: str = "", *, stored: bool = False, data: Any = None) -> None:
        """Show the current figure with `alt` as its description, and write it as a PNG.

        nbval compares the numbers that it draws, or `data` (an array, a frame or a dict of arrays)
        where those are times or depend on the signs of eigenvectors.
        """
        figure, buffer = plt.gcf(), io.BytesIO()
        figure.savefig(buffer, format="png", dpi=DPI, bbox_inches="tight")
        picture, check = buffer.getvalue(), checks.figure_check(figure, data)
        plt.close(figure)
        for folder in filter(None, [self.folder, self.store if stored else None]):
            folder.mkdir(parents=True, exist_ok=True)
            with atomic(folder / f"{name}.png") as path:
                path.write_bytes(picture)
        if file := self._stored_file(f"{name}.png") if stored else None:
            picture = file.read_bytes()
            check += checks.file_check(file)
        encoded = base64.b64encode(picture).decode()
        bundle = {"image/png": encoded, "text/plain": alt, checks.MIME: check}
        display(bundle, raw=True, metadata={"image/png": {"alt": alt}})
        if file:
            display(Markdown(STORED_NOTE))

    def explore(
        self, name: str, alt: str, draw: Callable[[Any, Axes], None], **parameter: Sequence[float]
    ) -> None:
        """Show `draw(value, ax)` for a few values of one parameter, and a slider for the others.

        The slider needs a running kernel, so stored notebooks and the site have only the frames.
        """
        ((title, values),) = parameter.items()
        size = (FRAME_INCHES[0] * len(values), FRAME_INCHES[1])
        axes = plt.subplots(1, len(values), figsize=size, squeeze=False)[1][0]
        for value, ax in zip(values, axes, strict=True):
            draw(value, ax)
        self.figure(name, alt)
        display(slider(title, values, draw))

    def claim(
        self, paper: str, number: int | str, claim: str, *, theirs: str = "", note: Words = ""
    ) -> Callable[[Judge], None]:
        """Decorate a function that returns the checks on a claim by name, and our figure in words.

        The checks are made in the paper's setting. A claim to be best is checked against the
        strongest rival alone, and "clearly" asks for a lead of `CLEARLY`. The function may return
        the same checks in our setting as a third value; for those and `note`, see `Verdict`.
        The verdict shown is always the full profile's.
        """

        def show(judge: Judge) -> None:
            key = claim_anchor(paper, number)
            if not self.custom and not self.missing:
                outcomes, ours, *others = judge()
                variant = _passed(others[0] if others else {})
                self.record.verdicts[key] = Verdict(
                    paper, str(number), claim, _passed(outcomes), ours, theirs, variant, _said(note)
                )
            verdict = (self.record if self.is_reference else self.stored).verdicts.get(key)
            self._say(verdict.markdown() if verdict else None, f"claim {number}")

        return show

    def aside(self, experiment: Callable[..., Any]) -> Any:
        """Decorate an experiment on the book's own data: it runs at once, and becomes its result.

        A run that lacks data leaves it out. So does one with the reader's parameters, unless the
        experiment has an argument called after one of them.
        """
        is_asked_for = self.chosen.keys() & inspect.signature(experiment).parameters
        if is_asked_for or not self.custom and not self.missing:
            return experiment()
        display(Markdown("*Left out: this part needs the book's own data and parameters.*"))

    def headline(self, name: str, text: Words) -> None:
        """Record a computed sentence that the README repeats, and show the full profile's."""
        if not self.custom and not self.missing:
            self.record.headlines[name] = _said(text)
        self._say((self.record if self.is_reference else self.stored).headlines.get(name), name)

    def erratum(self, paper: str, place: str, text: str) -> None:
        """Show and record an established error at a `place` in the paper, such as "(21)"."""
        self.record.errata[f"{paper} {place}"] = {"paper": paper, "place": place, "text": text}
        display(
            Markdown(f'<a id="{erratum_anchor(paper, place)}"></a>**Erratum, {place}.** {text}')
        )

    def finish(self) -> None:
        """Fail if any cell of a grid did; otherwise write the full profile's record."""
        if self.failures:
            raise RuntimeError("Failed cells:\n" + "\n".join(dict.fromkeys(self.failures)))
        if self.store and (self.store.exists() or self.record != Record()):
            about = {**self._about(), "seeds": sorted(self.seeds_used), "versions": versions()}
            fields = asdict(self.record) | {"provenance": about}
            write_text(self.store / RECORD, json.dumps(fields, indent=1, ensure_ascii=False) + "\n")

    def _about(self) -> dict[str, Any]:
        command = f"make reproduce PROFILE={self.profile} ONLY={self.name}"
        parameters = {name: repr(value) for name, value in self.chosen.items()}
        return {"command": command, "parameters": parameters, "missing": self.missing}

    def _stored_file(self, name: str) -> Path | None:
        """The stored file to show in place of this run's result, if this run is only a check."""
        file = STORED / self.name / name
        return file if not self.full and not self.custom and file.exists() else None

    def _say(self, text: str | None, subject: str) -> None:
        if text is None:
            display(Markdown(f"Nothing is stored on {subject}; run the full profile."))
        else:
            display(Markdown(text if self.is_reference else f"{text} {STORED_NOTE}"))


def _said(words: Words) -> str:
    return words() if callable(words) else words


def _passed(outcomes: Checks) -> dict[str, bool]:
    return {
        ", ".join(map(str, name)) if isinstance(name, tuple) else str(name): bool(outcome)
        for name, outcome in outcomes.items()
    }
