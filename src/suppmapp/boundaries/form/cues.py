"""What the network is told about the start of each cell, and about where its music comes again.

Changing a cue calls for new weights: `python -m benchmarks.form.fit`.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells
from suppmapp.boundaries.form.keys import PROFILES
from suppmapp.boundaries.form.similarity import (
    Likeness,
    Passages,
    along_diagonals,
    sounds,
    window_means,
)

SPANS = (1, 2, 4, 8)  # bars
# Links grow by a factor of e for this much likeness, are weak below the second value, and none
# below the third.
LINK_SCALE, WEAK_LINK, NO_LINK = 0.1, 0.45, 0.2


class Cues(NamedTuple):
    """The network's input.

    Attributes:
        own: (cells, cues)
        links: (kinds, cells, cells) how much each cell heeds each other; a row sums to under 1.
    """

    own: Floats
    links: Floats


def find_cues(cells: Cells, alike: Likeness) -> Cues:
    count, bar = len(cells), cells.bar
    apart = _by_distance((np.arange(count) >= 2 * bar).astype(np.float32))
    spans = along_diagonals(alike.any_key * apart, [bars * bar for bars in SPANS])
    passages = dict(zip(SPANS, spans, strict=True))
    ahead = {bars: one.ahead for bars, one in passages.items()}
    behind = {bars: one.behind for bars, one in passages.items()}
    sound = alike.sound * apart
    links = [
        _links(ahead[4]),
        _links(behind[4]),
        _links((ahead[8] + behind[8] + ahead[2] + behind[2]) / 4 + 0.2 * sound),
        _pulse(alike.in_key, bar),
    ]
    own = [
        *_surface_cues(cells),
        *_novelty_cues(cells),
        *_repeat_cues(passages),
        *_loop_cues(ahead, bar),
        *_exact_cues(ahead, behind, bar),
        *(np.vecdot(links[0], one) for one in (sound, alike.any_key - alike.in_key)),
    ]
    return Cues(np.column_stack(own).astype(np.float32), np.stack(links))


def _links(fits: Floats) -> Floats:
    weights = np.exp(fits * np.float32(1 / LINK_SCALE))
    weights *= fits > NO_LINK
    weights *= 1 / (weights.sum(axis=1, keepdims=True) + math.exp(WEAK_LINK / LINK_SCALE))
    return weights


def _by_distance(values: Floats) -> Floats:
    """Return a view whose entry [i, j] is `values[abs(i - j)]`."""
    return sliding_window_view(np.concatenate([values[:0:-1], values]), len(values))[::-1]


def _pulse(cosines: Floats, bar: int) -> Floats:
    """Link nearby cells at the distances at which the whole piece tends to repeat."""
    count = len(cosines)
    lags = np.arange(2 * bar, min(24 * bar, count))
    means = np.array([cosines.trace(lag) for lag in lags.tolist()]) / (count - lags + bar)
    by_lag = np.zeros(count, np.float32)
    by_lag[lags] = np.maximum(means, 0) ** 3
    return _by_distance(by_lag / (2 * by_lag.sum() + np.float32(1e-4)))


def _surface_cues(cells: Cells) -> Iterator[Floats]:
    """The cell's own sound, its harmony in the key of its surroundings, and its place."""
    count, bar = len(cells), cells.bar
    yield cells.surface.reshape(count, -1)
    for layer in (cells.harmony, cells.bass, cells.melody):
        slots = layer.reshape(-1, layer.shape[2])
        changes = np.linalg.norm(np.diff(slots, axis=0, prepend=slots[:1]), axis=1)
        yield (changes / (changes.mean() + 0.05)).reshape(count, -1)
    degrees = np.zeros((count, 2 * PITCH_CLASSES), np.float32)
    if cells.tonal:
        chords = cells.harmony.mean(axis=1)
        nearby = np.add(*window_means(chords, 16 * bar))
        # A major key and its relative minor have the same notes, and count as one.
        scales = PROFILES[:12] + np.roll(PROFILES[12:], 3, axis=0)
        tonics = ((nearby + chords.mean(axis=0)) @ scales.T).argmax(axis=1)
        order = (tonics[:, None] + np.arange(PITCH_CLASSES)) % PITCH_CLASSES
        layers = chords, cells.bass[:, 0]
        degrees = np.hstack([np.take_along_axis(one, order, axis=1) for one in layers])
    yield degrees
    places = np.arange(count)
    for distance in (places, count - places):
        yield np.exp(-distance[:, None] / (bar * np.array([1, 4, 16])))
    yield places / count
    yield np.clip(np.log(cells.lengths / np.median(cells.lengths)), -1, 1) * cells.barred
    # Plain features may be bare chords, a melody over chords, or sound. Each changes in its way.
    slots = cells.harmony.reshape(-1, cells.harmony.shape[2])
    moves = np.linalg.norm(np.diff(slots, axis=0), axis=1)
    shares = [np.mean(moves < size) * (not cells.recorded) for size in (0.02, 0.3, 0.8)]
    yield np.tile([cells.recorded, cells.notated, cells.bass.any(), *shares], (count, 1))


