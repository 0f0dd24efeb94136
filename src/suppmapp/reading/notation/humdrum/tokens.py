"""What the tokens of `**kern` and `**jazz` have in common: letters, rhythms and what they yield."""

import re
from collections.abc import Callable
from typing import NamedTuple

from suppmapp.reading.notation.grid import TOLERANCE

_DURATION = re.compile(r"(\d+)(?:%(\d+))?")

Notes = tuple[tuple[float | None, int, bool], ...]


class Sound(NamedTuple):
    """What one token stands for.

    Attributes:
        length: Quarter notes until the spine's next token; None for a whole bar.
        notes: Each note's length, MIDI pitch (a class, in a chord symbol) and tie from before.
        remark: What had to be assumed.
    """

    length: float | None
    notes: Notes = ()
    remark: str = ""


# Raises ValueError, whose message completes "the token ...", if the token means nothing.
TokenReader = Callable[[str], Sound]


def duration(token: str) -> float | None:
    """Return the quarter notes that a rhythm such as `4.`, `3%2` or `00` lasts, if there is one."""
    found = _DURATION.search(token)
    if not found:
        return None
    divisor, multiple = found[1], found[2] or "1"
    if max(len(divisor), len(multiple)) > 9 or int(multiple) == 0:
        raise ValueError("has an impossible duration")
    wholes = int(multiple) / int(divisor) if int(divisor) else 2.0 ** len(divisor)
    if wholes < TOLERANCE:
        raise ValueError("has an impossible duration")
    return 4 * wholes * (2 - 0.5 ** token.count("."))
