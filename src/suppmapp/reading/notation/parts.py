"""Put the parts of a score, each a list of bars, together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from suppmapp.reading.notation.grid import TOLERANCE, Passage
from suppmapp.reading.notation.unfolding import Signs
from suppmapp.reading.notation.written import Score


@dataclass
class Bar:
    """One bar of one part. Each note is its onset in the bar, its length and its pitch."""

    length: float = 0.0
    meter: float = 0.0
    number: int | None = None
    notes: list[tuple[float, float, int]] = field(default_factory=list)
    signs: Signs = field(default_factory=Signs)


def assemble(parts: Sequence[Sequence[Bar]], *, title: str = "") -> Score:
    """Return a score with one passage for each bar of the part that has the most.

    Parts with that many bars are lined up bar by bar, so that one short bar shifts nothing after
    it. Any other part keeps its own time.
    """
    count = max(map(len, parts), default=0)
    passages = []
    time = 0.0
    for bars in zip(*(part for part in parts if len(part) == count), strict=True):
        length = max(bar.length for bar in bars)
        passages.append(Passage(time, time + length, bars[0].meter, bars[0].number))
        for bar in bars:
            passages[-1].signs.add(bar.signs)
        time += length

    notes = []
    for part in parts:
        starts = [passage.start for passage in passages]
        if len(part) < count:
            starts = list(accumulate((bar.length for bar in part), initial=0.0))
        for start, bar in zip(starts, part, strict=False):
            notes += [(start + onset, length, pitch, 0) for onset, length, pitch in bar.notes]
    table = np.array(sorted(notes), dtype=float).reshape(-1, 4)
    end = table[:, :2].sum(axis=1).max(initial=0)
    if end > time + TOLERANCE:
        passages[-1].end = end
    return Score(table, passages, title=title)
