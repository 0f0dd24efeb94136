"""Sonata form, as a chain of choices: the recapitulation, the close of the exposition, the coda.

Each choice weighs the cues of all bars, given the choices before it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.analysis import (
    REPEAT,
    SHORTEST_PART,
    Movement,
    Table,
    after,
    before,
    weigh,
)
from suppmapp.boundaries.form.cells import PITCH_CLASSES
from suppmapp.boundaries.form.returns import Return
from suppmapp.piece import Mark

# How well each interval, in semitones up, suits a second group that comes home: from the dominant,
# from the relative major, and from the other mediants.
HOMECOMING = {5: 1.0, 9: 1.0, 8: 0.8, 4: 0.8, 3: 0.6}
# In bars, and as a share of the movement.
SHORTEST_EXPOSITION, LONGEST_EXPOSITION = 12, 0.62
# In a binary form, the second half is at most so much longer, and less like the opening than this.
EVEN_HALVES, THEME_LIKENESS = 1.35, 0.45


@dataclass(frozen=True)
class Choice:
    """Cues for each of the `bars` at which something may start."""

    model: str
    cues: Table
    bars: range

    def best(self) -> int:
        """Return the bar that is most likely to be within a bar of the truth."""
        scores = weigh(self.model, self.cues)[self.bars]
        odds = np.exp(scores - scores.max())
        return self.bars[np.convolve(odds, [0.8, 1, 0.8])[1:-1].argmax()]


@dataclass(frozen=True)
class Sonata:
    """A movement, read as if it were in sonata form."""

    movement: Movement

    @cached_property
    def opening(self) -> int:
        """An introduction ends where a repeat starts, or at a double bar with a new tempo."""
        movement, early = self.movement, len(self.movement) // 5
        first = next(iter(movement.marked(REPEAT, 1, early)), 0)
        if first and not movement.signs[first] & Mark.REPEAT_END:
            return first if first >= SHORTEST_PART else 0
        changes = set(movement.marked(Mark.TEMPO, SHORTEST_PART, early))
        lines = movement.marked(Mark.DOUBLE_BAR | Mark.METER)
        first, *later = sorted(changes.intersection(lines)) or [0]
        # If the tempo soon changes again, two tempi take turns.
        return 0 if later and later[0] - first < SHORTEST_EXPOSITION else first

    @cached_property
    def repeated(self) -> int:
        """The bar after the first repeat, if that could be of an exposition, or else 0."""
        ends = self.movement.marked(Mark.REPEAT_END, self.opening + 1)
        return ends[0] if ends and ends[0] < LONGEST_EXPOSITION * len(self.movement) else 0

    @property
    def possible(self) -> bool:
        """Only the exposition is repeated early on, and as a whole."""
        movement, opening = self.movement, self.opening
        early = int(LONGEST_EXPOSITION * len(movement))
        ends = movement.marked(Mark.REPEAT_END, opening + 1, early)
        starts = movement.marked(Mark.REPEAT_START, opening + SHORTEST_PART, self.repeated)
        length = (self.repeated or (len(movement) + opening) // 2) - opening
        return length >= SHORTEST_EXPOSITION and not (starts or ends[1:])

    @cached_property
    def theme(self) -> Floats:
        """(12, bars) how well the opening matches from each bar on, in each key."""
        return self.movement.theme(self.opening)

    @cached_property
    def _far(self) -> list[Return]:
        least = 0.25 * (len(self.movement) - self.opening)
        return [one for one in self.movement.returns if one.lag >= least]

    def _recalled(self, recapitulation: int) -> list[Return]:
        """Return what comes back after the recapitulation, from about as long before."""
        lag = recapitulation - self.opening
        return [
            one
            for one in self._far
            if one.end > recapitulation + 2
            and one.source < recapitulation - 2
            and abs(one.lag - lag) <= 0.25 * lag + 4
        ]

    def recapitulation(self) -> Choice:
        movement, opening, count = self.movement, self.opening, len(self.movement)
        bars = np.arange(count)
        # Each bar is explained by the strongest return that holds it.
        lags, first, second = np.zeros((3, count))
        for one in reversed(self._far):
            share, span = one.strength / (one.length + 2), slice(one.start, one.end)
            lags[span] = one.lag
            first[span], second[span] = share * (not one.key), share * HOMECOMING.get(one.key, 0)
        late, off = bars - bars[:, None], np.abs(lags - (bars[:, None] - opening))
        theme, home = self.theme, movement.in_key(movement.home)
        place = (bars - opening) / (count - opening) - 0.6
        cues = {
            "section": movement.evidence,
            "theme at home": theme[0],
            "theme in any key": theme.max(axis=0),
            "theme just heard": np.max([np.roll(theme[0], ago) for ago in range(3, 17)], axis=0),
            "first group": np.log1p(((late >= 0) * np.exp(-late.clip(0) / 16 - off)) @ first),
            "second group": np.log1p(((late >= 0) * np.exp(-12 * off / count)) @ second),
            "home after": after(home, 4),
            "recalled before": before(first, 6),
            "place": place,
            "odd place": place**2,
            "no development": np.exp(-np.abs(bars - self.repeated) / 6),
            "too little room": (1 - (count - bars) / max(self.repeated - opening, 1)).clip(0),
        }
        # A development may well set out with the theme at home.
        earliest = opening + max(SHORTEST_EXPOSITION, (count - opening) // 3)
        earliest = min(max(earliest, self.repeated + SHORTEST_PART), count - 1)
        return Choice("recapitulation", cues, range(earliest, max(count - 8, earliest + 1)))

    def _second_group(self, recapitulation: int) -> Floats:
        """Return how fully each bar comes home in the recapitulation."""
        moved = (one for one in self._recalled(recapitulation) if one.key in HOMECOMING)
        return self.movement.covered(moved)[0] * (np.arange(len(self.movement)) < recapitulation)

    def _away(self) -> Floats:
        """Return how much better each bar fits the usual second key than the home key."""
        movement = self.movement
        minor, tonic = divmod(movement.home, PITCH_CLASSES)
        dominant = (tonic + 7) % PITCH_CLASSES + PITCH_CLASSES * minor
        keys = [dominant, *[(tonic + 3) % PITCH_CLASSES] * minor]
        return np.max([movement.in_key(key) for key in keys], axis=0)

    def close(self, recapitulation: int) -> Choice:
        """The development starts here. At the recapitulation itself, there is none."""
        movement, bars = self.movement, np.arange(len(self.movement))
        second, away = self._second_group(recapitulation), self._away()
        done = (second.cumsum() - second) / (second.sum() + 1)
        place = (bars - self.opening) / (recapitulation - self.opening) - 0.62
        ending = np.roll(movement.like(len(movement) - 3, 3).max(axis=0), 3)
        cues = {
            "section": movement.evidence,
            "second group done": done,
            "second group before": before(second, 5),
            "second group after": after(second, 4),
            "second key before": before(away, 4),
            "second key after": after(away, 8),
            "theme in any key": self.theme.max(axis=0),
            "like the ending": ending,
            "place": place,
            "odd place": place**2,
        }
        return Choice("close", cues, range(self.opening + 8, recapitulation + 1))

    def coda(self, close: int, recapitulation: int) -> Choice:
        """The last bar stands for no coda."""
        movement, count = self.movement, len(self.movement)
        bars = np.arange(count)
        recalled = [one for one in self._recalled(recapitulation) if one.source < close - 2]
        recalled.sort(key=lambda one: min(one.source_end, close) + one.strength)
        expected = close + (recalled[-1].lag if recalled else recapitulation - self.opening)
        again = movement.covered(one for one in recalled if one.start < expected)[1]
        cues = {
            "section": movement.evidence,
            "as the exposition closed": np.exp(-np.abs(bars - expected) / 2),
            "earlier": np.log1p((expected - bars).clip(0) / 4),
            "later": np.log1p((bars - expected).clip(0) / 4),
            "recalled before": before(again, 4),
            "recalled after": after(again, 4),
            "theme in any key": self.theme.max(axis=0),
            "like the development": movement.like(close, 3).max(axis=0),
            "short": np.exp((bars - count) / 6),
        }
        none = bars == count - 1
        cues = {name: cue * ~none for name, cue in cues.items()}
        cues |= {"none": none * 1.0, "bars left": none * np.log1p(max(count - expected, 0) / 4)}
        # A coda would stand after the sign that ends a repeated second half.
        cues["repeated"] = none * float(bool(movement.marked(Mark.REPEAT_START, close)))
        earliest = min(recapitulation + (close - self.opening) // 2, count - 1)
        return Choice("coda", cues, range(earliest, count))

    def turns(self) -> tuple[int, int]:
        """Return where the exposition closes and the recapitulation starts."""
        recapitulation = self.recapitulation().best()
        # Now and then only the second half is repeated.
        second = self.movement.marked(Mark.REPEAT_START, self.opening + 8, recapitulation)
        close = self.repeated or next(iter(second), 0) or self.close(recapitulation).best()
        return close, recapitulation

    def is_binary(self, recapitulation: int) -> bool:
        """Tell two like halves, as in Scarlatti, whose opening does not come back with the key."""
        first, second = self.repeated - self.opening, len(self.movement) - self.repeated
        theme = self.theme[:, recapitulation - 1 : recapitulation + 2].max()
        return bool(second < EVEN_HALVES * first and theme < THEME_LIKENESS)

    def homecoming(self, recapitulation: int) -> float:
        """Return the share of the music before the recapitulation that comes home in it."""
        return float(self._second_group(recapitulation).sum()) / (recapitulation - self.opening)

    def signs(self, close: int, recapitulation: int) -> Table:
        """Return the cues to whether this is sonata form at all."""
        movement, opening = self.movement, self.opening
        # A strain that is short, or shorter than the middle, or comes back cut, may be a dance's.
        room = min((len(movement) - recapitulation) / (close - opening), 1)
        longer = max(recapitulation - close, 2 * SHORTEST_EXPOSITION)
        repeated = bool(self.repeated) * min((close - opening) / longer, room)
        inner = slice(close - (close - opening) // 3, recapitulation - 10)
        second = slice(close - (close - opening) // 3, close)
        away = self._away() - movement.in_key(movement.home)
        cues = {
            "bias": 1,
            "homecoming": np.sqrt(self.homecoming(recapitulation)) * (1 - repeated / 2),
            "exposition repeated": repeated,
            "refrain": (self.theme[0, inner].max(initial=0.4) - 0.4) * (not repeated),
            "too little room": 1 - room,
            "second key": away[second].mean(),
        }
        return {name: np.array(cue, float) for name, cue in cues.items()}
