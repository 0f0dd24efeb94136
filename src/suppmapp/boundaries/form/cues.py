"""Evidence that a bar line is a boundary, and that a run of bars is a section.

A cue of bar lines is (bars + 1,). A cue of runs is (LONGEST, bars): entry [k, s] is about the
k + 1 bars from bar s on. Changing a cue calls for new weights: `python -m benchmarks.fit_form`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.bars import unit
from suppmapp.boundaries.form.similarity import LOOSE, STRICT, Bars, bar_distances, contexts

LONGEST = 24
LENGTHS = np.arange(1, LONGEST + 1)[:, None]
SPANS = (1, 2, 4, 8)


@dataclass(frozen=True)
class Cues:
    """What the model sees: `lines` is (bars + 1, cues) and `runs` is (LONGEST, bars, cues)."""

    lines: Floats
    runs: Floats


class Repeats:
    """Where passages come again, at one degree of strictness.

    Attributes:
        likeness: (bars, bars) from 0 to 1.
        ahead, behind: By span, (bars + 1, bars + 1) likeness after and before two bar lines.
        matches: (LONGEST, bars, bars) likeness of each run to each run that it does not overlap.
        counts: (LONGEST, bars) about how often a run comes again.
        shares: `matches`, sharpened and scaled to add up to 1 for a run that does come again.
    """

    def __init__(self, distances: Floats, tolerance: float) -> None:
        bars = len(distances)
        self.likeness = np.exp(-np.minimum(distances / tolerance, 8))
        apart = np.abs(np.arange(bars + 1) - np.arange(bars + 1)[:, None])
        self.ahead, self.behind = {}, {}
        for span in SPANS:
            ahead, behind = contexts(self.likeness, span)
            self.ahead[span], self.behind[span] = ahead * (apart > 1), behind * (apart > 1)
        self.matches = np.zeros((LONGEST, bars, bars), np.float32)
        sums = np.zeros_like(self.likeness)
        for last in range(min(LONGEST, bars)):
            fit = bars - last
            sums = sums[:fit, :fit] + self.likeness[last:, last:]
            self.matches[last, :fit, :fit] = sums * (apart[:fit, :fit] > last) / (last + 1)
        self.shares = np.square(np.square(self.matches))
        self.counts = self.shares.sum(axis=2)
        self.shares /= self.counts[..., None] + 0.02


def first_cues(bars: Bars) -> tuple[Cues, list[Repeats]]:
    """Return the cues that come from the music alone, and the repeats behind them."""
    distances = bar_distances(bars.patterns)
    repeats = [Repeats(distances, tolerance) for tolerance in (LOOSE, STRICT)]
    lines = [*_surface_cues(bars), *(cue for each in repeats for cue in _line_cues(each))]
    runs = [*_length_cues(bars), *(cue for each in repeats for cue in _run_cues(each))]
    return Cues(_stack(lines), _stack(runs)), repeats


def second_cues(cues: Cues, repeats: list[Repeats], chances: Floats) -> Cues:
    """Add what a first reading, (LONGEST, bars) chances of runs, made of the same music elsewhere.

    This is what lets the verses of a song be cut alike.
    """
    bars = chances.shape[1]
    boundary = np.append(chances.sum(axis=0), 1)
    before = np.cumsum(boundary)
    inside = before[np.minimum(np.arange(bars) + LENGTHS - 1, bars)] - before[:-1]
    facts = _stack([chances, boundary[:-1], boundary[run_ends(bars)], inside])
    lines = []
    for each in repeats:
        ahead, behind = np.square(each.ahead[4]), np.square(each.behind[4])
        for weights in (ahead * ahead, behind * behind, ahead * behind):
            lines.append(weights @ (boundary - 0.15) / (weights.sum(axis=1) + 0.05))
    sections = chances.sum()
    same_length = (chances.sum(axis=1, keepdims=True) - chances) / sections
    off_length = np.abs(np.log(LENGTHS * sections / bars))
    runs = [cues.runs, _stack([same_length, off_length]), *(r.shares @ facts for r in repeats)]
    return Cues(np.hstack([cues.lines, _stack(lines)]), np.dstack(runs))


def run_ends(bars: int) -> Ints:
    """Return (LONGEST, bars): the bar line at which each run ends, or the last one."""
    return np.minimum(np.arange(bars) + LENGTHS, bars)


def _surface_cues(bars: Bars) -> Iterator[Floats]:
    """Change, rests and odd bars around each bar line."""
    changes = bars.changes / (bars.changes.mean() + 0.01)
    motion = changes[:, 1:].mean(axis=1)
    levels = np.minimum(bars.levels, 2) - 1
    lengths = np.diff(bars.edges)
    for by_bar in (motion - motion.mean(), lengths != np.median(lengths)):
        yield from (_beside(by_bar, offset) for offset in (-1, 0))
    yield _beside(changes[:, 0], 0)
    yield _beside(levels[:, 2:].mean(axis=1), -1)
    yield _beside(levels[:, :2].mean(axis=1), 0)
    lines = np.arange(len(bars) + 1)
    # Small changes are a melody over a held chord. Phrases show in it that chords alone hide.
    yield np.full(len(lines), np.mean((bars.changes > 0.05) & (bars.changes < 0.8)))
    yield np.exp(-lines / 4)
    yield np.exp(-lines[::-1] / 4)
    # Foote's novelty: the harmony before the line against the harmony after it.
    sums = np.pad(np.cumsum(unit(bars.patterns.mean(axis=1)), axis=0), ((1, 0), (0, 0)))
    for span in SPANS:
        after = unit(sums[np.minimum(lines + span, len(bars))] - sums)
        before = unit(sums - sums[np.maximum(lines - span, 0)])
        novelty = np.pad(np.linalg.norm(after - before, axis=1)[1:-1], 1)
        yield novelty / (novelty.mean() + 0.02)


def _line_cues(repeats: Repeats) -> Iterator[Floats]:
    """Repeats that start or stop at each bar line."""
    for span in SPANS[1:]:
        ahead, behind = np.square(repeats.ahead[span]), np.square(repeats.behind[span])
        yield (ahead * (1 - repeats.behind[1])).max(axis=1)
        yield (behind * (1 - repeats.ahead[1])).max(axis=1)
        # The structure novelty of Serra et al. (2014): a change in which passages are echoed.
        novelty = np.linalg.norm(ahead - behind, axis=1)
        yield novelty / (novelty.mean() + 0.05)
    for span in (2, 4):
        # A loop of this many bars that starts here, turns here, or ends here.
        loops = np.diagonal(repeats.ahead[span], span)
        yield from (_beside(loops, -turns * span, len(ahead)) for turns in range(3))
    held = np.append(0, np.diagonal(repeats.likeness, 1))
    yield from (_beside(held, offset) for offset in range(-2, 3))
    yield _beside(repeats.likeness[0], 0)


def _length_cues(bars: Bars) -> Iterator[Floats]:
    starts, ends = np.arange(len(bars)), run_ends(len(bars))
    yield np.log(LENGTHS)
    yield np.log(bars.edges[ends] - bars.edges[starts])
    yield from (LENGTHS % phrase == 0 for phrase in (2, 4, 8))
    yield starts == 0
    yield ends == len(bars)


def _run_cues(repeats: Repeats) -> Iterator[Floats]:
    """How well, how often and how soon each run comes again, and whether a longer one does."""
    matches, bars = repeats.matches, len(repeats.likeness)
    starts, ends = np.arange(bars), run_ends(bars)
    earlier = (matches * np.tri(bars, dtype=np.float32)).max(axis=2)
    later = (matches * np.tri(bars, dtype=np.float32).T).max(axis=2)
    yield from (earlier, later, np.square(np.maximum(earlier, later)) * LENGTHS / 8)
    yield matches[LENGTHS - 1, starts, np.minimum(ends, bars - 1)]
    yield matches[LENGTHS - 1, starts, np.maximum(starts - LENGTHS, 0)]
    counts = np.log1p(repeats.counts)
    yield counts
    yield counts - counts[np.minimum(np.arange(LONGEST) + 2, LONGEST - 1)]
    # The best match that does not reach further back, and the best that does not go on.
    yield (matches * (1 - repeats.behind[2][:-1, :-1])).max(axis=2)
    stops = np.pad(1 - repeats.ahead[2], (0, LONGEST))
    yield np.array(
        [(m * stops[k : k + bars, k : k + bars]).max(1) for k, m in enumerate(matches, 1)]
    )
    # What follows begins as the run began; what came before ended as the run ends.
    yield repeats.ahead[4][starts, ends]
    yield repeats.behind[4][starts, ends]


def _beside(by_bar: Floats, offset: int, lines: int | None = None) -> Floats:
    """Return for each bar line the value `offset` bars after it, and 0 outside the piece."""
    result = np.zeros(lines or len(by_bar) + 1)
    bars = np.arange(len(result)) + offset
    inside = (bars >= 0) & (bars < len(by_bar))
    result[inside] = by_bar[bars[inside]]
    return result


def _stack(cues: list[Floats]) -> Floats:
    return np.stack(np.broadcast_arrays(*cues), axis=-1, dtype=np.float32)
