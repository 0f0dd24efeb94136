"""Humdrum `**jazz` lead sheets. Each chord sounds its pitch classes, all equally loud."""

import re
from functools import lru_cache
from pathlib import Path

from suppmapp.piece import Piece
from suppmapp.reading.notation.humdrum import spines
from suppmapp.reading.notation.humdrum.tokens import Sound, duration
from suppmapp.reading.notation.unfolding import Repeats
from suppmapp.reading.notation.written import PITCH_CLASSES
from suppmapp.reading.symbols import chord_intervals
from suppmapp.reading.text import read_text

_TOKEN = re.compile(r"([\d%.]*)(?:r|([A-G])(b|[-#]*)(.*?)(?:/([A-G])([-#b]*))?)")
_SUBSTITUTE = re.compile(r"\([A-G][^()]*\)")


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
        intervals, unknown = chord_intervals(quality)
        if unknown := unknown + stray.strip():
            doubts.append(f"is read without {unknown[:40]!r}")
        pitches = {(_pitch(root, accidentals) + step) % 12 for step in intervals}
    if bass:
        pitches.add(_pitch(bass, bass_accidentals))
    remark = f"{token[:40]!r} {' and '.join(doubts)}" if doubts else ""
    return Sound(length, tuple((length, pitch, False) for pitch in sorted(pitches)), remark)


def _pitch(letter: str, accidentals: str) -> int:
    return (PITCH_CLASSES[letter] + 2 * accidentals.count("#") - len(accidentals)) % 12
