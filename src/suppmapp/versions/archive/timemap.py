"""Which moment of one piece is which moment of another."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.piece import Piece
from suppmapp.reading.chroma import chroma_from_notes
from suppmapp.timeline import Timeline, minutes
from suppmapp.versions.alignment.features import resample
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.archive.warping import COARSEST, unit, warp

# Cells in a step. Notes are finer than steps; other features are not.
FINE_NOTES, FINE = 4, 1
ATTACK = 1.0, 0.7, 0.4, 0.2  # how a note's onset fades over the following cells
# In steps. Two passages that go on after a gap of this length in both pieces are one.
BRIDGED = 48
# A passage answers for moments this near its ends, which are not exact.
REACH = 8
# The map is a polyline within this many steps of the path.
TOLERANCE = 0.2
# Another key must be this much more alike than the main one.
MODULATION = 0.1


@dataclass(frozen=True)
class TimeMap:
    """The moments that correspond in two pieces, as a rising polyline for each passage.

    A moment that the other piece plays twice goes to the first passage that holds it, and one that
    the other piece lacks goes to NaN.

    Attributes:
        passage: (points,) the passage of each point, counted from 0.
        steps: (points, 2) fractional steps in the first piece and in the second.
        seconds: (points, 2) the same in seconds, or NaN for a piece without real time.
    """

    passage: Ints
    steps: Floats
    seconds: Floats

    def __call__(self, moments: ArrayLike, *, in_steps: bool = False) -> Floats:
        """Turn seconds of the first piece into seconds of the second, or steps into steps."""
        points = self.steps if in_steps else self.seconds
        require(np.isfinite(points).all(), "a piece has no seconds; pass in_steps=True")
        asked = np.asarray(moments, float)
        answers, nearest = np.full(asked.shape, np.nan), np.full(asked.shape, np.inf)
        for number in np.unique(self.passage):
            own = self.passage == number
            here, there = points[own].T
            beyond = asked - asked.clip(here[0], here[-1])
            away = np.abs(beyond) * np.ptp(self.steps[own, 0]) / np.ptp(here)
            found = np.interp(asked, here, there) + beyond * np.ptp(there) / np.ptp(here)
            better = (away < nearest) & (away <= REACH)
            answers, nearest = np.where(better, found, answers), np.where(better, away, nearest)
        return answers.clip(min=0)

    def reversed(self) -> "TimeMap":
        """Return the map from the second piece to the first."""
        return TimeMap(self.passage, self.steps[:, ::-1], self.seconds[:, ::-1])

    def to_sonic_visualiser(self) -> str:
        """Return a CSV annotation layer for the first piece: time, the other's time, and a label.

        The value is in steps if the other piece has no seconds.
        """
        here, there = self.seconds.T
        require(np.isfinite(here).all(), "the first piece has no seconds to put a layer on")
        is_timed = bool(np.isfinite(there).all())
        times = np.arange(np.ceil(here.max(initial=0)) + 1)
        points = np.column_stack([here, there if is_timed else self.steps[:, 1]])
        values = TimeMap(self.passage, self.steps, points)(times)
        return "".join(
            f"{time:.3f},{value:.3f},{minutes(value) if is_timed else f'step {value:.0f}'}\n"
            for time, value in zip(times.tolist(), values.tolist(), strict=True)
            if np.isfinite(value)
        )


def on_timelines(passage: Ints, steps: Floats, a: Timeline, b: Timeline) -> TimeMap:
    seconds = [
        np.full(len(at), np.nan)
        if one.seconds is None
        else np.interp(at, np.arange(len(one.seconds)), one.seconds)
        for one, at in zip((a, b), steps.T, strict=True)
    ]
    return TimeMap(passage, steps, np.column_stack(seconds))


def map_passages(a: Piece, b: Piece, passages: Ints, transposition: int) -> TimeMap:
    """Follow two pieces through (k, 4) passages, of which only the ends are known, and roughly."""
    has_notes = a.notes is not None and b.notes is not None
    fine = FINE_NOTES if has_notes else FINE
    ours, theirs = (_cells(one, has_notes) for one in (a, b))
    lines = []
    for start, end, other_start, other_end in _continued(passages, a.steps, b.steps):
        rows, columns = (
            ours[start * fine : end * fine],
            theirs[other_start * fine : other_end * fine],
        )
        line = _line(rows, _in_key(rows, columns, transposition), fine)
        lines.append(line + np.array([start, other_start]))
    numbers = np.repeat(np.arange(len(lines), dtype=np.int32), [len(line) for line in lines])
    return on_timelines(numbers, np.vstack([np.zeros((0, 2)), *lines]).astype(np.float32), a, b)


def _cells(piece: Piece, has_notes: bool) -> Floats:
    """Return (cells, kinds, dimensions): what sounds and, for notes, what is struck."""
    if not has_notes:
        cells = piece.chroma.T
        is_chroma = cells.shape[1] == PITCH_CLASSES
        return _centred(cells)[:, None] if is_chroma else (cells - cells.mean(axis=0))[:, None]
    assert piece.notes is not None
    count, (onsets, ends) = piece.steps * FINE_NOTES, piece.notes[:, :2].T * FINE_NOTES
    pitches = piece.notes[:, 2]
    struck = chroma_from_notes(onsets, onsets + 1, pitches, count)
    fading = np.array([np.convolve(one, ATTACK)[:count] for one in struck])
    sounding = chroma_from_notes(onsets, ends, pitches, count)
    return np.stack([_centred(sounding.T), _centred(fading.T)], axis=1)


def _centred(cells: Floats) -> Floats:
    roots = np.sign(cells) * np.sqrt(np.abs(cells))
    return unit(roots - roots.mean(axis=1, keepdims=True))


def _continued(passages: Ints, steps: int, other_steps: int) -> list[list[int]]:
    """Join the passages that only a pause parts, and take them to the pieces' ends.

    The longest come first, as they are the surest.
    """
    joined: list[list[int]] = []
    for passage in sorted(passages.tolist()):
        start, end, other_start, other_end = passage
        for earlier in joined:
            gaps = start - earlier[1], other_start - earlier[3]
            is_pause = min(gaps) >= -REACH and max(gaps) <= BRIDGED and np.ptp(gaps) <= 2 * REACH
            if is_pause and end > earlier[1] and other_end > earlier[3]:
                earlier[1], earlier[3] = end, other_end
                break
        else:
            joined.append(passage)
    for one in joined:
        if max(one[0], one[2]) <= BRIDGED / 2:
            one[0] = one[2] = 0
        if max(steps - one[1], other_steps - one[3]) <= BRIDGED / 2:
            one[1], one[3] = steps, other_steps
    return sorted(joined, key=lambda one: one[0] - one[1])


def _in_key(rows: Floats, columns: Floats, transposition: int) -> Floats:
    """Lower the columns to the rows' key, which a modulation may have moved from the main one."""
    if rows.shape[2] != PITCH_CLASSES:
        return columns
    ours, theirs = (resample(one[:, 0], min(len(one), COARSEST // 2)) for one in (rows, columns))
    shifts = (transposition + np.arange(PITCH_CLASSES)).tolist()
    cosines = [warp(ours, np.roll(theirs, -shift, axis=1))[1] for shift in shifts]
    cosines[0] += MODULATION
    return np.roll(columns, -shifts[np.argmax(cosines)], axis=2)


def _line(rows: Floats, columns: Floats, fine: int) -> Floats:
    """Return (points, 2) steps from the start of a passage, strictly rising in both pieces."""
    count = max(round(sqrt(len(rows) * len(columns))), 1)
    path = warp(*(resample(one.reshape(len(one), -1), count) for one in (rows, columns)))[0]
    # Where one piece holds still, only the moments of arriving and leaving are known.
    corners = path[1:][(np.diff(path, axis=0) == 1).all(axis=1)]
    points = np.vstack([[0, 0], corners, [count, count]]) * [len(rows), len(columns)] / count / fine
    return points[_corners(points)]


def _corners(points: Floats) -> Ints:
    """Simplify a polyline, by splitting each stretch at its worst point until all are near."""
    kept = np.array([0, len(points) - 1])
    while True:
        errors = np.abs(np.interp(points[:, 0], *points[kept].T) - points[:, 1])
        worst = np.maximum.reduceat(errors, kept[:-1]).repeat(np.diff(kept))
        splits = np.flatnonzero((errors[:-1] == worst) & (worst > TOLERANCE))
        if not len(splits):
            return kept
        kept = np.union1d(kept, splits)
