"""What a chapter found in one run, and the full profile's results that are stored with the book."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlc.book.verdicts import Verdict
from mlc.runner.keys import PACKAGE

#: Inside an installed package; beside it in a clone.
NOTEBOOKS = (
    PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
)
STORED = NOTEBOOKS / "results"
RECORD = "record.json"


@dataclass
class Record:
    """A chapter's verdicts, errata and headlines, with the provenance of the run behind them."""

    provenance: dict[str, Any] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    errata: dict[str, dict[str, str]] = field(default_factory=dict)
    headlines: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Record":
        """The record in `folder`; an empty one for a chapter that has not stored any."""
        if not (folder / RECORD).exists():
            return cls()
        fields = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        verdicts = {key: Verdict(**entry) for key, entry in fields.pop("verdicts").items()}
        return cls(verdicts=verdicts, **fields)


def stored_records(root: Path = STORED) -> dict[str, Record]:
    """Every chapter's record, by the chapter's name."""
    return {path.parent.name: Record.load(path.parent) for path in sorted(root.rglob(RECORD))}
