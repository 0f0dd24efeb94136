"""What the network is told about the start of each cell, and about where its music comes again.

Changing a cue calls for new weights: `python -m benchmarks.form.fit`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit
from suppmapp.boundaries.form.keys import PROFILES
from suppmapp.boundaries.form.network import rectified
from suppmapp.boundaries.form.similarity import (
    RAISED,
    SPANS,
    Likeness,
    Passages,
    band,
    by_distance,
    window_means,
)

# A link grows with the sixth power of likeness, and is weak below this one.
WEAK_LINK = 0.42
# A repeat is e times less literal for this much less likeness.
LITERAL_SCALE = 0.1
# A major key and its relative minor have the same notes, and count as one.
_SCALES = PROFILES[:12] + np.roll(PROFILES[12:], 3, axis=0)
_TRIADS = np.vstack([np.isin(RAISED, (0, third, 7)) for third in (3, 4)]).astype(np.float32)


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
    positive = {
        bars: one._replace(means=rectified(one.means)) for bars, one in alike.passages.items()
    }
    sound = unit(cells.sound)
    around = positive[8].shifted(4 * bar) + positive[2].shifted(bar)
    around *= (0.15 * sound) @ sound.T.copy() + 0.5
    strong = positive[4]._replace(means=_sixth_power(positive[4].means))
    links, ones = np.empty((4, count, count), np.float32), np.ones(count, np.float32)
    for kind, one in enumerate((strong.ahead, strong.behind, _sixth_power(around))):
        np.multiply(one, 1 / (one @ ones + WEAK_LINK**6)[:, None], out=links[kind])
    links[3] = _pulse(alike.in_key, bar)
    own = [
        *_surface_cues(cells),
        *_novelty_cues(cells),
        *_repeat_cues(positive),
        *_loop_cues(positive, bar),
        *_exact_cues(positive, bar),
        np.vecdot(links[0] @ sound, sound),
        np.vecdot(links[0], alike.any_key) - np.vecdot(links[0], alike.in_key),
    ]
    return Cues(np.concatenate([one.reshape(count, -1) for one in own], 1, dtype=np.float32), links)


def _sixth_power(values: Floats) -> Floats:
    """`np.power` takes ten times as long."""
    cubes = np.square(values)
    cubes *= values
    return np.square(cubes, out=cubes)


def _pulse(cosines: Floats, bar: int) -> Floats:
    """Link nearby cells at the distances at which the whole piece tends to repeat."""
    count = len(cosines)
    reach = min(24 * bar, count)
    means = band(cosines, reach)[reach:-1].sum(axis=1) / (count + bar - np.arange(reach))
    weights = np.zeros(count, np.float32)
    weights[2 * bar : reach] = np.maximum(means[2 * bar :], 0) ** 3
    return by_distance(weights / (2 * weights.sum() + 1e-4))


def _relative(values: Floats, floor: float) -> Floats:
    """Return each column in units of its mean."""
    return values / (values.sum(axis=0) / len(values) + floor)


def _changes(slots: Floats, lag: int) -> Floats:
    steps = slots.copy()
    steps[:lag] = 0
    steps[lag:] -= slots[:-lag]
    return np.sqrt(np.vecdot(steps, steps))


def _surface_cues(cells: Cells) -> Iterator[Floats]:
    """The cell's own sound, its harmony in the key of its surroundings, and its place."""
    count, bar = len(cells), cells.bar
    yield cells.surface
    harmony, bass, melody = (
        one.reshape(-1, one.shape[2]) for one in (cells.harmony, cells.bass, cells.melody)
    )
    moves = _changes(harmony, 1)
    changes = moves, _changes(harmony, 2), _changes(bass, 1), _changes(melody, 1)
    yield from (_relative(one, 0.05) for one in changes)
    if cells.tonal:
        nearby = np.add(*window_means(cells.chords, 16 * bar)) + cells.chords.mean(axis=0)
        places = np.arange(count)[:, None], RAISED[-(nearby @ _SCALES.T).argmax(axis=1)]
        yield from (cells.chords[places], cells.bass[:, 0][places])
        # A voice shows as notes that are neither the bass's nor a triad's.
        for fit in (np.vecdot(harmony, bass), (_TRIADS @ harmony.T).max(axis=0)):
            yield fit - fit.mean()
    else:
        yield np.zeros((count, 2 * PITCH_CLASSES + 2 * cells.harmony.shape[1]))
    cell = np.arange(count)
    fading = np.exp(cell[:, None] / (-bar * np.array([1, 4, 16])))
    yield from (fading, fading[::-1], cell / count)
    if cells.barred:
        yield np.clip(np.log(cells.lengths / np.median(cells.lengths)), -1, 1)
    # Plain features may be bare chords, a melody over chords, or sound. Each changes in its way.
    shares = np.sort(moves).searchsorted([0.02, 0.3, 0.8]) / len(moves) * (not cells.recorded)
    facts = [cells.recorded, cells.notated, cells.bass.any(), *shares, np.log(count / bar)]
    yield np.full((count, len(facts)), facts)


