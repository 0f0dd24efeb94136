"""Chord lists (`.lab`): lines of start, end and a chord in the syntax of Harte et al. (2005)."""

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
from suppmapp.timeline import Timeline

UNKNOWN_CHORD = "X"
NO_CHORD = ("N", "NC", "N.C.")
CHORD = re.compile(r"([A-G][#b]*):?(.*?)(?:/([A-G][#b]*))?")
# Lead-sheet spellings, as Chordino and people write them, that Harte's syntax spells otherwise.
QUALITIES = {
    "m7b5": "hdim7",
    "mmaj7": "minmaj7",
    "M7": "maj7",
    "6": "maj6",
    "+": "aug",
    "sus": "sus4",
    "7sus4": "sus4(b7)",
    "add9": "maj(9)",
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
        except mir_eval.chord.InvalidChordException as error:
            cause = (
                f"{label[:40]!r} is not a chord such as C, A:min7 or N; if this file holds "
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
    """Return the pitch classes of a chord, with C as 0."""
    if label in (*NO_CHORD, UNKNOWN_CHORD):
        return frozenset()
    bass = None
    label = label.replace(" ", "").replace("\u266d", "b").replace("\u266f", "#")
    if parts := CHORD.fullmatch(label):
        root, quality, bass = parts.groups()
        quality = QUALITIES.get(quality) or re.sub("^m(?!aj|in)", "min", quality)
        label = f"{root}:{quality}" if quality[:1] not in ("", "/") else root + quality
    root_class, tones, _ = mir_eval.chord.encode(label, reduce_extended_chords=True)
    classes = {(root_class + int(interval)) % 12 for interval in np.flatnonzero(tones)}
    if bass:
        classes.add(mir_eval.chord.pitch_class_to_semitone(bass))
    return frozenset(classes)
