"""What a chapter's experiments run on: the book's methods, data and seeds, or the reader's."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from IPython.display import Markdown, display

from mlc import datasets, runner
from mlc.base.errors import check_choice
from mlc.contract import Data
from mlc.dispatch import find, titled
from mlc.runner.grid import as_pair, as_seeds
from mlc.runner.summary import as_list

Size = TypeVar("Size")


class Choices:
    """A profile, and the parameters that a reader gave. None leaves the choice to the book."""

    def __init__(self, profile: str, **parameters: Any) -> None:
        check_choice("profile", profile, ["quick", "full"])
        self.profile = profile
        self.chosen = {name: value for name, value in parameters.items() if value is not None}
        self.full = profile == "full"  # the papers' sizes and repeats
        self.custom = bool(self.chosen)  # the reader chose methods, data, seeds or a grid
        self.missing: list[str] = []
        self.seeds_used: set[int] = set()

    def load(self, *names: str, **options: Any) -> dict[str, Data]:
        """The data sets that can be had. It says which cannot; the full profile fails instead."""
        found, reasons = {}, []
        for name in names:
            try:
                found[name] = datasets.load(name, progress=False, **options)
            except datasets.Unavailable as error:
                if self.full:
                    raise
                if name not in self.missing:
                    self.missing.append(name)
                    reasons.append(f"- {error}")
        if reasons:
            display(Markdown("\n".join(["**Missing data.** This run leaves out:", "", *reasons])))
        return found

    def datasets(self, *names: str, preset: str | None = None) -> dict[str, Data]:
        """The reader's `datasets`, or else these."""
        if "datasets" not in self.chosen:
            return self.load(*names, preset=preset)
        return runner.load_sets(self.chosen["datasets"], preset=preset)

    def methods(self, rows: Mapping[str, Any] | Sequence[str]) -> dict[str, Any]:
        """The reader's `methods`, or else these rows, by title as `run_grid` takes them.

        Whatever names a row, by its title or its method, brings that row's options. The reader's
        own options go on top of them.
        """
        book = titled(rows)
        if "methods" not in self.chosen:
            return book
        wanted = self.chosen["methods"]
        found = {title: _row(spec, book) for title, spec in titled(wanted).items()}
        # Only a mapping gives titles of the reader's own; a row is otherwise called as in the book.
        known = [] if isinstance(wanted, Mapping) else [name for name, _ in found.values()]
        return {
            name if known.count(name) == 1 and name else title: row
            for title, (name, row) in found.items()
        }

    def seeds(self, quick: int = 1, full: int = 3) -> list[int]:
        """The reader's `seeds`, a count or a list, or else as many as the profile takes."""
        seeds = as_seeds(self.chosen.get("seeds", full if self.full else quick))
        self.seeds_used.update(seeds)
        return seeds

    def size(self, quick: Size, full: Size) -> Size:
        """`quick` where the book only checks its code; `full` wherever a run shows its results."""
        return full if self.full or self.custom else quick

    def grid(self, name: str, quick: Sequence[Any], full: Sequence[Any] | None = None) -> list[Any]:
        """The reader's values of the parameter `name`, or else the profile's."""
        return as_list(self.chosen.get(name, full if self.full and full else quick))


def _row(spec: Any, book: Mapping[str, Any]) -> tuple[str | None, Any]:
    """The title of the book's row that `spec` names, if any, and the row to run."""
    method, options = as_pair(spec)
    pairs = {title: as_pair(row) for title, row in book.items()}
    same = (title for title, (known, _) in pairs.items() if find(known) is find(method))
    if (title := method if method in pairs else next(same, None)) is None:
        return None, (method, options)
    return title, (pairs[title][0], {**pairs[title][1], **options})
