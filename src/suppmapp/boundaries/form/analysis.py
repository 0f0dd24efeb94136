"""What an analyst notes in each bar of a movement, and the cues to its boundaries.

Places are bars as written, from 0. A few weights, fitted to experts' analyses, turn each table of
cues into log-odds. Changing a cue calls for new ones: `python -m benchmarks.form.fit`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit
from suppmapp.boundaries.form.cues import leaps
from suppmapp.boundaries.form.hearing import Hearing
from suppmapp.boundaries.form.keys import PROFILES, home_key, key_tones
from suppmapp.boundaries.form.network import fitted
from suppmapp.boundaries.form.returns import Return, find_returns
from suppmapp.boundaries.form.similarity import RAISED, band, moving_patterns, window_means
from suppmapp.boundaries.form.texture import figuration
from suppmapp.piece import Mark

REPEAT = Mark.REPEAT_START | Mark.REPEAT_END
SHORTEST_PART = 4
Table = dict[str, Floats]


def weigh(model: str, cues: Table) -> Floats:
    """Return the weighted sum of cues, which may be numbers or arrays."""
    weights = fitted(model)
    return np.asarray(sum(weights[name] * cue for name, cue in cues.items()), float)


def before(values: Floats, bars: int) -> Floats:
    """Return the mean of so many bars before each."""
    return np.append(0, window_means(values[:, None], bars)[0][:-1, 0])


def after(values: Floats, bars: int) -> Floats:
    """Return the mean of so many bars from each on."""
    return window_means(values[:, None], bars)[1][:, 0]


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 0.05)


@dataclass(frozen=True)
class Movement:
    """Written music that is no song. `signs` are bits of `Mark` at the line before each bar."""

    cells: Cells
    heard: Hearing
    signs: Ints
    notes: Floats

    def __len__(self) -> int:
        return len(self.cells)

    def marked(self, marks: int, start: int = 1, end: int | None = None) -> list[int]:
        return (start + np.flatnonzero(self.signs[start:end] & marks)).tolist()

    @cached_property
    def changes(self) -> list[int]:
        """The bars, eight or more apart, at which a line and a new key, metre or tempo meet."""
        bars = [0]
        for bar in self.marked(~0, 8, max(len(self) - 7, 0)):
            line, repeat, key, pace = (
                self.signs[bar] & marks
                for marks in (Mark.DOUBLE_BAR, REPEAT, Mark.KEY, Mark.METER | Mark.TEMPO)
            )
            if ((pace and (line or repeat or key)) or (key and repeat)) and bar - bars[-1] >= 8:
                bars.append(bar)
        return bars[1:]

    def has(self, marks: int) -> Floats:
        return (self.signs & marks > 0) * 1.0

    @cached_property
    def returns(self) -> list[Return]:
        return find_returns(self.cells)

    @cached_property
    def evidence(self) -> Floats:
        """The log-odds that a section starts with each bar."""
        return weigh("section", self.section_cues)

    @cached_property
    def home(self) -> int:
        return home_key(self.cells, key_tones(self.cells))

    @cached_property
    def _patterns(self) -> Floats:
        return moving_patterns(self.cells)

    def like(self, start: int, bars: int) -> Floats:
        """Return (12, bars): how the bars from each on match those from `start`, in each key."""
        model = self._patterns[start : start + bars, :, RAISED].transpose(2, 0, 1, 3)
        cosines = model.reshape(*model.shape[:2], -1) @ self._patterns.reshape(len(self), -1).T
        sums = np.zeros((PITCH_CLASSES, len(self)))
        for step in range(model.shape[1]):
            sums[:, : len(self) - step] += cosines[:, step, step:]
        return sums / bars

    def theme(self, start: int) -> Floats:
        """Do as `like` for the theme at `start`. Its head counts most, since the rest may vary."""
        return (self.like(start, 2) + self.like(start, 6)) / 2

    def snap(self, bar: int, earlier: int, later: int) -> int:
        """Return the likeliest boundary near a bar, with a liking for that bar itself."""
        bars = np.arange(max(bar - earlier, 1), min(bar + later + 1, len(self)))
        if not len(bars):
            return bar
        return int(bars[(self.evidence[bars] - 0.3 * np.abs(bars - bar)).argmax()])

    def in_key(self, key: int) -> Floats:
        """Return how well each bar fits a key, numbered as in `PROFILES`."""
        return unit(self.cells.chords) @ PROFILES[key]

    def covered(self, returns: Iterable[Return]) -> Floats:
        """Return (2, bars): how fully each bar is a model of these returns, and one of them."""
        shares = np.zeros((2, len(self)))
        for one in returns:
            for side in (shares[0, one.source : one.source_end], shares[1, one.start : one.end]):
                np.maximum(side, one.strength / (one.length + 2), out=side)
        return shares

    @cached_property
    def section_cues(self) -> Table:
        cells, count, bars = self.cells, len(self), np.arange(len(self))
        assert self.heard.alike is not None
        sound, near = unit(cells.sound), band(self.heard.alike.passages(2), 8)
        figures = figuration(
            self.notes, np.append(cells.starts, cells.starts[-1] + cells.lengths[-1])
        )
        figured = band(figures @ figures.T, 4)
        _, _, activity, tune, *_ = cells.surface.transpose(2, 0, 1)
        tonics = (window_means(cells.chords, 6)[1] @ PROFILES.T).argmax(axis=1)
        basses = cells.bass[:, 0].argmax(axis=1)

        def degree(voice: Floats, notes: Ints, ago: int) -> Floats:
            """Return (bars, slots): how far a voice was on each bar's note, so many bars before."""
            return np.roll(voice, ago, axis=0)[bars, :, notes % PITCH_CLASSES].clip(0)

        # The bass comes from the dominant to the note on which the tune ends.
        closes = degree(cells.bass, basses + 7, 1)[:, -1] * degree(cells.melody, basses, 0)[:, 0]
        pedal = [degree(cells.bass, tonics + 7, ago) for ago in (1, 2, 3)]
        return {
            "bias": np.ones(count),
            "length": np.full(count, np.log(count / 128)),
            "network": _standard(self.heard.sections),
            "phrase": _standard(self.heard.phrases),
            "new sound": _standard(np.linalg.norm(leaps(cells.sound, 4), axis=1)),
            "sound heard lately": _standard(band(sound @ sound.T, 8)[:8].max(axis=0)),
            "new figure": _standard(np.linalg.norm(leaps(figures, 4), axis=1)),
            "figure goes on": _standard(figured[[5, 6, 8]].max(axis=0)),
            "figure went on": _standard(np.roll(figured[[0, 2, 3]].max(axis=0), 1)),
            "activity before": np.roll(activity[:, 1:].mean(axis=1), 1),
            "tune before": np.roll(tune[:, 1:3].mean(axis=1), 1),
            "opening": self.like(0, 3).max(axis=0).clip(0.3) - 0.3,
            "said again": near[10:].max(axis=0),
            "said before": near[:7].max(axis=0),
            "full close": np.roll(closes, 1),
            "dominant pedal": np.mean(pedal, axis=(0, 2)),
            "on the tonic": degree(cells.bass, tonics, 0)[:, :2].max(axis=1),
            "repeat sign": self.has(REPEAT),
            "double bar": self.has(Mark.DOUBLE_BAR),
            "near the start": np.exp(-bars / 4),
            "near the end": np.exp((bars - count) / 4),
        }
