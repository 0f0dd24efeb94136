"""A piece's time: what its steps are, and where they lie in seconds and in written bars."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints

# What a step is: a notated beat, a beat from the user's file, a tracked beat, or a fixed frame.
Grid = Literal["notated", "given", "estimated", "frames"]
# So many bars may be leapt as a first ending, even where no bracket says so.
LONGEST_ENDING = 4


class Moment(NamedTuple):
    """Where a step starts. A field is None where the piece has no such time."""

    seconds: float | None
    bar: int | None
    beat_in_bar: float | None


class Span(NamedTuple):
    """The steps from `start` up to `end`, and the same stretch in seconds and in written bars."""

    start: int
    end: int
    start_seconds: float | None
    end_seconds: float | None
    first_bar: int | None
    last_bar: int | None


def minutes(seconds: float) -> str:
    return "{}:{:02d}".format(*divmod(round(seconds), 60))


@dataclass(frozen=True)
class Timeline:
    """The steps of a piece, without their features. Every `Piece` is one.

    Attributes:
        grid: What a step is.
        seconds: (steps + 1,) edges of the steps, where the piece has real time.
        bars: (steps,) written number of the bar in which each step starts, where there are bars.
        beats: (steps,) place of each step in its bar, in steps; 1.0 is the downbeat.
        remarks: What the reader had to assume, such as how it took a mistyped chord.
    """

    grid: Grid = "notated"
    seconds: Floats | None = None
    bars: Ints | None = None
    beats: Floats | None = None
    remarks: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def edges(self) -> Floats:
        """`seconds`, for code that deals only with music in real time."""
        assert self.seconds is not None
        return self.seconds

    @property
    def steps(self) -> int:
        return len(self.edges) - 1

    def times(self) -> "Timeline":
        """Return the timeline alone, which is far smaller than a piece."""
        return Timeline(self.grid, self.seconds, self.bars, self.beats)

    def start(self, step: int) -> Moment:
        return Moment(
            None if self.seconds is None else float(self.seconds[step]),
            None if self.bars is None else int(self.bars[step]),
            None if self.beats is None else float(self.beats[step]),
        )

    def span(self, start: int, end: int) -> Span:
        first, last = (None, None) if self.seconds is None else self.seconds[[start, end]].tolist()
        ranges = self.bar_ranges(start, end)
        bars = (ranges[0][0], ranges[-1][1]) if ranges else (None, None)
        return Span(start, end, first, last, *bars)

    def words(self, start: int, end: int) -> str:
        """Say where some steps are, such as "1:05-1:30" or, across a repeat, "bars 9-16, 1-4"."""
        if self.seconds is not None:
            return f"{minutes(self.seconds[start])}-{minutes(self.seconds[end])}"
        ranges = self.bar_ranges(start, end)
        if not ranges:
            return f"steps {start}-{end}"
        cited = ", ".join("-".join(map(str, dict.fromkeys(one))) for one in ranges)
        return f"bar {cited}" if cited.isdecimal() else f"bars {cited}"

    def bar_ranges(self, start: int, end: int) -> list[tuple[int, int]]:
        """Return the first and last written bar of each stretch, as a musician would cite them.

        Bars that are played twice are cited once, and an upbeat is not cited.
        """
        if self.bars is None or start >= end:
            return []
        bars = self.bars[start:end]
        cited, moves = bars > 0, bars[1:] - bars[:-1]
        leaps = (moves < 0) | (moves > 1)
        if not leaps.any():  # as in most sections, and ten times as fast
            return [(int(bars[cited.argmax()]), int(bars[-1]))]
        runs = np.append(0, leaps.cumsum())
        if self.beats is not None:
            # An upbeat that follows a repeat sign stands in the last bar before it.
            downbeats = np.isclose(self.beats[start:end], 1)
            counts = downbeats.cumsum()
            cited &= (runs == 0) | (counts > (counts - downbeats)[np.searchsorted(runs, runs)])
        if cited.any():
            bars, runs = bars[cited], runs[cited]
        ranges: list[tuple[int, int]] = []
        for run in np.split(bars, np.flatnonzero(np.diff(runs)) + 1):
            first, last = int(run[0]), int(run[-1])
            while ranges and first <= ranges[-1][1] + 1 + LONGEST_ENDING and last >= ranges[-1][0]:
                earlier = ranges.pop()
                first, last = min(first, earlier[0]), max(last, earlier[1])
            ranges.append((first, last))
        return ranges
