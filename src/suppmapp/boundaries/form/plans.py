"""The classical plans of a movement: variations, da capo, sonata form, and returns of a refrain.

Places are bars as written, from 0. A plan is a list of parts, or empty if it does not fit.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import Cells, unit
from suppmapp.boundaries.form.returns import Return
from suppmapp.piece import Mark

REPEAT = Mark.REPEAT_START | Mark.REPEAT_END
SHORTEST_PART = 4
# How well each interval, in semitones up, suits a second group that comes home: from the dominant,
# from the relative major, and from the other mediants.
HOMECOMING = {5: 1.0, 9: 1.0, 8: 0.8, 4: 0.8, 3: 0.6}
SHORTEST_EXPOSITION = 14
# The share of the exposition that must come back in another key.
LEAST_TRANSPOSED = 0.12
# How alike, bar for bar, the harmony of a variation is to its theme's.
VARIED_HARMONY = 0.3


class Part(NamedTuple):
    """Parts with the same `kind` share a letter. With None, their music decides."""

    start: int
    function: str = ""
    kind: str | None = None


@dataclass(frozen=True)
class Movement:
    """What is known of a movement.

    Attributes:
        signs: (bars,) bits of `Mark` at the bar line before each bar.
        evidence: (bars,) the log-odds that a section starts there.
        openings: (bars, bars) the likeness, in key, of the four bars from each bar on.
    """

    cells: Cells
    signs: Ints
    evidence: Floats
    returns: list[Return]
    openings: Floats

    def __len__(self) -> int:
        return len(self.cells)

    def marked(self, marks: int, start: int = 1, end: int | None = None) -> list[int]:
        return (start + np.flatnonzero(self.signs[start:end] & marks)).tolist()

    def snap(self, bar: int, before: int, after: int) -> int:
        """Return the likeliest boundary near a bar, with a liking for that bar itself."""
        bars = np.arange(max(bar - before, 1), min(bar + after + 1, len(self)))
        if not len(bars):
            return bar
        return int(bars[(self.evidence[bars] - 0.3 * np.abs(bars - bar)).argmax()])


def find_plan(movement: Movement) -> list[Part]:
    for plan in (_variations, _da_capo, _sonata, _refrains, _signed):
        parts = plan(movement)
        if len(parts) > 1:
            kept = parts[:1]
            for part in parts[1:]:
                if kept[-1].start + 2 <= part.start <= len(movement) - 2:
                    kept.append(part)
            return kept
    return []


def _variations(movement: Movement) -> list[Part]:
    """A theme, and three or more stretches of its length and harmony, each after a sign."""
    count, chords = len(movement), movement.cells.harmony.mean(axis=1)
    chords = unit(chords - chords.mean(axis=0))
    starts = movement.marked(REPEAT | Mark.DOUBLE_BAR)
    best: list[int] = []
    best_length, best_fit = 0, 0.0
    for length in (start for start in starts if 8 <= start <= min(count // 4, 64)):
        found: list[int] = []
        fit = 0.0
        for start in (start for start in starts if length <= start <= count - length):
            alike = float(np.vdot(chords[:length], chords[start : start + length])) / length
            if alike >= VARIED_HARMONY and start >= max(found, default=0) + length:
                found.append(start)
                fit += length * alike
        literal = sum(
            one.source < 2 and not one.key and one.strength > 0.8 * length
            for one in movement.returns
        )
        covers = (len(found) + 1) * length >= 0.6 * count
        if len(found) - literal >= 3 and covers and fit > best_fit:
            best, best_length, best_fit = found, length, fit
    if not best:
        return []
    parts = [Part(0, "theme", "theme")]
    for start, following in pairwise([0, *best, count]):
        if start:
            parts.append(Part(start, "variation", "theme"))
        if following - start - best_length >= max(SHORTEST_PART, best_length // 3):
            function = "coda" if following == count else "variation"
            parts.append(Part(start + best_length, function, "theme" * (following < count) or None))
    return parts


def _da_capo(movement: Movement) -> list[Part]:
    """A main part, and a middle part that is written after it and ends the score."""
    count = len(movement)
    ends = movement.marked(Mark.JUMP, max(count // 4, 8), count - 7)
    first = next(iter(ends or _strong_signs(movement, 0, count)), 0)
    trio = bool(first and movement.marked(REPEAT, 1, first) and movement.marked(REPEAT, first + 1))
    written_out = any(
        one.source < first <= one.start and one.strength >= SHORTEST_PART
        for one in movement.returns
    )
    if not ends and (written_out or not trio):
        return []
    return [Part(0), Part(first, "trio" * trio, "middle"), *(Part(end) for end in ends[1:])]


def _sonata(movement: Movement) -> list[Part]:
    """An exposition whose later part comes back in another key, after a return of its opening."""
    count = len(movement)
    opening = _after_introduction(movement)
    closes = [bar for bar in movement.marked(Mark.REPEAT_END, opening + 1) if bar < 0.62 * count]
    # Only the exposition is repeated, and as a whole.
    if closes and (closes[1:] or movement.marked(REPEAT, opening + SHORTEST_PART, closes[0])):
        return []
    chain = _homecoming(movement, closes[0] if closes else count)
    if not chain:
        return []
    last = chain[-1]
    close = closes[0] if closes else movement.snap(last.source_end, 2, 8)
    length = close - opening
    transposed = sum(one.strength for one in chain)
    if length < SHORTEST_EXPOSITION or transposed < LEAST_TRANSPOSED * length:
        return []
    if last.source_end < opening + 0.6 * length:
        return []
    openings = [
        one
        for one in movement.returns
        if one.source <= opening + length // 6 and one.source_end > opening + 1
    ]
    recapitulation = _recapitulation(movement, opening, close, chain[0], openings)
    if recapitulation is None:
        return []
    refrain = any(
        not one.key
        and one.strength >= (4 if opening + one.lag >= close - 2 else 12)
        and one.lag >= one.length + SHORTEST_PART
        and opening + one.lag < recapitulation - 12
        for one in openings
    )
    if refrain and not closes:
        return _refrains(movement, recapitulation)

    parts = [Part(0, "intro", "intro")] * bool(opening)
    parts.append(Part(opening, "exposition", "exposition"))
    if recapitulation - close >= SHORTEST_PART:
        parts.append(Part(close, "development", "development"))
    parts.append(Part(recapitulation, "recapitulation", "exposition"))
    # A coda often breaks in a few bars before the place where the exposition closed.
    unmatched = int(np.clip(close - last.source_end, 0, 10))
    coda = movement.snap(close + last.lag - unmatched // 2, unmatched // 2 + 2, unmatched // 2 + 2)
    coda = next(iter(movement.marked(Mark.REPEAT_END, recapitulation + 1)), coda)
    if not closes and count - coda > length:
        return []
    if count - coda >= max(SHORTEST_PART + 2, 0.04 * count):
        parts.append(Part(coda, "coda", "coda"))
    return parts


def _recapitulation(
    movement: Movement, opening: int, close: int, second: Return, openings: list[Return]
) -> int | None:
    """Return where the opening comes back, ahead of the `second` group's return."""

    def promise(one: Return) -> float:
        key = {0: 0.7, 5: 0.4}.get(one.key, 0)
        late, shifted = max(one.source - opening, 0), abs(one.lag - second.lag)
        return min(one.strength, 10) / 10 + key - 0.04 * late - shifted / (close - opening)

    between = [one for one in openings if close - 2 <= opening + one.lag <= second.start]
    best = max(between, key=promise, default=None)
    if best and promise(best) > 0.3 and best.source <= opening + SHORTEST_PART:
        return movement.snap(opening + best.lag, 1, 1)
    # The opening is much changed or cut short, so take the bars that are most like it.
    expected = opening + (best if best and promise(best) > 0.3 else second).lag
    alike = movement.openings[opening : opening + 3].max(axis=0)
    bar = replace(movement, evidence=movement.evidence + 12 * alike).snap(expected, 6, 10)
    return bar if bar >= close + 8 or best else None


