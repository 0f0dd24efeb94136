"""MIDI files, written from notation or recorded from a performance."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import symusic

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import InputError
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.chroma import chroma_from_notes, note_table
from suppmapp.reading.steps import check_steps, choose_timeline, to_steps
from suppmapp.timeline import Timeline

# symusic's own type for a score declares none of its attributes.
Score = Any

DEFAULT_MICROSECONDS_PER_QUARTER = 500_000
SUBDIVISIONS = (1, 2, 3, 4, 6, 8, 12)


def read(path: Path, *, beats: Timeline | None, options: ReadingOptions) -> Piece:
    """Read every note but the drums.

    A step is a given beat; or else a quarter note, if the notes keep to the file's own grid; or
    else what the options say, because the tempo of a recorded performance is only nominal.
    """
    score = _load(path)
    notes = [track.notes.numpy() for track in score.tracks if not track.is_drum]
    ticks, lengths, pitches, velocities = (
        np.concatenate([np.empty(0, np.int64), *(track[field] for track in notes)])
        for field in ("time", "duration", "pitch", "velocity")
    )
    quarters = np.array([ticks, ticks + lengths]) / score.ticks_per_quarter

    if beats is None and is_notated(ticks, score.ticks_per_quarter):
        steps = math.ceil(quarters.max(initial=0))
        check_steps(steps, path)
        edges = np.arange(steps + 1.0)
        timeline = Timeline("notated", _to_seconds(edges, score), *_bars(edges[:-1], score))
        return _played(timeline, quarters[0], quarters[1], pitches)

    seconds = _to_seconds(quarters, score)
    duration = seconds.max(initial=0)
    timeline = choose_timeline(duration, path, beats=beats, frame_seconds=options.frame_seconds)
    if beats is None and options.steps == "beats":
        from suppmapp.reading.audio.beats import beats_from_notes

        timeline = beats_from_notes(seconds[0], velocities, fallback=timeline)
    onsets, ends = to_steps(seconds, timeline.edges)
    return _played(timeline, onsets, ends, pitches)


def _played(timeline: Timeline, onsets: Floats, ends: Floats, pitches: Ints) -> Piece:
    chroma = chroma_from_notes(onsets, ends, pitches, timeline.steps)
    return Piece.on(timeline, chroma, notes=note_table(onsets, ends, pitches))


def is_notated(ticks: Ints, ticks_per_quarter: int) -> bool:
    """Tell whether the notes that start at these ticks keep to the file's quarter notes."""
    onsets = np.unique(ticks)
    if len(onsets) < 2:
        return True
    # Notation programs write exact note values, even where an odd tuplet has shifted the grid.
    # A coarse clock would make any interval look exact.
    division = min(24, max(4, ticks_per_quarter // 24 * 4))
    if np.mean(np.diff(onsets) * division % ticks_per_quarter == 0) > 0.5:
        return True
    # Playing to a click is inexact, but gathers around some subdivision of the beat. Free playing
    # gathers only by chance, which falls with the root of the number of onsets.
    phases = np.exp(2j * np.pi * onsets / ticks_per_quarter)
    gathering = max(
        abs(np.mean(phases**parts))
        for parts in SUBDIVISIONS
        if parts == 1 or parts < ticks_per_quarter
    )
    return bool(gathering > min(0.95, 0.2 + 3 / math.sqrt(len(onsets))))


def _load(path: Path) -> Score:
    try:
        score: Score = symusic.Score.from_midi(path.read_bytes())
    except (RuntimeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"is not a readable MIDI file: {error}", path) from error
    if score.ticks_per_quarter <= 0:
        raise InputError("is not a readable MIDI file: a quarter note has no ticks", path)
    return score


def _changes(events: dict[str, Ints], values: Floats, default: float) -> tuple[Ints, Floats]:
    """Return the ticks at which a setting changes, from tick 0 on, and its values from there."""
    usable = np.isfinite(values) & (values > 0)
    ticks, values = np.append(0, events["time"][usable]), np.append(default, values[usable])
    last_at_tick = np.append(np.diff(ticks) > 0, True)
    return ticks[last_at_tick], values[last_at_tick]


def _to_seconds(quarters: Floats, score: Score) -> Floats:
    tempos = score.tempos.numpy()
    ticks, microseconds = _changes(tempos, tempos["mspq"], DEFAULT_MICROSECONDS_PER_QUARTER)
    starts, pace = ticks / score.ticks_per_quarter, microseconds / 1e6
    elapsed = np.append(0, np.cumsum(np.diff(starts) * pace[:-1]))
    current = np.searchsorted(starts, quarters, side="right") - 1
    return elapsed[current] + (quarters - starts[current]) * pace[current]


def _bars(quarters: Floats, score: Score) -> tuple[Ints, Floats]:
    """Return the bar and beat at each time. A time signature starts a bar; 4/4 is the default."""
    meters = score.time_signatures.numpy()
    ticks, lengths = _changes(
        meters, 4.0 * meters["numerator"] / np.maximum(meters["denominator"], 1), 4.0
    )
    starts = ticks / score.ticks_per_quarter
    first_bars = np.append(1, 1 + np.cumsum(np.ceil(np.diff(starts) / lengths[:-1])))
    current = np.searchsorted(starts, quarters, side="right") - 1
    bars, offsets = np.divmod(quarters - starts[current], lengths[current])
    return (first_bars[current] + bars).astype(np.int64), offsets + 1
