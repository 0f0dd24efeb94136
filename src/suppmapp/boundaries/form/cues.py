"""What the network is told about the start of each cell, and about where its music comes again.

Changing a cue calls for new weights: `python -m benchmarks.form.fit`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit
from suppmapp.boundaries.form.diagonals import LOOPS, SPANS, link, repeats
from suppmapp.boundaries.form.keys import PROFILES
from suppmapp.boundaries.form.similarity import RAISED, Likeness, by_distance, window_means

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
    sound, links = unit(cells.sound), np.empty((4, count, count), np.float32)
    link(alike.sums, (0.15 * sound) @ sound.T.copy(), bar, links)
    links[3] = _pulse(alike.in_key, bar)
    own = [
        *_surface_cues(cells),
        *_novelty_cues(cells),
        *_repeat_cues(alike, bar),
        *(_exact_cues(alike) if cells.barred else ()),
        np.vecdot(links[0] @ sound, sound),
        np.vecdot(links[0], alike.any_key) - np.vecdot(links[0], alike.in_key),
    ]
    return Cues(np.concatenate([one.reshape(count, -1) for one in own], 1, dtype=np.float32), links)


def _pulse(cosines: Floats, bar: int) -> Floats:
    """Link nearby cells at the distances at which the whole piece tends to repeat."""
    count = len(cosines)
    reach = min(24 * bar, count)
    diagonals = cosines.reshape(-1)[:-1].reshape(-1, count + 1)[:, :reach]
    inside = np.tri(count - 1, reach, 1, np.float32)[::-1]
    means = np.einsum("il,il->l", diagonals, inside) / (count + bar - np.arange(reach))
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


def leaps(values: Floats, span: int) -> Floats:
    """Return the mean of `span` rows from each one on, less the mean of those before it."""
    ending, starting = window_means(values, span)
    starting[0] = 0
    starting[1:] -= ending[:-1]
    return starting


def _novelty_cues(cells: Cells) -> Iterator[Floats]:
    """Foote's (2000) novelty in harmony, bass and sound, and the rise or fall of the surface."""
    layers = cells.chords, cells.bass.mean(axis=1), cells.sound
    widths = [one.shape[1] for one in layers]
    values, owners = np.concatenate(layers, axis=1), np.eye(3, dtype=np.float32).repeat(widths, 0)
    found = np.array([leaps(values, bars * cells.bar) for bars in SPANS])
    yield _relative(np.sqrt(np.square(found) @ owners).swapaxes(0, 1), 0.02)
    surface = slice(sum(widths[:2]), sum(widths[:2]) + cells.surface.shape[2])
    yield from (found[SPANS.index(bars), :, surface] for bars in (2, 8))


def _repeat_cues(alike: Likeness, bar: int) -> Iterator[Floats]:
    """Repeats that start, stop or run on at each cell, and loops that start or turn there."""
    count = len(alike.in_key)
    best, excess, echoes, loops = repeats(alike.sums, count, bar)
    for place in range(len(SPANS)):
        yield best[place].reshape(4, count).T
        if place:
            yield excess[place].T
    # The structure novelty of Serra et al. (2014): a change in which passages are echoed.
    later, earlier, kept = echoes.transpose(1, 2, 0)
    yield _relative(np.sqrt(np.abs(later + earlier - 2 * kept)), 0.05)
    yield from (np.log1p(later), np.log1p(earlier), kept / (np.sqrt(later * earlier) + 0.01))
    yield from (alike.passages(bars * bar, rows=1)[0].clip(0) for bars in (2, 8))
    for bars, (onward, back) in zip(LOOPS, loops, strict=True):
        if bar > 1:
            yield from (onward, back)
        else:
            exact, rest = alike.passages(min(bars, 8)).diagonal(bars).clip(0), np.zeros(bars)
            yield from (
                onward,
                np.append(exact, rest)[:count],
                back,
                np.append(rest, exact)[:count],
            )


def _exact_cues(alike: Likeness) -> Iterator[Floats]:
    """Literal repeats that start or stop at each bar, and how many do. Frames never match so."""
    means = np.array([(alike.passages(bars), alike.passages(bars, bars)) for bars in SPANS])
    literal = np.exp((means.clip(0) - 1) / LITERAL_SCALE)
    bounded = literal[1:] * (1 - literal[0, ::-1])
    for one in (np.log1p(literal[1:].sum(2)), np.log1p(bounded.sum(2)), bounded.max(2)):
        yield one.transpose(2, 0, 1)