def _after_introduction(movement: Movement) -> int:
    """A repeat that starts some bars in, or a change of tempo at a double bar, ends one."""
    early = len(movement) // 5
    first = next(iter(movement.marked(REPEAT, 1, early)), 0)
    if first and not movement.signs[first] & Mark.REPEAT_END:
        return first if first >= SHORTEST_PART else 0
    changes = set(movement.marked(Mark.TEMPO, SHORTEST_PART, early))
    return min(changes & set(movement.marked(Mark.DOUBLE_BAR | Mark.METER)), default=0)


def _homecoming(movement: Movement, close: int) -> list[Return]:
    """Return the passages before `close` that come back transposed, in order and about as late."""
    count = len(movement)
    far = [
        one
        for one in movement.returns
        if one.key in HOMECOMING
        and one.lag >= 0.3 * count
        and one.source + one.length / 2 < min(close, 0.55 * count)
        and one.start > 0.45 * count
        and one.source_end > 0.07 * count
    ]
    if not far:
        return []
    chain = [max(far, key=lambda one: one.strength * HOMECOMING[one.key])]
    for one in far:
        clear = all(
            (one.source >= other.source_end - 3 and one.start >= other.end - 3)
            or (one.source_end <= other.source + 3 and one.end <= other.start + 3)
            for other in chain
        )
        near = any(
            abs(one.lag - other.lag) <= 18
            and max(one.source - other.source_end, other.source - one.source_end) <= 12
            for other in chain
        )
        if clear and near and one not in chain:
            chain.append(one)
    return sorted(chain)


