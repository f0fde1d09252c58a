"""The one way to ask about an input that has several readings.

A reader raises a `Question` with the options for each reading that it can think of. `read` then
tries them, so the caller sees those that work, each with the answers to any later question.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from mlc.base.advice import Keywords, either
from mlc.base.errors import InputError

#: Options, under a few words on what they make of the input.
Readings: TypeAlias = Mapping[str, Keywords]

AXES = {"one node a row": {"axis": "rows"}, "one node a column": {"axis": "columns"}}
KINDS = {"a graph": {"kind": "graph"}, "features": {"kind": "features"}}


class Question(InputError):
    """What is unclear, and the readings."""

    def __init__(self, problem: str, readings: Readings) -> None:
        super().__init__(problem, " ", either(readings))
        self.problem, self.readings = problem, readings

    def tried(self, attempt: Callable[[Keywords], object]) -> InputError:
        """The error for the caller, with the readings under which `attempt` succeeds, if any."""
        with warnings.catch_warnings(action="ignore"):
            readings = dict(_working(self.readings, attempt, {})) or self.readings
        return InputError(self.problem, " ", either(readings))


def _working(
    readings: Readings, attempt: Callable[[Keywords], object], answered: Keywords
) -> Iterator[tuple[str, Keywords]]:
    for name, options in readings.items():
        try:
            if answered.keys().isdisjoint(options):  # else it would take back an earlier answer
                attempt(answers := {**answered, **options})
                yield name, answers
        except Question as later:
            helped = readings.keys().isdisjoint(later.readings)  # else the question came again
            rest = _working(later.readings if helped else {}, attempt, answers)
            yield from ((f"{name}, {more}", whole) for more, whole in rest)
        except InputError:
            continue