def leaps(values: Floats, span: int | Ints) -> Floats:
    """Return the mean of `span` rows from each one on, less the mean of those before it.

    Spans of shape (spans, 1) give (spans, rows, columns).
    """
    sums = np.zeros((len(values) + 1, values.shape[1]), values.dtype)
    values.cumsum(axis=0, out=sums[1:])
    rows = np.arange(len(values))
    later, earlier = (
        (sums.take(rows + steps, 0) - sums[:-1]) / (steps + 1e-9).astype(np.float32)[..., None]
        for steps in (np.minimum(len(values) - rows, span), -np.minimum(rows, span))
    )
    later[..., 0, :] = 0
    return later - earlier


def _novelty_cues(cells: Cells) -> Iterator[Floats]:
    """Foote's (2000) novelty in harmony, bass and sound, and the rise or fall of the surface."""
    layers = cells.chords, cells.bass.mean(axis=1), cells.sound
    widths = [one.shape[1] for one in layers]
    values, owners = np.concatenate(layers, axis=1), np.eye(3, dtype=np.float32).repeat(widths, 0)
    found = leaps(values, np.array(SPANS)[:, None] * cells.bar)
    yield _relative(np.sqrt(np.square(found) @ owners).swapaxes(0, 1), 0.02)
    surface = slice(sum(widths[:2]), sum(widths[:2]) + cells.surface.shape[2])
    yield from (found[SPANS.index(bars), :, surface] for bars in (2, 8))


def _repeat_cues(passages: dict[int, Passages]) -> Iterator[Floats]:
    """Repeats that start, stop or run on at each cell. Likeness is symmetric."""
    size, margin = len(passages[1].means), passages[1].margin
    # Each row is parted at the diagonal, into earlier and later passages.
    halves = np.outer(np.arange(size), [size, size + 1]).reshape(-1)
    echoes = np.empty((3, size - margin, len(passages)), np.float32)
    for place, (bars, one) in enumerate(passages.items()):
        ahead, behind = slice(margin, None), slice(margin - one.span, -one.span)
        best = np.maximum.reduceat(one.means.reshape(-1), halves).reshape(size, 2)
        yield from (best[ahead], best[behind])
        if bars > 1:
            yield (one.ahead - passages[bars // 2].behind).max(axis=0)
            yield (one.behind - passages[bars // 2].ahead).max(axis=0)
        squares = one._replace(means=np.square(one.means))
        totals = np.vecdot(squares.means, squares.means)
        echoes[..., place] = totals[ahead], totals[behind], np.vecdot(squares.ahead, squares.behind)
    # The structure novelty of Serra et al. (2014): a change in which passages are echoed.
    later, earlier, kept = echoes
    yield _relative(np.sqrt(np.abs(later + earlier - 2 * kept)), 0.05)
    yield from (np.log1p(later), np.log1p(earlier), kept / (np.sqrt(later * earlier) + 0.01))
    yield from (passages[bars].ahead[0] for bars in (2, 8))


def _exact_cues(passages: dict[int, Passages], bar: int) -> Iterator[Floats]:
    """Literal repeats that start or stop at each bar, and how many do. Frames never match so."""
    if bar == 1:
        one_bar, *longer = (
            one._replace(means=np.exp((one.means - 1) / LITERAL_SCALE)) for one in passages.values()
        )
        literal = np.array([(one.ahead, one.behind) for one in longer])
        bounded = literal * (1 - np.array([one_bar.behind, one_bar.ahead]))
        for one in (np.log1p(literal.sum(2)), np.log1p(bounded.sum(2)), bounded.max(2)):
            yield one.transpose(2, 0, 1)


def _loop_cues(passages: dict[int, Passages], bar: int) -> Iterator[Floats]:
    """Loops of about two, four, eight and sixteen bars that start or turn at each cell."""
    for bars in (2, 4, 8, 16):
        first, end = 3 * bars * bar // 4, 3 * bars * bar // 2
        near = band(passages[min(bars, 8)].ahead, end)
        for lags in (near[end:], near[end::-1]):
            yield lags[first:end].max(axis=0)
            if bar == 1:
                yield lags[bars]