def _refrain_spans(movement: Movement) -> list[tuple[int, int]]:
    """Return where the opening stands, the first time and whenever it comes back in its key."""
    # Returns at about the same lag are one, with some varied bars in it.
    merged: list[Return] = []
    for one in sorted(one for one in movement.returns if not one.key):
        for place, other in enumerate(merged):
            if abs(one.lag - other.lag) <= 1 and one.source - other.source_end <= 8:
                length = max(one.source_end - other.source, other.length)
                strength = other.strength + one.strength
                merged[place] = other._replace(length=length, strength=strength)
                break
        else:
            merged.append(one)
    openings = [one for one in merged if one.source <= min(8, one.length) and one.strength >= 1.4]
    openings.sort(key=lambda one: 0.3 * one.source - one.strength)
    far = 0.15 * len(movement)
    apart = [one for one in openings if one.lag >= max(one.source_end + SHORTEST_PART, far)]
    if not apart:
        return []
    strong = [one for one in apart[:2] if one.strength >= 0.6 * apart[0].strength]
    # An introduction does not come back with the refrain, and a transition may do so once.
    first = min(one.source for one in strong)
    introduced = SHORTEST_PART - 1 <= first <= SHORTEST_PART + 1
    first = movement.snap(first, 1, 1) if introduced else 0
    last = max(movement.snap(min(one.source_end for one in strong), 4, 2), first + 2)
    spans = [(first, last)]
    for one in openings:
        start, end = one.lag + first, one.lag + min(one.source_end, last)
        free = all(start >= other[1] - 1 or end <= other[0] + 1 for other in spans)
        if free and start < end and one.strength >= min(0.15 * last, 3):
            spans.append((start, end if end - one.lag == last else movement.snap(end, 2, 3)))
    joined = spans[:1]
    for start, end in sorted(spans[1:]):
        if start - joined[-1][1] < SHORTEST_PART:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _refrains(movement: Movement, recapitulation: int | None = None) -> list[Part]:
    """An opening that comes back in its key after other music: ternary form, or a rondo."""
    count, spans = len(movement), _refrain_spans(movement)
    if len(spans) < 2:
        return []
    rondo, length = len(spans) > 2, spans[0][1]
    parts = [Part(0, "intro", "intro")] * bool(spans[0][0])
    for (start, end), (following, _) in pairwise([*spans, (count, count)]):
        homecoming = recapitulation is not None and abs(start - recapitulation) <= 2
        parts.append(Part(start, "recapitulation" if homecoming else "refrain" * rondo, "refrain"))
        if following - end < SHORTEST_PART:
            continue
        if following == count and count - end <= 0.3 * count:
            parts.append(Part(end, "coda", "coda"))
            continue
        repeats = movement.marked(REPEAT, 1, length) and movement.marked(REPEAT, end + 1, following)
        trio = bool(repeats) and len(spans) == 2 and following < count
        inner = [] if trio else _strong_signs(movement, end, following)
        parts += [Part(bar, "trio" if trio else "episode" * rondo) for bar in (end, *inner)]
        # The last episode may lead straight into the coda, once it has brought an earlier one home.
        homecomings = [
            one
            for one in movement.returns
            if length - 2 <= one.source < start and one.start >= end - 2
        ]
        if following == count and homecomings and homecomings[0].strength >= 2 * SHORTEST_PART:
            parts.append(Part(movement.snap(homecomings[0].end, 2, 8), "coda", "coda"))
    return parts


def _signed(movement: Movement) -> list[Part]:
    """The stretches between repeat signs, or between double bars at which something changes."""
    bars = _strong_signs(movement, 0, len(movement)) or movement.marked(REPEAT, SHORTEST_PART)
    return [Part(bar) for bar in (0, *bars)]


def _strong_signs(movement: Movement, start: int, end: int) -> list[int]:
    bars = [start]
    for bar in movement.marked(~0, start + 8, max(end - 7, 0)):
        line, repeat, key, pace = (
            movement.signs[bar] & marks
            for marks in (Mark.DOUBLE_BAR, REPEAT, Mark.KEY, Mark.METER | Mark.TEMPO)
        )
        changes = (pace and (line or repeat or key)) or (key and repeat)
        if changes and bar - bars[-1] >= 8:
            bars.append(bar)
    return bars[1:]
