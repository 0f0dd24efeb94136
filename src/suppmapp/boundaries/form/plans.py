"""The classical plans of a movement: variations, da capo, sonata form, and returns of a refrain.

Places are bars as written, from 0. A plan is a list of parts, or empty if it does not fit.
"""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from suppmapp.boundaries.form.analysis import REPEAT, SHORTEST_PART, Movement, weigh
from suppmapp.boundaries.form.cells import unit
from suppmapp.boundaries.form.cuts import likely_cuts
from suppmapp.boundaries.form.network import chances
from suppmapp.boundaries.form.refrains import Refrains
from suppmapp.boundaries.form.sonata import Sonata
from suppmapp.piece import Mark

# How alike, bar for bar, the harmony of a variation is to its theme's.
VARIED_HARMONY = 0.3
LIKELY_START = -1.5  # log-odds
# A rondo has a recapitulation if this share of the music before it comes home.
LEAST_HOMECOMING = 0.06
# What a start gains in log-odds, since analysts also count a cut that is a bar off.
PART_GAIN = 0.7
LONGEST_CODA, LATEST_TRIO = 0.3, 0.8  # as shares of the movement


class Part(NamedTuple):
    """Parts with the same `kind` share a letter. With None, their music decides."""

    start: int
    function: str = ""
    kind: str | None = None


def find_plan(movement: Movement) -> list[Part]:
    for plan in (_variations, _da_capo, _sonata_or_refrains, _signed):
        parts = plan(movement)
        if len(parts) > 1:
            kept = parts[:1]
            for part in parts[1:]:
                # A sign beside a start is that start: one of the two stands before an upbeat.
                signs = movement.marked(REPEAT, max(part.start - 1, 1), part.start + 2)
                start = min(signs, key=lambda bar: abs(bar - part.start), default=part.start)
                if kept[-1].start + 2 <= start <= len(movement) - SHORTEST_PART:
                    kept.append(part._replace(start=start))
            return kept
    return []


def _variations(movement: Movement) -> list[Part]:
    """A theme, and three or more stretches of its length and harmony, two after a sign."""
    count, chords = len(movement), movement.cells.chords
    chords = unit(chords - chords.mean(axis=0))
    signed = movement.marked(REPEAT | Mark.DOUBLE_BAR)
    starts = sorted({*signed, *np.flatnonzero(movement.evidence > LIKELY_START).tolist()})
    best: list[int] = []
    best_length, best_fit = 0, 0.0
    for length in (start for start in signed if 8 <= start <= min(count // 4, 64)):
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
        enough = len(found) - literal >= 3 and len({*found} & {*signed}) >= 2
        if enough and covers and fit > best_fit:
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
    jumps = movement.marked(Mark.JUMP, max(count // 4, 8), count - 7)
    # A later sign is no Fine, but sends the player back before a coda.
    latest = LATEST_TRIO * count
    ends = [bar for bar in jumps if bar <= latest]
    first = next(iter(ends or [bar for bar in movement.changes if bar <= latest]), 0)
    trio = bool(first and movement.marked(REPEAT, 1, first) and movement.marked(REPEAT, first + 1))
    written_out = any(
        one.source < first <= one.start and one.strength >= SHORTEST_PART
        for one in movement.returns
    )
    if not ends and (written_out or not trio):
        return []
    later = (Part(bar, "coda" * (bar > latest)) for bar in jumps if bar > first)
    return [Part(0), Part(first, "trio" * trio, "middle"), *later]


def _sonata_or_refrains(movement: Movement) -> list[Part]:
    """The fitted weights say whether the best reading as sonata form is good enough."""
    sonata = Sonata(movement)
    if not sonata.possible:
        return _refrains(movement)
    close, recapitulation = sonata.turns()
    if sonata.is_binary(recapitulation):
        return []
    if weigh("sonata", sonata.signs(close, recapitulation)) > 0:
        return _sonata(sonata, close, recapitulation)
    comes_home = sonata.homecoming(recapitulation) >= LEAST_HOMECOMING
    return _refrains(movement, recapitulation if comes_home else None)


def _sonata(sonata: Sonata, close: int, recapitulation: int) -> list[Part]:
    parts = [Part(0, "intro", "intro")] * bool(sonata.opening)
    parts.append(Part(sonata.opening, "exposition", "exposition"))
    if recapitulation - close >= SHORTEST_PART:
        parts.append(Part(close, "development", "development"))
    parts.append(Part(recapitulation, "recapitulation", "exposition"))
    ends = sonata.movement.marked(Mark.REPEAT_END, recapitulation + 1)
    coda = ends[0] if ends else sonata.coda(close, recapitulation).best()
    return parts + [Part(coda, "coda", "coda")] * (len(sonata.movement) - coda >= SHORTEST_PART)


def _refrains(movement: Movement, recapitulation: int | None = None) -> list[Part]:
    """Parts around the returns of the opening. A sonata-rondo also has a `recapitulation`."""
    refrains, count = Refrains(movement), len(movement)
    if len(refrains.spans) < 2:
        return []
    opening, first_end = refrains.spans[0]
    fixed = [0, *(bar for span in refrains.spans for bar in span if bar <= count - SHORTEST_PART)]
    cuts = likely_cuts(chances(weigh("part", refrains.cues()) + PART_GAIN), True, fixed)
    spans = pairwise([*cuts[cuts >= opening].tolist(), count])
    runs = [(main, [*run]) for main, run in groupby(spans, lambda span: refrains.holds(*span))]
    rondo = sum(main for main, _ in runs) > 2 and refrains.insistent
    parts = [Part(0, "intro", "intro")] * bool(opening)
    for main, run in runs:
        start, end = run[0][0], run[-1][1]
        repeats = movement.marked(REPEAT, 1, first_end) and movement.marked(REPEAT, start + 1, end)
        if main:
            again = recapitulation is not None and abs(start - recapitulation) <= 2
            parts.append(Part(start, "recapitulation" if again else "refrain" * rondo, "refrain"))
        elif repeats and not rondo and end < count:
            parts.append(Part(start, "trio"))
        else:
            parts += [Part(bar, "episode" * rondo) for bar, _ in run]
    if not runs[-1][0] and count - parts[-1].start <= LONGEST_CODA * count:
        parts[-1] = Part(parts[-1].start, "coda", "coda")
    return parts


def _signed(movement: Movement) -> list[Part]:
    """The stretches between repeat signs, or between double bars at which something changes."""
    return [Part(bar) for bar in (0, *(movement.changes or movement.marked(REPEAT, SHORTEST_PART)))]
