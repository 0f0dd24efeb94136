"""Where passages stand in their bars, and the steps that follow from it.

Steps are quarter notes counted from each barline. The last step of a bar in 3/8 is therefore short,
and the two halves of a bar that a repeat sign splits share a step. Times are in quarter notes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.reading.notation.unfolding import Signs
from suppmapp.reading.steps import check_steps

# Two times closer than this are the same.
TOLERANCE = 1e-6
# What rounded tuplets add to a bar opens no further step.
SLIVER = 0.2


@dataclass(slots=True)
class Passage:
    """A bar, or the part of a bar on one side of a repeat sign or section label.

    Attributes:
        meter: The length of a full bar; 0 where no meter is given.
        number: The bar number written at its start.
        barline: Whether a barline stands at its start.
        section: Index into the score's labels; -1 before the first label.
        line: Of its barline, in a Humdrum file.
    """

    start: float
    end: float = 0.0
    meter: float = 0.0
    number: int | None = None
    barline: bool = True
    section: int = -1
    signs: Signs = field(default_factory=Signs)
    line: int = 0


class Grid(NamedTuple):
    """The steps of a performance.

    Attributes:
        edges: (steps + 1,) An upbeat's step starts before 0, as if a rest had filled it.
        turns: (steps,) Index into the order of playing.
        beats: (steps,) Place in the bar; 1 is the downbeat.
    """

    edges: Floats
    turns: Ints
    beats: Floats


def lay_grid(passages: Sequence[Passage], order: Sequence[int]) -> Grid:
    """Return the steps of the passages played in this order."""
    runs = []  # For each turn: the time of its first step, that step's beat, and how many follow.
    time = reached = 0.0
    for index, offset in zip(order, _offsets(passages, order), strict=True):
        passage = passages[index]
        length = passage.end - passage.start
        first, end = math.floor(offset + TOLERANCE), offset + length
        if offset and abs(offset - reached) < TOLERANCE:
            first = math.ceil(offset - TOLERANCE)
        overfull = passage.meter and end > passage.meter and length > 1
        count = math.ceil(end - (SLIVER if overfull else TOLERANCE)) - first
        runs.append((time + first - offset, first + 1, max(count, 0), time))
        time, reached = time + length, end
    times, beats, counts, entries = np.array(runs).T
    check_steps(int(counts.sum()))
    turns = np.repeat(np.arange(len(runs)), counts.astype(np.int64))
    further = np.arange(len(turns)) - (counts.cumsum() - counts)[turns]
    starts = times[turns] + further
    starts[1:] = np.maximum(starts, entries[turns])[1:]
    edges = np.append(starts, np.maximum(starts[-1:] + 1, time))
    return Grid(edges.round(9), turns, beats[turns] + further)


def _offsets(passages: Sequence[Passage], order: Sequence[int]) -> list[float]:
    """Return how far into its bar each passage starts, each time that it is played."""
    # What precedes each passage since the last barline, and what lies between the two barlines.
    before, widths = [0.0] * len(passages), [0.0] * len(passages)
    for i, passage in enumerate(passages):
        if i and not passage.barline:
            before[i] = before[i - 1] + passage.start - passages[i - 1].start
    for i, passage in reversed(list(enumerate(passages))):
        closed = i + 1 == len(passages) or passages[i + 1].barline
        widths[i] = before[i] + passage.end - passage.start if closed else widths[i + 1]

    offsets = []
    reached, previous = 0.0, -1
    for index in order:
        passage = passages[index]
        offset, missing = before[index], passage.meter - widths[index]
        if index and not passage.barline and index == previous + 1:
            offset = reached
        elif missing > TOLERANCE and len(passages) > 1:
            completes = abs(reached - missing) < TOLERANCE and not _is_ending(passages, index)
            if completes or _is_upbeat(passages, index - (not passage.barline), widths):
                offset += missing
            elif passage.number is None and index == previous + 1 and reached < missing:
                offset = reached
        offsets.append(offset)
        reached, previous = offset + passage.end - passage.start, index
    return offsets


def _is_ending(passages: Sequence[Passage], index: int) -> bool:
    """Tell whether an ending starts here, which follows another ending only on paper."""
    return bool(passages[index].signs.ending and index and passages[index - 1].signs.times)


def _is_upbeat(passages: Sequence[Passage], index: int, widths: Sequence[float]) -> bool:
    """Tell whether a short bar leads into the next one, and is not the end of a section."""
    if index <= 0:
        return any(passage.barline for passage in passages[1:])
    if index + 1 == len(passages):
        return False
    earlier, here, later = passages[index - 1 : index + 2]
    begins = here.signs.opens or here.signs.marks or earlier.signs.times
    ends = here.signs.times or here.signs.ending or here.signs.fine or here.signs.jump
    return bool(begins and not ends and widths[index + 1] > later.meter - TOLERANCE)


def bar_numbers(passages: Sequence[Passage]) -> Ints:
    """Return each passage's written bar number, counting on where none is written."""
    opening = passages[0]
    second = next((p for p in passages[1:] if p.barline), None)
    missing = opening.meter - second.start if second else 0.0
    elapsed = missing if missing > TOLERANCE else 0.0
    if opening.number is not None:
        number = opening.number
    elif second and second.number is not None:
        number = second.number - 1
    else:
        number = 0 if elapsed else 1
    numbers = []
    for passage in passages:
        length = passage.end - passage.start
        if passage.barline and passage is not opening:
            # An unnumbered barline may stand inside a bar, as a repeat sign before an upbeat does.
            fits = elapsed + length < passage.meter + TOLERANCE
            if not (fits and passage.number in (None, number)):
                number, elapsed = number + 1 if passage.number is None else passage.number, 0.0
        numbers.append(number)
        elapsed += length
    return np.array(numbers)
