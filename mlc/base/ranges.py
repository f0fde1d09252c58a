"""Annotations that say which values an option takes. `@method` checks a call against them."""

import typing
from functools import partial
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from mlc.base.errors import check_choice, check_count, check_positive

Count: TypeAlias = Annotated[int, check_count]
Whole: TypeAlias = Annotated[int, partial(check_count, low=0)]
Positive: TypeAlias = Annotated[float, check_positive]
NonNegative: TypeAlias = Annotated[float, partial(check_positive, zero=True)]


def check_range(name: str, value: object, annotation: Any) -> None:
    """Refuse a value outside one of the ranges above or a `Literal`; `| None` admits None too.

    >>> check_range("rank", None, Count | None)
    >>> check_range("rank", 0, Count | None)
    Traceback (most recent call last):
    mlc.base.errors.InputError: rank=0 is impossible here; pass a whole number of at least 1.
    """
    match get_origin(annotation), get_args(annotation):
        case typing.Annotated, (_, check):
            check(name, value)
        case typing.Literal, choices:
            check_choice(name, value, choices)
        case typing.Union, (other_than_none, _) if value is not None:
            check_range(name, value, other_than_none)
