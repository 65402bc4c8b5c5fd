"""Small pieces of messages, and of what users type."""

import re
from collections.abc import Iterable

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text on one line, and unable to command the terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", re.sub(r"\s+", " ", text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float, interval: Iterable[float] | None = None) -> str:
    bounds = " to ".join(f"{100 * bound:.1f}" for bound in interval or ())
    return f"{100 * share:.1f}" + (f" (95% interval {bounds})" if bounds else "")


def listed(values: str | Iterable[str] | None) -> list[str]:
    """Values may come in a list, between commas, or both."""
    joined = values if isinstance(values, str) else ",".join(values or ())
    return [part.strip() for part in joined.split(",") if part.strip()]