def novelty(values: Floats, span: int) -> Floats:
    """Return (cells,): how far the mean of `span` rows from each one on is from the mean before."""
    before, after = window_means(values, span)
    return np.append(0, np.linalg.norm(after[1:] - before[:-1], axis=1))


def _novelty_cues(cells: Cells) -> Iterator[Floats]:
    """Foote's (2000) novelty in harmony, bass and sound, and the rise or fall of the surface."""
    surface = cells.surface.mean(axis=1)
    layers = cells.harmony.mean(axis=1), cells.bass.mean(axis=1), sounds(cells)
    for bars in SPANS:
        span = bars * cells.bar
        for values in layers:
            change = novelty(values, span)
            yield change / (change.mean() + 0.02)
        if bars in (2, 8):
            before, after = window_means(surface, span)
            yield after - np.vstack([surface[:1], before[:-1]])


def _repeat_cues(passages: dict[int, Passages]) -> Iterator[Floats]:
    """Repeats that start, stop or run on at each cell."""
    size, margin = len(passages[1].means), passages[1].margin
    # Each row is parted at the diagonal, into earlier and later passages.
    halves = np.outer(np.arange(size), [size, size + 1]).reshape(-1)
    positive = {
        bars: replace(one, means=np.maximum(one.means, 0)) for bars, one in passages.items()
    }
    for bars, one in positive.items():
        ahead, behind = slice(margin, None), slice(margin - one.span, -one.span)
        best = np.maximum.reduceat(one.means.reshape(-1), halves).reshape(size, 2)
        yield best[ahead]
        if bars > 1:
            yield (one.ahead - positive[bars // 2].behind).max(axis=1)
        yield best[behind]
        if bars > 1:
            yield (one.behind - positive[bars // 2].ahead).max(axis=1)
        # The structure novelty of Serra et al. (2014): a change in which passages are echoed.
        squares = replace(one, means=np.square(one.means))
        echoes, kept = (
            np.vecdot(squares.means, squares.means),
            np.vecdot(squares.ahead, squares.behind),
        )
        change = np.sqrt(np.maximum(echoes[ahead] + echoes[behind] - 2 * kept, 0))
        yield change / (change.mean() + 0.05)
        yield from (np.log1p(echoes[side]) for side in (ahead, behind))
        yield kept / (np.sqrt(echoes[ahead] * echoes[behind]) + 0.01)
    yield from (passages[bars].ahead[:, 0] for bars in (2, 8))


def _exact_cues(ahead: dict[int, Floats], behind: dict[int, Floats], bar: int) -> Iterator[Floats]:
    """Literal repeats that start or stop at each bar, and how many do. Frames never match so."""
    if bar == 1:
        for one, other in ((ahead, behind), (behind, ahead)):
            for bars in SPANS[1:]:
                literal = np.exp((one[bars] - 1) / LINK_SCALE)
                bounded = literal * (1 - np.exp((other[1] - 1) / LINK_SCALE))
                yield from (np.log1p(literal.sum(1)), np.log1p(bounded.sum(1)), bounded.max(1))


def _loop_cues(ahead: dict[int, Floats], bar: int) -> Iterator[Floats]:
    """Loops of about two, four, eight and sixteen bars that start or turn at each cell."""
    count, reach = len(ahead[1]), 24 * bar
    others = np.arange(count) + np.arange(-reach, reach + 1)[:, None]
    inside = (others >= 0) & (others < count)
    places = np.arange(count), others.clip(0, count - 1)
    by_lag = {bars: ahead[bars][places] * inside for bars in (2, 4, 8)}
    loops = [(bars, slice(3 * bars * bar // 4, 3 * bars * bar // 2)) for bars in (2, 4, 8, 16)]
    for bars, lags in loops + [(bars, slice(bars, bars + 1)) for bars in (2, 4, 8, 16) if bar == 1]:
        for direction in (1, -1):
            yield by_lag[min(bars, 8)][reach::direction][lags].max(axis=0)
