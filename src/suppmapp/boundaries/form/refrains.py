"""Movements whose opening comes back in its key after other music: ternary form and rondos."""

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
)
from suppmapp.boundaries.form.cues import leaps
from suppmapp.boundaries.form.returns import Return
from suppmapp.piece import Mark

# The refrain comes back where the music sets out this much like it.
REFRAIN_LIKENESS = 0.55
# A return may start this many bars into the refrain, and bridge so many varied ones.
VARIED_BARS = 8
LEAST_STRENGTH, FULL_STRENGTH = 1.4, 3


@dataclass(frozen=True)
class Refrains:
    """A movement, read as if it had a refrain."""

    movement: Movement

    @cached_property
    def _returns(self) -> list[Return]:
        """The returns of the opening, strongest first. Those at about one lag are joined."""
        joined: list[Return] = []
        for one in sorted(one for one in self.movement.returns if not one.key):
            for place, other in enumerate(joined):
                if abs(one.lag - other.lag) <= 1 and one.source - other.source_end <= VARIED_BARS:
                    length = max(one.source_end - other.source, other.length)
                    strength = other.strength + one.strength
                    joined[place] = other._replace(length=length, strength=strength)
                    break
            else:
                joined.append(one)
        early = (one for one in joined if one.source <= min(VARIED_BARS, one.length))
        return sorted(early, key=lambda one: 0.3 * one.source - one.strength)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where the refrain stands, each time. It is empty if the opening does not come back."""
        movement = self.movement
        far = (one for one in self._returns if one.lag >= 0.15 * len(movement))
        apart = [one for one in far if one.lag >= one.source_end + SHORTEST_PART]
        if not apart or apart[0].strength < LEAST_STRENGTH:
            return []
        strong = [one for one in apart[:2] if one.strength >= 0.6 * apart[0].strength]
        # An introduction does not come back with the refrain, and a transition may do so once.
        first = min(one.source for one in strong)
        first = movement.snap(first, 1, 1) if abs(first - SHORTEST_PART) <= 1 else 0
        last = max(movement.snap(min(one.source_end for one in strong), 4, 2), first + 2)
        spans = [(first, last)]
        for one in self._returns:
            start, end = one.lag + first, one.lag + min(one.source_end, last)
            free = all(start >= other[1] - 1 or end <= other[0] + 1 for other in spans)
            held = start < end and one.source < last - 1
            if (
                free
                and held
                and one.strength >= np.clip(0.15 * last, LEAST_STRENGTH, FULL_STRENGTH)
            ):
                spans.append((start, end if end - one.lag == last else movement.snap(end, 2, 3)))
        joined = spans[:1]
        for start, end in sorted(spans[1:]):
            goes_on = start - joined[-1][1] < SHORTEST_PART
            joined.append((joined.pop()[0] if goes_on else start, end))
        return joined

    @cached_property
    def theme(self) -> Floats:
        """How much like the opening each bar sets out."""
        return self.movement.theme(self.spans[0][0] if self.spans else 0)[0]

    @cached_property
    def inside(self) -> Floats:
        """1 for each bar of a refrain."""
        inside = np.zeros(len(self.movement))
        for start, end in self.spans:
            inside[start:end] = 1
        return inside

    def cues(self) -> Table:
        """Return the cues to where a part starts."""
        movement, count = self.movement, len(self.movement)
        far = [one for one in movement.returns if one.lag >= max(one.length + 4, count / 6)]
        models, copies = movement.covered(far)
        earlier, later = before(self.inside, 2), after(self.inside, 2)
        theme = self.theme.clip(0.3) - 0.3
        return {
            "bias": np.ones(count),
            "length": np.full(count, np.log(count / 128)),
            "section": movement.evidence,
            "theme": theme,
            "theme after other music": theme * (1 - before(self.inside, 4)),
            "refrain starts": (later - earlier).clip(0) ** 2,
            "refrain ends": (earlier - later).clip(0) ** 2,
            "refrain goes on": earlier * later,
            "return ends": (before(copies, 8) - after(copies, 8)).clip(0),
            "model starts": (after(models, 8) - before(models, 8)).clip(0),
            "home before": before(movement.in_key(movement.home), 3),
            "new sound": np.linalg.norm(leaps(movement.cells.sound, 12), axis=1),
            "key signature": movement.has(Mark.KEY),
            "repeat sign": movement.has(REPEAT),
            "change": np.isin(np.arange(count), movement.changes) * 1.0,
        }

    @property
    def insistent(self) -> bool:
        """Whether the refrain comes back twice at some length, and is not only hinted at."""
        return sum(one.strength >= FULL_STRENGTH for one in self._returns) >= 2

    def holds(self, start: int, end: int) -> bool:
        """Tell whether these bars are the refrain, or only say some of it again."""
        sets_out = self.theme[max(start - 1, 0) : start + 2].max() >= REFRAIN_LIKENESS
        held = self.inside
        if end == len(held):
            echoes = (one for one in self.movement.returns if not one.key and held[one.source + 1])
            held = np.maximum(held, self.movement.covered(echoes)[1] > 0.3)
        return bool(sets_out or held[start:end].mean() > 0.6)
