"""The error and the warnings that mlc raises, and the checks on arguments that raise them."""

import numbers
import sys
import traceback
import warnings
from collections.abc import Collection
from itertools import takewhile

from mlc.base.advice import Keywords, Message


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the cause and the way out."""

    def __init__(self, *parts: str | Keywords) -> None:
        super().__init__(Message(*parts))


class DataWarning(UserWarning):
    """The result stands, but something about the data limits what it means."""


class CollapseWarning(DataWarning):
    """A method put all or nearly all of the nodes in one cluster, though it was to find several."""


class ConvergenceWarning(UserWarning):
    """An iteration stopped at its bound before reaching its tolerance."""


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Issue one of mlc's warnings, at the caller's own line."""
    stack = traceback.walk_stack(sys._getframe())
    modules = (frame.f_globals.get("__name__", "") for frame, _ in stack)
    inside = sum(1 for _ in takewhile(lambda name: name.startswith("mlc."), modules))
    warnings.warn(category(message), stacklevel=inside + 1)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse an argument that is not one of `choices`."""
    if value not in list(choices):
        listed = ", ".join(map(repr, choices))
        raise InputError({name: value}, f" is not known; choose one of {listed}.")


def check_count(name: str, value: object, low: int = 1, high: float = float("inf")) -> int:
    """Return `value` as an int, refusing anything but a whole number from `low` to `high`."""
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not whole or not low <= int(value) <= high:  # type: ignore[call-overload]
        span = f"from {low} to {high}" if high < float("inf") else f"of at least {low}"
        raise InputError({name: value}, f" is impossible here; pass a whole number {span}.")
    return int(value)  # type: ignore[call-overload]


def check_positive(name: str, value: object, *, zero: bool = False) -> None:
    """Refuse anything but a finite number above zero or, with `zero`, at least zero."""
    number = float(value) if isinstance(value, numbers.Real) else float("nan")
    if not (0 < number < float("inf") or (zero and number == 0)):
        least = "of at least 0" if zero else "above 0"
        raise InputError({name: value}, f" is impossible; pass a finite number {least}.")
