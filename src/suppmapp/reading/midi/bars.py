"""The bars that a MIDI file's time signatures imply, and their steps."""

import math

from suppmapp.arrays import Floats, Ints
from suppmapp.reading.notation.grid import TOLERANCE, Passage, bar_numbers, lay_grid
from suppmapp.reading.notation.unfolding import check_passage_count

# Sequencers put a time signature a few ticks off its barline. In quarter notes.
SLACK = 0.11


def steps_in_bars(meters: list[tuple[float, float]], end: float) -> tuple[Floats, Ints, Floats]:
    """Return the edges of the steps up to `end`, and each step's bar and beat, as in a score.

    Meters are a time and a bar's length. All are in quarter notes, and 4/4 is the default.
    """
    changes = [(0.0, 4.0)]
    for time, length in sorted(meters, key=lambda meter: meter[0]):
        start, current = changes[-1]
        barline = start + round((time - start) / current) * current
        time = barline if abs(time - barline) < SLACK else round(time * 8) / 8
        if time <= start:
            changes[-1] = start, length
        elif time < end:
            changes.append((time, length))

    passages: list[Passage] = []
    for (start, length), (stop, following) in zip(changes, [*changes[1:], (0, 0)], strict=True):
        count = max(math.ceil(((stop or end) - start) / length - TOLERANCE), 1)
        check_passage_count(len(passages) + count)
        # Notation programs give an upbeat, or a part of a split bar, a signature of its own.
        meter = max(length, passages[-1].meter if passages else following) if count == 1 else length
        for bar in range(count):
            first = start + bar * length
            passages.append(Passage(first, min(first + length, stop or math.inf), meter))
    grid = lay_grid(passages, range(len(passages)))
    steps = int(grid.edges[:-1].searchsorted(end - TOLERANCE))
    numbers = bar_numbers(passages)[grid.turns]
    return grid.edges[: steps + 1], numbers[:steps], grid.beats[:steps]
