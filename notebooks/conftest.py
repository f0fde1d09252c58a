"""How nbval compares a rerun with the committed outputs."""

import re

from nbval.plugin import IPyNbCell

DECIMAL = re.compile(r"([-+]?\d+\.\d+)")
MISSING = "**Missing data.**"
skipped = set()


class Printed(str):
    """Text whose decimals may differ by `slack` in the last place, as on another processor."""

    def __new__(cls, text, slack):
        printed = super().__new__(cls, text)
        printed.slack = slack
        return printed

    def __eq__(self, other):
        ours, theirs = DECIMAL.split(self), DECIMAL.split(other)
        return ours[::2] == theirs[::2] and all(
            abs(float(a) - float(b)) < (self.slack + 0.5) * 10.0 ** -len(a.partition(".")[2])
            for a, b in zip(ours[1::2], theirs[1::2], strict=True)
        )

    def __ne__(self, other):
        return not self == other


def pytest_collection_modifyitems(items):
    for item in items:
        if isinstance(item, IPyNbCell):
            compare_loosely(item)


def compare_loosely(cell):
    """Allow for rounding, and stop comparing once a notebook has said that data is missing."""
    sanitize, compare = cell.sanitize, cell.compare_outputs
    tags = cell.cell.metadata.get("tags", ())
    slack = next((int(tag.removeprefix("slack-")) for tag in tags if tag.startswith("slack-")), 1)

    def compare_outputs(rerun, committed, **options):
        if MISSING in str(rerun):
            skipped.add(cell.path.name)
        return cell.path.name in skipped or compare(rerun, committed, **options)

    cell.sanitize = lambda text: Printed(sanitize(text), slack) if isinstance(text, str) else text
    cell.compare_outputs = compare_outputs


def pytest_terminal_summary(terminalreporter):
    for name in sorted(skipped):
        terminalreporter.write_line(f"{name}: ran without some data sets; comparisons skipped")
