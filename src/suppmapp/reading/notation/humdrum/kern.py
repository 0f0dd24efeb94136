"""Humdrum `**kern` scores."""

import re
from functools import lru_cache
from pathlib import Path

from suppmapp.piece import Piece
from suppmapp.reading.notation.humdrum import jazz, spines
from suppmapp.reading.notation.humdrum.tokens import Sound, duration
from suppmapp.reading.notation.unfolding import Repeats
from suppmapp.reading.notation.written import PITCH_CLASSES
from suppmapp.reading.text import read_text

_PITCH = re.compile(r"([A-Ga-g])\1*")
_HEADING = re.compile(r"(?:^|\t) *\*\*(kern|jazz)\b", re.MULTILINE)


def read(path: Path, *, repeats: Repeats = "play", tune: str | None = None) -> Piece:
    """Read a score, or a lead sheet if the file has `**jazz` and no `**kern` spine."""
    text = read_text(path, errors="replace")
    if "**jazz" in text and "kern" not in _HEADING.findall(text):
        return jazz.read(path, repeats=repeats)
    return spines.parse(text, {"**kern": read_token}, repeats=repeats, path=path)


@lru_cache(maxsize=1 << 16)
def read_token(token: str) -> Sound:
    """Read a note, a rest or a chord. A chord takes as much time as its first note."""
    if token in ("r", "rr"):
        return Sound(None)  # A bar's rest.
    length = None
    notes = []
    for part in token.split():
        if "q" in part or "Q" in part:
            # Grace notes take no time, and a chord may bear the mark on its first note alone.
            if length is None:
                break
            continue
        own = duration(part) or length
        length = length or own
        # On a rest or an unpitched note, a letter only gives the place on the staff.
        if "r" in part or "R" in part:
            continue
        # Editions also have invisible spacers (`4yy`) and stray marks, which have no pitch.
        if pitch := _PITCH.search(part):
            if own is None:
                raise ValueError("has no duration")
            octave = 4 + len(pitch[0]) if pitch[1].islower() else 5 - len(pitch[0])
            natural = 12 * octave + PITCH_CLASSES[pitch[1].upper()]
            tied = "]" in part or "_" in part
            notes.append((own, natural + part.count("#") - part.count("-"), tied))
    return Sound(length or 0.0, tuple(notes))
