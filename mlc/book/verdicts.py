"""From the checks on a claim to its verdict, and the one sentence in which the book gives it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

VERDICTS = ["holds", "partly", "fails", "cannot be tested"]
#: The lead in a score that any paper's "clearly" or "by far" asks for.
CLEARLY = 0.02


@dataclass(frozen=True)
class Verdict:
    """A paper's claim, the outcome of each of our checks on it, and both sides' figures.

    Only `checks`, made in the paper's own setting, decide. `variant` has the same checks in our
    setting. `note` says what the verdict turns on: an open reading, or a rival that we mended.
    """

    paper: str
    number: str
    claim: str
    checks: Mapping[str, bool]
    ours: str
    theirs: str = ""
    variant: Mapping[str, bool] = field(default_factory=dict)
    note: str = ""

    @property
    def evidence(self) -> str:
        """Our figure and the paper's, our variant's outcome, and the note."""
        parts = {
            "Ours:": self.ours,
            "The paper:": self.theirs,
            "In our setting, which does not count:": self.variant and outcome_of(self.variant),
            "**Note:**": self.note,
        }
        return " ".join(f"{lead} {text.rstrip('.')}." for lead, text in parts.items() if text)

    def markdown(self) -> str:
        """The verdict as a chapter shows it, naming the checks that did not pass."""
        text = f"**Claim {self.number}: {outcome_of(self.checks)}.** *{self.claim}* {self.evidence}"
        if failed := [name for name, passed in self.checks.items() if not passed]:
            text += f" Not passed: {'; '.join(failed)}."
        return f'<a id="{claim_anchor(self.paper, self.number)}"></a>{text}'


def word_of(checks: Mapping[str, bool]) -> str:
    """One of `VERDICTS`: a claim holds if all checks pass, and partly if at least half do."""
    if not checks:
        return "cannot be tested"
    if all(checks.values()):
        return "holds"
    return "partly" if 2 * sum(checks.values()) >= len(checks) else "fails"


def outcome_of(checks: Mapping[str, bool]) -> str:
    """The word, with the count behind it.

    >>> outcome_of({"Mfeat": True, "Leaves": False})
    'partly (1 of 2 checks)'
    """
    count = f" ({sum(checks.values())} of {len(checks)} check{'s' * (len(checks) > 1)})"
    return word_of(checks) + count * bool(checks)


def claim_anchor(paper: str, number: int | str) -> str:
    """The target by which the scorecard links to a verdict's cell, and its key in a record."""
    return f"claim-{paper}-{number}"


def erratum_anchor(paper: str, place: str) -> str:
    """The target by which the scorecard links to an erratum.

    >>> erratum_anchor("orthonet", "table II"), erratum_anchor("subspace", "(21)")
    ('erratum-orthonet-table-ii', 'erratum-subspace-21')
    """
    return "-".join(["erratum", paper, *re.findall("[a-z0-9]+", place.lower())])
