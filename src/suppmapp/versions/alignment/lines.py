"""The melody and the bass of music that comes as notes: its highest and its lowest line."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit

PITCH_CLASSES = 12
# Lines are sampled this often in a cell.
SAMPLES = 4
# Notes that start within this many steps are one chord, as a pianist spreads it.
CHORD_STEPS = 0.07
# In a single line, two notes sound at once for less than this share of the time.
MAX_OVERLAP = 0.15
# The course of a melody's height and pace is followed over about this many cells either side.
PHRASE_CELLS = 3
# A note's height, its length, the steps to and from it, and its distance from the middle; the
# phrase's height and pace, and the slope of each; nearness to the start and to the end.
CONTOUR_WEIGHTS = 0.45, 0.45, 0.3, 0.3, 0.25, 0.25, 0.2, 0.2, 0.35, 1.0, 1.0


class Lines(NamedTuple):
    """(cells, 12) chroma of each line, and the melody's shape. A single line has no bass.

    `contour` is (cells, 11), and no key changes it. Its cells have a length of about 1.
    """

    melody: Floats
    bass: Floats | None
    contour: Floats


def count_onsets(notes: Floats) -> int:
    return 1 + int((np.diff(np.sort(notes[:, 0])) > CHORD_STEPS).sum())


def outer_lines(notes: Floats, steps: int, cells: int) -> Lines:
    """Return the lines of `Piece.notes`, on equal cells that cover all the steps."""
    count = cells * SAMPLES
    starts, ends = np.rint(notes[:, :2].T.astype(float) * count / steps).astype(np.int64)
    starts = starts.clip(0, count - 1)
    ends = ends.clip(starts + 1, count)
    pitches, rows = np.unique(np.rint(notes[:, 2]).astype(np.int64), return_inverse=True)
    changes = np.zeros((count + 1, len(pitches)), np.int16)
    np.add.at(changes, (starts, rows), 1)
    struck = changes[:-1] > 0
    np.add.at(changes, (ends, rows), -1)
    sounding = changes[:-1].cumsum(axis=0, dtype=np.int16) > 0

    # A line holds its note through rests, which versions write and play differently.
    voices = sounding.sum(axis=1)
    times = np.arange(count)
    latest = np.maximum.accumulate(np.where(voices > 0, times, starts.min()))
    inside = (times >= starts.min()) & (times < ends.max())
    top = (len(pitches) - 1 - sounding[:, ::-1].argmax(axis=1))[latest]
    bottom = sounding.argmax(axis=1)[latest]

    def on_cells(samples: Floats) -> Floats:
        return (samples * inside[:, None]).reshape(cells, SAMPLES, -1).mean(axis=1)

    classes = np.eye(PITCH_CLASSES, dtype=np.float32)[pitches % PITCH_CLASSES]
    single = (voices > 1).sum() < MAX_OVERLAP * (voices > 0).sum()
    contour = _contour(on_cells(_by_note(pitches[top], struck[times, top], inside)))
    return Lines(on_cells(classes[top]), None if single else on_cells(classes[bottom]), contour)


def blurred(rows: Floats, width: float) -> Floats:
    """Return the means of (rows, columns) under a bell of this width, with zeros outside."""
    reach = round(3 * width)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return _filtered(np.ascontiguousarray(rows, float), bell / bell.sum())


@jit()
def _filtered(rows: Floats, taps: Floats) -> Floats:
    """The rows lie end to end, so that the inner loop is long."""
    found, reach = np.zeros(rows.size), len(taps) // 2
    for tap, weight in enumerate(taps):
        shift = (tap - reach) * rows.shape[1]
        values, out = rows.ravel()[max(shift, 0) :], found[max(-shift, 0) :]
        for at in range(rows.size - abs(shift)):
            out[at] += weight * values[at]
    return found.reshape(rows.shape)


def _by_note(line: Ints, struck: Ints, inside: Ints) -> Floats:
    """Return for each sample its note's height and length, the steps to it and from it, and 1."""
    begins = struck | (np.diff(line, prepend=-1) != 0)
    pitches, lengths = line[begins], np.diff(np.flatnonzero(begins), append=len(line))
    moves = np.tanh(np.diff(pitches, prepend=pitches[0], append=pitches[-1]) / 2)
    facts = np.column_stack([pitches, np.log(lengths), moves[:-1], moves[1:]]).repeat(lengths, 0)
    facts = (facts - facts[inside].mean(axis=0)) / (facts[inside].std(axis=0) + 0.1)
    return np.column_stack([facts, np.ones(len(line))])


def _contour(facts: Floats) -> Floats:
    sounding = facts[:, 4:]
    arch, pace = blurred(facts[:, :2], PHRASE_CELLS).T
    shape = np.column_stack([np.abs(facts[:, 0]).clip(max=2.5), arch, pace])
    slopes = np.gradient(np.column_stack([arch, pace]), axis=0)
    trends = np.hstack([shape, slopes])
    trends -= (trends * sounding).sum(axis=0) / sounding.sum()
    trends /= np.sqrt(np.square(trends * sounding).sum(axis=0) / sounding.sum()) + 0.01
    # Variants keep their opening and their close in place.
    elapsed = sounding.cumsum()
    ends = np.exp(-np.column_stack([elapsed, elapsed[-1] - elapsed]) / (2 * PHRASE_CELLS))
    return np.hstack([facts[:, :4], trends * sounding, ends * sounding]) * CONTOUR_WEIGHTS
