"""MIDI files, written from notation or recorded from a performance."""

import math
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.chroma import chroma_from_notes, chroma_on_grid, note_table
from suppmapp.reading.midi.bars import steps_in_bars
from suppmapp.reading.midi.events import Events, read_events
from suppmapp.reading.steps import check_steps, choose_timeline, to_steps
from suppmapp.timeline import Timeline

DEFAULT_MICROSECONDS_PER_QUARTER = 500_000
SUBDIVISIONS = (1, 2, 3, 4, 6, 8, 12)


def read(path: Path, *, beats: Timeline | None, options: ReadingOptions) -> Piece:
    """Read every note but the drums.

    A step is a given beat; or else a quarter note, if the notes keep to the file's own grid; or
    else what the options say, because the tempo of a recorded performance is only nominal.
    """
    events = read_events(path)
    notes = np.array(events.notes, np.int64).reshape(-1, 4).T
    resolution, pitches = events.ticks_per_quarter, notes[2]
    quarters = notes[:2] / resolution

    if beats is None and events.metrical and is_notated(notes[0], int(resolution)):
        end = quarters.max(initial=0)
        check_steps(math.ceil(end), path)
        meters = [(tick / resolution, length) for tick, length in events.meters]
        edges, bars, places = steps_in_bars(meters, end)
        timeline = Timeline("notated", _to_seconds(edges.clip(0), events), bars, places)
        onsets, ends = to_steps(quarters, edges)
        chroma = chroma_on_grid(onsets, ends, pitches, np.diff(edges))
    else:
        seconds = _to_seconds(quarters, events)
        duration = seconds.max(initial=0)
        timeline = choose_timeline(duration, path, beats=beats, frame_seconds=options.frame_seconds)
        if beats is None and options.steps == "beats":
            from suppmapp.reading.audio.beats import beats_from_notes

            timeline = beats_from_notes(seconds[0], notes[3], fallback=timeline)
        onsets, ends = to_steps(seconds, timeline.edges)
        chroma = chroma_from_notes(onsets, ends, pitches, timeline.steps)
    table = note_table(onsets, ends, pitches)
    return Piece.on(timeline, chroma, remarks=tuple(events.remarks), notes=table)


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


def _to_seconds(quarters: Floats, events: Events) -> Floats:
    tempos = {0: DEFAULT_MICROSECONDS_PER_QUARTER} | dict(events.tempos)
    ticks, microseconds = np.array(sorted(tempos.items())).T
    starts, pace = ticks / events.ticks_per_quarter, microseconds / 1e6
    elapsed = np.append(0, np.cumsum(np.diff(starts) * pace[:-1]))
    current = np.searchsorted(starts, quarters, side="right") - 1
    return elapsed[current] + (quarters - starts[current]) * pace[current]
