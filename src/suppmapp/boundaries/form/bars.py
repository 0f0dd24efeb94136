"""Bars, the unit in which form is found: the piece's own, or else ones estimated from harmony."""

import numpy as np

from suppmapp.arrays import Floats, Ints

# Downbeats whose mean distance, in steps, lies outside this range are not used as bars.
USABLE_BAR = (1.5, 16)
# Steps in an estimated bar. They are fractional because frames take no notice of the tempo.
PERIODS = np.arange(2.5, 7.01, 0.05)
LIKELY_PERIOD = 4.0
PERIOD_SPREAD = 0.6  # octaves
STEADINESS = 40.0


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def step_changes(shapes: Floats) -> Floats:
    """Return (steps,): how far each of (steps, dimensions) lies from the one before."""
    return np.linalg.norm(np.diff(shapes, axis=0, prepend=shapes[:1]), axis=1)


def bar_edges(shapes: Floats, beats: Floats | None) -> Ints:
    """Return the rising edges of the bars of (steps, dimensions).

    An upbeat or a remnant at the end is left out, since it cannot be a section of its own.
    """
    steps = len(shapes)
    starts: Ints = np.flatnonzero(np.zeros(0) if beats is None else np.isclose(beats, 1))
    if not USABLE_BAR[0] * len(starts) <= steps <= USABLE_BAR[1] * len(starts):
        changes = step_changes(shapes)
        accents = (changes - changes.mean()) / (changes.std() + 1e-6)
        starts = _track(accents, _period(accents))
    edges = np.union1d(starts, [0, steps])
    lengths = np.diff(edges)
    upbeat, remnant = (lengths[[0, -1]] < 0.75 * np.median(lengths)).tolist()
    return edges[upbeat : len(edges) - remnant]


def _period(accents: Floats) -> float:
    """Return the length of bar at whose multiples the accents recur most."""
    multiples = PERIODS[:, None] * [1, 2, 4, 8]
    lags = np.arange(int(multiples.max()) + 2)
    recurrence = np.correlate(np.pad(accents, (0, lags[-1])), accents)
    support = np.interp(multiples, lags, recurrence).sum(axis=1)
    prior = np.exp(-0.5 * (np.log2(PERIODS / LIKELY_PERIOD) / PERIOD_SPREAD) ** 2)
    return float(PERIODS[np.argmax(prior * np.maximum(support, 1e-6))])


def _track(accents: Floats, period: float) -> Ints:
    """Return accented steps about a period apart, by Ellis's (2007) dynamic programme."""
    gaps = np.arange(round(1.6 * period), 1, -1)
    costs = STEADINESS * np.log(gaps / period) ** 2
    reach = len(gaps) + 1
    totals = np.pad(accents, (reach, 0))
    previous = np.empty(len(accents), np.int64)
    for step in range(len(accents)):
        choices = totals[step : step + len(gaps)] - costs
        best = choices.argmax()
        totals[step + reach] += choices[best]
        previous[step] = step - gaps[best]
    last = max(len(accents) - round(period), 0)
    starts = [last + int(totals[reach + last :].argmax())]
    while previous[starts[-1]] >= 0:
        starts.append(previous[starts[-1]])
    return np.array(starts[::-1])
