"""Put the parts of a score, each a list of bars, together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from suppmapp.reading.notation.grid import TOLERANCE, Passage
from suppmapp.reading.notation.unfolding import Signs
from suppmapp.reading.notation.written import Score

# Onset in the bar, length, MIDI pitch, and whether a tie leads to it.
Note = tuple[float, float, int, bool]


@dataclass(slots=True)
class Bar:
    """One bar of one part.

    Attributes:
        rest: The length of its bar rest, which counts only where no part has a `length`.
    """

    length: float = 0.0
    meter: float = 0.0
    number: int | None = None
    notes: list[Note] = field(default_factory=list)
    signs: Signs = field(default_factory=Signs)
    rest: float = 0.0


def cut_overfull(parts: Sequence[Sequence[Bar]]) -> list[str]:
    """Cut bars that rounded tuplets have overfilled, lest they gain a step. Return a remark."""
    cut = set()
    for part in parts:
        for i, written in enumerate(part[:-1]):
            if written.meter and TOLERANCE < written.length - written.meter < 1 - TOLERANCE:
                written.length = written.meter
                cut.add(i + 1 if written.number is None else written.number)
    numbers = ", ".join(map(str, sorted(cut)))
    return (
        [f"bars cut to their meter, being overfull by less than a beat: {numbers}"] if cut else []
    )


def assemble(
    parts: Sequence[Sequence[Bar]], *, title: str = "", remarks: Sequence[str] = ()
) -> Score:
    """Return a score with one passage for each bar of the part that has the most.

    Parts with that many bars are lined up bar by bar, so that one short bar shifts nothing after
    it. Any other part keeps its own time.
    """
    count = max(map(len, parts), default=0)
    passages = []
    time = 0.0
    for bars in zip(*(part for part in parts if len(part) == count), strict=True):
        length = max(bar.length for bar in bars) or max(bar.rest for bar in bars)
        passages.append(Passage(time, time + length, bars[0].meter, bars[0].number))
        for bar in bars:
            passages[-1].signs.add(bar.signs)
        time += length

    tables = [np.empty((0, 4))]
    for part in filter(None, parts):
        starts = [passage.start for passage in passages]
        if len(part) < count:
            starts = list(accumulate((bar.length or bar.rest for bar in part[:-1]), initial=0.0))
        table = np.array([note for bar in part for note in bar.notes], dtype=float).reshape(-1, 4)
        table[:, 0] += np.repeat(starts, [len(bar.notes) for bar in part])
        tables.append(table)
    notes = np.concatenate(tables)
    end = notes[:, :2].sum(axis=1).max(initial=0)
    if end > time + TOLERANCE:
        passages[-1].end = end
    return Score(notes[notes[:, 0].argsort(kind="stable")], passages, title=title, remarks=remarks)
