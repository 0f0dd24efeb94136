"""From evidence that a section starts with each cell, to the cells with which sections start."""

from collections.abc import Sequence

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.boundaries.form.similarity import Likeness
from suppmapp.jit import jit

# For the best expected F-measure, a boundary must be worth about half of that measure.
LEAST_WORTH = 0.33
# A cut this many cells from a boundary, on bars and on frames, still has this share of its worth.
NEAR = {True: (1, 0.4), False: (5, 0.6)}
# What a section pays for being e times longer or shorter than usual.
ODD_LENGTH = 0.8
# In a lead sheet, the weight of the network, and what every eighth bar gains and any other loses.
SHEET_NETWORK, SHEET_EIGHTS = 0.5, 1.5
# A literal repeat is this many bars of this likeness.
LITERAL_BARS, LITERAL_LIKENESS = 8, 0.97


def likely_cuts(chances: Floats, barred: bool, fixed: Sequence[int] | Ints = (0,)) -> Ints:
    """Return rising cells that hold the `fixed` ones, for the best expected F-measure.

    Chance is often split between neighbouring cells, none of which would pass on its own.
    """
    reach, share = NEAR[barred]
    offsets = np.abs(np.arange(-reach, reach + 1))
    worth = np.where(offsets <= reach // 4, 1 - 0.15 * offsets, share)
    return np.flatnonzero(_picked(chances.astype(float), worth, np.array(fixed, np.int64)))


@jit()
def _picked(chances: Floats, worth: Floats, fixed: Ints) -> Bools:
    """Take the `fixed` cells and then the worthiest. Each uses up the `chances` within reach."""
    count, reach = len(chances), len(worth) // 2
    picked, free, worths = np.zeros(count, np.bool_), np.ones(count, np.bool_), np.zeros(count)
    chances[0], turn, first, end = 0, 0, 0, count
    while True:
        for cell in range(max(first, 0), min(end, count)):
            worths[cell] = 0
            for near in range(max(cell - reach, 0), min(cell + reach + 1, count) * free[cell]):
                worths[cell] += chances[near] * worth[near - cell + reach]
        best = int(fixed[turn] if turn < len(fixed) else worths.argmax())
        if turn >= len(fixed) and worths[best] < LEAST_WORTH:
            return picked
        picked[best] = True
        for near in range(max(best - reach, 0), min(best + reach + 1, count)):
            chances[near], free[near] = 0, False
        turn, first, end = turn + 1, best - 2 * reach, best + 2 * reach + 1


def spaced_cuts(evidence: Floats, usual: float, fixed: Sequence[int] | Ints) -> Ints:
    """Return rising bars that hold the `fixed` ones, with most evidence at a `usual` spacing."""
    count, longest = len(evidence), int(5 * usual)
    costs = ODD_LENGTH * np.log(np.arange(longest, 0, -1) / usual) ** 2
    costs[-3:] += 4
    totals, previous = np.zeros(count + 1), np.zeros(count + 1, np.int64)
    floor, bound = 0, set(fixed)
    for end in range(1, count + 1):
        first = max(floor, end - longest)
        choices = totals[first:end] - costs[first - end :]
        previous[end] = first + choices.argmax()
        totals[end] = choices.max() + (evidence[end] if end < count else 0)
        floor = end if end in bound else floor
    cuts = [previous[count]]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return np.array(cuts[::-1])


def divide_lead_sheet(log_odds: Floats, fixed: Sequence[int]) -> Ints:
    """Chords alone say little, but nearly all standards go by eight bars.

    The network may only object to a cut, since it is too sure of every turn of a sequence.
    """
    square = bars_since(fixed, len(log_odds)) % 8 == 0
    evidence = SHEET_NETWORK * log_odds.clip(max=0) + np.where(square, SHEET_EIGHTS, -SHEET_EIGHTS)
    return spaced_cuts(evidence, 8, fixed)


def bars_since(cuts: Sequence[int] | Ints, count: int) -> Ints:
    """Return how far each bar is past the last of some rising cuts, which start with 0."""
    bars = np.arange(count)
    return bars - np.asarray(cuts)[np.searchsorted(cuts, bars, "right") - 1]


def literal_models(alike: Likeness, bar: int) -> Ints:
    """Return for each cell the first cell that it repeats literally, or itself.

    Only the inside of a long repeat counts, since what leads into it may differ. A short loop does
    not count, since its turns are the same music but do not all start a section.
    """
    count, span = len(alike.in_key), LITERAL_BARS * bar
    models = np.arange(count)
    later, earlier = np.divmod(np.flatnonzero(alike.passages(span) >= LITERAL_LIKENESS), count)
    if not len(later):
        return models
    loops = np.zeros(count, bool)
    loops[later[np.abs(later - earlier) < span]] = True
    kept = (earlier < later) & ~loops[later] & ~loops[earlier]
    later, first = np.unique(later[kept], return_index=True)
    inside = np.arange(bar, span - bar + 1)[:, None]
    np.minimum.at(models, later + inside, earlier[kept][first] + inside)
    return first_models(models)


def first_models(models: Ints) -> Ints:
    """Follow each model's own model, back to the first."""
    while (models[models] != models).any():
        models = models[models]
    return models


def agreed(evidence: Floats, models: Ints) -> Floats:
    """Give cells with the same model their mean evidence, so that they are cut alike."""
    return np.bincount(models, evidence)[models] / np.bincount(models)[models]
