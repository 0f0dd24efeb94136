"""Whether two pieces are versions of each other, and which of their passages correspond.

A coarse search finds the key and tempo of one piece against the other. Each is then covered with
passages of the other, and the distance says how much of its own material they leave unexplained.
"""

from dataclasses import dataclass
from math import ceil, log, sqrt

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.representations.harmony import NEGLIGIBLE, PITCH_CLASSES, centred, unit_steps
from suppmapp.versions.alignment.paths import Costs, best_path, mean_gain, pool

# The coarse search: keys tried, the largest ratio of tempi, the relative error of the ratio found,
# and the cells along each piece.
KEYS = 3
MAX_TEMPO_RATIO = 6
TEMPO_TOLERANCE = 0.06
COARSE_CELLS = 64
MIN_COARSE_CELLS = 8
COARSE_COSTS = Costs(cell=0.3, bend=0.25, start=2.0)

# The alignment has FINE_CELLS along each piece, or up to MAX_CELLS to stay within STEPS_PER_CELL.
FINE_CELLS = 384
MAX_CELLS = 2048
STEPS_PER_CELL = 6
FINE_COSTS = Costs(cell=0.45, bend=0.2, start=3.0)
# A cell that lies nearer to the piece's mean than this is mostly noise, and is not scaled up.
FAINT = 0.1

# A piece is aligned with its own past to find what is new in it.
NOVELTY_CELLS = 1024
NOVELTY_LAG = 4
NOVELTY_COSTS = Costs(cell=0.4, bend=0.4, start=1.5)

# Material is counted in new changes of harmony, and is spread over this many cells, because
# versions agree least at the very moment of a change.
SPREAD = 9
# Unrelated pieces share short passages, so one with this much material counts half. The doubt
# fades as the passages together come to explain the whole piece.
COMMONPLACE = 12
# The less material a piece has against this amount, the more exactly it must be matched.
CAUTION = 50
# A piece with no more material than this is a mere loop. Twice as much counts in full.
MIN_MATERIAL = 5
# Chord charts lack the melody, and many tunes share their chords. So two charts must agree almost
# exactly: their score is bent through these points, which keeps their order and chance scores.
CHART_SCORES = ((0, 0.15, 0.75, 1), (0, 0.15, 0.22, 1))
# In a chart, at least this share of the steps exactly repeats the chord of the step before.
CHART_HELD = 0.4
# A passage is listed if it gains as much as this many cells that match exactly, and cell for cell
# this share of what the main passage gains.
MIN_PASSAGE = 8
MIN_QUALITY = 0.6


@dataclass(frozen=True)
class Alignment:
    """How piece b corresponds to piece a.

    Attributes:
        distance: From 0, for the same music, to 1, for nothing in common that is not a mere loop.
            The same in either order.
        transposition: Semitones by which b lies above a, from -5 to 6.
        passages: (k, 4) start and end in a, then start and end in b, in steps, sorted. Ends are
            exclusive. A passage that one piece repeats is listed each time.
    """

    distance: float
    transposition: int
    passages: Ints


@dataclass(frozen=True)
class _Cover:
    """One piece covered with passages of another. `spans` is (k, 4) with that piece first."""

    explained: float
    spans: Ints


def prepare(chroma: Floats) -> Floats:
    """Turn (dimensions, steps) features into what `align` takes, once for each piece.

    The result is float32 (dimensions + 1, steps): the scaled steps, then how new each one is.
    """
    steps = unit_steps(chroma)
    return np.vstack([steps, _novelty(steps)]).astype(np.float32)


