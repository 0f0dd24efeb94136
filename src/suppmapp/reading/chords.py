"""Chord lists (`.lab`): start, end and a chord, in Harte's syntax or a lead sheet's."""

import math
import re
from functools import lru_cache
from pathlib import Path

import mir_eval.chord
import numpy as np

from suppmapp.errors import InputError
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.annotations import read_intervals
from suppmapp.reading.chroma import chroma_from_notes
from suppmapp.reading.steps import choose_timeline, to_steps
from suppmapp.reading.symbols import chord_intervals
from suppmapp.timeline import Timeline

UNKNOWN_CHORD = "X"
NO_CHORD = ("N", "NC", "N.C.", "N.C", "N/C")
CHORD = re.compile(r"([A-G][#b]*)(:?)(.*?)(?:/([A-G][#b]*))?")
SIGNS = str.maketrans("♭♯°º∆△Δø\u2212\u2013", "b#oo^^^h--", " ")
# Lead sheets' other spellings of the words that `chord_intervals` knows, applied in this order.
SPELLINGS = {
    r"^-|mi(?![nt])|(?i:min(or)?)": "min",
    r"(?i:maj(or)?|ma(?!dd))|M|j(?=\d)": "maj",
    r"(?<=[\d(,])-(?=\d)": "b",
    r"(?<=[\d(,])\+(?=\d)|^\+(?=5|11)": "#",
    r"(?<=6)/(?=9)|(?<=7)/(?=[#b]?(9|11|13))|/(?=maj|add|sus)|,": "",
    r"(?<![\d)^h])\((?=(2|4|9|11|13)\))|^(?=2$)": "(add",
    r"^4$": "sus4",
    r"sus9": "9sus",
    r"omit": "no",
    r"dom": "",
}


def read(path: Path, *, beats: Timeline | None, options: ReadingOptions) -> Piece:
    """Read a chord list. Each chord tone, the bass among them, sounds for as long as its chord."""
    intervals = read_intervals(path)
    if intervals and math.isnan(intervals[-1].end):
        last = intervals.pop()
        if last.label not in (*NO_CHORD, ""):
            raise InputError(
                "the last chord has no end; expected `start end chord`", path, last.line
            )
    notes: list[tuple[float, float, int]] = []
    for line, start, end, label in intervals:
        try:
            notes += [(start, end, pitch) for pitch in pitch_classes(label)]
        except ValueError as error:
            cause = (
                f"{label[:40]!r} is not a chord such as C, A:min7, G7b9 or N; if this file holds "
                "sections, name it NAME.segments.lab or list it under `segments` in pieces.csv"
            )
            raise InputError(cause, path, line) from error
    duration = max(intervals[-1].end, 0.0) if intervals else 0.0
    timeline = choose_timeline(duration, path, beats=beats, frame_seconds=options.frame_seconds)
    starts, ends, pitches = np.reshape(notes, (-1, 3)).T
    chroma = chroma_from_notes(
        to_steps(starts, timeline.edges),
        to_steps(ends, timeline.edges),
        pitches,
        timeline.steps,
    )
    unknown = sum(interval.label == UNKNOWN_CHORD for interval in intervals)
    remarks = (f"unknown chords (X) are taken as silence: {unknown}",) if unknown else ()
    return Piece.on(timeline, chroma, remarks=remarks)


@lru_cache(maxsize=4096)
def pitch_classes(label: str) -> frozenset[int]:
    """Return the pitch classes of a chord, with C as 0. Raise ValueError if it is none."""
    if label in (*NO_CHORD, UNKNOWN_CHORD):
        return frozenset()
    parts = CHORD.fullmatch(label.translate(SIGNS))
    if not parts:
        raise ValueError(label)
    root, colon, quality, bass = parts.groups()
    try:
        intervals = _harte(quality, is_marked=bool(colon))
    except mir_eval.chord.InvalidChordException:
        for spelling, word in SPELLINGS.items():
            quality = re.sub(spelling, word, quality)
        intervals, unknown = chord_intervals(quality)
        if unknown:
            raise ValueError(label) from None
    semitone = mir_eval.chord.pitch_class_to_semitone
    classes = {(semitone(root) + interval) % 12 for interval in intervals}
    return frozenset(classes | {semitone(bass)} if bass else classes)


def _harte(quality: str, *, is_marked: bool) -> set[int]:
    """Return the semitones above the root. Without the colon, brackets are a lead sheet's."""
    if not is_marked and ("(" in quality or quality.endswith("6/9")):
        raise mir_eval.chord.InvalidChordException
    quality = re.sub("^m(?!aj|in)", "min", quality)
    label = f"C:{quality}" if quality[:1] not in ("", "/") else f"C{quality}"
    tones = mir_eval.chord.encode(label, reduce_extended_chords=True)[1]
    return set(np.flatnonzero(tones).tolist())
