"""Messages that name options, so that each interface can spell them in its own way."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, TypeAlias

#: Options to pass together. The value `...` leaves the choice to the reader.
Keywords: TypeAlias = Mapping[str, Any]


def as_keywords(options: Keywords) -> str:
    """The options as they are written in Python.

    >>> as_keywords({"source": 2, "sep": ";", "sheet": ...})
    "source=2, sep=';', sheet="
    """
    return ", ".join(f"{k}={'' if v is ... else repr(v)}" for k, v in options.items())


class Message(str):
    """Text with options in it. It reads as Python; the command line spells them as flags.

    >>> Message("Is it a header? If not, pass ", {"header": False}, ".")
    'Is it a header? If not, pass header=False.'
    """

    parts: list[str | Keywords]

    def __new__(cls, *parts: str | Keywords) -> Self:
        flat = [piece for part in parts for piece in getattr(part, "parts", [part])]
        message = super().__new__(cls, spelled(flat, as_keywords))
        message.parts = flat
        return message


def spelled(parts: Iterable[str | Keywords], spell: Callable[[Keywords], str]) -> str:
    """The text of a message's parts, with its options written by `spell`."""
    return "".join(part if isinstance(part, str) else spell(part) for part in parts)


def message_of(said: object) -> Message:
    """The message of a note, an error or a warning."""
    if isinstance(said, BaseException) and len(said.args) == 1:
        said = said.args[0]
    return said if isinstance(said, Message) else Message(str(said))


def either(readings: Mapping[str, Keywords]) -> Message:
    """The sentence that gives the options for each reading of an ambiguous input.

    >>> either({"a graph": {"kind": "graph"}, "a view": {"kind": "features"}})
    "Pass kind='graph' for a graph; or kind='features' for a view."
    """
    parts: list[str | Keywords] = []
    for reading, options in readings.items():
        parts += ["; or " if parts else "Pass ", options, f" for {reading}"]
    return Message(*parts, ".")


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, quoted and kept short, for a message.

    >>> listed("abc", most=2)
    "'a', 'b' and 1 more"
    """
    every = list(names)
    texts = ", ".join(repr(str(name)[:40]) for name in every[:most])
    return f"{texts} and {len(every) - most} more" if len(every) > most else texts


def remark(text: str, found: Any) -> list[str]:
    """A note of a count or of names; no note if there are none.

    >>> remark("rows skipped", 2) + remark("columns not used", ["age"]) + remark("loops", 0)
    ['rows skipped: 2', "columns not used: 'age'"]
    """
    shown = listed(found) if isinstance(found, Iterable) else found
    return [f"{text}: {shown}"] if shown else []