def align(a: Floats, b: Floats) -> Alignment:
    """Align two prepared pieces.

    Silent, static and very short pieces, and features of unequal dimensions, are at distance 1.
    """
    if len(a) != len(b) or not (a[-1].any() and b[-1].any()):
        return Alignment(1.0, 0, np.zeros((0, 4), dtype=np.int64))
    # A fixed order makes the result symmetric to the last bit.
    swapped = (a.shape[1], a.tobytes()) < (b.shape[1], b.tobytes())
    long, short = (b, a) if swapped else (a, b)

    long_sums, short_sums = _running_sums(long[:-1]), _running_sums(short[:-1])
    shift, ratio = _key_and_tempo(long_sums, short_sums, _likely_keys(long[:-1], short[:-1]))
    side = sqrt(long.shape[1] * short.shape[1])
    cells = min(max(side / STEPS_PER_CELL, FINE_CELLS), MAX_CELLS)
    long_cells, short_cells = _common_cells(long_sums, short_sums, ratio, cells)
    long_cells = np.roll(long_cells, shift, axis=0)
    forth = _cover(long_cells, short_cells, long[-1], short.shape[1])
    back = _cover(short_cells, long_cells, short[-1], long.shape[1])

    score = (forth.explained + back.explained) / 2
    if _is_chart(long[:-1]) and _is_chart(short[:-1]):
        score = float(np.interp(score, *CHART_SCORES))
    passages = _joined(forth.spans, back.spans)
    if swapped:
        shift, passages = -shift, passages[:, [2, 3, 0, 1]]
    return Alignment(
        distance=1 - score,
        transposition=(shift + 5) % PITCH_CLASSES - 5,
        passages=passages[np.lexsort(passages.T[::-1])],
    )


def alignment_distance(a: Floats, b: Floats) -> float:
    """Return the distance of two prepared pieces alone."""
    return align(a, b).distance


def _running_sums(steps: Floats) -> Floats:
    sums = np.zeros((len(steps), steps.shape[1] + 1))
    np.cumsum(centred(steps), axis=1, out=sums[:, 1:])
    return sums


def _novelty(steps: Floats) -> Floats:
    """Return (steps,) from 0, for a step that repeats an earlier passage or is static, to 1."""
    length = steps.shape[1]
    if not steps.any():
        return np.zeros(length)
    # With a whole number of steps to a cell, a loop is still a loop after pooling.
    width = ceil(length / NOVELTY_CELLS)
    cells = pool(_running_sums(steps), float(width), ceil(length / width), NEGLIGIBLE)
    # A held chord is taken once. Otherwise its mere return would pass for a repeated passage.
    moves = np.floor(_changes(cells).cumsum() + 0.5).astype(np.int64)
    _, firsts, places = np.unique(moves, return_index=True, return_inverse=True)
    cells = np.ascontiguousarray(cells[:, firsts])
    path = best_path(cells, cells, NOVELTY_COSTS, NOVELTY_LAG)[0]
    repeated = np.where(path >= 0, (cells * cells[:, path]).sum(axis=0), 0)
    novelty = np.clip((1 - repeated) / (1 - NOVELTY_COSTS.cell), 0, 1)
    return np.repeat((novelty * (cells**2).sum(axis=0).round())[places], width)[:length]


def _changes(cells: Floats) -> Floats:
    """Return how much each cell differs from the last; a triad with one new note counts 1."""
    return np.minimum(2 * (np.diff(cells, axis=1, prepend=0) ** 2).sum(axis=0), 1)


def _likely_keys(a: Floats, b: Floats) -> list[int]:
    """Return the shifts that bring a's mean chroma nearest to b's."""
    if len(a) != PITCH_CLASSES:
        return [0]
    classes = np.arange(PITCH_CLASSES)
    lowered = b.mean(axis=1)[(classes[:, None] + classes) % PITCH_CLASSES]
    return np.argsort(-(lowered * a.mean(axis=1)).sum(axis=1), kind="stable")[:KEYS].tolist()


def _key_and_tempo(a_sums: Floats, b_sums: Floats, shifts: list[int]) -> tuple[int, float]:
    """Return the shift, and the steps of b per step of a, at which the pieces agree best."""
    # A path bends enough to bridge the gaps between these ratios, and its slope then corrects them.
    equal_duration = (b_sums.shape[1] - 1) / (a_sums.shape[1] - 1)
    ratios = equal_duration * 2 ** np.arange(-3, 15, 0.5)
    ratios = ratios[(ratios >= 1 / MAX_TEMPO_RATIO) & (ratios <= MAX_TEMPO_RATIO)]
    best_gain, best = 0.0, None
    for ratio in [1.0, *ratios.tolist()]:
        a, b = _common_cells(a_sums, b_sums, ratio, COARSE_CELLS)
        if min(a.shape[1], b.shape[1]) < MIN_COARSE_CELLS:
            continue
        for shift in shifts:
            gain = mean_gain(a, b, shift, COARSE_COSTS)
            if gain > best_gain:
                best_gain, best = gain, (shift, a, b)
    if best is None:
        return shifts[0], 1.0

    shift, a, b = best
    ratio = equal_duration * a.shape[1] / b.shape[1] / _slope(b, np.roll(a, shift, axis=0))
    # Equal tempo and equal duration are common, and worth getting exactly right.
    usual = min(1.0, equal_duration, key=lambda exact: abs(log(exact / ratio)))
    return shift, usual if abs(log(usual / ratio)) < TEMPO_TOLERANCE else ratio


