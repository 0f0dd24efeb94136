"""Humdrum `**jazz` lead sheets. Each chord sounds its pitch classes, all equally loud."""

import re
from functools import lru_cache
from pathlib import Path

from suppmapp.piece import Piece
from suppmapp.reading.notation.humdrum import spines
from suppmapp.reading.notation.humdrum.tokens import Sound, duration
from suppmapp.reading.notation.unfolding import Repeats
from suppmapp.reading.notation.written import PITCH_CLASSES
from suppmapp.reading.text import read_text

_TOKEN = re.compile(r"([\d%.]*)(?:r|([A-G])(b|[-#]*)(.*?)(?:/([A-G])([-#b]*))?)")
_SUBSTITUTE = re.compile(r"\([A-G][^()]*\)")
_WORD = re.compile(r"maj|min|dim|aug|alt|sus[24]?|(?:add|[b#])?(?:1[13]|[2-79])|[m^ho+]")
# Semitones above the root.
_DEGREES = {2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 2, 11: 5, 13: 9}


def read(path: Path, *, repeats: Repeats = "play", tune: str | None = None) -> Piece:
    """Read a lead sheet. Substitute chords, which stand in brackets, are not played."""
    readers = {"**jazz": read_token}
    return spines.parse(
        read_text(path, errors="replace"), readers, repeats=repeats, path=path, default="**jazz"
    )


@lru_cache(maxsize=1 << 14)
def read_token(token: str) -> Sound:
    """Read a rest, or a chord such as `2.B-:min7/F`."""
    symbol = _SUBSTITUTE.sub("\t", token.strip().replace(";", ""))
    symbol, _, stray = symbol.partition("\t")
    found = _TOKEN.fullmatch(symbol)
    if not found:
        if symbol in (".", "") and "(" not in token:
            return Sound(0.0)
        raise ValueError("is neither a chord nor a rest")
    rhythm, root, accidentals, quality, bass, bass_accidentals = found.groups("")
    length = duration(rhythm)
    doubts = [] if length else ["has no duration and is held for a bar"]
    pitches = set()
    if root:
        words = _WORD.findall(quality)
        if unknown := re.sub(r"[:()]", "", _WORD.sub("", quality)) + stray.strip():
            doubts.append(f"is read without {unknown[:40]!r}")
        pitches = {(_pitch(root, accidentals) + step) % 12 for step in _intervals(words)}
    if bass:
        pitches.add(_pitch(bass, bass_accidentals))
    remark = f"{token[:40]!r} {' and '.join(doubts)}" if doubts else ""
    return Sound(length, tuple((length, pitch, False) for pitch in sorted(pitches)), remark)


def _pitch(letter: str, accidentals: str) -> int:
    return (PITCH_CLASSES[letter] + 2 * accidentals.count("#") - len(accidentals)) % 12


def _intervals(words: list[str]) -> set[int]:
    """Return the semitones above the root for the words of a chord symbol."""
    tones = {1: 0, 3: 4, 5: 7}  # By degree, so that an alteration replaces the plain tone.
    altered = set()
    seventh = 10
    for word in words:
        if word in ("min", "m"):
            tones[3] = 3
        elif word in ("maj", "^"):
            seventh = 11
            if word == "^":
                tones[7] = seventh
        elif word in ("o", "dim"):
            tones[3], tones[5], seventh = 3, 6, 9
        elif word == "h":
            tones |= {3: 3, 5: 6, 7: 10}
        elif word in ("+", "aug"):
            tones[5] = 8
        elif word == "alt":
            tones |= {5: 8, 7: 10}
            altered |= {1, 3, 6}
        elif word.startswith("sus"):
            tones[3] = 2 if word == "sus2" else 5
        elif word.startswith("add"):
            altered.add(_DEGREES[int(word[3:])])
        elif word[0] in "b#":
            degree = int(word[1:])
            tones.pop(degree, None)
            altered.add(_DEGREES[degree] + (1 if word[0] == "#" else -1))
        elif words == ["5"]:
            del tones[3]
        else:
            degree = int(word)
            # An extension brings the seventh and ninth with it, except in a six-nine chord.
            if degree >= 7 and 6 not in tones:
                tones[7] = seventh
            if degree > 9:
                tones[9] = 2
            if degree != 7:
                tones[degree] = _DEGREES[degree]
    return {*tones.values(), *altered}