def _slope(rows: Floats, columns: Floats) -> float:
    """Return the columns per row along the best coarse path."""
    path, passages, _ = best_path(rows, columns, COARSE_COSTS, 0)
    moves = np.diff(path)[(np.diff(passages) == 0) & (passages[1:] > 0)]
    return (int(moves.sum()) + 1) / (len(moves) + 1)


def _common_cells(
    a_sums: Floats, b_sums: Floats, ratio: float, cells: float
) -> tuple[Floats, Floats]:
    """Pool two pieces to one tempo, with about `cells` squared pairs of cells at most."""
    a_steps, b_steps = a_sums.shape[1] - 1, b_sums.shape[1] - 1
    width = max(1, 1 / ratio, sqrt(a_steps * b_steps / ratio) / cells)
    a_count, b_count = ceil(a_steps / width - 0.5), ceil(b_steps / ratio / width - 0.5)
    a_count, b_count = max(a_count, 1), max(b_count, 1)
    return (
        pool(a_sums, a_steps / a_count, a_count, FAINT),
        pool(b_sums, b_steps / b_count, b_count, FAINT),
    )


def _cover(cells: Floats, other: Floats, novelty: Floats, other_steps: int) -> _Cover:
    path, passages, gains = best_path(cells, other, FINE_COSTS, 0)
    gains /= 1 - FINE_COSTS.cell
    material = _material(cells, novelty)
    evidence = np.bincount(passages, gains * material).astype(float)

    numbers, firsts, lengths = np.unique(passages, return_index=True, return_counts=True)
    ends = firsts + lengths
    spans = np.column_stack([firsts, ends, path[firsts], path[ends - 1] + 1])
    widths = np.repeat([len(novelty) / cells.shape[1], other_steps / other.shape[1]], 2)
    totals = np.bincount(passages, gains)[numbers]
    means = totals / lengths
    listed = (totals >= MIN_PASSAGE) & (means >= MIN_QUALITY * means[totals.argmax()])
    return _Cover(
        explained=_explained(evidence, float(material.sum())),
        spans=np.rint(spans[listed] * widths).astype(np.int64),
    )


def _explained(evidence: Floats, total: float) -> float:
    """Turn the material that each passage explains, out of `total`, into a score from 0 to 1."""
    if total <= MIN_MATERIAL:
        return 0.0
    evidence = evidence[evidence > 0]
    doubt = COMMONPLACE**2 * max(1 - evidence.sum() / total, 0)
    share = min(float((evidence**3 / (evidence**2 + doubt)).sum()) / total, 1)
    substance = min(total / MIN_MATERIAL - 1, 1)
    return substance * share * total / (total + CAUTION * (1 - share))


def _material(cells: Floats, novelty: Floats) -> Floats:
    """Return (cells,) weights that count a held chord, and a repeated passage, only once."""
    count = cells.shape[1]
    edges = np.arange(count + 1) * len(novelty) // count
    new = np.add.reduceat(novelty, edges[:-1]) / np.diff(edges)
    return np.convolve(new * _changes(cells), np.full(SPREAD, 1 / SPREAD))[SPREAD // 2 :][:count]


def _is_chart(steps: Floats) -> bool:
    held = (steps[:, 1:] == steps[:, :-1]).all(axis=0)
    chords = (steps[:, 1:] > 0).sum(axis=0) >= 3
    return bool((held & chords).mean() >= CHART_HELD)


def _joined(forth: Ints, back: Ints) -> Ints:
    """Add to a's passages those of b whose stretch of b they mostly leave out."""
    covered = np.zeros(back[:, 1].max(initial=0), dtype=bool)
    for start, end in forth[:, 2:]:
        covered[start:end] = True
    missing = np.array([covered[start:end].mean() < 0.5 for start, end in back[:, :2]], dtype=bool)
    return np.vstack([forth, back[missing][:, [2, 3, 0, 1]]])
